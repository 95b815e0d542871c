//! What a reader looks for stays whole, and each note says what it stands for.

use super::*;

fn after_command(command: &str, text: &str) -> String {
    let block = Block { kind: Kind::Log, ..Block::from_shell(command, text) };
    let context = Context { block: &block, may_cut: true, principal: "local" };
    let rewrite = Rtk::new(Options::default(), Catalogue::builtin().into()).rewrite(text, &context).unwrap();
    rewrite.map_or_else(|| text.to_owned(), |rewrite| rewrite.text)
}

#[test]
fn a_log_whose_entries_start_with_a_process_id_folds_around_its_rare_lines() {
    let line = |n| format!("811:W {} {}", clock(n), if n == 400 { "snapshot begun" } else { "peer joined" });
    let shown = shrink(&lines(900, line));
    assert_shows(&shown, &[&line(400), "routine lines]"]);
    assert!(shown.len() < 600, "{shown}");
}

#[test]
fn a_rare_line_survives_truncation() {
    let record = |n| format!("parcel {n}\nweighs {} grams\nis held by {}", n * 7, name(n % 25 + n / 1000 * 25));
    let text = lines(3000, |n| if n == 1500 { "the belt stood still".to_owned() } else { record(n) });
    let sheet = crate::engines::rtk::sheet::Sheet::new(&text);
    let limits = crate::engines::rtk::Limits::new(Intensity::Standard, &Block::from_shell("./run", &text));
    let cuts = crate::engines::rtk::bulk::truncate(&sheet.lines, &limits);
    assert_eq!(cuts.len(), 2);
    assert_eq!(sheet.lines[cuts[0].range.end].text, "the belt stood still");
}

#[test]
fn short_gaps_stay_outside_tables_and_in_dates() {
    let summary = "# total 12\n# good  11\n# bad   1\nexpires Feb  3 10:00\n";
    assert_eq!(shrink(summary), summary);
    let table = lines(5, |n| format!("{}   {n}   Feb  {n}", name(n)));
    assert_shows(&shrink(&table), &[&format!("{} 3 Feb  3\n", name(3))]);
}

#[test]
fn findings_of_severity_info_are_not_a_logs_entries() {
    let findings = lines(12, |n| format!("  {}:5 info line is longer than {} characters", n * 9 + 1, 80 + n));
    let shown = shrink(&findings);
    (0..12).for_each(|n| assert_shows(&shown, &[&format!("{}:5", n * 9 + 1)]));
}

#[test]
fn a_table_keeps_the_columns_that_its_header_names() {
    let row = |n| format!("{} registry.example.com/shop/base linux/amd64 running {n}", name(n));
    let table = format!("NAME IMAGE PLATFORM STATE AGE\n{}", lines(12, row));
    assert_shows(&shrink(&table), &[" linux/amd64 running 7\n"]);
}

#[test]
fn a_shared_pattern_has_at_most_three_holes() {
    let row = |n| format!("the nightly export job wrote {0} -> {0} => {0} @ {0} # {0}", name(n));
    assert_shows(&shrink(&lines(15, row)), &["fill in: the nightly export job wrote {} -> {} => {}]"]);
}

#[test]
fn tests_picked_by_name_keep_their_names() {
    let passes = lines(20, |n| format!("--- PASS: Test{} (0.0{}s)", name(n), n % 10));
    assert_shows(&after_command("go test -v -run Cart", &passes), &[&name(0), &name(19)]);
    assert_shows(&after_command("go test -v", &passes), &["20 passing tests"]);
}

#[test]
fn no_note_counts_blank_lines_or_comes_inside_a_stack() {
    let stack = |n: usize| format!("\tat a.Pool.park(Pool.java:1)\n\tat a.Job.run(Job.java:{})\n", 7 + n % 2);
    let shown = shrink(&lines(80, |n| format!("thread {n} waits\n{}", stack(n))));
    assert_shows(&shown, &[&stack(0), &stack(1)]);
    assert!(!shown.contains("\n\n[80"), "{shown}");
}

#[test]
fn a_message_with_many_places_comes_first_with_its_count() {
    let shown = shrink(&lines(9, |n| format!("src/app/a.py:{}:1: E1 line is too long", n + 1)));
    assert_shows(&shown, &["E1 line is too long [9 times] at ", "8:1 9:1\n"]);
}

#[test]
fn an_analysers_path_keeps_its_source_and_events() {
    let path = "    |\n    |    5 |   p = get();\n    |      |       ^~~~~\n    |      |       (1) may be NULL\n    |    6 |   use(p);\n";
    assert_eq!(shrink(path), "5 |   p = get();\n(1) may be NULL\n6 |   use(p);\n");
}

#[test]
fn equal_hits_are_given_once_with_all_their_numbers() {
    let hit = "  store := open(path, options)";
    let hits = format!("a.go:3:{hit}\na.go:5:other\na.go:9:{hit}\n");
    let twice = format!("{hits}{}", hits.replace("a.go", "./a.go"));
    assert_eq!(lossless(&twice, Kind::Search), format!("a.go\n3,9\t{hit}\n5\tother\n./a.go\n[same hits as a.go]\n"));
}

#[test]
fn a_recursive_listing_has_a_line_for_each_directory() {
    let listing = ".:\na\nb\n\n./a:\nx.py\ny.py\n\n./b:\nz.py\n";
    assert_eq!(after_command("ls -R", listing), ".: a b\n./a: x.py y.py\n./b: z.py\n");
}

#[test]
fn a_long_indented_list_of_paths_is_grouped_and_a_short_one_stays() {
    let list = |count| format!("Files:\n{}", lines(count, |n| format!("  shop/{}.py", name(n))));
    assert_shows(&shrink(&list(30)), &[&format!("Files:\n  shop/{{{}.py {}.py ", name(0), name(1))]);
    assert_eq!(shrink(&list(5)), list(5));
}

#[test]
fn a_message_of_many_files_is_said_once_and_the_others_stay_under_their_file() {
    let shared = lines(5, |n| format!("app/{}.py:1:0: C1 the module has no docstring at its top", name(n)));
    let own = lines(5, |n| format!("app/billing/invoices.py:{n}1:4: W2 unused {}", name(n)));
    let shown = shrink(&(shared + &own));
    assert_eq!((shown.matches("docstring").count(), shown.matches("invoices.py").count()), (1, 1));
}

#[test]
fn a_tree_of_packages_is_pruned_sooner_than_one_of_files() {
    let tree = |end: &str| format!("├── web\n{}└── db\n", lines(300, |n| format!("│   ├── {}{end}", name(n))));
    assert_shows(&shrink(&tree("@1.0.0")), &["web (+300)"]);
    assert_shows(&shrink(&tree(".js")), &[&name(150)]);
}
