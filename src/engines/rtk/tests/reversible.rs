//! Every technique that leaves no marker gives back the same lines or cells to `decode`.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;

/// Pieces of the lines that the layouts look for, to be put together in any order.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    " ", " ", "\t", ":", ": ", "-", "--", "/", "::", "\"", "日本語", "é", "error", "INFO ", "src/app/main.py", "src/app/",
    "/home/dev/projects/shop/lib/", "C:\\work\\shop\\", "2025-03-01 10:00:00 ", "12", "(", ")", "(12,5): ", ":NUMBER:",
    "-NUMBER-", "the nightly export job wrote ", " to the primary replica", "NUMBER", "NAME", "NAME.py", "NAME/",
];

/// Texts of a few kinds of line, each repeated with a changing number or name.
fn texts(extra: &'static [&'static str]) -> impl Strategy<Value = String> {
    let stretch = (vec(select([PIECES, extra].concat()), 0..5), prop_oneof![Just(1), 1..25_usize]);
    let write = |(pieces, count): (Vec<&str>, usize)| {
        lines(count, |n| pieces.concat().replace("NUMBER", &(n * n + 1).to_string()).replace("NAME", &name(n)))
    };
    vec(stretch, 0..6).prop_map(move |stretches| stretches.into_iter().map(write).collect())
}

proptest! {
    #![proptest_config(crate::testing::seeded(400))]

    #[test]
    fn lists_and_repeats_give_the_lines_back(text in texts(&[])) {
        let block = Block { body: text.as_str().into(), ..Block::from_shell("find .", "") };
        let shown = run(&block, Options::default(), Catalogue::empty(), false).text;
        let meaning = |text: &str| decode::listing(decode::repeats(decode::lines(text)));
        prop_assert_eq!(meaning(&shown), meaning(&text), "{}", shown);
    }

    #[test]
    fn search_hits_give_the_lines_back(
        root in select(&["", "/home/dev/projects/shop/services/billing/", "C:\\work\\shop\\"][..]),
        files in vec(("[a-c](/[d-e])?\\.py", vec((any::<bool>(), any::<bool>(), "( |\t|x|:|-|7|é){0,5}|return (total|sum)\\(rows\\)"), 1..7)), 1..7),
    ) {
        let file = |(path, rows): &(String, Vec<(bool, bool, String)>)| lines(rows.len(), |n| {
            let (is_hit, is_apart, text) = &rows[n];
            let (mark, divider) = (if *is_hit || n == 0 { ':' } else { '-' }, if *is_apart && n > 0 { "--\n" } else { "" });
            format!("{divider}{root}{path}{mark}{}{mark}{text}", n + 9)
        });
        let text: String = files.iter().map(file).collect();
        let shown = lossless(&text, Kind::Search);
        prop_assert!(shown != text);
        prop_assert_eq!(decode::hits(decode::lines(&shown)), decode::lines(&text), "{}", shown);
    }

    #[test]
    fn a_tree_gives_its_depths_back(steps in vec(0..4_usize, 5..30), style in select(&[["│   ", "├── "], ["│ ", "├─┬ "], ["|   ", "`-- "]][..])) {
        let depths = steps.iter().scan(0, |depth: &mut usize, step| Some(std::mem::replace(depth, (*depth + 1).saturating_sub(*step))));
        let text: String = depths.enumerate().map(|(n, depth)| format!("{}{}{}\n", style[0].repeat(depth), style[1], name(n))).collect();
        let shown = after("tree", &text);
        prop_assert!(shown.is_ascii() && !shown.contains('|'));
        prop_assert_eq!(decode::tree(&shown), decode::tree(&text));
    }

    #[test]
    fn blame_gives_each_line_its_credit_back(rows in vec((0..3_usize, "[ a-z()]{0,9}"), 3..20)) {
        let credits = ["^1a2b3c4 (dev 2025-01-06 18:08:08 +0100", "9f8e7d6c (ci 2025-02-01 09:00:00 +0100", "9f8e7d6c old.py (ci 2025-02-01"];
        let numbers: Vec<_> = (1..=rows.len()).map(|number| number.to_string()).collect();
        let blamed: Vec<_> = rows.iter().zip(&numbers).map(|((commit, source), number)| (credits[*commit], &**number, &**source)).collect();
        let shown = after("git blame a.py", &lines(rows.len(), |n| format!("{} {:>3}) {}", blamed[n].0, blamed[n].1, blamed[n].2)));
        prop_assert_eq!(decode::blame(&shown), blamed);
    }

    #[test]
    fn a_patch_gives_its_headers_back(files in vec(("[a-c]{1,3}\\.sql", 0..4_usize, select(&["--- a/q", "+++ b/q", " x\r"][..])), 1..5)) {
        let file = |(path, form, line): &(String, usize, &str)| {
            let (old, new, hunk) = (format!("--- a/{path}\n"), format!("+++ b/{path}\n"), format!("@@ -1 +1 @@\n{line}\n"));
            let forms = [
                format!("index 1..2\n{old}{new}{hunk}"),
                format!("new file mode 100644\n--- /dev/null\n{new}{hunk}"),
                format!("deleted file mode 100644\n{old}+++ /dev/null\n{hunk}"),
                "old mode 100644\nnew mode 100755\n".to_owned(),
            ];
            format!("diff --git a/{path} b/{path}\n{}", forms[*form])
        };
        let text: String = files.iter().map(file).collect();
        prop_assert_eq!(decode::patch(&lossless(&text, Kind::Diff)), text);
    }

    #[test]
    fn the_names_of_a_directory_are_given_back(names in vec("[a-z.]{1,5}( x)?", 10..40), has_spaces: bool) {
        let names: Vec<_> = names.iter().map(|name| if has_spaces { name } else { name.split(' ').next().unwrap() }).collect();
        let shown = after("ls", &(names.join("\n") + "\n"));
        let read: Vec<_> = if shown.lines().count() == 1 { shown.trim_end().split(' ').collect() } else { shown.lines().collect() };
        prop_assert_eq!(read, names);
    }

    #[test]
    fn a_word_diff_gives_both_sides_back(words in vec((select(&["", "31", "32", "1;38;5;196"][..]), "[a-z0-9 =]{1,6}"), 1..12)) {
        let line: String = words.iter().map(|(colour, word)| format!("\x1b[{colour}m{word}\x1b[m")).collect();
        let side = |other: &[&str]| words.iter().filter(|(colour, _)| !other.contains(colour)).map(|(_, word)| &**word).collect::<String>();
        let shown = lossless(&format!("\x1b[36m@@ -1 +1 @@\x1b[m\n{line}"), Kind::Diff);
        prop_assert_eq!(decode::changes(shown.split_once('\n').unwrap().1), [side(&["32"]), side(&["31", "1;38;5;196"])]);
    }

    #[test]
    fn records_between_carriage_returns_all_stay(records in vec("[a-z]{1,4}[0-9,|]{1,6}[a-z]", 1..9), end in select(&["", "\n", "\r\n"][..])) {
        let text = records.join("\r") + end;
        prop_assert_eq!(lossless(&text, Kind::Log), text);
    }

    #[test]
    fn a_file_keeps_all_but_the_padding_of_its_numbers(text in texts(&["\r", "\x1b[1m", "   ", "    NUMBER\t"])) {
        let numbered: String = text.split_inclusive('\n').zip(1..).map(|(line, number)| format!("{number:6}\t{line}")).collect();
        let shown = after("cat -n notes.md", &numbered);
        prop_assert_eq!(shown.split_inclusive('\n').map(|line| line.split_once('\t').unwrap().1).collect::<String>(), text.clone());
        prop_assert_eq!(after("cat notes.md", &text), text);
    }

    #[test]
    fn every_cut_leaves_a_note_and_no_failure_goes_unmentioned(
        text in texts(&["\r", "\x08", "\x1b", "\x1b[", "\x1b[2A", "\x1b[K", "\x1b]", "\x1b]8;;", "\x1b[1;1H", "\x1b[31m", "   ", " | ", "├── ", "^^^"]),
    ) {
        let text = format!("{text}\nfatal: the widget broke\n{text}");
        for kind in [Kind::Log, Kind::Search, Kind::Diff] {
            let block = Block { kind, ..Block::from_shell("", &text) };
            let shown = run(&block, Options { cut_from_tokens: 30, ..Options::default() }, Catalogue::empty(), true);
            prop_assert!(shown.loss == Loss::None || shown.text.contains("[… "), "{}", shown.text);
            prop_assert!(shown.text.contains("widget broke") || shown.text.contains("with a failure") || text.contains('\x1b'), "{}", shown.text);
        }
    }
}
