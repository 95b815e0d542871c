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
    /// The first and the last line, each by words that the target has only once. `None` is its start or its end.
    Quoted(Option<String>, Option<String>),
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
        Span::Quoted(None, None) => format!("all of {target}"),
        Span::Quoted(Some(only), _) if *count == 1 => format!("\"{only}\" in {target}"),
        Span::Quoted(first, last) => {
            let end = |quote: &Option<String>, edge: &str| quote.as_ref().map_or(edge.into(), |it| format!("\"{it}\""));
            format!("in {target}, from {} to {}", end(first, "its start"), end(last, "its end"))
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
