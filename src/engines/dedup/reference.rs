//! The wording of a reference: `[WHAT same as WHERE]`, on a line of its own.
//!
//! ```text
//! [lines 1-19 same as in the previous Read of this file]
//! [lines 23-41 same as lines 22-40 in the previous Read of this file]
//! [38 lines same as in the previous output of `cat a.go`, from "func Load(…" to "return cfg, nil"]
//! [40 lines same as all of the previous run of this command]
//! ```

use std::ops::{Range, RangeInclusive};

const SAME_AS: &str = " same as ";

/// Line numbers as a tool printed them.
pub type Numbers = RangeInclusive<u32>;

/// The lines that a reference stands for.
pub struct Omitted {
    pub count: usize,
    /// Their numbers, where those follow one another.
    pub numbers: Option<Numbers>,
    /// What stands before each besides: "added ", "context " and so on. Empty for plain lines.
    pub adjective: &'static str,
}

/// Where those lines are within the target.
pub enum Span {
    Numbered(Numbers),
    /// The first and the last line.
    Between(End, End),
}

/// One end of a [`Span`].
pub enum End {
    /// The target's own start or end.
    Edge,
    /// The line with a number that the target has only once.
    Line(u32),
    /// The line that starts with words which the target has only once.
    Quote(String),
}

impl End {
    fn write(&self, edge: &str) -> String {
        match self {
            Self::Edge => edge.to_owned(),
            Self::Line(number) => format!("line {number}"),
            Self::Quote(words) => format!("\"{words}\""),
        }
    }
}

pub fn write(omitted: &Omitted, span: &Span, target: &str) -> String {
    let Omitted { count, numbers, adjective } = omitted;
    let what = match numbers {
        Some(numbers) => format!("{adjective}{}", lines(numbers)),
        None => format!("{count} {adjective}line{}", if *count == 1 { "" } else { "s" }),
    };
    let place = match span {
        Span::Numbered(there) if numbers.as_ref() == Some(there) => format!("in {target}"),
        Span::Numbered(there) => format!("{} in {target}", lines(there)),
        Span::Between(End::Edge, End::Edge) => format!("all of {target}"),
        Span::Between(only @ (End::Line(_) | End::Quote(_)), _) if *count == 1 => {
            format!("{} in {target}", only.write(""))
        }
        Span::Between(first, last) => {
            format!("in {target}, from {} to {}", first.write("its start"), last.write("its end"))
        }
    };
    format!("[{what}{SAME_AS}{place}]")
}

fn lines(numbers: &Numbers) -> String {
    let (first, last) = (numbers.start(), numbers.end());
    if first == last { format!("line {first}") } else { format!("lines {first}-{last}") }
}

/// If `line` is a reference, the line numbers that it stands for, which may be none. What was sent in earlier turns is
/// recorded only as text.
pub fn read(line: &str) -> Option<Range<u32>> {
    let (what, _) = line.strip_prefix('[')?.strip_suffix(']')?.split_once(SAME_AS)?;
    let (_, numbers) = what.split_once("line")?;
    let numbers = numbers.trim_start_matches(['s', ' ']);
    let (first, last) = numbers.split_once('-').unwrap_or((numbers, numbers));
    Some(first.parse().ok().zip(last.parse::<u32>().ok()).map_or(0..0, |(first, last)| first..last.saturating_add(1)))
}
