//! What goes from long output, and that nothing goes from short.

use super::*;

fn usual(second: usize) -> String {
    format!("{} INFO served /items/{second} status=200 in {},{} ms", clock(second), 1 + second % 9, second % 97)
}

#[test]
fn a_log_is_folded_when_it_is_long_and_unknown_output_when_it_is_very_long() {
    let is_cut = |command, count, options| {
        run(&Block::from_shell(command, &lines(count, usual)), options, Catalogue::empty(), true).loss == Loss::Cut
    };
    let at = |intensity| Options { intensity, ..Options::default() };
    let intensities = [Intensity::Minimal, Intensity::Standard, Intensity::Aggressive];
    let log = |count| intensities.map(|it| is_cut("docker logs web", count, at(it)));
    assert_eq!([25, 90, 300, 900].map(log), [[false; 3], [false, false, true], [false, true, true], [true; 3]]);
    assert_eq!([300, 900].map(|count| is_cut("./run", count, Options::default())), [false, true]);
    assert!(is_cut("./run", 90, Options { cut_from_tokens: 300, ..Options::default() }));
}

#[test]
fn each_gap_names_exactly_the_lines_that_it_stands_for() {
    let text = format!("{}\x1b[1mrestarting\x1b[0m\n{}", lines(300, usual), lines(300, |n| usual(n + 300)));
    let (shown, original) =
        (after("cat web.log", &text), decode::lines(&text.replace("\x1b[1m", "").replace("\x1b[0m", "")));
    let fill =
        |line: &str| match line.strip_prefix("[… lines ").and_then(|note| note.split_once(' ')?.0.split_once('-')) {
            Some((first, last)) => original[first.parse::<usize>().unwrap() - 1..last.parse().unwrap()].to_vec(),
            None => vec![line.to_owned()],
        };
    assert_eq!(shown.lines().flat_map(fill).collect::<Vec<_>>(), original);
    assert!(shown.contains("\nrestarting\n") && shown.len() < text.len() / 3, "{shown}");
}

#[test]
fn a_huge_listing_keeps_its_ends_and_its_messages() {
    let paths = lines(9_000, |n| format!("data/part{}/{}.csv", n % 3, name(n)));
    let shown = after("find data", &format!("{paths}find: Schleife im Dateisystem\n{paths}"));
    assert_shows(&shown, &[&name(0), "find: Schleife im Dateisystem", &name(8_999)]);
    assert!(shown.len() < 15_000);
}

#[test]
fn a_flood_of_one_line_is_counted_and_needs_no_marker() {
    assert_eq!(lossless(&"y\n".repeat(250_000), Kind::Log), "y\n[line above: 249999 more times]\n");
}

#[test]
fn tests_picked_by_name_keep_their_names() {
    let passes = lines(20, |n| format!("--- PASS: Test{} (0.0{}s)", name(n), n % 10));
    assert_shows(&after("go test -v -run Cart", &passes), &[&name(0), &name(19)]);
    assert_shows(&after("go test -v", &passes), &["20 passing tests"]);
}
