//! What one field holds over all the rows of an array.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use foldhash::HashMap;

use super::ODD_ROWS;

/// A column with more values than this is not a set of categories, and they are no longer counted.
pub const CATEGORIES: usize = 128;

const ERROR_WORDS: &[&str] = &[
    "error",
    "failed",
    "failure",
    "failing",
    "fatal",
    "exception",
    "panic",
    "critical",
    "crash",
    "timeout",
    "timed out",
    "denied",
    "refused",
    "traceback",
    "unhealthy",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Absent,
    Null,
    /// An empty string, cell, array or object.
    Empty,
    Bool,
    Number,
    Text,
    Array,
    Object,
}

/// Rows that have something in common.
#[derive(Default, Clone)]
pub struct Tally {
    pub count: usize,
    /// The first of them that sampling would drop: one more than could be kept, to show that there are more.
    pub rows: Vec<usize>,
    /// Whether one of them is at an end, and so is shown anyway.
    pub is_shown: bool,
}

impl Tally {
    pub fn add(&mut self, row: usize, middle: &Range<usize>) {
        self.count += 1;
        if !middle.contains(&row) {
            self.is_shown = true;
        } else if self.rows.len() <= ODD_ROWS {
            self.rows.push(row);
        }
    }
}

/// A value with its spelling, which is what facts quote.
#[derive(Clone, Copy)]
pub struct Number<'a> {
    pub value: f64,
    pub text: &'a str,
}

impl Number<'_> {
    /// Whole numbers past 2^53 that differ can be the same float.
    fn compare(self, other: Self) -> Ordering {
        let whole = |number: Self| number.text.parse::<i128>().ok();
        let digits = || if self.value < 0.0 { other.text.cmp(self.text) } else { self.text.cmp(other.text) };
        self.value.total_cmp(&other.value).then_with(|| match (whole(self), whole(other)) {
            (Some(own), Some(other)) => own.cmp(&other),
            _ => digits(),
        })
    }
}

#[derive(Default)]
pub struct Column<'a> {
    pub path: String,
    /// Inside an array, where a row may have any number of values.
    pub is_repeated: bool,
    pub present: Tally,
    pub errors: Tally,
    classes: [Tally; 8],
    /// Each value by its spelling, while there are no more than [`CATEGORIES`].
    values: HashMap<&'a str, Tally>,
    /// Each number with its row.
    pub numbers: Vec<(f64, usize)>,
    pub range: Option<(Number<'a>, Number<'a>)>,
    pub is_unsorted: bool,
    /// The least and greatest of the texts that are dates, and how many those are.
    pub dates: Option<(&'a str, &'a str, usize)>,
    pub text_bytes: usize,
    /// The length and row of the longest text.
    pub longest: (usize, usize),
    /// Whether the field's name, such as `error`, makes any value in it bad news.
    names_error: bool,
    names_status: bool,
    names_success: bool,
    next_row: usize,
}

impl<'a> Column<'a> {
    pub fn new(path: String, is_repeated: bool) -> Self {
        let name = path.rsplit('.').next().unwrap_or_default().to_lowercase().replace(['_', '-', '"'], "");
        let is_one_of = |names: &[&str]| names.contains(&name.as_str());
        Self {
            names_error: name.starts_with("err")
                || name.ends_with("error")
                || is_one_of(&["exception", "failures", "failed", "exitcode"]),
            names_status: is_one_of(&["status", "statuscode", "httpstatus"]),
            names_success: is_one_of(&["ok", "success", "passed", "healthy", "ready", "valid"]),
            path,
            is_repeated,
            ..Self::default()
        }
    }

    pub fn class(&self, class: Class) -> &Tally {
        &self.classes[class as usize]
    }

    pub fn classes(&self) -> &[Tally] {
        &self.classes
    }

    /// Every value with its rows, commonest first. `None` if there are too many.
    pub fn categories(&self) -> Option<Vec<(&'a str, &Tally)>> {
        let mut values: Vec<_> = self.values.iter().map(|(text, tally)| (*text, tally)).collect();
        values.sort_by_key(|(text, tally)| (std::cmp::Reverse(tally.count), *text));
        Some(values).filter(|values| values.len() <= CATEGORIES)
    }

    /// Counts one value. `text` is its spelling, and rows come in order.
    pub fn add(&mut self, row: usize, class: Class, text: &'a str, middle: &Range<usize>) {
        self.skip_to(row, middle);
        self.next_row = row + 1;
        self.present.add(row, middle);
        self.classes[class as usize].add(row, middle);
        if matches!(class, Class::Bool | Class::Number | Class::Text) && self.values.len() <= CATEGORIES {
            self.values.entry(text).or_default().add(row, middle);
        }
        let is_error = match class {
            Class::Number => self.add_number(row, text),
            Class::Text => self.add_text(row, text),
            Class::Bool => {
                if text == "true" {
                    self.names_error
                } else {
                    self.names_success
                }
            }
            Class::Array | Class::Object => self.names_error,
            _ => false,
        };
        if is_error {
            self.errors.add(row, middle);
        }
    }

    /// Counts the rows since the last value, and before `row`, as lacking this field.
    pub fn skip_to(&mut self, row: usize, middle: &Range<usize>) {
        if !self.is_repeated && self.next_row < row {
            let absent = &mut self.classes[Class::Absent as usize];
            absent.count += row - self.next_row;
            absent.is_shown |= self.next_row < middle.start || row > middle.end;
            let room = ODD_ROWS + 1 - absent.rows.len();
            absent.rows.extend((self.next_row.max(middle.start)..row.min(middle.end)).take(room));
        }
    }

    /// Says whether the number tells of an error.
    fn add_number(&mut self, row: usize, text: &'a str) -> bool {
        let number = Number { value: text.parse().unwrap_or_default(), text };
        let (least, greatest) = self.range.get_or_insert((number, number));
        if number.compare(*greatest).is_gt() {
            *greatest = number;
        } else if !self.numbers.is_empty() {
            self.is_unsorted = true;
            if number.compare(*least).is_lt() {
                *least = number;
            }
        }
        self.numbers.push((number.value, row));
        self.names_error && number.value != 0.0 || self.names_status && (400.0..600.0).contains(&number.value)
    }

    /// Says whether the text tells of an error.
    fn add_text(&mut self, row: usize, text: &'a str) -> bool {
        self.text_bytes += text.len();
        self.longest = self.longest.max((text.len(), row));
        if let [b'1' | b'2', _, _, _, b'-' | b'/', _, _, b'-' | b'/', ..] = text.trim_start_matches('"').as_bytes() {
            let (least, greatest, count) = self.dates.unwrap_or((text, text, 0));
            self.dates = Some((least.min(text), greatest.max(text), count + 1));
            return self.names_error;
        }
        self.names_error || has_error_word(text)
    }
}

/// Only whole words, in their usual cases, so that random letters do not count. `KeyError` is two words.
fn has_error_word(text: &str) -> bool {
    static WORDS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let cases = |word: &&str| [word.to_string(), word.to_uppercase(), word[..1].to_uppercase() + &word[1..]];
        let words = ERROR_WORDS.iter().flat_map(cases);
        AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(words).expect("the words are few and short")
    });
    let bytes = text.as_bytes();
    let is_lower = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
    bytes.len() >= 5
        && WORDS.find_iter(bytes).any(|word| {
            !(is_lower(word.start()) && is_lower(word.start().wrapping_sub(1)))
                && (!is_lower(word.end()) || matches!(&bytes[word.end()..], [b's', ..] | [b'e', b'd', ..]))
        })
}
