use proptest::prelude::*;

use super::*;
use crate::document::Document;
use crate::engines::rtk::{Options, Rtk};
use crate::engines::{Loss, Rewrite};
use crate::testing::{edit, rewrite_of};

/// What the filters make of a block, however little that saves beside a marker.
fn filtered(catalogue: &Catalogue, block: Block, may_cut: bool, intensity: Intensity, worth: Worth) -> Option<Rewrite> {
    let mut document = Document::new(block.into());
    document
        .each_part(may_cut, |part, block| catalogue.propose(part, block, intensity, may_cut, worth).apply(part))
        .unwrap();
    rewrite_of(document)
}

fn apply_at(catalogue: &Catalogue, command: &str, text: &str, may_cut: bool, intensity: Intensity) -> Option<Rewrite> {
    let block = Block::from_shell(command, text);
    let worth = worth(&block, intensity);
    filtered(catalogue, block, may_cut, intensity, worth)
}

fn apply(catalogue: &Catalogue, command: &str, text: &str) -> Option<Rewrite> {
    apply_at(catalogue, command, text, true, Intensity::Standard)
}

fn with(yaml: &str) -> Catalogue {
    let mut catalogue = Catalogue::builtin();
    catalogue.add("mine.yaml", yaml).unwrap();
    catalogue
}

fn refusal(yaml: &str) -> String {
    format!("{:#}", Catalogue::builtin().add("mine.yaml", yaml).unwrap_err())
}

fn passing(count: usize) -> String {
    (0..count).map(|n| format!("test parser::reads_case_{n} ... ok\n")).collect()
}

fn builtin_specs() -> impl Iterator<Item = spec::FilterSpec> {
    Catalogue::builtin_files().iter().flat_map(|(_, yaml)| spec::File::parse(yaml).unwrap().filters)
}

fn lost_words<'a>(before: &'a str, after: &str) -> Vec<&'a str> {
    pattern::words(before).filter(|word| !pattern::words(after).any(|kept| kept == *word)).collect()
}

#[test]
fn every_builtin_example_passes() {
    let catalogue = Catalogue::builtin();
    let mut report = Vec::new();
    for (file, yaml) in Catalogue::builtin_files() {
        Catalogue::builtin().add(file, yaml).unwrap();
        let failed = catalogue.test(file, yaml).unwrap().into_iter().filter(|trial| !trial.faults.is_empty());
        report.extend(
            failed.map(|trial| format!("{} {}: {:#?}\n{}", trial.filter, trial.number, trial.faults, trial.output)),
        );
    }
    assert!(report.is_empty(), "{}", report.join("\n"));
}

#[test]
fn every_builtin_filter_has_its_own_name_a_description_and_an_example() {
    let mut names = std::collections::BTreeSet::new();
    for spec in builtin_specs() {
        assert!(!spec.description.is_empty() && !spec.examples.is_empty(), "{}", spec.name);
        assert!(names.insert(spec.name.clone()), "{} is there twice", spec.name);
    }
}

#[test]
fn where_nothing_may_be_cut_every_word_and_number_stays() {
    let catalogue = Catalogue::builtin();
    for example in builtin_specs().flat_map(|spec| spec.examples) {
        if let Some(rewrite) = apply_at(&catalogue, &example.command, &example.input, false, Intensity::Aggressive) {
            assert_eq!((rewrite.loss, lost_words(&example.input, &rewrite.text)), (Loss::None, vec![]));
        }
    }
}

#[test]
fn an_unknown_line_stays_wherever_it_falls() {
    const CRASH: &str = "worker 3 died: out of memory";
    let catalogue = Catalogue::builtin();
    for example in builtin_specs().flat_map(|spec| spec.examples) {
        let lines: Vec<_> = example.input.lines().collect();
        for at in 0..=lines.len() {
            let text = [&lines[..at], &[CRASH], &lines[at..]].concat().join("\n");
            let rewrite = filtered(
                &catalogue,
                Block::from_shell(&example.command, &text),
                true,
                Intensity::Aggressive,
                Worth::Always,
            );
            assert!(rewrite.is_none_or(|rewrite| rewrite.text.contains(CRASH)), "{text}");
        }
    }
}

#[test]
fn each_gap_has_its_own_note() {
    let text = format!("running 31 tests\n{}test io::writes ... FAILED\n{}", passing(20), passing(10));
    let rewrite = apply(&Catalogue::builtin(), "cargo test", &text).unwrap();
    assert_eq!(
        rewrite.text,
        "running 31 tests\n[… 20 passing tests]\ntest io::writes ... FAILED\n[… 10 passing tests]\n"
    );
    assert_eq!((rewrite.loss, rewrite.techniques), (Loss::Cut, vec!["filter:cargo-test".to_owned()]));
}

#[test]
fn quoted_source_that_names_an_error_goes_with_its_neighbours() {
    let finding = "F841 unused\n --> a.py:1:1\n  |\n1 | x = 1\n  | ^\n2 | raise KeyError\n  |\nhelp: Remove it\n  |\n2 | raise KeyError\n\n";
    let shown = apply(&Catalogue::builtin(), "ruff check", &finding.repeat(9)).unwrap().text;
    assert!(shown.contains("1 | x = 1") && !shown.contains("KeyError"), "{shown}");
}

#[test]
fn lines_cut_in_many_places_share_a_note_that_says_so() {
    let text = format!("{}test io::writes ... FAILED\n", passing(3)).repeat(9);
    let shown = apply(&Catalogue::builtin(), "cargo test", &text).unwrap().text;
    assert_eq!(shown, "test io::writes ... FAILED\n".repeat(9) + "[… left out in places above: 27 passing tests]\n");
}

#[test]
fn a_flag_that_asks_for_detail_turns_a_filter_off_however_it_is_spelt() {
    let commands = crate::testing::lines(12, |n| format!("gcc -O2 -Wall -c m{n}.c -o m{n}.o"));
    for command in
        ["make -Bn", "make -nk all", "make --dry", "make V=2", "VERBOSE=yes make", "env MAKEFLAGS=n make", "ninja -v"]
    {
        assert_eq!(apply(&Catalogue::builtin(), command, &commands), None, "{command}");
    }
    for command in ["make -j4 install", "make V=0", "make --no-print-directory | tail -n 20"] {
        assert!(apply(&Catalogue::builtin(), command, &commands).is_some(), "{command}");
    }
}

#[test]
fn a_failure_that_a_hole_would_take_stays() {
    let catalogue = with("filters: [{name: sync, commands: sync, rules: [{drop: 'copied {*}', as: file(s)}]}]");
    let text = "copied some/long/path/to/a/file\n".repeat(9) + "copied b, but could not set its owner\n";
    assert_eq!(apply(&catalogue, "sync", &text).unwrap().text, "[… 9 files]\ncopied b, but could not set its owner\n");
}

#[test]
fn a_filter_can_be_for_a_tool_whatever_its_server_is_called() {
    let catalogue = with("filters: [{name: sync, tools: sync_files, rules: [{drop: 'copied {*}', as: file(s)}]}]");
    let text = "copied some/long/path/to/a/file\n".repeat(9);
    let is_filtered = |tool| {
        let block = Block { kind: Kind::Log, ..Block::new(Origin::call(tool, "{}").into(), Default::default(), &text) };
        filtered(&catalogue, block, true, Intensity::Standard, Worth::Always).is_some()
    };
    assert_eq!(["sync_files", "mcp__drive__sync_files", "rsync_files"].map(is_filtered), [true, true, false]);
}

#[test]
fn a_cut_smaller_than_its_marker_is_not_made() {
    let rtk = Rtk::new(Options::default(), Catalogue::builtin().into());
    let is_cut = |count| {
        let block = Block::from_shell("cargo build", &"   Compiling itoa v1.0.19\n".repeat(count));
        edit(&rtk, &block, true).is_some_and(|rewrite| rewrite.loss == Loss::Cut)
    };
    assert_eq!((is_cut(3), is_cut(40)), (false, true));
}

#[test]
fn a_few_passing_tests_keep_their_names() {
    assert_eq!(apply(&Catalogue::builtin(), "cargo test parser", &passing(8)), None);
}

#[test]
fn minimal_intensity_folds_only_long_stretches() {
    let minimal = |count| apply_at(&Catalogue::builtin(), "cargo test", &passing(count), true, Intensity::Minimal);
    assert_eq!(minimal(15), None);
    assert_eq!(minimal(25).unwrap().text, "[… 25 passing tests]\n");
}

#[test]
fn lines_that_the_agent_searched_for_stay() {
    assert_eq!(apply(&Catalogue::builtin(), "cargo test 2>&1 | grep parser", &passing(30)), None);
}

#[test]
fn a_file_that_holds_a_tools_output_stays_exact() {
    assert_eq!(apply(&Catalogue::builtin(), "cat README.md", &passing(30)), None);
    let hunk: String = passing(30).lines().flat_map(|line| [" ", line, "\n"]).collect();
    assert_eq!(apply(&Catalogue::builtin(), "./check", &format!("@@ -1,30 +1,31 @@\n+new\n{hunk}")), None);
}

#[test]
fn a_users_filter_replaces_the_builtin_of_its_name() {
    assert_eq!(apply(&with("filters: [{name: cargo-test}]"), "cargo test", &passing(30)), None);
}

#[test]
fn a_users_filter_is_its_own_evidence() {
    let catalogue =
        with("filters: [{name: sync, commands: sync, detect: syncing, rules: [{drop: 'copied {*}', as: file(s)}]}]");
    let text = "copied some/long/path/to/a/file\n".repeat(9);
    assert_eq!(apply(&catalogue, "sync && ./deploy", &text).unwrap().text, "[… 9 files]\n");
    assert_eq!(apply(&catalogue, "./deploy", &format!("syncing\n{text}")).unwrap().text, "syncing\n[… 9 files]\n");
}

#[test]
fn a_warning_with_a_note_under_it_is_not_gathered() {
    let warning = |line: usize| {
        format!("a.c:{line}:7: warning: unused variable 'n' [-Wunused-variable]\n {line} | int n;\n   |     ^\n")
    };
    let noted = warning(90) + "a.c:80:1: note: in expansion of macro 'COUNT'\n";
    let shown =
        apply(&Catalogue::builtin(), "make", &((10..16).map(warning).collect::<String>() + &noted)).unwrap().text;
    let places = "[… the same warning 5 more times, at a.c:11:7, a.c:12:7, a.c:13:7, a.c:14:7, a.c:15:7]\n";
    assert_eq!(shown, [&warning(10), places, &noted, "[… left out in places above: 5 repeated warnings]\n"].concat());
}

#[test]
fn warnings_are_not_gathered_across_directories() {
    let warning = |line: usize| {
        format!("a.c:{line}:7: warning: unused variable 'n' [-Wunused-variable]\n {line} | int n;\n   |     ^\n")
    };
    let build = |folder: &str| {
        format!("make[1]: Entering directory '/{folder}'\n{}", (10..16).map(warning).collect::<String>())
    };
    let shown = apply(&Catalogue::builtin(), "make", &(build("lib") + &build("app"))).unwrap().text;
    assert_eq!(shown.matches("the same warning 5 more times").count(), 2, "{shown}");
}

#[test]
fn a_failures_message_keeps_its_numbered_rows_and_blank_lines() {
    let rows = crate::testing::lines(30, |n| format!("     {n} | customer number {n}"));
    assert_eq!(apply(&Catalogue::builtin(), "jest", &format!("  ● loads\n\n    Unexpected rows:\n{rows}")), None);
    let message = format!("___ test_text ___\n{}", "E         a\nE\nE         b\n".repeat(30));
    assert_eq!(apply(&Catalogue::builtin(), "pytest", &message), None);
}

#[test]
fn a_raw_filter_claims_its_commands_output() {
    let catalogue = with("filters: [{name: keys, commands: ./scripts/keys print, raw: true}]");
    assert!(catalogue.is_raw(&Block::from_shell("./scripts/keys print --all", "a")));
    assert!(!catalogue.is_raw(&Block::from_shell("./scripts/keys rotate", "a")));
}

#[test]
fn a_file_with_a_bom_and_crlf_loads_and_crlf_output_is_filtered() {
    let catalogue = with(
        "\u{feff}filters:\r\n- name: sync\r\n  commands: sync\r\n  rules:\r\n  - drop: 'copied {*}'\r\n    as: file(s)\r\n",
    );
    let text = format!("{}done\r\n", "copied some/long/path/to/a/file\r\n".repeat(10));
    assert_eq!(apply(&catalogue, "sync", &text).unwrap().text, "[… 10 files]\ndone\r\n");
}

#[test]
fn a_bad_filter_is_refused_with_its_file_its_name_and_the_cause() {
    for (rule, cause) in [
        ("{dorp: a}", "unknown field `dorp`"),
        ("{drop: a}", "rule 1: `drop` needs `as`"),
        ("{drop: a, keep: b}", "exactly one of"),
        ("{keep: a, to: b}", "`to` does not go with `keep`"),
        ("{keep: '{nope}'}", "`{nope}` is not a hole"),
        ("{keep: 're:('}", "unclosed group"),
        ("{keep: 7}", "a string or a list of strings"),
        ("{use: nothing}", "no shape `nothing`"),
        ("{use: endless}", "does a shape use itself?"),
        ("{rewrite: 'a {b=*}', to: '{c}'}", "uses `c`"),
        ("{rewrite: 'took {time=*}', to: '{time}'}", "say which in `omits`"),
    ] {
        let error = refusal(&format!(
            "shapes: {{endless: [use: endless]}}\nfilters: [{{name: x, commands: x, rules: [{rule}]}}]"
        ));
        assert!(error.starts_with("mine.yaml: filter `x`: ") && error.contains(cause), "{error}");
    }
    assert!(refusal("filter: []").contains("filter"));
    assert!(refusal("filters: [{name: x}, {name: x}]").contains("two filters are named `x`"));
}

#[test]
fn a_failing_example_says_what_went_wrong() {
    let yaml = "filters: [{name: x, commands: x, rules: [{drop: a, as: b}], examples: [{command: x, input: \"a\\nc\", keep: z, gone: c}]}]";
    let faults = with(yaml).test("mine.yaml", yaml).unwrap().remove(0).faults;
    assert_eq!(faults, ["`z` should be kept, and is not in the output", "`c` should be gone, and is still there"]);
}

static EXAMPLE_LINES: std::sync::LazyLock<Vec<String>> = std::sync::LazyLock::new(|| {
    let inputs = builtin_specs().flat_map(|spec| spec.examples).map(|example| example.input);
    inputs.flat_map(|input| input.lines().map(str::to_owned).collect::<Vec<_>>()).collect()
});

proptest! {
    #![proptest_config(crate::testing::seeded(64))]

    #[test]
    fn a_group_without_a_marker_gives_its_lines_back(changes in prop::collection::vec((0..3_usize, "[a-c, ]{1,4}[a-c]"), 1..12)) {
        let text: String = changes.iter().map(|(state, path)| format!("\t{}:   {path}\n", ["modified", "deleted", "new file"][*state])).collect();
        let shown = apply_at(&Catalogue::builtin(), "git status", &text, false, Intensity::Standard).map_or(text.clone(), |it| it.text);
        let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
        let lines_of = |line: &str| match line.strip_prefix(' ').and_then(|group| group.split_once(": ")) {
            Some((state, paths)) => paths.split(", ").map(|path| format!("{state}: {path}")).collect(),
            None => vec![words(line)],
        };
        prop_assert_eq!(shown.lines().flat_map(lines_of).collect::<Vec<_>>(), text.lines().map(words).collect::<Vec<_>>());
    }

    #[test]
    fn any_mix_of_lines_shrinks_or_stays_and_loses_words_only_by_a_cut(
        lines in prop::collection::vec((prop::sample::select(&EXAMPLE_LINES[..]), "(\\PC{0,3}|\r)?"), 0..60),
        may_cut: bool,
    ) {
        let text: String = lines.iter().flat_map(|(line, tail)| [line, tail, "\n"]).collect();
        if let Some(rewrite) = apply_at(&Catalogue::builtin(), "", &text, may_cut, Intensity::Aggressive) {
            let is_noted_cut = may_cut && rewrite.loss == Loss::Cut && rewrite.text.contains("[… ");
            prop_assert!(is_noted_cut || lost_words(&text, &rewrite.text).is_empty());
        }
    }
}
