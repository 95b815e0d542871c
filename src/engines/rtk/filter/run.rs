//! Runs one filter's rules over a text's lines. For each line, the first rule that fits decides.

use std::ops::Range;

use super::gather::gather;
use super::pattern::Captures;
use super::rule::{Action, LAYOUT, Patterns, Rule};
use super::template::Template;
use super::verdicts::Verdicts;
use crate::document::failure::reports_failure;
use crate::engines::rtk::Intensity;
use crate::text::split_number;

pub struct Run<'a, 's> {
    verdicts: &'s mut Verdicts<'a>,
    intensity: Intensity,
    may_cut: bool,
    captures: Captures<'a>,
    text: String,
}

/// Where a rule's last look ahead ended, and whether it found its line there. It keeps a long run linear.
#[derive(Clone, Copy, Default)]
struct Lookahead {
    end: usize,
    found: bool,
}

impl<'a, 's> Run<'a, 's> {
    pub fn over(verdicts: &'s mut Verdicts<'a>, rules: &'a [Rule], intensity: Intensity, may_cut: bool) {
        let lines = 0..verdicts.len();
        let mut run = Self { verdicts, intensity, may_cut, captures: Vec::new(), text: String::new() };
        run.rules(rules, lines);
    }

    fn rules(&mut self, rules: &'a [Rule], lines: Range<usize>) {
        let mut active: Vec<_> =
            rules.iter().filter(|rule| self.allows(rule)).map(|rule| (rule, Lookahead::default())).collect();
        // These look at all of the lines at once, before any other rule.
        active.retain(|(rule, _)| match &rule.action {
            Action::Gather(gathering) => {
                gather(self.verdicts, rule, gathering, lines.clone());
                false
            }
            _ => true,
        });
        let mut at = lines.start;
        while at < lines.end {
            let next = active.iter_mut().find_map(|(rule, ahead)| self.rule(rule, at..lines.end, ahead));
            at = next.unwrap_or(at + 1);
        }
    }

    fn allows(&self, rule: &Rule) -> bool {
        let cuts = match &rule.action {
            Action::Keep | Action::Section { .. } => false,
            Action::Drop { .. } | Action::Fold { .. } | Action::Rewrite { .. } | Action::Gather(_) => true,
            Action::Group { omits, .. } => omits.is_some(),
        };
        rule.from <= self.intensity && (self.may_cut || !cuts)
    }

    /// Tries `rule` on the first of `lines`. If it fits, gives the line to go on from.
    fn rule(&mut self, rule: &'a Rule, lines: Range<usize>, ahead: &mut Lookahead) -> Option<usize> {
        let Range { start, end } = lines;
        // A section may open at a line that another filter has taken.
        let is_free = self.verdicts.is_open(start)
            || matches!(rule.action, Action::Section { .. }) && self.verdicts.is_own(start);
        self.captures.clear();
        if !is_free || !rule.first.capture(self.verdicts.line(start), &mut self.captures) {
            return None;
        }
        let mut next = start + 1;
        for pattern in &rule.then.0 {
            if next == end
                || !self.verdicts.is_open(next)
                || !pattern.capture(self.verdicts.line(next), &mut self.captures)
            {
                return None;
            }
            next += 1;
        }
        match &rule.action {
            Action::Gather(_) => return None,
            Action::Keep => next = self.end_of_run(rule, next..end),
            Action::Drop { .. } if (start..next).any(|at| self.is_protected(rule, at)) => return None,
            Action::Drop { note, before, spare } => {
                if (!before.is_empty() || *spare > 0)
                    && self.lines_until(before, &rule.first, next..end, ahead)? < *spare
                {
                    return None;
                }
                next = self.end_of_run(rule, next..end);
                self.verdicts.replace(start..next, None, Some(note));
            }
            Action::Fold { note } => {
                next = self.end_of_run(rule, next..end);
                (start + 1..next).for_each(|at| self.verdicts.replace(at..at + 1, None, Some(note)));
            }
            Action::Rewrite { .. } | Action::Group { .. } if self.verdicts.has_prefix(start) => return None,
            Action::Rewrite { to, omits } => {
                self.text.clear();
                to.write(&self.captures, &mut self.text);
                self.verdicts.replace(start..next, Some(&self.text), Some(omits));
            }
            Action::Group { under, to, separator, omits } => {
                let is_reversible;
                (next, is_reversible) = self.group(&rule.first, (under, to, separator), start..end);
                let note = omits.as_ref().or((!is_reversible).then_some(&*LAYOUT));
                if omits.is_some() || next > start + 1 && (is_reversible || self.may_cut) {
                    self.verdicts.replace(start..next, Some(&self.text), note);
                }
            }
            Action::Section { until, rules } => {
                let ends = |line| if until.is_empty() { !rule.trailing.matches(line) } else { until.matches(line) };
                next = (next..end).find(|&at| ends(self.verdicts.line(at))).unwrap_or(end);
                self.rules(rules, start..next);
            }
        }
        Some(next)
    }

    /// Whether the line reports a failure that `rule` would remove without knowing it.
    fn is_protected(&self, rule: &Rule, at: usize) -> bool {
        let line = self.verdicts.line(at).bare;
        // `414 | raise KeyError` is source that a compiler quotes.
        let is_quoted = || split_number(line).is_some_and(|(_, rest)| rest.starts_with(" |"));
        !rule.knows_failures && !matches!(rule.action, Action::Keep) && reports_failure(line) && !is_quoted()
    }

    /// The first of `lines` that is taken, or that does not trail after the rule's first line.
    fn end_of_run(&self, rule: &Rule, lines: Range<usize>) -> usize {
        let trails = |at: usize| {
            self.verdicts.is_open(at) && rule.trailing.matches(self.verdicts.line(at)) && !self.is_protected(rule, at)
        };
        lines.clone().find(|&at| !trails(at)).unwrap_or(lines.end)
    }

    /// How many of `lines` come before a `goal`, if all of those are `between`. With no goal, any other line will do.
    fn lines_until(
        &self,
        goal: &Patterns,
        between: &Patterns,
        lines: Range<usize>,
        ahead: &mut Lookahead,
    ) -> Option<usize> {
        if ahead.end < lines.start {
            let stops = |&at: &usize| goal.matches(self.verdicts.line(at)) || !between.matches(self.verdicts.line(at));
            let stop = lines.clone().find(stops);
            let found = goal.is_empty() || stop.is_some_and(|at| goal.matches(self.verdicts.line(at)));
            *ahead = Lookahead { end: stop.unwrap_or(lines.end), found };
        }
        ahead.found.then(|| ahead.end - lines.start)
    }

    /// Writes the first of `lines` and the following ones that have the same heading. Gives the first that does not, and
    /// whether the heading and an item spell each line again.
    fn group(
        &mut self,
        member: &'a Patterns,
        (under, to, separator): (&Template, &Template, &str),
        lines: Range<usize>,
    ) -> (usize, bool) {
        self.text.clear();
        under.write(&self.captures, &mut self.text);
        let (heading, mut own, mut is_reversible) = (self.text.clone(), String::new(), true);
        for at in lines.clone() {
            self.captures.clear();
            own.clear();
            let (line, is_free) = (self.verdicts.line(at), self.verdicts.is_open(at) && !self.verdicts.has_prefix(at));
            if !is_free || !member.capture(line, &mut self.captures) {
                return (at, is_reversible);
            }
            under.write(&self.captures, &mut own);
            if own != heading {
                return (at, is_reversible);
            }
            to.write(&self.captures, &mut own);
            let item = &own[heading.len()..];
            is_reversible &= !self.verdicts.has_carriage_return(at)
                && !item.contains(separator)
                && own.split_ascii_whitespace().eq(line.bare.split_ascii_whitespace());
            self.text.extend([if at > lines.start { separator } else { "" }, item]);
        }
        (lines.end, is_reversible)
    }
}
