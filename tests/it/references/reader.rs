//! A reader that follows references from what the model sees, and that refuses to guess.

use std::ops::Range;

use regex::Regex;
use serde_json::Value;

/// A call, and its result as the model sees it.
pub struct Seen {
    pub tool: String,
    pub arguments: Value,
    pub result: String,
}

/// A line without what stands before it.
struct Line<'a> {
    whole: &'a str,
    number: Option<usize>,
    content: &'a str,
}

pub struct Reader {
    reference: Regex,
    place: Regex,
    name: Regex,
    gutter: Regex,
}

type Doubt = String;

impl Reader {
    pub fn new() -> Self {
        let regex = |pattern| Regex::new(pattern).unwrap();
        Self {
            reference: regex(
                r"^\[(?:(?<count>\d+) )?(?<adjective>\w+ )?lines?(?: (?<first>\d+)(?:-(?<last>\d+))?)? same as (?<place>.*)\]$",
            ),
            place: regex(
                r#"^(?:all of |(?:lines? (?<first>\d+)(?:-(?<last>\d+))? |(?<only>".*") )?in )(?<name>.*?)(?:, from (?:its start|(?<from>".*"|line \d+)) to (?:its end|(?<to>".*"|line \d+)))?$"#,
            ),
            name: regex(
                r"^(?:(?<key>new_string) of )?(?:this call|(?<whose>the result of your|your|the) (?:previous |(?<number>[123])\w\w )?(?<what>.*?)(?<older> before the previous one)?)$",
            ),
            gutter: regex(r"^(\d+)[\t:]"),
        }
    }

    /// The last result of `seen`, with its references written out. Also gives how many texts they name.
    pub fn expand(&self, seen: &[Seen]) -> Result<(String, usize), Doubt> {
        let (mut whole, mut names) = (String::new(), Vec::new());
        for line in seen.last().unwrap().result.lines().filter(|line| !line.contains("ccrRetrieve hash=")) {
            let Some(reference) = self.reference.captures(line) else {
                whole.extend([line, "\n"]);
                continue;
            };
            let place = self.place.captures(&reference["place"]).ok_or(format!("cannot read {line}"))?;
            let (text, is_patch) = self.find(seen, &place["name"]).map_err(|doubt| format!("{line}: {doubt}"))?;
            names.push(place["name"].to_owned());
            let lines: Vec<_> =
                text.lines().filter(|line| !line.contains("hash=")).map(|it| self.split(it, is_patch)).collect();
            let quote = |name| place.name(name).or(place.name("only")).map(|it| self.by_end(&lines, it.as_str()));
            let is_quoted = ["all of ", "\""].iter().any(|it| place[0].starts_with(it)) || place[0].contains(", from ");
            let span = match numbers(&place).or(numbers(&reference)).filter(|_| !is_quoted) {
                Some(numbers) => self.by_number(&lines, numbers),
                None => (|| Ok(quote("from").unwrap_or(Ok(0))?..quote("to").unwrap_or(Ok(lines.len() - 1))? + 1))(),
            };
            let span = span.map_err(|doubt: Doubt| format!("{line}: {doubt}"))?;
            let own = numbers(&reference);
            if own.as_ref().map_or_else(|| reference["count"].parse().unwrap(), Range::len) != span.len() {
                return Err(format!("{line}: the place has {} lines", span.len()));
            }
            for (at, Line { whole: as_it_is, content, .. }) in lines[span].iter().enumerate() {
                whole += &match (reference.name("adjective").map(|it| it.as_str()), &own) {
                    (Some("diff " | "numbered "), _) => format!("{as_it_is}\n"),
                    (Some("matching "), Some(own)) => format!("{}:{content}\n", own.start + at),
                    (Some("added "), _) => format!("+{content}\n"),
                    (Some("removed "), _) => format!("-{content}\n"),
                    (Some("context "), _) => format!(" {content}\n"),
                    (_, Some(own)) => format!("{}\t{content}\n", own.start + at),
                    (_, None) => format!("{content}\n"),
                };
            }
        }
        names.sort();
        names.dedup();
        Ok((whole, names.len()))
    }

    /// The text that a name stands for, and whether it is a patch.
    fn find<'a>(&self, seen: &'a [Seen], name: &str) -> Result<(&'a str, bool), Doubt> {
        let (own, earlier) = seen.split_last().unwrap();
        let name = self.name.captures(name).ok_or("cannot read the name")?;
        // One reader takes only the very same spelling for a match, and another any that may be the same.
        let pick = |is_strict: bool, what: &str| {
            let mut fitting = (0..earlier.len()).filter(|&at| fits(&earlier[at], what, own, is_strict));
            match name.name("number") {
                Some(number) => fitting.nth(number.as_str().parse::<usize>().unwrap() - 1),
                None => fitting.nth_back(usize::from(name.name("older").is_some())),
            }
        };
        let call = match name.name("what").map(|what| (pick(true, what.as_str()), pick(false, what.as_str()))) {
            None => own,
            Some((Some(strict), Some(loose))) if strict == loose => &earlier[strict],
            Some(picks) => return Err(format!("readers pick {picks:?}")),
        };
        let argument = |key: &str| call.arguments[key].as_str();
        let text = match name.name("whose").is_some_and(|whose| whose.as_str() != "your") {
            true => Some(call.result.as_str()),
            false => name.name("key").map_or(argument("content").or(argument("patch")), |key| argument(key.as_str())),
        };
        let text = text.ok_or("the call has no such text")?;
        Ok((text, text.starts_with("*** Begin Patch") || argument("command") == Some("git diff")))
    }

    fn split<'a>(&self, whole: &'a str, is_patch: bool) -> Line<'a> {
        match self.gutter.captures(whole) {
            _ if is_patch => {
                Line { whole, number: None, content: whole.strip_prefix(['+', '-', ' ']).unwrap_or(whole) }
            }
            Some(gutter) => Line { whole, number: gutter[1].parse().ok(), content: &whole[gutter[0].len()..] },
            None => Line { whole, number: None, content: whole },
        }
    }

    /// The line that `end` stands for: `line 12`, or a quote.
    fn by_end(&self, lines: &[Line<'_>], end: &str) -> Result<usize, Doubt> {
        match end.strip_prefix("line ").map(|number| number.parse().unwrap()) {
            Some(number) => Ok(self.by_number(lines, number..number + 1)?.start),
            None => by_quote(lines, &end[1..end.len() - 1]),
        }
    }

    fn by_number(&self, lines: &[Line<'_>], wanted: Range<usize>) -> Result<Range<usize>, Doubt> {
        let stands_for = |line: &Line<'_>| numbers(&self.reference.captures(line.whole)?);
        let has_one = |line: &Line<'_>| {
            line.number.is_some_and(|it| wanted.contains(&it))
                || stands_for(line).is_some_and(|mut it| it.any(|it| wanted.contains(&it)))
        };
        let found: Vec<_> = (0..lines.len()).filter(|&at| has_one(&lines[at])).collect();
        match found.iter().map(|&at| lines[at].number).eq(wanted.clone().map(Some)) {
            true => Ok(found[0]..found[found.len() - 1] + 1),
            false => Err(format!("{} lines have those numbers", found.len())),
        }
    }
}

fn numbers(captures: &regex::Captures<'_>) -> Option<Range<usize>> {
    let number = |name| captures.name(name)?.as_str().parse::<usize>().ok();
    Some(number("first")?..number("last").or(number("first"))? + 1)
}

fn by_quote(lines: &[Line<'_>], quote: &str) -> Result<usize, Doubt> {
    let found: Vec<_> = (0..lines.len()).filter(|&at| lines[at].whole.contains(quote.trim_end_matches('…'))).collect();
    if let [only] = found[..] { Ok(only) } else { Err(format!("{} lines have {quote:?}", found.len())) }
}

/// Whether `call` is a `what`, such as "Read of this file", to a reader of the result of `own`.
fn fits(call: &Seen, what: &str, own: &Seen, is_strict: bool) -> bool {
    fn text<'a>(call: &'a Seen, key: &str) -> &'a str {
        call.arguments[key].as_str().unwrap_or_default()
    }
    let command = text(call, "command");
    let is_command =
        |named: &str| command == named || !is_strict && command.ends_with(named.rsplit("&& ").next().unwrap());
    if what == "run of this command" {
        return is_command(text(own, "command"));
    }
    if let Some(quoted) = what.strip_prefix("output of ") {
        return command.rsplit("&& ").next() == Some(quoted.trim_matches('`'));
    }
    if let Some((what, offset)) = what.split_once(" with offset ") {
        return call.arguments["offset"].as_u64() == offset.parse().ok() && fits(call, what, own, is_strict);
    }
    let (tool, file) = what.split_once(" of ").unwrap();
    let patched = text(call, "patch").lines().filter_map(|line| line.strip_prefix("*** Update File: "));
    let mut paths = patched.chain(call.arguments["file_path"].as_str());
    let named = if file == "this file" { text(own, "file_path") } else { file };
    call.tool == tool
        && paths.any(|path| match is_strict {
            true if file == "this file" => path == named,
            true => path.ends_with(named),
            false => path.ends_with(named) || named.ends_with(path),
        })
}
