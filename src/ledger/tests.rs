use std::fs;
use std::io::Write;

use super::*;
use crate::record::Saving;

const DAY: u32 = 20_000;

/// A result of 1,000 tokens, of which a filter cut 900.
fn cut(tool: &str, original: &str) -> Counts {
    let saving = Saving { engine: "rtk".into(), tokens: 900, techniques: vec!["filter:pytest".into()] };
    let originals = vec![Hash::of("local", original)];
    let mut counts = Counts::default();
    counts.result(tool, &Record { tokens: 1000, savings: vec![saving], originals, ..Record::default() });
    counts
}

#[test]
fn a_retrieval_is_charged_to_a_cut_made_before_the_period() {
    let directory = tempfile::tempdir().unwrap();
    files::append(directory.path(), DAY - 3, &cut("Bash", "output")).unwrap();
    let mut counts = Counts::default();
    counts.retrieval(Hash::of("local", "output"), 1000);
    files::append(directory.path(), DAY, &counts).unwrap();

    let summary = Summary::of(directory.path(), DAY, DAY).unwrap();
    for (lines, name) in [(summary.tools, "Bash"), (summary.engines, "rtk"), (summary.filters, "pytest")] {
        assert_eq!((lines[0].name.as_str(), lines[0].net_saved_tokens), (name, -1000));
    }
}

#[test]
fn a_busy_day_stays_small_and_loses_no_count() {
    let directory = tempfile::tempdir().unwrap();
    for batch in 0..100 {
        let mut counts = Counts::default();
        (0..100).for_each(|n| counts += cut(&format!("tool_{batch}_{n}_{}", "x".repeat(99)), &format!("{batch} {n}")));
        files::append(directory.path(), DAY, &counts).unwrap();
    }
    let sizes = fs::read_dir(directory.path()).unwrap().map(|entry| entry.unwrap().metadata().unwrap().len());
    assert!(sizes.sum::<u64>() < 1_100_000);
    let summary = Summary::of(directory.path(), DAY, DAY).unwrap();
    assert_eq!((summary.total.results, summary.total.saved_tokens), (10_000, 9_000_000));
}

#[test]
fn a_torn_line_loses_only_itself() {
    let directory = tempfile::tempdir().unwrap();
    files::append(directory.path(), DAY, &cut("Bash", "first")).unwrap();
    let mut file = fs::OpenOptions::new().append(true).open(directory.path().join("2024-10-04.jsonl")).unwrap();
    file.write_all(b"\n{\"requests\":1,\"too").unwrap();
    files::append(directory.path(), DAY, &cut("Bash", "second")).unwrap();
    assert_eq!(Summary::of(directory.path(), DAY, DAY).unwrap().total.results, 2);
}

#[test]
fn days_older_than_a_year_are_forgotten() {
    let directory = tempfile::tempdir().unwrap();
    for day in [DAY - KEPT_DAYS - 1, DAY - KEPT_DAYS, DAY] {
        files::append(directory.path(), day, &cut("Bash", "output")).unwrap();
    }
    assert_eq!(Summary::of(directory.path(), DAY - 400, DAY).unwrap().days.len(), 2);
}

#[test]
fn text_in_place_of_a_tools_name_is_not_kept() {
    assert!(!serde_json::to_string(&cut("my password is hunter2", "output")).unwrap().contains("hunter2"));
}
