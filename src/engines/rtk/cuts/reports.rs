//! Test and coverage reports in XML: JUnit's, Cobertura's and JaCoCo's. They are often all on one line.

use std::sync::LazyLock;

use regex::Regex;

use crate::engines::{Loss, Rewrite, notation};

/// Fewer elements in a row cost less than their note.
const FEWEST: usize = 3;

/// An element with nothing inside it, whose name and attributes are captured.
static EMPTY_ELEMENT: LazyLock<Regex> = LazyLock::new(|| {
    let element =
        r#"<(testcase|property|line)((?:[ \r\n\t]+[^ \r\n\t=<>]+="[^"]*")*)[ \r\n\t]*(?:/>|>[ \r\n\t]*</testcase>)"#;
    Regex::new(element).expect("the pattern is tested")
});

#[derive(Clone, Copy, PartialEq)]
enum Routine {
    Passed,
    Property,
    Covered,
}

impl Routine {
    fn of(name: &str, attributes: &str) -> Option<Self> {
        let has = |key: &str, test: fn(&str) -> bool| attribute(attributes, key).map(test);
        let is_routine = match name {
            "property" => return Some(Self::Property),
            // GoogleTest says in attributes that a test was disabled or skipped.
            "testcase" => ["status", "result"]
                .iter()
                .all(|key| has(key, |value| ["run", "completed", "passed"].contains(&value)) != Some(false)),
            _ if attribute(attributes, "mi").is_some() => {
                ["mi", "mb"].iter().all(|key| has(key, |n| n == "0") != Some(false))
            }
            _ => {
                has("hits", |hits| hits != "0") == Some(true)
                    && has("condition-coverage", |share| share.starts_with("100%")) != Some(false)
            }
        };
        is_routine.then_some(if name == "line" { Self::Covered } else { Self::Passed })
    }

    fn note(self, count: usize, first: &str, last: &str) -> String {
        let number = |attributes| attribute(attributes, "number").or(attribute(attributes, "nr")).unwrap_or("?");
        notation::note(match self {
            Self::Passed => format!("{count} passing testcase elements"),
            Self::Property => format!("{count} property elements"),
            Self::Covered => format!("{count} fully covered lines, from {} to {}", number(first), number(last)),
        })
    }
}

fn attribute<'a>(attributes: &'a str, key: &str) -> Option<&'a str> {
    let mut pairs = attributes.split('"');
    let mut pairs = std::iter::from_fn(|| pairs.next().zip(pairs.next()));
    pairs.find(|(name, _)| name.trim_ascii_start().strip_suffix('=') == Some(key)).map(|(_, value)| value)
}

/// Folds runs of passing tests, of covered lines and of a suite's properties.
pub fn fold(text: &str) -> Option<Rewrite> {
    if !text.starts_with('<') {
        return None;
    }
    let mut elements = EMPTY_ELEMENT
        .captures_iter(text)
        .filter_map(|found| {
            let (_, [name, attributes]) = found.extract();
            Some((found.get(0)?.range(), Routine::of(name, attributes)?, attributes))
        })
        .peekable();
    let (mut out, mut done) = (String::new(), 0);
    while let Some((span, sort, first)) = elements.next() {
        let (mut end, mut last, mut count) = (span.end, first, 1);
        while let Some((next, _, attributes)) =
            elements.next_if(|(next, other, _)| *other == sort && text[end..next.start].trim_ascii().is_empty())
        {
            (end, last, count) = (next.end, attributes, count + 1);
        }
        // A few properties were set on purpose. Many are the JVM's.
        if count >= if sort == Routine::Property { 5 * FEWEST } else { FEWEST } {
            out.extend([&text[done..span.start], &sort.note(count, first, last)]);
            done = end;
        }
    }
    (done > 0).then(|| Rewrite::new(out + &text[done..], Loss::Cut, "xml-report"))
}
