//! Groups lines into templates.

use foldhash::{HashMap, HashMapExt};

use super::shape::{self, mix};
use crate::engines::rtk::sheet::{Line, Role};
use crate::engines::rtk::{Limits, signs};

/// Lines that say the same but for their numbers, ids or names.
pub struct Template {
    /// In order.
    pub lines: Vec<usize>,
    /// Whether they record events, of which few are enough, rather than state results.
    pub logged: bool,
    pub alarm: bool,
}

/// The templates that are common enough to fold.
pub fn common(lines: &[Line<'_>], limits: &Limits) -> Vec<Template> {
    let eligible = |(index, line): (usize, &Line<'_>)| match line.role {
        Role::Plain => Some((shape::of_line(&line.text), index)),
        // Frames at other line numbers are other frames.
        Role::Trace => Some((twox_hash::XxHash3_64::oneshot(line.text.as_bytes()), index)),
        Role::Code | Role::Settled => None,
    };
    let shapes = group(lines.iter().enumerate().filter_map(eligible));
    let (mut templates, mut rest) = (Vec::new(), Vec::new());
    for members in shapes {
        if members.len() < limits.logged_repeats {
            rest.push(members);
            continue;
        }
        let first = &lines[members[0]];
        let logged = first.role == Role::Trace || signs::is_logged(&first.text);
        let alarm = signs::is_alarm(&first.text);
        let is_worded =
            first.text.as_bytes().windows(3).any(|three| three.iter().all(|b| b.is_ascii_alphabetic() || *b > 127));
        let is_constant = || members.iter().all(|&index| lines[index].text == first.text);
        let enough = match (logged, alarm) {
            _ if is_constant() => 0,
            (true, false) => 0,
            (true, true) => 2 * limits.logged_repeats,
            // Rows of bare numbers are data that someone asked for.
            (false, _) if !is_worded => limits.entries / 2,
            (false, _) => limits.plain_repeats,
        };
        if members.len() >= enough {
            templates.push(Template { lines: members, logged, alarm });
        }
    }
    templates.extend(with_names(lines, &templates, &rest, limits));
    templates
}

/// The items under each key, in the order in which the keys first come.
pub fn group<K: std::hash::Hash + Eq, T>(items: impl Iterator<Item = (K, T)>) -> Vec<Vec<T>> {
    let mut places = HashMap::new();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for (key, item) in items {
        let place = *places.entry(key).or_insert(groups.len());
        if place == groups.len() {
            groups.push(Vec::new());
        }
        groups[place].push(item);
    }
    groups
}

/// Among the log entries of rare shapes, those that differ only in a name or two, where a new name is the rule.
fn with_names(lines: &[Line<'_>], common: &[Template], rare: &[Vec<usize>], limits: &Limits) -> Vec<Template> {
    let text = |members: &[usize]| &*lines[members[0]].text;
    let is_event = |text: &str| signs::has_level(text) || signs::is_logged(text) && shape::words(text).count() >= 8;
    let entries: Vec<_> =
        rare.iter().filter(|members| is_event(text(members)) && !signs::is_alarm(text(members))).collect();
    if entries.len() < limits.plain_repeats / 2 {
        return Vec::new();
    }
    let mut frequency = HashMap::<u64, usize>::new();
    for members in entries.iter().copied().chain(common.iter().map(|template| &template.lines)) {
        for word in shape::words(text(members)) {
            *frequency.entry(shape::of_word(word)).or_default() += members.len();
        }
    }
    let keyed = entries.into_iter().filter_map(|members| {
        let (mut key, mut names, mut words) = (0, 0, 0);
        for word in shape::words(text(members)).map(shape::of_word) {
            let is_name = frequency[&word] < limits.plain_repeats / 2;
            key = mix(key, if is_name { 0 } else { word });
            names += usize::from(is_name);
            words += 1;
        }
        (names <= 3 && names * 3 <= words).then_some((key, members))
    });
    let template = |shapes: Vec<&Vec<usize>>| {
        let mut lines: Vec<usize> = shapes.into_iter().flatten().copied().collect();
        lines.sort_unstable();
        (lines.len() >= limits.plain_repeats / 2).then_some(Template { lines, logged: true, alarm: false })
    };
    group(keyed).into_iter().filter_map(template).collect()
}
