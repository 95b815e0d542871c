//! What is true of all the rows, shown or not. Every figure is counted, and all but the mean are exact.

use super::column::{Class, Column, Tally};
use super::profile::Profile;
use crate::engines::headroom::spelling::{self, Place};

/// With more columns than this none is described, since a reader would take the others for unremarkable.
const COLUMNS: usize = 40;
/// A column with up to this many values has them all listed. Otherwise only the commonest few are.
const LISTED: usize = 16;
const COMMONEST: usize = 3;
/// The longest value that is quoted.
const VALUE_BYTES: usize = 80;

pub fn of(profile: &Profile<'_>) -> Option<String> {
    let described = profile.columns.iter().filter_map(|column| {
        let facts = Some(facts(column, profile.is_typed)).filter(|facts| !facts.is_empty())?;
        Some(format!("{} {}", column.path, facts.join(", ")).trim_start().to_owned())
    });
    let described: Vec<_> = described.collect();
    ((1..=COLUMNS).contains(&described.len()) && profile.unfollowed.count == 0).then(|| described.join("; "))
}

fn facts(column: &Column<'_>, is_json: bool) -> Vec<String> {
    let spell = |text: &str| {
        let mut out = String::new();
        if is_json && text.starts_with('"') {
            spelling::write(&mut out, text, Place::Spaced)
        } else {
            out.push_str(text)
        }
        out
    };
    let counted = |(text, tally): &(&str, &Tally)| format!("{}×{}", spell(text), tally.count);
    let (numbers, texts) = (column.numbers.len(), column.class(Class::Text).count);
    let values = column.categories();
    let is_listed =
        |values: &[(&str, _)]| values.len() <= LISTED && values.iter().all(|(text, _)| text.len() <= VALUE_BYTES);
    let mut facts = Vec::new();
    match (values, column.range, column.dates) {
        (Some(values), ..) if is_listed(&values) && (values.len() < numbers + texts || numbers == 0) => {
            facts.extend(values.iter().map(counted));
        }
        (_, Some((least, greatest)), _) if numbers > texts && (is_json || !column.spellings.are_ambiguous()) => {
            facts.push(format!("{} to {}", least.text, greatest.text));
            facts.extend(if column.is_unsorted { mean(column) } else { Some("ascending".to_owned()) });
            facts.extend((texts > 0).then(|| format!("not a number×{texts}")));
        }
        (.., Some((first, last, count)))
            if count == texts + numbers && !column.has_unlike_dates && first.len().max(last.len()) <= VALUE_BYTES =>
        {
            facts.push(format!("{} to {}", spell(first), spell(last)));
        }
        (Some(values), ..) => {
            facts.push(format!("{} distinct", values.len()));
            let commonest =
                values.iter().take(COMMONEST).take_while(|(text, tally)| text.len() <= VALUE_BYTES && tally.count > 1);
            facts.extend(commonest.map(counted));
        }
        (None, ..) => facts.push("varied".to_owned()),
    }
    for (class, name) in [(Class::Null, "null"), (Class::Empty, "empty"), (Class::Absent, "absent")] {
        let count = column.class(class).count;
        facts.extend((count > 0).then(|| format!("{name}×{count}")));
    }
    facts
}

/// The mean, to about four digits.
fn mean(column: &Column<'_>) -> Option<String> {
    let mean = column.numbers.iter().map(|(value, _)| value).sum::<f64>() / column.numbers.len() as f64;
    let decimals = (3.0 - mean.abs().log10().floor()).clamp(0.0, 9.0) as usize;
    let has_commas = column.range.is_some_and(|(least, _)| least.text.contains(','));
    ((1e-6..1e9).contains(&mean.abs()) && !has_commas).then(|| format!("mean≈{mean:.decimals$}"))
}
