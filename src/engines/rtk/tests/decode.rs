//! Reads each layout that leaves no marker as a reader would: from the visible text alone, with no code of the engine's.

use regex::Regex;

type Lines = Vec<String>;

/// A pattern that is compiled once.
macro_rules! pattern {
    ($source:literal) => {{
        static PATTERN: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| Regex::new($source).unwrap());
        &*PATTERN
    }};
}

pub fn lines(text: &str) -> Lines {
    text.lines().map(str::to_owned).collect()
}

pub fn listing(mut lines: Lines) -> Lines {
    let title = pattern!(r#"^\[each file name below starts with "(.*)"\]$"#);
    if let Some((at, directory)) =
        lines.iter().enumerate().find_map(|(at, line)| Some((at, title.captures(line)?[1].to_owned())))
    {
        lines.remove(at);
        let paths = lines[at..].iter_mut().filter(|line| pattern!(r"^\S*[\w.]\S*(: .*)?$").is_match(line));
        paths.for_each(|line| line.insert_str(0, &directory));
    }
    let row = |line: String| match pattern!(r"^(\s*\S+[/\\]): (\S+(?: \S+)+)$").captures(&line) {
        Some(found) => found[2].split(' ').map(|name| format!("{}{name}", &found[1])).collect(),
        None => vec![line.clone()],
    };
    lines.into_iter().flat_map(row).collect()
}

pub fn repeats(lines: Lines) -> Lines {
    let mut read: Lines = Vec::new();
    for line in lines {
        let Some(found) = pattern!(r"^\[(?:line|(\d+) lines) above: (\d+) more times?\]$").captures(&line) else {
            read.push(line);
            continue;
        };
        let group = read.len() - found.get(1).map_or(1, |count| count.as_str().parse().unwrap())..read.len();
        (0..found[2].parse().unwrap()).for_each(|_: usize| read.extend_from_within(group.clone()));
    }
    read
}

/// A path alone on a line is the file of the rows under it. A row with a tab is a hit, unless the file has rows with a
/// colon too: then those are its hits.
pub fn hits(mut lines: Lines) -> Lines {
    let is_row = |line: &String| pattern!(r"^(\d+[:\t-]|[\d,]+\t|\(\d+[,)]|:)").is_match(line);
    let (mut read, mut directory) = (Vec::new(), String::new());
    lines.reverse();
    while let Some(line) = lines.pop() {
        if let Some(found) = pattern!(r#"^\[each file name below starts with "(.*)"\]$"#).captures(&line) {
            directory = found[1].to_owned();
            continue;
        }
        let is_heading = !is_row(&line) && pattern!(r"^([A-Za-z]:)?[^\s:]+$").is_match(&line) && line != "--";
        let mut rows = Vec::new();
        while let Some(next) = lines.iter().rev().find(|next| *next != "--" || rows.is_empty())
            && (is_heading || !rows.is_empty())
            && is_row(next)
        {
            rows.extend(lines.pop());
        }
        let path = if rows.is_empty() { String::new() } else { format!("{directory}{line}") };
        read.extend(rows.is_empty().then_some(line));
        // A row with several numbers is each of those lines.
        if rows.iter().any(|row| pattern!(r"^\d+,[\d,]+\t").is_match(row)) {
            let apart = |row: &String| {
                let (numbers, text) = row.split_once('\t').unwrap();
                Vec::from_iter(numbers.split(',').map(|number| (number.parse::<u32>().unwrap(), text.to_owned())))
            };
            let sorted: std::collections::BTreeMap<_, _> = rows.iter().flat_map(apart).collect();
            rows = sorted.into_iter().map(|(number, text)| format!("{number}\t{text}")).collect();
        }
        let has_colons = rows.iter().any(|row| pattern!(r"^\d+:").is_match(row));
        read.extend(rows.iter().map(|row| match pattern!(r"^(\d+)([:\t-])(.*)$").captures(row) {
            Some(found) if &found[2] == "-" || &found[2] == "\t" && has_colons => {
                format!("{path}-{}-{}", &found[1], &found[3])
            }
            Some(found) => format!("{path}:{}:{}", &found[1], &found[3]),
            None if row == "--" => row.clone(),
            None => format!("{path}{row}"),
        }));
    }
    read
}

/// Each entry with its column, which gives its depth.
pub fn tree(text: &str) -> Vec<(usize, &str)> {
    let entry = |line| Some(line).map(|line: &str| (line, line.trim_start_matches(|c: char| !c.is_alphanumeric())));
    text.lines().filter_map(entry).map(|(line, name)| (line.chars().count() - name.chars().count(), name)).collect()
}

/// Each line's credit, number and source.
pub fn blame(text: &str) -> Vec<(&str, &str, &str)> {
    let mut credit = "";
    let row = |line| match str::split_once(line, '\t') {
        Some((number, source)) => Some((credit, number, source)),
        None => {
            credit = line.strip_suffix("):").unwrap();
            None
        }
    };
    text.lines().filter_map(row).collect()
}

/// A patch with the headers that `diff --git PATH` stands for.
pub fn patch(text: &str) -> String {
    let file = |part: &str| {
        let (path, rest) = part.split_once('\n').unwrap();
        let (header, hunks) = rest.split_at(rest.find("@@ -").unwrap_or(rest.len()));
        let (old, new) = (format!("--- a/{path}\n"), format!("+++ b/{path}\n"));
        let header = match header {
            _ if hunks.is_empty() => header.to_owned(),
            _ if header.ends_with("--- /dev/null\n") => format!("{header}{new}"),
            _ if header.ends_with("+++ /dev/null\n") => header.replace("+++ /dev", &format!("{old}+++ /dev")),
            _ => format!("{header}{old}{new}"),
        };
        format!("diff --git a/{path} b/{path}\n{header}{hunks}")
    };
    text.split("diff --git ").skip(1).map(file).collect()
}

/// The text before and after the changes that a word diff marks.
pub fn changes(text: &str) -> [String; 2] {
    let (removed, added) = (pattern!(r"\[-(.*?)-\]"), pattern!(r"\{\+(.*?)\+\}"));
    [(removed, added), (added, removed)]
        .map(|(kept, gone)| kept.replace_all(&gone.replace_all(text, ""), "$1").into_owned())
}
