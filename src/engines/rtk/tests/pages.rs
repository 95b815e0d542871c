//! Fetched pages as text.

use proptest::prelude::*;

use super::*;

/// From this many tokens on, these tests' texts are long.
const LONG: usize = 300;

fn fetched(command: &str, text: &str, cut_from_tokens: usize) -> Option<Rewrite> {
    let rtk = Rtk::new(Options { cut_from_tokens, ..Options::default() }, Catalogue::empty().into());
    edit(&rtk, &Block::from_shell(command, text), true)
}

fn page(body: &str) -> String {
    let markup = format!(
        "<html><head><style>{}</style></head><body>{body}<p>{}</p></body></html>",
        "p{}".repeat(600),
        "End. ".repeat(50)
    );
    fetched("curl example.com", &markup, LONG).expect("the page is read").text
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    crate::testing::assert_shows(text, &[part]);
}

#[test]
fn a_page_keeps_its_text_code_lists_and_tables() {
    let text = page(
        "<h2>Use <code>pack</code><a href='#use'>¶</a></h2><script>track('<p>')</script>
         <p>Run <code>pack &lt;file&gt;</code>\n   on 2<sup>10</sup> files.
         <pre><span>if</span> x:\n    y()\n</pre><ol start=3><li>Three<li>Four<ul><li>Inner</ul></ol>
         <table><tr><th>Name<th>Size<th>Note<tr><td><p>a</p><td><td>big</table>",
    );
    assert_holds(
        &text,
        "## Use pack\n\nRun `pack <file>` on 2^(10) files.\n\n```\nif x:\n    y()\n```\n3. Three\n4. Four\n - Inner\n",
    );
    assert_holds(&text, "Name | Size | Note\na |  | big");
    assert!(!text.contains("track") && !text.contains("p{}"));
}

#[test]
fn a_cell_that_spans_columns_or_rows_stands_in_each_and_an_icon_is_named() {
    let text = page(
        "<table><tr><th>Limit<th>Free<th>Pro<th>Team<tr><td>Disk<td colspan=2>2 GB<td rowspan=2>any
         <tr><td rowspan=2>Help<td>no<td><svg aria-label=yes><path/></svg><tr><td>a<td><i class=tick></i><td>c</table>",
    );
    assert_holds(&text, "Disk | 2 GB | 2 GB | any\nHelp | no | [icon: yes] | any\nHelp | a | [icon: tick] | c");
}

#[test]
fn chrome_goes_but_an_error_inside_it_stays() {
    let text = page(
        "<nav><a href='/'>Home</a></nav><div class='site-footer'><a href='/jobs'>Careers</a></div>
         <section id='menu-api'><p>Menus are built with one call.</p></section>
         <nav><p class='error'>Database is locked</p></nav>",
    );
    assert!(!text.contains("Home") && !text.contains("Careers"), "{text}");
    assert_holds(&text, "Menus are built with one call.");
    assert_holds(&text, "Database is locked");
}

#[test]
fn text_outside_the_main_element_stays() {
    assert_holds(
        &page(&format!("<p>This API closes in March</p><main>{}</main>", "Body. ".repeat(99))),
        "closes in March",
    );
}

#[test]
fn what_a_desktop_shows_is_kept_and_not_called_hidden() {
    let text = page(
        "<p class='hidden md:block'>Wide</p><table><tr><td>SSO<td><span aria-hidden=true>✓</span><td><img src=/no.png><td>a|b</table>
         <p><a>10</a><span>    yield 1</span><p><b>Un</b><i>safe</i> <b>a1</b><b>2b</b> 1<wbr>000<ol reversed><li>Last</ol><ol><li value=5>Five</ol>",
    );
    assert_shows(
        &text,
        &["\nWide\n", "SSO | ✓ | [image: no.png] | a\\|b", "10    yield 1", "Unsafe a12b 1000", "- Last", "5. Five"],
    );
}

#[test]
fn navigation_that_never_closes_takes_nothing_with_it() {
    assert_holds(&page("<nav><a href='/'>Home</a><p>The real text.</p>"), "The real text.");
}

#[test]
fn a_link_worth_following_keeps_its_target_once() {
    let text = page("<li><a href='/guide'>Guide</a><li><a href='/guide'>Again</a><li><a href='#top'>Top</a>");
    assert_holds(&text, "- Guide (/guide)\n- Again\n- Top");
}

#[test]
fn headers_and_the_fetchers_own_messages_stay() {
    let text = format!(
        "HTTP/1.1 500 Oops\nserver: test\n\n<html><p>{}</p></html>\ncurl: (18) transfer closed\n",
        "Sorry. ".repeat(300)
    );
    let text = fetched("curl -i example.com", &text, LONG).unwrap().text;
    assert!(text.starts_with("HTTP/1.1 500 Oops\nserver: test\n") && text.ends_with("\ncurl: (18) transfer closed\n"));
}

#[test]
fn markup_stays_in_a_short_page_and_an_empty_shell() {
    let shell = format!("<html>{}<div id=app></div></html>", "<script src='/a.js'></script>".repeat(80));
    let article = format!("<html>{}</html>", "<p>Some text.</p>".repeat(200));
    for (markup, long) in [(&shell, LONG), (&article, 3_000)] {
        assert_eq!(fetched("curl example.com", markup, long), None);
    }
}

#[test]
fn a_page_of_any_depth_is_read() {
    let text = page(&format!("{}<script>hidden()</script>Deep{}", "<div><b>".repeat(30_000), "</i>".repeat(3_000)));
    assert_holds(&text, "Deep");
    assert!(!text.contains("hidden"));
}

fn made_of(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..120).prop_map(|pieces| pieces.concat())
}

const MARKUP: &[&str] = &[
    "<p>",
    "</p>",
    "<nav>",
    "</nav>",
    "<main>",
    "</main>",
    "<a href=/x>",
    "</a>",
    "<pre>",
    "</pre>",
    "<ol>",
    "<li>",
    "</ol>",
    "<tr>",
    "<td>",
    "</td>",
    "<code>",
    "</code>",
    "<h1>",
    "</h1>",
    "<div class=menu>",
    "<div hidden>",
    "</div>",
    "<br>",
    "<img alt=é>",
    "漢字",
    " ",
    "¶",
    "&amp;",
    "<",
    "\r\n",
];

proptest! {
    #![proptest_config(crate::testing::seeded(200))]

    #[test]
    fn an_alert_survives_any_markup_before_it(markup in made_of(MARKUP)) {
        let text = page(&format!("{markup} <div role=alert>Failed</div>"));
        prop_assert!(text.contains("Failed"));
    }
}

#[test]
fn a_page_keeps_what_is_hidden_selected_or_disabled() {
    let text = page(
        "<div class='alert d-none'>Payment failed</div><div style='display: none'><p class=error>Sold out</p></div>
         <select><option>EU<option selected>US</select><button disabled>Save</button><input name=qty value=3 disabled>",
    );
    let states = [
        "[hidden: Payment failed]",
        "[hidden: Sold out]",
        "- [selected: US]",
        "[disabled: Save]",
        "[input: qty=\"3\", disabled]",
    ];
    assert_shows(&text, &states);
}

#[test]
fn two_numbers_are_never_joined() {
    let text =
        page("<p><math><mfrac><mn>1</mn><mn>2</mn></mfrac></math> of 10<span class=up>3</span> and H<sub>2</sub>O");
    assert_holds(&text, "fraction(1 2) of 10 3 and H_(2)O");
}

#[test]
fn what_only_a_style_or_an_icon_says_is_put_in_words() {
    let html = page(
        "<p class='hidden peer-invalid:block'>Invalid</p><div class=modal aria-hidden=true>Deleted</div>
         <pre><span class=linenos>1</span>5 * x\n<span class='line diff remove'>b = 2</span></pre>
         <div style='white-space: pre'>def f():\n    return 1</div><ul><li><svg aria-label='not included'></svg>SSO</ul>
         <table><tr><td>API<td><span class='icon icon-x'></span></table>",
    );
    let said = [
        "[hidden: Invalid]",
        "[hidden: Deleted]",
        "1 5 * x\n[remove: b = 2]",
        "def f():\n    return 1",
        "[icon: not included] SSO",
        "API | [icon: icon icon-x]",
    ];
    assert_shows(&html, &said);
}
