//! What is true of all the rows, shown or not. Every figure is counted, and all but the mean are exact.

use std::ops::Range;

use super::field::{Class, Field};
use super::profile::Profile;
use crate::engines::headroom::spelling::{self, Place};

/// With more fields than this none is described, since a reader would take the others for unremarkable.
const MOST_FIELDS: usize = 40;
/// A field with up to this many values has them all listed. Otherwise only the commonest few are.
const LISTED: usize = 16;
const COMMONEST: usize = 3;
/// The longest value that is quoted.
const VALUE_BYTES: usize = 80;

pub struct Facts<'p, 'a> {
    profile: &'p Profile<'a>,
    /// The rows that are not at an end.
    middle: Range<usize>,
    are_given: bool,
}

impl<'p, 'a> Facts<'p, 'a> {
    pub fn new(profile: &'p Profile<'a>, middle: Range<usize>) -> Self {
        let described =
            profile.fields.iter().filter(|it| it.count(Class::Array) + it.count(Class::Object) < it.total());
        let are_given = (1..=MOST_FIELDS).contains(&described.count()) && profile.unfollowed.is_empty();
        Self { profile, middle, are_given }
    }

    /// Whether they give the field's least and greatest number. A table's cells may be versions or have thousands marks.
    pub fn give_range(&self, field: &Field<'_>) -> bool {
        let (numbers, texts) = (field.count(Class::Number), field.count(Class::Text));
        self.are_given && numbers > texts && (self.profile.is_typed || texts == 0 && !field.has_unlike_fractions)
    }

    pub fn write(&self) -> Option<String> {
        let described = self.profile.fields.iter().filter_map(|field| {
            let facts = Some(self.of_field(field)).filter(|facts| !facts.is_empty())?;
            Some(format!("{} {}", field.path, facts.join(", ")).trim_start().to_owned())
        });
        self.are_given.then(|| described.collect::<Vec<_>>().join("; "))
    }

    fn of_field(&self, field: &Field<'_>) -> Vec<String> {
        let counted = |(text, rows): &(&str, &[usize])| format!("{}×{}", self.spell(text), rows.len());
        let (numbers, texts) = (field.count(Class::Number), field.count(Class::Text));
        let is_listed =
            |values: &[(&str, _)]| values.len() <= LISTED && values.iter().all(|(text, _)| text.len() <= VALUE_BYTES);
        let mut facts = Vec::new();
        match (field.column.categories(), field.range, field.dates) {
            (Some(values), ..) if is_listed(&values) && (values.len() < numbers + texts || numbers == 0) => {
                facts.extend(values.iter().map(counted));
            }
            (_, Some((least, greatest)), _) if self.give_range(field) => {
                let [first, last] = [f64::min, f64::max].map(|pick| self.holder(field, pick).unwrap_or_default());
                facts.push(format!("{}{first} to {}{last}", least.text, greatest.text));
                let is_ascending = field.column.numbers().is_sorted_by(|a, b| a.0 <= b.0);
                facts.extend(if is_ascending { Some("ascending".to_owned()) } else { mean(field) });
                facts.extend((texts > 0).then(|| format!("not a number×{texts}")));
            }
            (.., Some((first, last, count))) if count == texts + numbers && first.len() <= VALUE_BYTES => {
                facts.push(format!("{} to {}", self.spell(first), self.spell(last)));
            }
            (Some(values), ..) => {
                facts.push(format!("{} distinct", values.len()));
                let is_quoted = |(text, rows): &&(&str, &[usize])| text.len() <= VALUE_BYTES && rows.len() > 1;
                facts.extend(values.iter().take(COMMONEST).take_while(is_quoted).map(counted));
            }
            (None, ..) => facts.push("varied".to_owned()),
        }
        let absent = if field.is_repeated { 0 } else { self.profile.rows.saturating_sub(field.total()) };
        let blanks = [(field.count(Class::Null), "null"), (field.count(Class::Empty), "empty"), (absent, "absent")];
        facts.extend(blanks.iter().filter(|(count, _)| *count > 0).map(|(count, name)| format!("{name}×{count}")));
        facts
    }

    /// Names the row with the least or the greatest number, if only one has it and that is not at an end.
    fn holder(&self, field: &Field<'_>, pick: fn(f64, f64) -> f64) -> Option<String> {
        let numbers = field.column.numbers();
        let bound = numbers.iter().map(|(number, _)| *number).reduce(pick)?;
        let mut holders = numbers.iter().filter(|(number, _)| *number == bound);
        let &(_, row) = holders.next().filter(|(_, row)| self.middle.contains(row) && holders.next().is_none())?;
        let name = self.profile.name_of(row).filter(|(path, text)| *path != field.path && text.len() <= VALUE_BYTES);
        let name = name.map(|(path, text)| format!(": {path}={}", self.spell(text))).unwrap_or_default();
        Some(format!(" (row {}{name})", row + 1))
    }

    fn spell(&self, text: &str) -> String {
        let mut out = String::new();
        match self.profile.is_typed && text.starts_with('"') {
            true => spelling::write(&mut out, text, Place::Spaced),
            false if text.trim() != text => out.extend(["\"", text, "\""]),
            false => out.push_str(text),
        }
        out
    }
}

/// The mean, to about four digits.
fn mean(field: &Field<'_>) -> Option<String> {
    let numbers = field.column.numbers();
    let mean = numbers.iter().map(|(value, _)| value).sum::<f64>() / numbers.len() as f64;
    let decimals = (3.0 - mean.abs().log10().floor()).clamp(0.0, 9.0) as usize;
    let has_commas = field.range.is_some_and(|(least, _)| least.text.contains(','));
    ((1e-6..1e9).contains(&mean.abs()) && !has_commas).then(|| format!("mean≈{mean:.decimals$}"))
}
