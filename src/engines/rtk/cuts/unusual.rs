//! Which of the values that one field takes across a template's lines a reader would want to see.

use crate::engines::notable::STEADY;
use crate::engines::template::Field;

/// A field with up to this many values is a status or a kind, and each value gets an example.
const KINDS: usize = 8;
/// How many lines are kept for one rare value, or for one field's outliers.
const EXAMPLES: usize = 10;

/// A field's values with their lines, in the order of the lines.
pub type Values = Vec<(Field, usize)>;

/// Gives to `found` each line that has an unusual value, or that shows what the others' are like.
pub fn find(values: &mut Values, mut found: impl FnMut(usize)) {
    let counts_up = values.is_sorted();
    // Where a value that had long been steady changes, both sides are shown.
    let spells = || values.chunk_by(|a, b| a.0 == b.0);
    let changes = spells().zip(spells().skip(1)).filter(|(before, _)| before.len() >= STEADY).take(EXAMPLES);
    changes.flat_map(|(before, after)| [before[before.len() - 1].1, after[0].1]).for_each(&mut found);
    values.sort_unstable();
    let same: Vec<_> = values.chunk_by(|a, b| a.0 == b.0).collect();
    let commonest = same.iter().map(|same| same.len()).max().unwrap_or(0);
    let rare: Vec<_> = same.iter().filter(|same| same.len() * 8 <= commonest).collect();
    // Where rare values are many, none is a surprise.
    if rare.len() <= KINDS {
        rare.iter().flat_map(|same| same.iter().take(EXAMPLES)).for_each(|&(_, line)| found(line));
    }
    if same.len() <= KINDS && same.len() < values.len() {
        return same.iter().for_each(|same| found(same[0].1));
    }
    let number = |&(field, line): &(Field, usize)| Some((field.number()? as f64, line));
    let Some(numbers) = values.iter().map(number).collect::<Option<Vec<_>>>() else { return };
    let (tenth, last) = (numbers.len() / 10, numbers.len() - 1);
    let (low, high) = (numbers[tenth].0, numbers[last - tenth].0);
    let reach = 3.0 * (high - low);
    let above = numbers.iter().rev().take(EXAMPLES).filter(|(number, _)| *number > high + reach);
    let below = numbers.iter().take(EXAMPLES).filter(|(number, _)| *number < low - reach);
    above.chain(below).for_each(|&(_, line)| found(line));
    // Numbers in clusters far apart, such as those of a fast and a slow spell, are not like each other.
    for cluster in numbers.chunk_by(|a, b| b.0 <= 2.0 * a.0 + (high - low) / 4.0 + 1.0) {
        cluster.iter().map(|(_, line)| *line).min().into_iter().for_each(&mut found);
    }
    // A reader takes the largest that is shown for the largest.
    if !counts_up {
        found(same[same.len() - 1][0].1);
    }
}
