//! Groups lines into templates.

use foldhash::{HashMap, HashMapExt};

use super::shape::{self, Shapes, mix};
use crate::engines::rtk::sheet::{Line, Role, group, runs};
use crate::engines::rtk::{Limits, signs};
use crate::text::fingerprint;

/// Lines that say the same but for their numbers, ids or names.
pub struct Template {
    /// In order.
    pub lines: Vec<usize>,
    /// Whether they record events, of which few are enough, rather than state results.
    pub logged: bool,
    pub alarm: bool,
    /// Whether the lines are all the same.
    pub constant: bool,
}

/// The templates that are common enough to fold.
pub fn common(lines: &[Line<'_>], limits: &Limits) -> Vec<Template> {
    let keys = keys(lines).into_iter().enumerate();
    let mut shapes = group(keys.filter_map(|(index, key)| Some((key?, index))));
    merge_names(lines, &mut shapes, limits.plain_repeats / 2);
    let template = |members: Vec<usize>| {
        let first = &lines[members[0]];
        let logged = first.role == Role::Trace || signs::is_logged(&first.text);
        let alarm = signs::is_alarm(&first.text);
        let constant = members.iter().all(|&index| lines[index].text == first.text);
        let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
        let enough = match (logged, alarm) {
            _ if constant => 0,
            (true, false) => 0,
            (true, true) => 2 * limits.logged_repeats,
            _ if first.text.as_bytes().windows(3).any(|three| three.iter().all(is_letter)) => limits.plain_repeats,
            // Rows of bare numbers are data that someone asked for.
            _ => limits.entries / 2,
        };
        (members.len() >= enough).then_some(Template { lines: members, logged, alarm, constant })
    };
    shapes.into_iter().filter(|members| members.len() >= limits.logged_repeats).filter_map(template).collect()
}

/// What each line must share with another to be of its template. A stack is alike only as a whole, so that none is
/// folded in part and no note comes inside one.
fn keys(lines: &[Line<'_>]) -> Vec<Option<u64>> {
    let mut shapes = Shapes::default();
    let key = |line: &Line<'_>| match line.role {
        Role::Plain => Some(shapes.of(&line.text)),
        // Frames at other line numbers are other frames.
        Role::Trace => Some(fingerprint([&line.text])),
        Role::Code | Role::Settled => None,
    };
    let mut keys: Vec<_> = lines.iter().map(key).collect();
    let is_frame = |index: usize| lines.get(index).is_some_and(|line| line.role == Role::Trace);
    // An indented line beside a frame belongs to the stack, as a thread's state and locks do.
    let in_stack = |index: usize| {
        is_frame(index) || (is_frame(index + 1) || is_frame(index.wrapping_sub(1))) && lines[index].indent() > 0
    };
    for stack in runs(lines.len(), in_stack) {
        let whole = keys[stack.clone()].iter().flatten().fold(0, |hash, key| mix(hash, *key));
        keys[stack].iter_mut().flatten().zip(1..).for_each(|(key, place)| *key = mix(whole, place));
    }
    keys
}

/// Joins the shapes of log entries that differ only in a name or two, where a new name is the rule. A word is a name
/// if it comes fewer than `often` times.
fn merge_names(lines: &[Line<'_>], shapes: &mut Vec<Vec<usize>>, often: usize) {
    let text = |id: usize| &*lines[shapes[id][0]].text;
    let is_entry = |id: &usize| signs::has_level(text(*id)) || signs::leading_clock(text(*id)).is_some();
    let entries: Vec<_> = (0..shapes.len()).filter(is_entry).collect();
    if entries.len() < often {
        return;
    }
    let mut frequency = HashMap::<u64, usize>::new();
    for &id in &entries {
        shape::words(text(id)).for_each(|word| *frequency.entry(shape::of_word(word)).or_default() += shapes[id].len());
    }
    let keyed = entries.into_iter().filter_map(|id| {
        let (mut key, mut names, mut fixed) = (0, 0, 0);
        for word in shape::words(text(id)) {
            let shape = shape::of_word(word);
            let is_name = frequency[&shape] < often;
            key = mix(key, if is_name { 0 } else { shape });
            names += usize::from(is_name);
            fixed += usize::from(!is_name && word.contains(|c: char| c.is_ascii_lowercase()));
        }
        ((1..=3).contains(&names) && fixed >= 2 * names && !signs::is_alarm(text(id))).then_some((key, id))
    });
    for ids in group(keyed).into_iter().filter(|ids| ids.len() >= often) {
        let mut members: Vec<_> = ids.iter().flat_map(|&id| std::mem::take(&mut shapes[id])).collect();
        members.sort_unstable();
        shapes.push(members);
    }
}
