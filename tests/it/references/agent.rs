//! An agent that reads and edits a few files at random.

use proptest::prelude::RngExt;
use proptest::test_runner::TestRng;
use serde_json::{Value, json};

const FILES: [&str; 3] = ["src/a.py", "src/b.py", "lib/a.py"];

pub struct Agent {
    pub random: TestRng,
    files: [Vec<String>; 3],
    /// What `git diff` prints.
    diff: String,
    /// How many there are of each part, as an API reports.
    stock: [usize; 40],
}

/// A call and its true result.
pub struct Step {
    pub tool: &'static str,
    pub arguments: Value,
    pub output: String,
}

impl Agent {
    pub fn new(random: TestRng) -> Self {
        let mut agent =
            Self { random, files: Default::default(), diff: String::new(), stock: std::array::from_fn(|n| n) };
        agent.files = [6, 5, 4].map(|functions| agent.functions(functions));
        agent
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.random.random_range(0..limit)
    }

    /// Few names and many shared lines, so that passages recur within a file and across files.
    fn functions(&mut self, count: usize) -> Vec<String> {
        let mut function = || {
            let (name, length) = (self.below(14), 3 + self.below(9));
            let body =
                (0..length).map(move |n| format!("    total_{name}_{n} = compute_step({n}, limit={name}, exact=True)"));
            let start = [format!("def test_{name}():"), "    client = connect(\"db\")".into()];
            start.into_iter().chain(body).chain(["    client.close()".into(), String::new()])
        };
        (0..count).flat_map(|_| function()).collect()
    }

    pub fn step(&mut self) -> Step {
        let file = [0, 0, 0, 1, 2][self.below(5)];
        let (name, length) = (FILES[file], self.files[file].len());
        let path = if self.below(5) == 0 { name.to_owned() } else { format!("/app/{name}") };
        let (start, folder) = (self.below(length), ["", "", "", "cd /app && "][self.below(4)]);
        let end = (start + 5 + self.below(40)).min(length);
        let shell = |command: String, output| Step {
            tool: "Bash",
            arguments: json!({ "command": folder.to_owned() + &command }),
            output,
        };
        let (choice, lines) = (self.below(16), &self.files[file]);
        match choice {
            0..3 => Step { tool: "Read", arguments: json!({ "file_path": path }), output: numbered(lines, 0) },
            3 => {
                let arguments = json!({ "file_path": path, "offset": start + 1, "limit": end - start });
                Step { tool: "Read", arguments, output: numbered(&lines[start..end], start) }
            }
            4 => shell(format!("cat {name}"), prefixed("", lines)),
            5 => shell(format!("sed -n {},{end}p {name}", start + 1), prefixed("", &lines[start..end])),
            6 => shell(format!("nl -ba {name}; nl -ba src/b.py"), numbered(lines, 0) + &numbered(&self.files[1], 0)),
            7 => {
                let hits = lines.iter().zip(1..).filter(|(line, _)| line.contains("total"));
                shell(
                    format!("grep -n total {name}"),
                    hits.map(|(line, number)| format!("{number}:{line}\n")).collect(),
                )
            }
            8 if !self.diff.is_empty() => {
                Step { tool: "Bash", arguments: json!({ "command": "git diff" }), output: self.diff.clone() }
            }
            9 => {
                self.files[file] = self.functions(5);
                let arguments = json!({ "file_path": path, "content": prefixed("", &self.files[file]) });
                Step { tool: "Write", arguments, output: "Written.\n".into() }
            }
            14 | 15 => {
                self.stock[start % 40] += 100;
                let row = |(n, free)| json!({"id": n, "name": format!("part-{n}-in-the-main-hall"), "free": free});
                let rows = Value::from_iter(self.stock.iter().enumerate().map(row));
                shell("gh api stock".to_owned(), format!("{rows:#}\n"))
            }
            _ => self.edit(file, path, start),
        }
    }

    fn edit(&mut self, file: usize, path: String, start: usize) -> Step {
        let (new, end) = (self.functions(1), (start + self.below(8)).min(self.files[file].len()));
        let old: Vec<_> = self.files[file].splice(start..end, new.clone()).collect();
        let (name, first) = (FILES[file], start.saturating_sub(3));
        let hunk = prefixed(" ", &self.files[file][first..start]) + &prefixed("-", &old) + &prefixed("+", &new);
        self.diff += &format!("diff --git a/{name} b/{name}\n@@ -{first} +{first} @@\n{hunk}");
        if self.below(3) == 0 {
            let patch = format!("*** Begin Patch\n*** Update File: {name}\n@@\n{hunk}*** End Patch\n");
            return Step { tool: "apply_patch", arguments: json!({ "patch": patch }), output: "Done.\n".into() };
        }
        let arguments =
            json!({ "file_path": path, "old_string": prefixed("", &old), "new_string": prefixed("", &new) });
        let snippet = numbered(&self.files[file][first..start + new.len()], first);
        Step { tool: "Edit", arguments, output: format!("Updated:\n{snippet}") }
    }
}

fn numbered(lines: &[String], skipped: usize) -> String {
    lines.iter().zip(skipped + 1..).map(|(line, number)| format!("{number}\t{line}\n")).collect()
}

fn prefixed(prefix: &str, lines: &[String]) -> String {
    lines.iter().map(|line| format!("{prefix}{line}\n")).collect()
}
