use std::sync::Arc;

use proptest::prelude::*;

use super::rules::GROUPS;
use super::*;
use crate::block::{Origin, Outcome};
use crate::engines::{Loss, Rewrite};
use crate::testing::edit;
use crate::tokens;

const NOTE: &str = "[… filler words dropped from this whole text]";
const LEVELS: [Level; 3] = [Level::Lite, Level::Full, Level::Ultra];
const UUID: &str = "3f2a9c1e-7b4d-4e8a-9c55-0d1e2f3a4b5c";

/// Enough filler to make a cut worth its note.
const WORDY: &str = "It is important to note that builds are slow. It is important to note that tests are slow.\n\n";

fn at(level: Level) -> Caveman {
    Caveman { level, ..Caveman::default() }
}

fn block(role: Role, kind: Kind, text: &str) -> Block {
    Block { kind, ..Block::new(Arc::new(Origin::speaker(role)), Outcome::default(), text) }
}

fn run(engine: &Caveman, kind: Kind, text: &str, may_cut: bool) -> Option<Rewrite> {
    edit(engine, &block(Role::Tool, kind, text), may_cut)
}

/// What becomes of `text` as a part of a wordy document.
fn shorten(engine: &Caveman, text: &str) -> String {
    let rewrite = run(engine, Kind::Prose, &format!("{WORDY}{text}"), true).unwrap();
    let (_, rest) = rewrite.text.split_once("\n\n").unwrap();
    rest.trim_end().strip_suffix(NOTE).unwrap().trim_end_matches('\n').to_owned()
}

#[test]
fn every_group_does_what_its_examples_say() {
    for group in GROUPS.iter() {
        assert!(!group.examples.is_empty(), "{} has no example", group.name);
        for example in &group.examples {
            assert_eq!(shorten(&at(group.level), &example.from), example.to, "in {}", group.name);
        }
    }
}

#[test]
fn every_phrase_saves_a_token() {
    let cost = |phrase: &str| tokens::count(format!("so {phrase}").trim_end());
    let phrases = GROUPS.iter().flat_map(|group| group.phrases());
    let useless: Vec<_> = phrases.filter(|(from, to)| cost(to) >= cost(from)).collect();
    assert_eq!(useless, []);
}

#[test]
fn each_level_saves_more_on_wordy_prose() {
    let text = "Please note that the server is started by a script. In order to change the port, you can simply edit \
        the file, due to the fact that it is read at the start. It is worth noting that your logs will be kept.\n\n"
        .repeat(5);
    let mut before = tokens::count(&text);
    for level in LEVELS {
        let rewrite = run(&at(level), Kind::Prose, &text, true).unwrap();
        assert_eq!(rewrite.loss, Loss::Cut);
        let after = tokens::count(&rewrite.text);
        assert!(after * 10 < before * 9, "{level:?} went from {before} to {after}");
        before = after;
    }
}

#[test]
fn no_level_changes_a_meaning() {
    let sentences = [
        "Git is not sure.",
        "Then set a to 1.",
        "Never push to main.",
        "Do not simply retry.",
        "Keys must be unique, and should really stay so.",
        "Retry once a day, or a few times.",
        "Read The Rust Book, part A of it.",
    ];
    for (level, sentence) in LEVELS.into_iter().flat_map(|level| sentences.map(|sentence| (level, sentence))) {
        assert_eq!(shorten(&at(level), sentence), sentence);
    }
    assert_eq!(shorten(&at(Level::Ultra), "Note that the kubectl tool reads it."), "kubectl tool reads it.");
}

#[test]
fn what_the_agent_may_copy_stays_whole() {
    let texts = [
        "Run `echo in order to test` or ``a ` in order to b`` now.",
        "It prints \"please wait for the\nlock\" or 'it's really the end' and stops.",
        "See https://example.com/the/a/simply and /usr/the/please with --simply-the-best now.",
        "usage: pack please the file in order to pack it",
        "error: please run the installer in order to continue",
        "Rows follow. [… 12 of the lines, in order to save room]",
        "```\n# please read the file\nin order to work\n```",
        "Write it like so:\n\n    def f():\n        Please return the value in order to finish.",
    ];
    for text in texts {
        assert_eq!(shorten(&at(Level::Ultra), text), text);
    }
}

#[test]
fn code_blocks_lose_only_words_of_comments_and_only_when_asked() {
    let engine = Caveman { code_blocks: true, ..at(Level::Full) };
    let code = "```\nif a:\n    # please read the file\n    the = a  is  None\n```";
    assert_eq!(shorten(&engine, code), "```\nif a:\n    # read file\n    the = a  is  None\n```");
}

#[test]
fn only_prose_of_the_chosen_roles_is_wanted() {
    for kind in [Kind::Source, Kind::Diff, Kind::Search, Kind::Json, Kind::Table, Kind::Verbatim] {
        assert!(!at(Level::Ultra).wants(&block(Role::Tool, kind, WORDY)));
    }
    assert!(!at(Level::Lite).wants(&block(Role::Tool, Kind::Log, WORDY)));
    for role in [Role::System, Role::User, Role::Assistant] {
        assert!(!at(Level::Ultra).wants(&block(role, Kind::Prose, WORDY)));
    }
}

#[test]
fn a_prompt_is_shortened_and_never_replaced() {
    let prompt = "could you please fix the login bug in order to unblock the release, and do not touch the 3 tests";
    let block = block(Role::User, Kind::Prose, prompt);
    let engine = Caveman { roles: vec![Role::User], ..at(Level::Full) };
    let rewrite = edit(&engine, &block, true);
    assert_eq!(rewrite.unwrap().text, format!("fix login bug to unblock release, and do not touch 3 tests\n{NOTE}"));
}

#[test]
fn a_page_that_is_still_markup_is_left_alone() {
    assert_eq!(run(&at(Level::Ultra), Kind::Html, &format!("<pre>\n\n{WORDY}</pre>"), true), None);
}

#[test]
fn without_retrieval_every_word_and_space_stays() {
    assert_eq!(run(&at(Level::Ultra), Kind::Prose, &format!("{WORDY}  Please wait.  It is slow."), false), None);
}

#[test]
fn a_short_output_keeps_its_words_where_the_pipeline_says_so() {
    let engine = Caveman { cut_from_tokens: 3_000, ..at(Level::Lite) };
    assert_eq!([9, 200].map(|count| run(&engine, Kind::Prose, &WORDY.repeat(count), true).is_some()), [false, true]);
}

#[test]
fn repeated_long_names_get_aliases_and_a_legend() {
    let (twin, once) = (UUID.replace("5c", "5d"), "9fceb02d0ae598e95dc970b74767f19372d61af8");
    let log = format!("{}at {once}\n", format!("the job {UUID} of v2.3.1-abc123 follows /jobs/{twin}.\n").repeat(4));
    let rewrite = run(&at(Level::Full), Kind::Log, &log, false).unwrap();
    let (legend, rest) = rewrite.text.split_once('\n').unwrap();
    assert!(legend.ends_with(&format!(": §1={UUID} §2=v2.3.1-abc123 §3={twin}]")), "{legend}");
    assert_eq!(rest, format!("{}at {once}\n", "the job §1 of §2 follows /jobs/§3.\n".repeat(4)));
    assert_eq!(rewrite.loss, Loss::None);
}

#[test]
fn an_alias_is_never_something_that_the_text_already_says() {
    let rewrite = run(&at(Level::Full), Kind::Log, &format!("see §1 for {UUID}\n").repeat(4), true).unwrap();
    assert!(rewrite.text.ends_with("see §1 for †1\n"));
}

#[test]
fn markers_urls_and_numbers_get_no_alias() {
    let line = format!("[x hash=0123456789abcdef01234567 chars=9] https://example.com/{UUID} 1234567890123456\n");
    assert_eq!(run(&at(Level::Ultra), Kind::Log, &line.repeat(9), true), None);
}

#[test]
fn one_huge_line_is_shortened() {
    let text = "Please read the file (it is \"here\") in order to go on. ".repeat(5_000);
    assert!(run(&at(Level::Ultra), Kind::Prose, &text, true).unwrap().text.len() < text.len() * 3 / 4);
}

const KEPT: [&str; 14] =
    ["not", "never", "no", "don't", "cannot", "must", "should", "only", "all", "3", "1.5", "two", "漢字", "kubectl"];

fn prose() -> impl Strategy<Value = String> {
    let phrases =
        GROUPS.iter().flat_map(|group| group.phrases()).map(|(from, _)| from).filter(|from| !from.starts_with("all "));
    let word = prop_oneof![
        prop::sample::select(phrases.collect::<Vec<_>>()),
        prop::sample::select(&KEPT[..]),
        prop::sample::select(&["Files", "the", "a", "is", "“", "'", "`", "(", "é", "-x"][..]),
    ];
    let gap = prop::sample::select(&[" ", " ", " ", " ", " ", ". ", "  ", "\r\n", "\n\n", "\n    "][..]);
    prop::collection::vec((word, gap), 0..150).prop_map(|words| words.into_iter().flat_map(<[_; 2]>::from).collect())
}

proptest! {
    #![proptest_config(crate::testing::seeded(200))]

    #[test]
    fn negations_numbers_and_obligations_all_survive(text in prose(), level in prop::sample::select(&LEVELS[..])) {
        let kept = |text: &str| -> Vec<String> {
            let words = text.split_whitespace().map(|word| word.trim_end_matches('.'));
            words.filter(|word| KEPT.contains(word)).map(str::to_owned).collect()
        };
        let indents = |text: &str| text.lines().filter(|line| line.starts_with("    ")).count();
        if let Some(rewrite) = run(&at(level), Kind::Prose, &text, true) {
            prop_assert_eq!(kept(&rewrite.text), kept(&text));
            prop_assert_eq!(indents(&rewrite.text), indents(&text));
        }
    }

    #[test]
    fn a_legend_gives_the_text_back(ids in prop::collection::vec("[0-9a-f]{11}[a-f]{1,30}", 1..15), rest in "\\PC{0,9}") {
        let log: String = ids.iter().cycle().take(60).map(|id| format!("{id} {rest}\r\n")).collect();
        if let Some(rewrite) = run(&at(Level::Full), Kind::Log, &log, false) {
            let (legend, body) = rewrite.text.split_once("]\n").unwrap();
            let aliases = legend.rsplit(' ').filter_map(|entry| entry.split_once('='));
            prop_assert_eq!(aliases.fold(body.to_owned(), |body, (alias, name)| body.replace(alias, name)), log);
        }
    }
}
