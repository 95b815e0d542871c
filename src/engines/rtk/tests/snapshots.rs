//! Snapshots of one page, captured from Playwright's and Chrome DevTools' MCP servers.

use proptest::prelude::*;

use super::*;
use crate::block::Origin;

const PLAYWRIGHT: &str = include_str!("fixtures/playwright.txt");
const DEVTOOLS: &str = include_str!("fixtures/devtools.txt");

fn shown(tool: &str, snapshot: &str) -> String {
    let block = Block::new(Origin::call(tool, "{}").into(), Default::default(), snapshot);
    assert_eq!(block.kind, Kind::Snapshot);
    let rewrite = run(&block, Options::default(), Catalogue::builtin(), true);
    assert_eq!(rewrite.loss, Loss::None);
    rewrite.text
}

/// The lines between the fences.
fn nodes(snapshot: &str) -> &str {
    snapshot.split_once("```yaml\n").unwrap().1.trim_end_matches('`')
}

/// A line of YAML without the quotes around its key, and the colon that only opens its children.
fn unquoted(line: &str) -> String {
    let line = line.strip_suffix(':').unwrap_or(line);
    if line.contains("- '") { line.replacen("- '", "- ", 1).replacen("]'", "]", 1) } else { line.to_owned() }
}

#[test]
fn playwrights_nodes_keep_every_name_state_and_ref() {
    let shown = shown("mcp__playwright__browser_snapshot", PLAYWRIGHT);
    assert_shows(&shown, &["    link \"Help: FAQ\" ref=e5 url=help%20me\n", "button \"Renew\" disabled ref=e38\n"]);
    assert_eq!(decode::playwright(nodes(&shown)), Vec::from_iter(nodes(PLAYWRIGHT).lines().map(unquoted)));
}

#[test]
fn devtools_names_the_site_once() {
    let shown = shown("mcp__chrome-devtools__take_snapshot", DEVTOOLS);
    let title = "[page snapshot, reformatted; each url below that starts with \"/\" is on http://127.0.0.1:8731]\n";
    assert_shows(&shown, &[title, "uid=1_28 link \"Loan 201\" url=\"/loans/201\"\n"]);
    assert_eq!(shown.replace(title, "").replace(" url=\"/", " url=\"http://127.0.0.1:8731/"), DEVTOOLS);
}

proptest! {
    #![proptest_config(crate::testing::seeded(200))]

    #[test]
    fn any_snapshot_gives_its_nodes_back(
        rows in proptest::collection::vec(("link|button", "[a \\[\\]=\"]{0,6}", "( \\[checked\\])?", "( \\[cursor=pointer\\])?", 0..4), 1..8),
    ) {
        let yaml = lines(rows.len(), |n| {
            let (role, name, state, cursor, form) = &rows[n];
            let rest = [":\n  - /url: /a?b=1", ":\n  - /url: a b", ": some url=text", ""][*form as usize];
            format!("- {role} {name:?}{state} [ref=e{n}]{cursor}{rest}")
        });
        let shown = shown("browser_snapshot", &format!("```yaml\n{yaml}```"));
        prop_assert_eq!(decode::playwright(nodes(&shown)), Vec::from_iter(yaml.lines().map(unquoted)));
    }
}
