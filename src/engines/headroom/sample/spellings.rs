//! Whether a column's numbers, if they came as text, might be in another order than it seems.
//!
//! Where fractions differ in length, `3.10` may be a version after `3.9`, and `1.234` a thousand more than `234`. A few
//! fractions such as `.05` and `.08` settle it. No group of thousands is written so, and only a version that names a month.
//! So does one negative number whose fraction is not of three digits.

/// How many different fractions of that sort show that a column holds decimals.
const SURE_FRACTIONS: u32 = 4;

#[derive(Default)]
pub struct Spellings {
    /// The length of the first number's fraction.
    first_fraction: Option<usize>,
    has_unlike_fractions: bool,
    /// A bit for each digit that has followed a leading zero.
    after_zero: u16,
    has_negative_decimal: bool,
    has_point: bool,
    has_comma: bool,
    /// A text with digits may be a number in a form that is not read here.
    has_unread_figures: bool,
}

impl Spellings {
    pub fn add_number(&mut self, text: &str) {
        let text = text.trim_end_matches('"').as_bytes();
        let mark = text.iter().rposition(|byte| matches!(byte, b'.' | b','));
        let fraction = &text[mark.unwrap_or(text.len())..];
        self.has_unlike_fractions |= *self.first_fraction.get_or_insert(fraction.len()) != fraction.len();
        if let [_, b'0', digit @ b'0'..=b'9'] | [_, b'0', digit @ b'0'..=b'9', _, _, ..] = fraction {
            self.after_zero |= 1 << (digit - b'0');
        }
        self.has_negative_decimal |= text.starts_with(b"-") && matches!(fraction.len(), 2 | 3 | 5..);
        self.has_point |= fraction.starts_with(b".");
        self.has_comma |= fraction.starts_with(b",");
    }

    pub fn add_text(&mut self, text: &str) {
        self.has_unread_figures = self.has_unread_figures || text.bytes().any(|byte| byte.is_ascii_digit());
    }

    pub fn are_ambiguous(&self) -> bool {
        let is_sure = self.has_negative_decimal || self.after_zero.count_ones() >= SURE_FRACTIONS;
        let are_decimals = is_sure && self.has_point != self.has_comma;
        self.has_unread_figures || self.has_unlike_fractions && !are_decimals
    }
}
