use super::db::KEPT_DAYS;
use super::*;
use crate::bill::Usage;
use crate::record::{Record, Saving};

const DAY: u32 = 20_000;
/// `claude-sonnet-4-6` costs this for an input token, and has 1.2 tokens for each of ours.
const INPUT: f64 = 3e-6;

/// A result of 1,000 tokens, of which a filter cut 900.
fn cut(tool: &str, original: &str) -> Event {
    let saving = Saving { engine: "rtk".into(), tokens: 900, techniques: vec!["filter:pytest".into()] };
    let originals = vec![Hash::of("local", original)];
    let record = Record { tokens: 1000, savings: vec![saving], originals, ..Record::default() };
    Event::Results(Principal::default(), vec![ToolResult::new(tool, &record, [], true)])
}

/// The last `days` days, after writes on these days.
fn summary(days: u32, writes: Vec<(u32, Vec<Event>)>) -> ResultSums {
    let directory = tempfile::tempdir().unwrap();
    let mut database = Database::create(directory.path()).unwrap();
    writes.into_iter().for_each(|(day, events)| database.write(day, &events).unwrap());
    let scope = Scope { days: DAY + 1 - days..=DAY, principal: None, conversation: None, prices: &Prices::default() };
    Summary::read(Some(&database), &scope).unwrap().results.unwrap()
}

#[test]
fn a_retrieval_is_charged_to_a_cut_made_before_the_period() {
    let retrieval = Event::Retrieval(Principal::default(), Hash::of("local", "output"), 1000);
    let summary = summary(1, vec![(DAY - 3, vec![cut("Bash", "output")]), (DAY, vec![retrieval])]);
    for (lines, name) in [(summary.tools, "Bash"), (summary.engines, "rtk"), (summary.filters, "pytest")] {
        assert_eq!((lines[0].name.as_str(), lines[0].net_saved_tokens), (name, -1000));
    }
}

#[test]
fn a_day_keeps_few_names_and_loses_no_count() {
    let summary = summary(1, vec![(DAY, (0..1000).map(|n| cut(&format!("tool_{n}"), "output")).collect())]);
    assert_eq!((summary.tools.len(), summary.total.results, summary.total.saved_tokens), (201, 1000, 900_000));
}

#[test]
fn days_older_than_a_year_are_forgotten() {
    let writes = [DAY - KEPT_DAYS - 1, DAY - KEPT_DAYS, DAY].map(|day| (day, vec![cut("Bash", "output")]));
    assert_eq!(summary(400, writes.into()).days.len(), 2);
}

#[test]
fn text_in_place_of_a_tools_name_is_not_kept() {
    assert_eq!(summary(1, vec![(DAY, vec![cut("my password is hunter2", "output")])]).tools[0].name, "(other)");
}

/// The saving, in input tokens, on a request with 10,000 tokens of preamble, 12,000 of history and 1,200 that are new.
/// Before we cut them, the history had 6,000 more, and what is new 600.
fn saved(cache_read: u64, describe: impl FnOnce(&mut Entry)) -> f64 {
    let ledger = Ledger::default();
    let mut entry = ledger.begin(&Principal::default());
    entry.changes.model = "claude-sonnet-4-6".into();
    entry.changes.old = Size { sent: 10_000, saved: 5_000, retrieved: 0 };
    entry.changes.new = Size { sent: 1_000, saved: 500, retrieved: 0 };
    entry.usage = Some(Usage::within(23_200, cache_read, 23_200 - cache_read, 100));
    describe(&mut entry);
    drop(entry);
    (Bill::of("", &ledger.totals(None)).dollars.saved / INPUT).round()
}

#[test]
fn removed_history_saves_a_read_in_a_warm_cache_and_a_write_in_a_cold_one() {
    assert_eq!(saved(22_000, |_| {}), 600.0 + 750.0);
    assert_eq!(saved(10_000, |_| {}), 7_500.0 + 750.0);
}

#[test]
fn rewriting_a_warm_cache_is_a_loss() {
    assert_eq!(saved(10_000, |entry| entry.changes.rewrote_warm_cache = true), 600.0 + 750.0 - 13_800.0);
}

#[test]
fn a_request_that_only_retrieves_is_charged_whole() {
    let retrieves = |entry: &mut Entry| {
        entry.changes.new = Size { sent: 1_000, saved: 0, retrieved: 1_000 };
        entry.changes.only_retrieves = true;
    };
    assert_eq!(saved(22_000, retrieves), -(2_200.0 + 1_500.0 + 750.0));
}

#[test]
fn keeping_warm_is_charged_and_the_rewrite_that_it_avoids_is_credited() {
    assert_eq!(saved(23_200, |entry| entry.purpose = Purpose::KeepWarm), -(2_320.0 + 500.0));
    assert_eq!(saved(22_000, |entry| entry.was_kept_warm = true), 13_800.0 + 7_500.0 + 750.0);
}

#[test]
fn added_breakpoints_cost_at_first_and_then_save() {
    let add = |entry: &mut Entry| entry.breakpoints = Breakpoints::Added;
    assert_eq!([saved(0, add), saved(22_000, add)], [6_600.0 - 5_800.0, 6_600.0 + 19_800.0 - 300.0]);
}

#[test]
fn metric_labels_are_bounded_and_escaped() {
    let ledger = Ledger::default();
    for n in 0..1000 {
        let mut entry =
            ledger.begin(&if n < 500 { "a\"b".into() } else { format!("team-{n}") }.parse::<Principal>().unwrap());
        entry.changes.model = format!("model-{n}");
    }
    let text = ledger.prometheus(None);
    assert!(text.contains(r#"wring_model_requests_total{principal="a\"b",model="(other)"} 468"#), "{text}");
    assert!(text.lines().count() < 600);
}
