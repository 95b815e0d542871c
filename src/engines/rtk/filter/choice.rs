//! Which filters run, and on which lines. A built-in filter drops only lines that its own tool certainly printed.
//!
//! | The call | A built-in filter runs |
//! |---|---|
//! | Names only tools that we know, none of which starts other programs | On all lines, if the call names it |
//! | Is one task runner, such as `make test` | On all lines, if it is the runner's own and has no `opens` |
//! | Is missing, as in `wring compress` | On all lines, if one matches its `detect` |
//! | Is the agent's own script, or an unknown tool | Nowhere |
//! | Is any other | From each line that `opens` its tool's output to the next that `closes` it |
//!
//! A user's filter is its own evidence: it runs on all lines if the call names it or a line matches its `detect`.

use foldhash::HashMap;

use super::detect::Detector;
use super::entry::Entry;
use super::pattern::Trimmed;
use super::verdicts::Verdicts;
use crate::block::{Block, Evidence, Invocation, Purpose};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    All,
    Enclosed,
    /// Its tool printed some of the lines, so its `prefix` counts, but nothing says which.
    Unknown,
}

/// Finds the filters for a block among a catalogue's entries.
#[derive(Debug)]
pub struct Chooser {
    /// The entries that name each program.
    by_program: HashMap<String, Vec<usize>>,
    by_detect: Detector,
    by_users_detect: Detector,
    by_opening: Detector,
}

impl Chooser {
    pub fn new(entries: &[Entry]) -> Self {
        let mut by_program: HashMap<String, Vec<usize>> = HashMap::default();
        for (at, entry) in entries.iter().enumerate() {
            entry.programs().for_each(|program| by_program.entry(program.to_owned()).or_default().push(at));
        }
        Self {
            by_program,
            by_detect: Detector::new(entries, |entry| &entry.detect),
            by_users_detect: Detector::new(entries, |entry| if entry.is_users() { &entry.detect } else { &[] }),
            by_opening: Detector::new(entries, |entry| &entry.opens),
        }
    }

    /// The filters that know a tool which printed some of `lines`, in the order that they run.
    pub fn choose<'e, 'l>(
        &self,
        entries: &'e [Entry],
        block: &Block,
        lines: impl Iterator<Item = Trimmed<'l>> + Clone,
    ) -> Vec<(&'e Entry, Reach)> {
        let origin = block.origin.producer();
        let for_step = |step: &Invocation| -> Vec<usize> {
            let same_program = self.by_program.get(&step.program).into_iter().flatten().copied();
            same_program.filter(|&at| entries[at].is_for_step(step)).collect()
        };
        let steps: Vec<_> = origin.invocations().map(|step| (Purpose::of_pipeline(step), for_step(step))).collect();
        let is_script = origin.command.as_ref().is_some_and(|command| command.is_script);
        let is_known = |(purpose, named): &(Purpose, Vec<usize>)| match purpose {
            Purpose::Runner | Purpose::Log | Purpose::Unknown => false,
            purpose => *purpose <= Purpose::Status || *purpose == Purpose::Patch || !named.is_empty(),
        };
        let all_are_known = !is_script && steps.iter().all(is_known);
        let mut printing = steps.iter().filter(|(purpose, _)| *purpose != Purpose::Brief);
        let is_one_runner = !is_script
            && matches!((printing.next(), printing.next()), (Some((Purpose::Runner | Purpose::Log, _)), None));

        let has_no_call = block.evidence == Evidence::Form;
        let detector = if has_no_call { &self.by_detect } else { &self.by_users_detect };
        let may_detect = has_no_call || entries.first().is_some_and(Entry::is_users);
        let detected = detector.find(entries, lines.clone().take(if may_detect { usize::MAX } else { 0 }));
        // The agent's own script may print a file that holds a tool's output, and so may a tool that we do not know.
        let may_be_quoted = is_script || matches!(block.purpose, Purpose::Unknown | Purpose::Service | Purpose::Fetch);
        let opened = self.by_opening.find(entries, lines.take(if may_be_quoted { 0 } else { usize::MAX }));
        let reach = |at: usize, entry: &Entry| {
            let is_named = steps.iter().any(|(_, named)| named.contains(&at));
            let is_certain = entry.is_users() || all_are_known || is_one_runner && entry.opens.is_empty();
            match () {
                () if detected[at] || is_named && is_certain || entry.is_for_tool(&origin.tool) => Some(Reach::All),
                () if opened[at] => Some(Reach::Enclosed),
                () => is_named.then_some(Reach::Unknown),
            }
        };
        let chosen = entries.iter().enumerate().filter_map(|(at, entry)| Some((entry, reach(at, entry)?)));
        chosen
            .filter(|(entry, _)| !origin.command.as_ref().is_some_and(|command| entry.is_declined_by(command)))
            .collect()
    }
}

/// For each line, whether `entry`'s opening and closing lines enclose it. Tasks that print at once are followed apart, by
/// their prefixes. While the command `is_running`, the closing line may be yet to come.
pub fn enclosed(entry: &Entry, verdicts: &Verdicts<'_>, is_running: bool) -> Vec<bool> {
    let mut own = vec![false; verdicts.len()];
    // For each task whose tool has opened, its lines since then.
    let mut open: HashMap<&str, Vec<usize>> = HashMap::default();
    for at in 0..verdicts.len() {
        let (line, task) = (verdicts.line(at), verdicts.task(at));
        if !open.contains_key(task) && !entry.opens.iter().any(|pattern| pattern.matches(line)) {
            continue;
        }
        open.entry(task).or_default().push(at);
        if entry.filter().closes.matches(line) {
            open.remove(task).into_iter().flatten().for_each(|at| own[at] = true);
        }
    }
    open.into_values().filter(|_| is_running).flatten().for_each(|at| own[at] = true);
    own
}
