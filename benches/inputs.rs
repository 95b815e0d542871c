//! Texts and conversations to measure on. Each is drawn from a seed, so a run can bring text that is new to the
//! sidecar. Words and source lines come from this project's own code.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::{Value, json};

static SOURCE: LazyLock<String> = LazyLock::new(|| {
    let mut files = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    files.sort();
    files.iter().filter_map(|file| std::fs::read_to_string(file).ok()).collect()
});
/// A text with a patch's header in it might be a patch, and so would be left alone.
static LINES: LazyLock<Vec<&str>> = LazyLock::new(|| SOURCE.lines().filter(|line| !line.contains("diff --")).collect());
static WORDS: LazyLock<Vec<&str>> =
    LazyLock::new(|| SOURCE.split(|c: char| !c.is_ascii_lowercase()).filter(|word| word.len() > 2).collect());

fn files_under(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flatten().flat_map(|entry| files_under(&entry.path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// SplitMix64.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ (mixed >> 31)) as usize % limit
    }

    fn word(&mut self) -> &'static str {
        WORDS[self.below(WORDS.len())]
    }

    fn words(&mut self, count: usize, between: &str) -> String {
        (0..count).map(|_| self.word()).collect::<Vec<_>>().join(between)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Output {
    Source,
    Tests,
    Log,
    Json,
    Hits,
    Manual,
    Snapshot,
    Python,
    Report,
    Notebook,
    Records,
    Compound,
}

impl Output {
    /// What conversations are made of.
    pub const COMMON: [Self; 6] = [Self::Source, Self::Tests, Self::Log, Self::Json, Self::Hits, Self::Manual];

    pub fn all() -> impl Iterator<Item = Self> {
        let rarer = [Self::Snapshot, Self::Python, Self::Report, Self::Notebook, Self::Records, Self::Compound];
        Self::COMMON.into_iter().chain(rarer)
    }

    pub fn command(self, seed: u64) -> String {
        match self {
            Self::Source => format!("cat -n src/part_{seed}.rs"),
            Self::Tests => format!("pytest -v tests/suite_{seed}"),
            Self::Log => format!("docker logs api-{seed}"),
            Self::Json => format!("curl -s localhost:8000/orders?page={seed}"),
            Self::Hits => format!("grep -rn name_{seed} src"),
            Self::Manual => format!("man tool-{seed}"),
            Self::Snapshot => format!("playwright-cli snapshot --session {seed}"),
            Self::Python | Self::Records => format!("python job_{seed}.py"),
            Self::Report => format!("cat junit-{seed}.xml"),
            Self::Notebook => format!("cat plots-{seed}.ipynb"),
            Self::Compound => format!("{}; echo '== file'; {}", Self::Tests.command(seed), Self::Source.command(seed)),
        }
    }

    /// About `bytes` of it.
    pub fn text(self, seed: u64, bytes: usize) -> String {
        let mut dice = Dice(seed);
        let (mut text, first_line) = (String::new(), dice.below(LINES.len()));
        let mut file = dice.words(2, "/");
        for n in 0.. {
            if text.len() >= bytes {
                break;
            }
            if n % 12 == 0 {
                file = dice.words(2, "/");
            }
            let _ = match self {
                Self::Source => writeln!(text, "{:6}\t{}", n + 1, LINES[(first_line + n) % LINES.len()]),
                Self::Tests => {
                    let verdict = if dice.below(200) == 0 { "FAILED" } else { "PASSED" };
                    writeln!(
                        text,
                        "tests/{file}.py::test_{} {verdict} [{:3}%]",
                        dice.words(3, "_"),
                        text.len() * 100 / bytes
                    )
                }
                Self::Log => {
                    let message = match dice.below(100) {
                        0 => format!("ERROR {} failed", dice.words(5, " ")),
                        1..30 => format!("DEBUG cache hit key=order:{}", dice.below(90_000)),
                        _ => format!("INFO GET /orders/{} 200 in {} ms", dice.below(90_000), dice.below(300)),
                    };
                    writeln!(
                        text,
                        "2026-03-01T{:02}:{:02}:{:02}.{:03}Z {message}",
                        n / 3600 % 24,
                        n / 60 % 60,
                        n % 60,
                        dice.below(1000)
                    )
                }
                Self::Json => {
                    let state = ["paid", "open", "sent"][dice.below(3)];
                    let row =
                        json!({ "id": n, "title": dice.words(3, " "), "cents": dice.below(90_000), "state": state });
                    write!(text, "{}{row}", if n == 0 { "[" } else { "," })
                }
                Self::Hits => writeln!(text, "src/{file}.rs:{}:{}", n % 12 * 31 + 1, LINES[dice.below(LINES.len())]),
                Self::Manual => writeln!(
                    text,
                    "       --{}\n              Use the {} in order to\n              {}. It is {}.\n",
                    dice.words(2, "-"),
                    dice.words(6, " "),
                    dice.words(8, " "),
                    dice.words(4, " ")
                ),
                Self::Snapshot => {
                    writeln!(text, "- link \"{}\" [ref=e{n}] [cursor=pointer]:\n  - /url: /{file}", dice.words(2, " "))
                }
                Self::Python => writeln!(text, "{{'id': {n}, 'title': '{}', 'note': None}}", dice.words(3, " ")),
                Self::Report => {
                    let end = if dice.below(200) == 0 { "><failure>assert 2 == 3</failure></testcase>" } else { "/>" };
                    write!(text, r#"<testcase classname="{file}" name="test_{}"{end}"#, dice.words(3, "_"))
                }
                Self::Notebook => {
                    let image: String = (0..400).map(|_| format!("{:05X}", dice.below(1 << 20))).collect();
                    let outputs = json!([{ "data": { "image/png": image } }]);
                    writeln!(text, "{},", json!({ "source": [LINES[dice.below(LINES.len())]], "outputs": outputs }))
                }
                Self::Records => {
                    writeln!(text, "step={n} loss=0.{:04} seen={}", dice.below(10_000), dice.below(90_000))
                }
                Self::Compound => {
                    write!(text, "{}== file\n{}", Self::Tests.text(seed, bytes / 2), Self::Source.text(seed, bytes / 2))
                }
            };
        }
        match self {
            Self::Json => text + "]",
            Self::Snapshot => format!("```yaml\n{text}```"),
            Self::Report => format!("<testsuite>{text}</testsuite>"),
            Self::Notebook => format!(r#"{{"nbformat": 4, "cells": [{text}{{}}]}}"#),
            _ => text,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Format {
    Anthropic,
    Chat,
    Responses,
    Gemini,
}

impl Format {
    pub const ALL: [Self; 4] = [Self::Anthropic, Self::Chat, Self::Responses, Self::Gemini];

    /// A call and its result, as JSON items with a comma between them.
    pub fn turn(self, id: u64, command: &str, output: &str) -> String {
        let (id, input) = (format!("call_{id}"), json!({ "command": command }));
        let function = json!({ "name": "bash", "arguments": input.to_string() });
        let items: [Value; 2] = match self {
            Self::Anthropic => [
                json!({ "role": "assistant", "content": [{ "type": "tool_use", "id": id, "name": "bash", "input": input }] }),
                json!({ "role": "user", "content": [{ "type": "tool_result", "tool_use_id": id, "content": output }] }),
            ],
            Self::Chat => [
                json!({ "role": "assistant", "tool_calls": [{ "id": id, "type": "function", "function": function }] }),
                json!({ "role": "tool", "tool_call_id": id, "content": output }),
            ],
            Self::Responses => [
                json!({ "type": "function_call", "call_id": id, "name": "bash", "arguments": input.to_string() }),
                json!({ "type": "function_call_output", "call_id": id, "output": output }),
            ],
            Self::Gemini => [
                json!({ "role": "model", "parts": [{ "functionCall": { "id": id, "name": "bash", "args": input } }] }),
                json!({ "role": "user", "parts": [{ "functionResponse": { "id": id, "name": "bash", "response": { "output": output } } }] }),
            ],
        };
        format!("{},{}", items[0], items[1])
    }

    /// A request that holds these turns, and offers retrieval.
    pub fn body(self, turns: &[String]) -> String {
        let key = match self {
            Self::Anthropic | Self::Chat => "messages",
            Self::Responses => "input",
            Self::Gemini => "contents",
        };
        format!(r#"{{"model":"m","tools":[{{"name":"ccrRetrieve"}}],"{key}":[{}]}}"#, turns.join(","))
    }

    /// Turns of about 3 KB on average. Half of what they print is source, as in real traffic.
    pub fn conversation(self, seed: u64, turns: u64) -> Vec<String> {
        let mut dice = Dice(seed);
        let turn = |id: u64| {
            let output =
                if dice.below(5) < 2 { Output::Source } else { Output::COMMON[dice.below(Output::COMMON.len())] };
            let bytes = [200, 400, 400, 1_500, 3_000, 9_000][dice.below(6)];
            self.turn(id, &output.command(id), &output.text(id, bytes))
        };
        (seed << 20..(seed << 20) + turns).map(turn).collect()
    }
}
