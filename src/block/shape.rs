//! What a text looks like, judged from a few of its lines.

use memchr::memmem;

use super::line;
use crate::json::{self, Tree};
use crate::text::split_number;

/// A text is sampled at this many places, evenly spread.
const PLACES: usize = 4;
const LINES_A_PLACE: usize = 16;

/// What a text in JSON holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Json {
    Data,
    /// A log's entries, one to a line.
    Log,
}

pub struct Sample<'a> {
    text: &'a str,
    /// Lines that are not blank; the first few are the text's first.
    lines: Vec<&'a str>,
}

impl<'a> Sample<'a> {
    pub fn of(text: &'a str) -> Self {
        let text = text.trim_start_matches(['\u{feff}', '\n', '\r']).trim_end();
        let mut lines = Vec::with_capacity(PLACES * LINES_A_PLACE);
        let mut at = 0;
        for place in 0..PLACES {
            let start = text.len() / PLACES * place;
            if start > at {
                at = memchr::memchr(b'\n', &text.as_bytes()[start..]).map_or(text.len(), |end| start + end + 1);
            }
            let here = crate::text::lines(&text[at..]).inspect(|line| at += line.len());
            lines.extend(here.map(str::trim_end).filter(|line| !line.is_empty()).take(LINES_A_PLACE));
        }
        Self { text, lines }
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// Whether at least `percent` of the lines pass `test`.
    fn share(&self, percent: usize, test: impl Fn(&str) -> bool) -> bool {
        let passed = self.lines.iter().filter(|line| test(line)).count();
        passed > 0 && passed * 100 >= self.lines.len() * percent
    }

    /// What follows `start` on each line that begins with it, to the end of the text.
    fn after_each(&self, start: &'static str) -> impl Iterator<Item = &str> {
        let bytes = self.text.as_bytes();
        // With colour, an escape sequence comes first.
        let found = memmem::find_iter(bytes, start).filter(|&at| at == 0 || matches!(bytes[at - 1], b'\n' | b'm'));
        found.map(|at| &self.text[at + start.len()..])
    }

    /// The start of the text, in lower case.
    fn opening(&self) -> String {
        self.text[..self.text.floor_char_boundary(1024)].to_ascii_lowercase()
    }

    pub fn has_git_patch(&self) -> bool {
        self.after_each("diff --").any(|rest| rest.starts_with("git ") || rest.starts_with("cc "))
    }

    pub fn has_hunks(&self) -> bool {
        self.after_each("@@ -").next().is_some()
    }

    pub fn has_signs(&self) -> bool {
        self.share(10, |line| line.starts_with(['+', '-', '<', '>']))
    }

    pub fn starts_as_patch(&self) -> bool {
        ["--- ", "@@ -", "diff ", "Index: "].iter().any(|start| self.text.starts_with(start))
    }

    pub fn json(&self) -> Option<Json> {
        let text = self.text.trim_start();
        if text.starts_with("\"[") || text.starts_with("\"{") {
            return Tree::parse(text).ok().map(|_| Json::Data);
        }
        if !text.starts_with(['{', '[']) || !text.ends_with(['}', ']']) {
            return None;
        }
        let rest = text[json::end_of_value(text).ok()?..].trim_start();
        let has = |keys: &[&str]| {
            Tree::parse_prefix(text).is_ok_and(|first| keys.iter().any(|key| first.root().get(key).is_some()))
        };
        if rest.is_empty() {
            Some(Json::Data)
        } else if has(&["level", "severity", "levelname", "lvl", "log.level", "msg", "Action"]) {
            Some(Json::Log)
        } else {
            rest.starts_with(['{', '[']).then_some(Json::Data)
        }
    }

    pub fn is_mostly_json(&self) -> bool {
        crate::rows::embedded(self.text).is_some()
    }

    pub fn is_python_rows(&self) -> bool {
        crate::rows::python_as_json(self.text).is_some()
    }

    /// Whether it is records, in JSON or as Python prints them, and not settings or a file's text in a field.
    pub fn is_data(&self) -> bool {
        let has_rows = |document: &Tree<'_>| {
            let is_rows =
                |array: json::Value<'_>| array.elements().filter(|row| row.members().next().is_some()).count() > 2;
            document.root().descendants().any(is_rows)
        };
        !self.is_json_settings() && Tree::parse(self.text).is_ok_and(|it| has_rows(&it)) || self.is_python_rows()
    }

    /// A page as Playwright's or Chrome DevTools' server shows it to an agent.
    pub fn is_snapshot(&self) -> bool {
        self.share(20, |line| {
            let node = line.trim_start();
            let uid = node.strip_prefix("uid=").and_then(split_number);
            node.starts_with("- ") && node.contains(" [ref=") || uid.is_some_and(|(_, rest)| rest.starts_with('_'))
        })
    }

    pub fn is_json_settings(&self) -> bool {
        crate::rows::is_settings(self.text)
    }

    /// Whether it may be code, settings, markup or prose, which somebody may want to edit or read whole.
    pub fn may_be_a_document(&self) -> bool {
        !self.is_log()
            && (self.is_code(20)
                || self.is_settings()
                || self.is_markdown()
                || self.is_prose()
                || self.text.starts_with('<'))
    }

    pub fn is_html(&self) -> bool {
        let opening = self.opening();
        ["<!doctype html", "<html"].iter().any(|tag| opening.contains(tag))
    }

    pub fn is_help(&self) -> bool {
        let opening = self.opening();
        ["usage", "synopsis", "options", "description", "name\n"].iter().any(|word| opening.contains(word))
    }

    pub fn is_table(&self, from_sql: bool) -> bool {
        crate::rows::Table::is_shown_by(&self.lines, from_sql)
    }

    /// Lines under rising numbers, as `cat -n` prints them.
    pub fn is_numbered(&self) -> bool {
        let number = |line: &str| {
            let (digits, rest) = split_number(line.trim_start())?;
            digits.parse::<u64>().ok().filter(|_| rest.is_empty() || rest.starts_with(['\t', '→', ':', '|']))
        };
        let follows = |pair: &&[&str]| number(pair[0]).zip(number(pair[1])).is_some_and(|(a, b)| a.abs_diff(b) == 1);
        let in_order = self.lines.windows(2).filter(follows).count();
        let has_text =
            self.lines.iter().any(|line| split_number(line.trim_start()).is_none_or(|(_, rest)| !rest.is_empty()));
        has_text && in_order >= 2 && in_order * 2 >= self.lines.len()
    }

    pub fn is_code(&self, percent: usize) -> bool {
        self.share(percent, line::is_code)
    }

    /// YAML, TOML, INI or an environment file.
    pub fn is_settings(&self) -> bool {
        // With no section or document between them, keys that come again are those of records.
        let keys = self.lines.iter().filter_map(|line| line.split_once(": ")).map(|(key, _)| key);
        let top = keys.filter(|key| key.starts_with(char::is_alphabetic));
        let has_sections = self.lines.iter().any(|line| line.starts_with(['[', '-']));
        let has_records = !has_sections && top.clone().any(|key| top.clone().filter(|other| *other == key).count() > 3);
        !has_records
            && self.share(75, |line| {
                let line = line.trim_start();
                let after_key = line.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_-.\"".contains(c));
                let is_key =
                    !line.starts_with(|c: char| c.is_ascii_digit()) && after_key.trim_start().starts_with([':', '=']);
                is_key
                    || line.starts_with("- ")
                    || line.starts_with('#')
                    || line.starts_with('[') && line.ends_with(']')
            })
    }

    pub fn is_markdown(&self) -> bool {
        self.text.starts_with("# ") || self.text.starts_with("---\n") || self.after_each("## ").next().is_some()
    }

    pub fn is_hits(&self) -> bool {
        self.share(60, |line| {
            line.split_once(':').is_some_and(|(path, rest)| {
                let is_numbered =
                    !rest.starts_with(' ') && split_number(rest).is_some_and(|(_, rest)| rest.starts_with(':'));
                path.contains(['.', '/']) && !path.contains(' ') && is_numbered
            })
        })
    }

    pub fn is_prose(&self) -> bool {
        self.share(50, |line| {
            let start = &line.as_bytes()[..line.len().min(200)];
            let wordy = start.iter().filter(|byte| byte.is_ascii_alphabetic() || **byte == b' ' || !byte.is_ascii());
            start.len() >= 40 && wordy.count() * 10 >= start.len() * 9
        })
    }

    pub fn is_log(&self) -> bool {
        !self.text.starts_with("<?xml") && self.share(50, |text| line::is_log_entry(text) && !text.ends_with('>'))
    }
}
