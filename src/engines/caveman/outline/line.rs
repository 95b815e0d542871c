//! What one line looks like: an option, a bullet, a title, words or code.

/// A line that is not blank.
#[derive(Debug, Clone, Copy)]
pub(super) struct Line<'a> {
    /// The line without the white space around it.
    pub text: &'a str,
    /// Where the line starts in the whole text, before its indentation.
    pub margin: usize,
    /// Where `text` starts in the whole text.
    pub start: usize,
    pub indent: usize,
    /// The column at which the line ends.
    pub width: usize,
    /// Whether a blank line comes before it.
    pub spaced: bool,
}

pub(super) fn lines(text: &str) -> Vec<Line<'_>> {
    let (mut lines, mut margin, mut spaced) = (Vec::new(), 0, false);
    for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
        let raw = text[margin..end].trim_ascii_end();
        let trimmed = raw.trim_ascii_start();
        if !trimmed.is_empty() {
            let padding = raw.len() - trimmed.len();
            let indent = advance(0, &raw[..padding]);
            let width = advance(indent, trimmed);
            lines.push(Line { text: trimmed, margin, start: margin + padding, indent, width, spaced });
        }
        spaced = trimmed.is_empty();
        margin = end + 1;
    }
    lines
}

/// The column reached by printing `text` from `column`.
fn advance(column: usize, text: &str) -> usize {
    if memchr::memchr(b'\t', text.as_bytes()).is_none() {
        return column + if text.is_ascii() { text.len() } else { text.chars().count() };
    }
    text.chars().fold(column, |column, c| if c == '\t' { column / 8 * 8 + 8 } else { column + 1 })
}

impl Line<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// The column of a byte of `text`.
    pub fn column(&self, offset: usize) -> usize {
        advance(self.indent, &self.text[..offset])
    }

    pub fn is_option(&self) -> bool {
        is_option(self.text)
    }

    /// The run of backticks or tildes with which the line opens or closes a code block.
    pub fn fence(&self) -> Option<&str> {
        let mark = ['`', '~'].into_iter().find(|&mark| self.text.starts_with(mark))?;
        let rest = self.text.trim_start_matches(mark);
        Some(&self.text[..self.text.len() - rest.len()]).filter(|run| run.len() >= 3 && !rest.contains(mark))
    }

    /// Where the text of a list item starts.
    pub fn after_bullet(&self) -> Option<usize> {
        let number = self.text.bytes().take_while(u8::is_ascii_digit).count();
        let rest = match number {
            0 => self.text.strip_prefix(['•', '·', '-', '*', '+'])?,
            1..=3 => self.text[number..].strip_prefix(['.', ')'])?,
            _ => return None,
        };
        rest.starts_with([' ', '\t']).then(|| self.text.len() - rest.trim_ascii_start().len())
    }

    /// The runs of white space between words, as their ends and their widths. A tab counts as wide.
    pub fn gaps(&self) -> impl Iterator<Item = (usize, usize)> {
        let mut width = 0;
        self.text.bytes().enumerate().filter_map(move |(at, byte)| {
            match byte {
                b' ' => width += 1,
                b'\t' => width += 3,
                _ if width > 0 => return Some((at, std::mem::take(&mut width))),
                _ => {}
            }
            None
        })
    }

    /// A few words with no sign of code or of a sentence.
    pub fn is_title(&self) -> bool {
        let words = self.text.strip_suffix(':').unwrap_or(self.text);
        words.len() <= 60
            && (words.starts_with(char::is_uppercase) || self.indent == 0 && self.text.ends_with(':'))
            && words.chars().all(|c| c.is_alphanumeric() || " -/,&'()".contains(c))
            && !words.contains("  ")
            && !["example", "following", "this"].iter().any(|cue| words.contains(cue))
    }

    /// Whether the line starts something that runs on over the next lines, as a command or a block of code does.
    pub fn opens_code(&self) -> bool {
        let (first, _) = self.text.split_once(' ').unwrap_or((self.text, ""));
        let is_statement = matches!(first, "def" | "class" | "for" | "if" | "while" | "with" | "try:" | "async");
        let is_open_call = self.text.ends_with(',')
            && !self.text.contains(')')
            && self.text.split_once('(').is_some_and(|(name, _)| name.ends_with(char::is_alphanumeric));
        is_open_call
            || matches!(first, "$" | "%" | ">>>" | "/*" | "/**" | "Traceback")
            || is_statement && self.text.ends_with(':')
            || self.text.ends_with(['{', '(', '[', '\\']) && !starts_a_sentence(self.text)
            || first.contains('(') && (first.contains("(\"") || first.contains("('")) && !self.text.contains(')')
            || self.text.contains("<<") && !starts_a_sentence(self.text)
            || self.text.starts_with("\"\"\"")
    }

    /// Whether the line is a command, a statement, a comment, a quotation or a program's message, however wordy.
    pub fn is_literal(&self) -> bool {
        const STARTS: [&str; 14] = [
            "usage:", "or:", "error:", "fatal:", "warning:", "echo", "printf", "sudo", "export", "import", "return",
            "assert", "raise", "print",
        ];
        let mut words = self.text.split_ascii_whitespace();
        let first = words.next().unwrap_or_default();
        let is_start = |start: &&str| first == *start || start.ends_with(':') && first.eq_ignore_ascii_case(start);
        self.text.starts_with(['#', '>', '|', '}', '@'])
            || first.starts_with("//")
            || first.ends_with("Error:")
            || first.ends_with("Exception:")
            || STARTS.iter().any(is_start)
            || matches!(words.next(), Some("=" | ":=" | "::=" | "+="))
    }
}

/// Whether `text` starts with `-x` or `--word`.
pub fn is_option(text: &str) -> bool {
    let name = text.strip_prefix("--").or_else(|| text.strip_prefix('-'));
    name.is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphanumeric() || "[<?#@".contains(c)))
}

/// Whether `text` starts with a capitalised word, as opposed to a `PLACEHOLDER` or a name in lower case.
pub fn starts_a_sentence(text: &str) -> bool {
    matches!(text.as_bytes(), [b'A'..=b'Z', b'a'..=b'z', ..] | [b'A' | b'I', b' ', b'a'..=b'z', ..])
}

/// Whether at least half of `text`, and at least `least` of its words, are plain words.
pub(super) fn is_wordy(text: &str, least: usize) -> bool {
    // The start of a line tells as much as the whole of a long one.
    const SAMPLE: usize = 16;
    let (mut plain, mut all) = (0, 0);
    for word in text.split_ascii_whitespace().take(SAMPLE) {
        let letters = word.trim_start_matches('(').trim_end_matches([',', '.', ';', ':', '!', '?', ')']);
        let is_plain = letters.starts_with(char::is_alphabetic)
            && letters.chars().all(|c| c.is_alphabetic() || matches!(c, '-' | '\'' | '’' | '‐'));
        plain += usize::from(is_plain);
        all += 1;
    }
    plain >= least && plain * 2 >= all
}
