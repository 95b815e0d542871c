use super::*;

/// The rows of 1,000 that are unusual for `reason`, where the first and last hundred are shown anyway.
fn unusual(reason: Reason, value: impl Fn(usize) -> String) -> Vec<usize> {
    let texts: Vec<_> = (0..1_000).map(value).collect();
    let mut column = Column::default();
    for (row, text) in texts.iter().enumerate() {
        let mut measure = Measure::None;
        template::read(&format!("={text}"), |field| measure = field.measure());
        column.add(row, text, measure);
    }
    let findings = column.findings(&(100..900)).into_iter().filter(|finding| finding.reason == reason);
    let mut rows: Vec<_> = findings.flat_map(|finding| finding.rows).collect();
    rows.sort_unstable();
    rows
}

fn clock(second: usize) -> String {
    (jiff::civil::date(2026, 2, 28).at(23, 50, 0, 0) + jiff::SignedDuration::from_secs(second as i64)).to_string()
}

#[test]
fn a_rare_value_is_found_in_each_of_its_rows() {
    let state = |n: usize| if n % 300 == 299 { "held" } else { ["paid", "sent"][n % 2] }.to_owned();
    assert_eq!(unusual(Reason::Rare, state), [299, 599, 899]);
}

#[test]
fn a_state_that_neither_end_shows_has_an_example_and_both_of_its_edges() {
    let state = |n: usize| if (400..600).contains(&n) { "down" } else { "up" }.to_owned();
    assert_eq!(unusual(Reason::Rare, state), [400]);
    assert_eq!(unusual(Reason::Change, state), [399, 400, 599, 600]);
}

#[test]
fn a_value_that_changes_regularly_is_not_unusual() {
    assert_eq!(unusual(Reason::Change, |n| (n / 40).to_string()), [0; 0]);
}

#[test]
fn the_least_and_greatest_are_found_unless_an_end_shows_them() {
    assert_eq!(unusual(Reason::Bound, |n| format!("0.{:04}", 2_000 + n.abs_diff(450))), [450]);
    assert_eq!(unusual(Reason::Bound, |n| (n % 70).to_string()), [0; 0]);
}

#[test]
fn outliers_and_the_few_negative_numbers_are_found() {
    let amount = |n: usize| match n {
        200 | 300 => 9_000 + n as i64,
        500 => -3,
        _ => n as i64 * 37 % 500,
    };
    assert_eq!(unusual(Reason::Outlier, |n| amount(n).to_string()), [200, 300, 500]);
}

#[test]
fn a_counter_that_skips_or_resets_is_found_but_not_one_that_wraps() {
    assert_eq!(unusual(Reason::Skip, |n| (n + usize::from(n >= 700)).to_string()), [699, 700]);
    assert_eq!(unusual(Reason::Skip, |n| (n % 612 * 90 + n * 7 % 60).to_string()), [611, 612]);
    assert_eq!(unusual(Reason::Skip, |n| (n % 256).to_string()), [0; 0]);
    assert_eq!(unusual(Reason::Skip, |n| (n % 256 + usize::from((300..512).contains(&n))).to_string()), [299, 300]);
}

#[test]
fn a_pause_is_found_at_any_pace_but_midnight_is_none() {
    assert_eq!(unusual(Reason::Pause, clock), [0; 0]);
    assert_eq!(unusual(Reason::Pause, |n| clock(n / 50 + if n >= 420 { 30 } else { 0 })), [419, 420]);
    assert_eq!(unusual(Reason::Pause, |n| clock(60 * (n + usize::from(n >= 420)))), [419, 420]);
    assert_eq!(unusual(Reason::Pause, |n| clock(86_400 * (n + usize::from(n >= 420)))[..10].to_owned()), [419, 420]);
}

#[test]
fn numbers_times_and_ids_vary_within_a_template_and_words_do_not() {
    let line = "10:00:00 req 3f2a9c1e-7b4d-4e8a-9c55-0d1e2f3a4b5c on vm20 at 9fceb02d took   9,84ms";
    let other = "23:59:01.5 req 11111111-abcd-4000-8000-222222222222 on vm3 at 12345678 took -912,40ms";
    assert_eq!(template::of(line), template::of(other));
    assert_ne!(template::of(line), template::of(&line.replace("ms", "s")));
}

#[test]
fn a_long_list_hides_no_short_one() {
    assert_eq!(in_turn([vec![1, 2, 3], vec![], vec![4]]).collect::<Vec<_>>(), [1, 4, 2, 3]);
}
