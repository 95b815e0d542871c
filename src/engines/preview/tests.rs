use super::*;
use crate::testing::{assert_shows, lines, name};

/// The lines that stay, with `[FIRST-LAST]` for each gap.
fn shown(text: &str) -> String {
    let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
    for gap in of(&Vec::from_iter(text.lines()), 3_000).gaps.into_iter().rev() {
        lines.splice(gap.clone(), [format!("[{}-{}]", gap.start, gap.end - 1)]);
    }
    lines.join("\n") + "\n"
}

fn gap_count(shown: &str) -> usize {
    shown.lines().filter(|line| line.starts_with('[')).count()
}

fn entry(second: usize, message: &str) -> String {
    format!("2026-11-03T10:{:02}:{:02}Z INFO {message}", second / 60, second % 60)
}

fn request(n: usize, status: u16, took: &str) -> String {
    entry(n, &format!("served /items/{n} status={status} in {took} ms"))
}

#[test]
fn a_routine_log_is_its_two_ends() {
    let shown = shown(&lines(900, |n| request(n, 200, &(n % 9).to_string())));
    assert_shows(&shown, &["/items/9 ", "/items/890 "]);
    assert!(gap_count(&shown) == 1 && shown.lines().count() < 160, "{shown}");
}

#[test]
fn lines_that_are_all_different_stay_until_they_are_very_many() {
    let log = |count| lines(count, |n| entry(n, &format!("loaded {} from {}", name(n), name(n * 7))));
    assert_eq!(shown(&log(400)), log(400));
    assert!(shown(&log(3_000)).len() < 13_000);
}

#[test]
fn the_least_value_a_missing_job_and_a_pause_stay() {
    let line = |n: usize| {
        let free = if n == 400 { 0 } else { 40 + n * 7 % 31 };
        entry(n + if n >= 1_100 { 1_500 } else { 0 }, &format!("job={} free={free}", n + usize::from(n >= 700)))
    };
    let shown = shown(&lines(1_500, line));
    let pair = |n: usize| format!("]\n{}\n{}\n[", line(n - 1), line(n));
    assert_shows(&shown, &[&line(400), &pair(700), &pair(1_100)]);
    assert_eq!(gap_count(&shown), 4);
}

#[test]
fn rare_values_outliers_and_odd_lines_stay_in_any_locale() {
    let odd = |n| match n {
        123 => Some(request(n, 404, "3,50")),
        234 => Some(request(n, 200, "912,40")),
        345 => Some(request(n, 200, "1.204,5")),
        456 => Some("Förderband steht".to_owned()),
        567 => Some(request(n, 200, "٩١٢")),
        _ => None,
    };
    let shown = shown(&lines(900, |n| odd(n).unwrap_or_else(|| request(n, 200, &format!("{},{}", 1 + n % 9, n % 61)))));
    (0..900).filter_map(odd).for_each(|line| assert_shows(&shown, &[&line]));
    assert!(gap_count(&shown) <= 7, "{shown}");
}

#[test]
fn every_failure_stays_while_there_is_room() {
    let shown = shown(&lines(3_000, |n| request(n, if n % 30 == 4 { 503 } else { 200 }, "5")));
    assert_eq!(shown.matches("status=503").count(), 100);
}

#[test]
fn a_flood_of_one_failure_hides_no_other() {
    let line = |n| match n {
        15_001 => "Killed (OOM)".to_owned(),
        _ if n % 4 == 0 => format!("ERROR shard {n} is offline"),
        _ => format!("step {n}"),
    };
    let shown = shown(&lines(20_000, line));
    assert!(shown.contains("\nKilled (OOM)\n") && shown.len() < 14_000, "{shown}");
}

#[test]
fn a_failure_keeps_its_record() {
    let state = |n| if n == 500 { "Failed" } else { "Up" };
    let record = |n| format!("Cores: 4\nName: {}\nDisk: 9\nZone: 1\nState: {}\n", name(n), state(n));
    assert_shows(&shown(&lines(999, record)), &[&record(500)]);
}

#[test]
fn a_rare_line_keeps_the_line_that_says_whose_it_is() {
    let step = |seed, n| entry(seed, &format!("step {n} {}", if (seed, n) == (31, 17) { "fell back" } else { "done" }));
    let run = |seed| format!("{}\n{}", entry(seed, &format!("run with seed {seed}")), lines(20, |n| step(seed, n)));
    let shown = shown(&(0..60).map(run).collect::<String>());
    let before = shown.split_once("fell back").unwrap().0;
    assert!(before.rsplit("seed ").next().unwrap().starts_with("31\n") && gap_count(&shown) > 1, "{shown}");
}

#[test]
fn what_is_unusual_stays_among_lines_that_each_have_a_name() {
    let line = |n: usize| match n {
        4_000 => "Förderband steht".to_owned(),
        _ => format!("Paket {} loss={}.5 drift={}", name(n), 2 + n.abs_diff(1_700), if n < 1_234 { 0 } else { 738 }),
    };
    assert_shows(&shown(&lines(9_000, line)), &[&line(4_000), &line(1_700), &line(1_233), &line(1_234)]);
}

#[test]
fn a_tree_keeps_its_top_level() {
    let branch = |n| format!("├── {}\n{}", name(n), lines(300, |leaf| format!("│   ├── {}", name(leaf))).trim_end());
    let shown = shown(&lines(20, branch));
    assert_shows(&shown, &[&format!("\n├── {}\n", name(9)), &format!("\n├── {}\n", name(10))]);
    assert!(shown.len() < 20_000);
}

#[test]
fn one_huge_line_is_cut_between_characters_and_keeps_its_failure() {
    let line = format!("{0} fatal: 磁盘已满{0}", "東京".repeat(50_000));
    let short = shorten_line(&line, 3_000);
    assert!(short.contains("fatal: 磁盘已满") && short.len() < 8_000);
}

#[test]
fn an_example_says_how_many_lines_are_like_it() {
    let is_refused = |n: usize| (500..1_500).contains(&n) && n.is_multiple_of(10);
    let line = |n| format!("INFO GET /items/{n} {} 20ms", if is_refused(n) { 403 } else { 200 });
    let lines: Vec<_> = (0..2_000).map(line).collect();
    let examples = of(&Vec::from_iter(lines.iter().map(String::as_str)), 3_000).examples;
    assert_eq!(Vec::from_iter(examples), [(500, 100)]);
}
