//! What goes from long output, and that nothing goes from short.

use super::*;

fn request(second: usize, status: u16, took: &str) -> String {
    format!("{} INFO served /items/{second} status={status} in {took} ms", clock(second))
}

fn usual(second: usize) -> String {
    request(second, 200, &format!("{},{}", 1 + second % 9, second % 97))
}

#[test]
fn output_that_no_filter_knows_is_cut_only_when_it_is_long() {
    let is_cut = |count, options| {
        run(&Block::from_shell("./run", &lines(count, usual)), options, Catalogue::empty(), true).loss == Loss::Cut
    };
    let at = |intensity| Options { intensity, ..Options::default() };
    let intensities = [Intensity::Minimal, Intensity::Standard, Intensity::Aggressive];
    assert_eq!(intensities.map(|it| is_cut(25, at(it))), [false, false, false]);
    assert_eq!(intensities.map(|it| is_cut(90, at(it))), [false, false, true]);
    assert_eq!(intensities.map(|it| is_cut(300, at(it))), [false, true, true]);
    assert_eq!(intensities.map(|it| is_cut(900, at(it))), [true, true, true]);
    assert!(is_cut(25, Options { cut_from_tokens: 100, ..Options::default() }));
}

#[test]
fn rows_that_are_no_log_are_not_folded() {
    let rows = lines(500, |n| format!("10.0.{}.{} node-{n}", n % 7, n % 251));
    assert_eq!(rewrite(&rows, Kind::Log, Intensity::Standard, true).loss, Loss::None);
}

#[test]
fn the_notes_count_exactly_the_lines_that_they_stand_for() {
    let text = format!("{0}restarting\n{0}", lines(300, usual));
    let (shown, mut original) = (shrink(&text), text.lines());
    for line in decode::shared_ends(decode::lines(&shown)) {
        match line.strip_prefix("[… ").and_then(|note| note.strip_suffix(" similar log lines]")) {
            Some(count) => {
                assert!(original.by_ref().take(count.parse().unwrap()).all(|line| line.contains(" served ")))
            }
            None => assert_eq!(Some(&*line), original.next()),
        }
    }
    assert!(original.next().is_none() && shown.len() < 2_000, "{shown}");
}

#[test]
fn rare_values_outliers_and_odd_lines_stay_in_any_locale() {
    let odd = [
        request(123, 404, "3,50"),
        request(234, 200, "912,40"),
        request(345, 200, "1.204,5"),
        "Förderband steht".into(),
        request(567, 200, "٩١٢"),
    ];
    let shown = shrink(&lines(900, |n| {
        if n % 111 == 12 && (1..=5).contains(&(n / 111)) { odd[n / 111 - 1].clone() } else { usual(n) }
    }));
    assert_shows(&shown, &odd.each_ref().map(|line| line.split_once("INFO").map_or(&**line, |(_, message)| message)));
    assert!(shown.len() < 2_500, "{shown}");
}

#[test]
fn every_failure_stays_however_common() {
    let shown = shrink(&lines(900, |n| request(n, if n % 9 == 4 { 503 } else { 200 }, "5")));
    assert_eq!((shown.matches("status=503").count(), shown.contains("similar log lines")), (100, true));
}

#[test]
fn each_section_shows_its_own_values() {
    let section = |title: &str, least: usize| {
        format!("=== {title} ===\n{}", lines(300, |n| request(n, 200, &(least + n % 30).to_string())))
    };
    let shown = shrink(&(section("fast", 10) + &section("slow", 900)));
    let (fast, slow) = shown.split_once("=== slow ===").unwrap();
    assert!(fast.contains("in 39 ms") && !fast.contains("in 9") && slow.contains("in 929 ms"), "{shown}");
}

#[test]
fn a_rare_line_keeps_the_line_that_says_whose_it_is() {
    let step = |seed: usize, n: usize| {
        format!("{} INFO step {n} {}", clock(seed), if (seed, n) == (31, 17) { "fell back" } else { "done" })
    };
    let shown = shrink(&lines(60, |seed| {
        format!("{} INFO run with seed {seed}\n{}", clock(seed), lines(20, |n| step(seed, n)).trim_end())
    }));
    let before = shown.split_once("fell back").unwrap().0;
    assert!(before.rsplit("seed ").next().unwrap().starts_with("31\n"), "{shown}");
}

#[test]
fn a_long_report_keeps_the_file_of_every_finding_that_stays() {
    let report =
        lines(9_000, |n| format!("src/{}.py:{}:1: E501 line {} is too long", name(n / 400), n % 400 + 1, name(n)));
    let shown = shrink(&report);
    assert!(shown.len() < report.len() / 10);
    let read = decode::hits(decode::shared_ends(decode::lines(&shown)));
    assert!(
        read.iter()
            .all(|line| line.starts_with("[… ") || report.contains(&format!("{line}\n")) && line.starts_with("src/")),
        "{shown}"
    );
}

#[test]
fn a_huge_listing_keeps_its_ends_and_its_messages() {
    let paths = lines(9_000, |n| format!("data/part{}/{}.csv", n % 3, name(n)));
    let shown = shrink(&format!("{paths}find: Schleife im Dateisystem\n{paths}"));
    assert_shows(&shown, &[&name(0), "find: Schleife im Dateisystem", &name(8_999)]);
    assert!(shown.len() < 15_000);
}

#[test]
fn a_text_of_very_many_lines_is_truncated_before_anything_else() {
    assert!(shrink(&"y\n".repeat(250_000)).len() < 200);
}

#[test]
fn encoded_data_keeps_its_ends_in_long_output_and_all_of_itself_in_short() {
    let blob = |count| format!("logo: {} saved\n", "iVBORw0KGgo9AAN3".repeat(count));
    assert_shows(&shrink(&blob(600)), &["logo: iVBOR", "[… 9552 encoded characters]", "AAN3 saved"]);
    assert_unchanged(&blob(150));
    assert_shows(
        &shrink(&lines(200, |n| format!("{n:04}{}", "iVBORw0KGgo9".repeat(5)))),
        &["[… 199 more lines of base64]"],
    );
}

#[test]
fn tests_picked_by_name_keep_their_names() {
    let passes = lines(20, |n| format!("--- PASS: Test{} (0.0{}s)", name(n), n % 10));
    assert_shows(&after("go test -v -run Cart", &passes), &[&name(0), &name(19)]);
    assert_shows(&after("go test -v", &passes), &["20 passing tests"]);
}
