//! Which results the agent is done with, from what it has done since.

use foldhash::HashMap;

use super::{Age, Profile};
use crate::block::Kind;
use crate::engines::Shown;

/// A file that calls have named in this many turns is being worked on, even before it is edited.
const VISITS: usize = 5;
/// Until its first edit an agent is still reading, and views of files stay this many times as long.
const READING: usize = 3;

/// In the order in which results go.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// Superseded, or left alone for long enough.
    Done,
    /// It may still be wanted, and goes only to meet a budget.
    Idle,
    /// The same, and it shows a file that was being worked on a while ago.
    SetAside,
    Needed,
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
    files: HashMap<u64, File>,
    /// The last turn at which each question was answered, and each file shown whole.
    answered_at: HashMap<u64, usize>,
    shown_at: HashMap<u64, usize>,
    has_edited: bool,
}

impl Activity {
    pub fn note(&mut self, shown: &Shown, turn: usize) {
        let profile = Profile::of(shown);
        if shown.kind.is_none() {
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

    /// How a result from the turn `then` stands at the turn `now`.
    pub fn standing(&self, options: &Age, shown: &Shown, then: usize, now: usize) -> Standing {
        let profile = Profile::of(shown);
        let since = |turns: &HashMap<u64, usize>, key: Option<u64>| {
            key.and_then(|key| turns.get(&key)).is_some_and(|&at| at > then)
        };
        if since(&self.answered_at, profile.question) || since(&self.shown_at, profile.view.map(|(path, _)| path)) {
            return Standing::Done;
        }
        let age = now - then;
        if profile.failed || age < options.keep_turns.max(1) {
            return Standing::Needed;
        }
        let after = |waited: usize, turns: usize| if waited >= turns { Standing::Done } else { Standing::Idle };
        match shown.kind {
            Some(Kind::Source) => self.standing_of_view(options, profile, then, now),
            Some(Kind::Search | Kind::Diff) => after(age / 2, options.keep_turns),
            // Ids in data are used long after they were fetched.
            Some(Kind::Json | Kind::Table) => after(age, options.file_turns),
            _ => Standing::Done,
        }
    }

    fn standing_of_view(&self, options: &Age, profile: &Profile, then: usize, now: usize) -> Standing {
        let files = profile.files.iter().filter_map(|name| self.files.get(name));
        let idle = now - files.clone().map(|file| file.named_at).fold(then, usize::max);
        let is_worked_on = files.clone().any(|file| file.is_edited || file.visits >= VISITS);
        let patience = options.file_turns.saturating_mul(if self.has_edited { 1 } else { READING });
        match is_worked_on {
            _ if idle < options.keep_turns => Standing::Needed,
            true if options.working_file_turns.is_some_and(|turns| idle >= turns) => Standing::Done,
            true => Standing::SetAside,
            false if idle >= patience => Standing::Done,
            false => Standing::Idle,
        }
    }
}
