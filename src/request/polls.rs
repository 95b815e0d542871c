//! Codex's polls of a running command, and how long `--long-waits` has each one wait.
//!
//! A poll returns as soon as its command ends, so a longer wait costs no time and saves requests. A server never ends,
//! so the first poll stays as the model made it, and only one that directly follows it waits twice as long.
//!
//! | A poll is | Its arguments |
//! |---|---|
//! | `write_stdin` that writes nothing | `{"session_id": 7, "chars": "", "yield_time_ms": 1000}` |
//! | `wait` for a script that is still running | `{"cell_id": "3", "yield_time_ms": 10000}` |
//! | `exec` of a script that only makes the first | `text(await tools.write_stdin({session_id: 7}))` |

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use super::fields::{field, has};
use super::{Part, Request};
use crate::block::Role;
use crate::json::{self, Tree, Type, Value};

const ARGUMENT: &str = "yield_time_ms";
/// All in milliseconds. Codex waits at least the first for a poll, and by default the second for a script.
const LEAST_POLL: u64 = 5_000;
const USUAL_SCRIPT_WAIT: u64 = 10_000;
const LONGEST: u64 = 120_000;
/// How much longer a script may take than the poll in it.
const SCRIPT_MARGIN: u64 = 2_000;

/// A script whose first act is `write_stdin` with literal arguments, after an optional line of options.
static SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    let start = r"(?:(?:const|let) \w+ = |text\(+(?:JSON\.stringify\(+)?)";
    let pattern = format!(r"\A(?:// @exec: (\{{.*\}})\r?\n)?\s*{start}await tools\.write_stdin\((\{{[^{{}}]*\}})\)");
    Regex::new(&pattern).expect("it is valid")
});
static MEMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\A\s*"?(\w+)"?\s*:\s*(\d+|""|'')\s*\z"#).expect("it is valid"));

#[derive(Debug, Clone)]
pub(crate) struct Poll {
    /// The session or the script that it waits for.
    pub target: String,
    /// How long Codex would wait for it as it is, in milliseconds.
    pub wait: u64,
    /// Its arguments or its script, and where in that the wait goes.
    text: String,
    place: Place,
    /// The same for the options of a script, which would otherwise yield before its poll returns.
    script_place: Option<Place>,
}

/// Where a text has its `yield_time_ms`, or would get one.
#[derive(Debug, Clone)]
enum Place {
    Number(Range<usize>, u64),
    /// Just inside an object that has other members.
    NewMember(usize),
    /// A first line of options.
    NewLine,
}

impl Poll {
    /// `arguments` is the string that a call has them in.
    pub fn of(tool: &str, arguments: Value<'_>) -> Option<Self> {
        if !matches!(tool, "write_stdin" | "wait" | "exec") {
            return None;
        }
        let text = arguments.as_str()?;
        if tool == "exec" {
            return Self::of_script(&text);
        }
        let tree = Tree::parse(&text).ok()?;
        let (object, place) = (tree.root(), Place::in_json(tree.root(), 0)?);
        let (target, wait) = match tool {
            "wait" if !has(object, "terminate") => {
                (format!("script {}", object.get("cell_id")?.raw()), place.wait().unwrap_or(USUAL_SCRIPT_WAIT))
            }
            "write_stdin" if !has(object, "chars") || object.get("chars")?.is("") => {
                (object.get("session_id")?.raw().into(), place.wait().unwrap_or(0).max(LEAST_POLL))
            }
            _ => return None,
        };
        Some(Self { target, wait, text: text.to_string(), place, script_place: None })
    }

    fn of_script(script: &str) -> Option<Self> {
        let found = SCRIPT.captures(script)?;
        let (object, rest) = (found.get(2)?, &script[found.get(0)?.end()..]);
        if rest.contains("tools") || rest.contains("await") {
            return None;
        }
        let mut start = object.start() + 1;
        let (mut target, mut place) = (None, Place::NewMember(start));
        for member in script[start..object.end() - 1].trim_end().split_terminator(',') {
            let parts = MEMBER.captures(member)?;
            let value = parts.get(2)?;
            match (&parts[1], value.as_str().parse::<u64>()) {
                ("session_id", Ok(_)) => target = Some(value.as_str().to_owned()),
                (ARGUMENT, Ok(wait)) => place = Place::Number(start + value.start()..start + value.end(), wait),
                ("max_output_tokens", Ok(_)) => {}
                ("chars", _) if value.as_str().starts_with(['"', '\'']) => {}
                _ => return None,
            }
            start += member.len() + 1;
        }
        let script_place = match found.get(1) {
            Some(options) => Place::in_json(Tree::parse(options.as_str()).ok()?.root(), options.start())?,
            None => Place::NewLine,
        };
        let wait = place.wait().unwrap_or(0).max(LEAST_POLL);
        Some(Self { target: target?, wait, text: script.into(), place, script_place: Some(script_place) })
    }

    /// Its arguments as a JSON string, with this wait.
    fn waiting(mut self, wait: u64) -> String {
        // The later place goes first, so that the earlier one does not move.
        self.place.set(&mut self.text, wait);
        if let Some(place) = self.script_place {
            place.set(&mut self.text, place.wait().unwrap_or(0).max(wait + SCRIPT_MARGIN));
        }
        json::quote(&self.text)
    }
}

impl Place {
    /// `object` starts a document that is `offset` bytes into the text.
    fn in_json(object: Value<'_>, offset: usize) -> Option<Self> {
        object.members().next()?;
        let Some(number) = object.get(ARGUMENT) else { return Some(Self::NewMember(offset + object.span().start + 1)) };
        let wait = if number.kind() == Type::Null { 0 } else { number.raw().parse().ok()? };
        Some(Self::Number(offset + number.span().start..offset + number.span().end, wait))
    }

    fn wait(&self) -> Option<u64> {
        match self {
            Self::Number(_, wait @ 1..) => Some(*wait),
            _ => None,
        }
    }

    fn set(&self, text: &mut String, wait: u64) {
        match self {
            Self::Number(span, _) => text.replace_range(span.clone(), &wait.to_string()),
            Self::NewMember(at) => text.insert_str(*at, &format!("\"{ARGUMENT}\":{wait},")),
            Self::NewLine => text.insert_str(0, &format!("// @exec: {{\"{ARGUMENT}\":{wait}}}\n")),
        }
    }
}

/// The last wait for each target, since the model last did anything but poll.
#[derive(Debug, Default)]
pub(crate) struct Waits(HashMap<String, u64>);

impl Waits {
    /// They follow from the history alone, so a retry, a restart and another replica all give the same wait.
    pub fn after(request: &Request<'_>) -> Self {
        let polls = request.items.iter().rev().filter_map(|item| match &item.part {
            Part::Call { tool, arguments, .. } => Some(arguments.and_then(|arguments| Poll::of(tool, arguments))),
            Part::Text { role: Role::User, .. } => Some(None),
            _ => None,
        });
        let mut waits = Self::default();
        for poll in polls.map_while(|poll| poll).collect::<Vec<_>>().iter().rev() {
            waits.add(poll);
        }
        waits
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Notes a poll, and gives its wait.
    pub fn add(&mut self, poll: &Poll) -> u64 {
        let wait = self.next(poll);
        self.0.insert(poll.target.clone(), wait);
        wait
    }

    /// Never shorter than the model asked for.
    fn next(&self, poll: &Poll) -> u64 {
        self.0.get(&poll.target).map_or(0, |last| last.saturating_mul(2).min(LONGEST)).max(poll.wait)
    }

    /// The strings to replace in a reply, or in one of its events, and what to write there. A stream's deltas stay as
    /// they are: Codex runs, keeps and resends the finished item.
    pub fn changes(&self, event: Value<'_>) -> impl Iterator<Item = (Range<usize>, String)> {
        let output = event.get("response").unwrap_or(event).get("output").into_iter().flat_map(Value::elements);
        output.chain(event.get("item")).chain([event]).filter_map(|item| {
            // An MCP server may have a tool of the same name.
            let is_codexs = matches!(&*field(item, "namespace"), "" | "functions");
            let arguments = match &*field(item, "type") {
                "function_call" | "response.function_call_arguments.done" if is_codexs => item.get("arguments")?,
                "custom_tool_call" if is_codexs => item.get("input")?,
                _ => return None,
            };
            let poll = Poll::of(&field(item, "name"), arguments)?;
            let wait = self.next(&poll);
            (wait > poll.wait).then(|| (arguments.span(), poll.waiting(wait)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lengthened(tool: &str, arguments: &str) -> Option<String> {
        let quoted = json::quote(arguments);
        let poll = Poll::of(tool, Tree::parse(&quoted).unwrap().root())?;
        let wait = 2 * poll.wait;
        serde_json::from_str(&poll.waiting(wait)).ok()
    }

    #[test]
    fn only_the_wait_changes() {
        for (tool, before, after) in [
            (
                "write_stdin",
                r#"{"session_id": 7, "yield_time_ms": 1000}"#,
                r#"{"session_id": 7, "yield_time_ms": 10000}"#,
            ),
            ("write_stdin", r#" {"session_id":7,"chars":""}"#, r#" {"yield_time_ms":10000,"session_id":7,"chars":""}"#),
            (
                "wait",
                r#"{"cell_id":"3","terminate":false}"#,
                r#"{"yield_time_ms":20000,"cell_id":"3","terminate":false}"#,
            ),
            (
                "exec",
                "const r = await tools.write_stdin({\n session_id: 7,\n chars: \"\",\n yield_time_ms: 30000,\n});\ntext(r)",
                "// @exec: {\"yield_time_ms\":62000}\n\
                 const r = await tools.write_stdin({\n session_id: 7,\n chars: \"\",\n yield_time_ms: 60000,\n});\ntext(r)",
            ),
            (
                "exec",
                "// @exec: {\"yield_time_ms\": 900}\ntext(await tools.write_stdin({session_id:7}))",
                "// @exec: {\"yield_time_ms\": 12000}\ntext(await tools.write_stdin({\"yield_time_ms\":10000,session_id:7}))",
            ),
        ] {
            assert_eq!(lengthened(tool, before).as_deref(), Some(after));
        }
    }

    #[test]
    fn a_call_that_does_more_than_wait_is_no_poll() {
        for (tool, arguments) in [
            ("write_stdin", r#"{"session_id":7,"chars":"y\n"}"#),
            ("write_stdin", r#"{"session_id":7,"yield_time_ms":"soon"}"#),
            ("write_stdin", r#"{"session_id":7"#),
            ("wait", r#"{"cell_id":"3","terminate":true}"#),
            ("wait", r#"{"seconds":3}"#),
            ("exec", r#"text(await tools.write_stdin({session_id:7,chars:"q"}))"#),
            ("exec", "text(await tools.write_stdin({session_id:7,chars:keys}))"),
            ("exec", "while (true) text(await tools.write_stdin({session_id:7}))"),
            ("exec", "text(await tools.write_stdin({session_id:7})); await tools.exec_command({cmd:'ls'})"),
        ] {
            assert_eq!(lengthened(tool, arguments), None, "{arguments}");
        }
    }
}
