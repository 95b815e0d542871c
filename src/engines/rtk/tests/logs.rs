//! Templates, routine steps and truncation.

use super::*;

fn request(second: usize, status: u16, millis: usize) -> String {
    format!("{} INFO served /items/{second} status={status} in {millis}ms", clock(second))
}

#[test]
fn common_lines_become_a_count_with_their_ranges() {
    let shown = shrink(&lines(500, |n| request(n, 200, 10 + n % 50)));
    let note = "[500 throughout like the line above; braces hold the values seen, or min..max: until 00:08:19 /items/{0..499} in {10..59}ms]";
    assert_eq!(shown, format!("{}\n{note}\n[… 498 routine lines]\n{}\n", request(0, 200, 10), request(499, 200, 59)));
}

#[test]
fn a_rare_value_and_an_outlier_keep_their_lines() {
    let line = |n| request(n, if n == 123 { 503 } else { 200 }, if n == 321 { 9000 } else { 10 + n % 50 });
    assert_shows(&shrink(&lines(500, line)), &[&line(123), &line(321), "status={200 ×499, 503}"]);
}

#[test]
fn compact_json_lines_fold_around_a_rare_one() {
    let line = |n: usize| {
        let message = if n == 77 { "disk nearly full" } else { "tick" };
        format!(
            r#"{{"level":"info","id":"{:016x}","msg":"{message}"}}"#,
            (n as u64 + 9).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        )
    };
    let shown = shrink(&lines(300, line));
    assert_shows(&shown, &[&line(77), "299 throughout"]);
    assert!(shown.lines().count() < 10, "{shown}");
}

#[test]
fn entries_that_differ_in_a_name_fold_and_another_message_stays() {
    let line =
        |n| format!("{} INFO session {} for user {}", clock(n), if n == 150 { "stolen" } else { "opened" }, name(n));
    let shown = shrink(&lines(300, line));
    assert_shows(&shown, &[&line(150), "299 throughout"]);
}

#[test]
fn the_same_error_many_times_is_one_error_and_a_count() {
    let trace = "Traceback (most recent call last):\n  File \"app.py\", line 4, in poll\n    fetch()\nTimeoutError: db";
    let shown = shrink(&lines(500, |n| format!("{} ERROR poll failed\n{trace}", clock(n))));
    assert_shows(&shown, &[trace, "[500 throughout like the 5 lines above"]);
    assert!(shown.len() < 400, "{shown}");
}

#[test]
fn the_fields_of_records_stay_with_their_records() {
    let record = |n| format!("File: {}\nSize: {}\nModified: {}\nChanged: {}", name(n), 7000 + n, clock(n), clock(n));
    assert_shows(&shrink(&lines(60, record)), &[&record(31)]);
}

#[test]
fn passed_checks_are_counted_and_the_others_stay() {
    let line = |n| format!("check {} ... {}", name(n), if n == 20 { "skipped" } else { "ok" });
    assert_eq!(shrink(&lines(50, line)), format!("[… 20 \"ok\" lines]\n{}\n[… 29 \"ok\" lines]\n", line(20)));
}

#[test]
fn the_last_step_stays_as_it_may_be_the_one_that_hung() {
    let shown = shrink(&lines(40, |n| format!("Compiling {} v1.0.{n}", name(n))));
    assert_eq!(shown, format!("[… 39 \"Compiling\" lines]\nCompiling {} v1.0.39\n", name(39)));
}

#[test]
fn a_system_call_trace_keeps_the_programs_own_files() {
    let call = |path: &str| format!("openat(AT_FDCWD, \"{path}\", O_RDONLY) = -1 ENOENT (No such file or directory)");
    let noise = lines(20, |n| call(&format!("/usr/lib/{}.so", name(n))));
    let shown = shrink(&format!("{noise}{}\n{noise}", call("app.toml")));
    assert_eq!(shown, format!("{0}\n{1}\n{0}\n", "[… 20 routine system call lines]", call("app.toml")));
}

#[test]
fn timestamps_within_one_second_are_given_once_and_on_alarms() {
    let line = |n| format!("2025-03-01T10:00:00.{n:07}Z {}", if n == 20 { "it failed".to_owned() } else { name(n) });
    let shown = shrink(&lines(40, line));
    assert_shows(&shown, &[&format!("{}\n{}\n", line(0), name(1)), &line(20), "the same as above]"]);
}

#[test]
fn a_very_long_output_keeps_its_ends_and_its_errors_with_context() {
    let line = |n| if n == 5000 { "upload refused".to_owned() } else { format!("{} then {}", name(n), name(n + 1)) };
    let shown = shrink(&lines(10_000, line));
    assert_shows(
        &shown,
        &[&line(0), &format!("lines]\n{}\nupload refused\n{}\n", line(4999), line(5001)), &line(9999)],
    );
    assert!(shown.len() < 20_000);
}

#[test]
fn each_intensity_folds_sooner_than_the_one_before() {
    let folds = |count, intensity| {
        let log = lines(count, |n| format!("step {n} of the nightly export wrote {} rows to disk", n * n));
        rewrite(&log, Kind::Log, intensity, true).loss == Loss::Cut
    };
    let intensities = [Intensity::Minimal, Intensity::Standard, Intensity::Aggressive];
    assert_eq!(intensities.map(|intensity| folds(28, intensity)), [false, false, true]);
    assert_eq!(intensities.map(|intensity| folds(80, intensity)), [false, true, true]);
    assert_eq!(intensities.map(|intensity| folds(200, intensity)), [true, true, true]);
}
