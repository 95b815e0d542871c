//! Which results the agent is done with, from what it has done since.

use std::time::Duration;

use foldhash::HashMap;

use super::{Age, Profile};
use crate::block::Kind;
use crate::engines::{Past, Shown};

/// A file that calls have named in this many turns is being worked on, even before it is edited.
const VISITS: usize = 5;
/// Until its first edit an agent is still reading, and views of files stay this many times as long.
const READING: usize = 3;
/// A view from the shell that is this many times as old as `fileTurns` goes in a pause even if the agent is still working on its file.
const OUTDATED: usize = 3;
/// Agents edit from views that they read long before, so those go only after the user has been away for this long. Work
/// then tends to start afresh, with new reads.
const PAUSE: Duration = Duration::from_secs(10 * 60);

/// In the order in which results go.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// Superseded, or left alone for long enough, since this turn.
    Done {
        since: usize,
    },
    /// It may still be wanted, and goes only to meet a budget.
    Idle,
    /// The same, and it shows a file that was being worked on a while ago.
    SetAside,
    Needed,
}

impl Standing {
    /// The best standing of a result that is done with.
    pub const DONE: Self = Self::Done { since: usize::MAX };
}

#[derive(Default)]
struct File {
    named_at: usize,
    visits: usize,
    is_edited: bool,
}

/// What the conversation has done so far.
#[derive(Default)]
pub struct Activity {
    now: usize,
    /// The user has been away, and the cache may have expired.
    follows_pause: bool,
    files: HashMap<u64, File>,
    /// The last turn at which each question was answered, and each file shown whole.
    answered_at: HashMap<u64, usize>,
    shown_at: HashMap<u64, usize>,
    has_edited: bool,
}

impl Activity {
    pub fn of(past: &Past) -> Self {
        let follows_pause = past.idle >= PAUSE && past.warm_chance < 1.0;
        let mut activity = Self { now: past.turn, follows_pause, ..Self::default() };
        for entry in &past.sent {
            entry.shown.iter().for_each(|shown| activity.note(shown, entry.turn));
        }
        activity
    }

    fn note(&mut self, shown: &Shown, turn: usize) {
        let profile = Profile::of(shown);
        if shown.is_call() {
            self.has_edited |= profile.edits;
            for &name in &profile.files {
                let file = self.files.entry(name).or_default();
                file.visits += usize::from(file.named_at < turn);
                file.named_at = turn;
                file.is_edited |= profile.edits;
            }
            return;
        }
        // A read that failed replaces nothing, but a run that failed is the newest word on it.
        if !profile.failed || shown.kind == Some(Kind::Log) {
            self.answered_at.extend(profile.question.map(|question| (question, turn)));
        }
        if let Some((path, true)) = profile.view {
            self.shown_at.insert(path, turn);
        }
    }

    /// How a result from the turn `then` stands now.
    pub fn standing(&self, options: &Age, shown: &Shown, then: usize) -> Standing {
        let profile = Profile::of(shown);
        let later = |turns: &HashMap<u64, usize>, key: Option<u64>| turns.get(&key?).copied().filter(|&at| at > then);
        let superseded =
            later(&self.answered_at, profile.question).or(later(&self.shown_at, profile.view.map(|it| it.0)));
        let keep_turns = options.keep_turns.max(1);
        // A search or a read that failed in one of its steps is still mostly hits or lines.
        let is_open_failure = profile.failed && !matches!(shown.kind, Some(Kind::Source | Kind::Search | Kind::Diff));
        let by_age = match shown.kind {
            _ if is_open_failure || self.now < then.saturating_add(keep_turns) => Standing::Needed,
            Some(Kind::Source) => self.standing_of_view(options, profile, then),
            // Agents edit from diffs too.
            Some(Kind::Diff) if !self.follows_pause => Standing::Idle,
            // Ids in data are used long after they were fetched.
            Some(Kind::Json | Kind::Table | Kind::Diff) => self.after(then, options.file_turns),
            Some(Kind::Search) => self.after(then, keep_turns.saturating_mul(2)),
            _ => self.after(then, keep_turns),
        };
        superseded.map_or(by_age, |since| by_age.min(Standing::Done { since }))
    }

    fn standing_of_view(&self, options: &Age, profile: &Profile, then: usize) -> Standing {
        let files = profile.files.iter().filter_map(|name| self.files.get(name));
        let named_at = files.clone().map(|file| file.named_at).fold(then, usize::max);
        let has_passed = |start: usize, turns: usize| self.now >= start.saturating_add(turns);
        let patience = options.file_turns.saturating_mul(if self.has_edited { 1 } else { READING });
        let is_left = has_passed(named_at, patience) || has_passed(then, options.file_turns.saturating_mul(OUTDATED));
        let is_worked_on = files.clone().any(|file| file.is_edited || file.visits >= VISITS);
        // Clients with a read tool tell the model that it need not read a file again, so it edits from old views.
        let is_from_read_tool = profile.view.is_some();
        match options.working_file_turns {
            _ if self.follows_pause && is_left && !is_from_read_tool => Standing::Done { since: self.now },
            _ if !has_passed(named_at, options.keep_turns) => Standing::Needed,
            Some(turns) if has_passed(named_at, turns) => self.after(named_at, turns),
            _ if is_worked_on => Standing::SetAside,
            _ => Standing::Idle,
        }
    }

    /// Done once `turns` have passed since `start`.
    fn after(&self, start: usize, turns: usize) -> Standing {
        let since = start.saturating_add(turns);
        if self.now >= since { Standing::Done { since } } else { Standing::Idle }
    }
}
