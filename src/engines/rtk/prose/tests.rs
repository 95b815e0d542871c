use proptest::prelude::*;

use super::*;

/// From this many tokens on, these tests' texts are long.
const LONG: usize = 300;

fn shrink_as(kind: Kind, command: &str, text: &str, long: usize) -> Option<Rewrite> {
    shrink(text, &Block { kind, ..Block::from_shell(command, text) }, Intensity::Standard, long)
}

fn help(text: &str) -> Rewrite {
    shrink_as(Kind::Prose, "pack --help", text, 3_000).expect("the help is shortened")
}

fn page(body: &str) -> String {
    let markup = format!(
        "<html><head><style>{}</style></head><body>{body}<p>{}</p></body></html>",
        "p{}".repeat(600),
        "End. ".repeat(50)
    );
    shrink_as(Kind::Html, "curl example.com", &markup, LONG).expect("the page is read").text
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    crate::testing::assert_shows(text, &[part]);
}

const SHORT_HELP: &str = "\
usage: pack [-q] [--level N]
            FILE...

options:
  -q, --quiet           Print nothing but errors, and leave the progress bar
                        out as well.
      --level N         how hard to try, which is a number from one to nine
                        (default: 6)
  --pad TEXT            Indent with TEXT, such as '    '.
";

fn long_help() -> String {
    let option = |n| {
        format!(
            "    --mode-{n} <WHEN>
            Choose when step {n} is run. The history of this choice is a long one,
            and it is told here in full for the sake of curious readers. The default
            is 'auto'. It was once set through PACK_MODE_{n}, and by 'legacy'.

            The possible values are:

                never    Skip the step every time.
                always   Run the step every time.

            It must not be used on a shared disk. Other people have found other uses
            for it, and the oddest is shown in the next lines of this description:

                pack --mode-{n} always
"
        )
    };
    format!("OPTIONS:\n{}", (0..30).map(option).collect::<String>())
}

#[test]
fn help_is_unwrapped_and_loses_its_padding_and_says_so() {
    let expected = "\
usage: pack [-q] [--level N]
            FILE...

options:
-q, --quiet Print nothing but errors, and leave the progress bar out as well.
--level N  how hard to try, which is a number from one to nine (default: 6)
--pad TEXT Indent with TEXT, such as '    '.
[… left out in places above: line wrapping and padding]";
    for text in [SHORT_HELP.to_owned(), SHORT_HELP.replace('\n', "\r\n")] {
        assert_eq!(help(&text), Rewrite::new(expected.to_owned(), Loss::Cut, "unwrap"));
    }
}

#[test]
fn code_in_a_manual_keeps_its_lines_and_indentation() {
    let code = "           for name in names:\n               print the name of each file  that was found in the last\n               run of the program\n\n           done()";
    let fenced =
        "```\nThis line is inside a fence, and is long enough to look as if it had been\nwrapped   here.\n\n\n```";
    let text =
        help(&format!("{SHORT_HELP}\nDESCRIPTION\n       A hook is written like so:\n\n{code}\n\n{fenced}\n")).text;
    assert_holds(&text, code);
    assert_holds(&text, fenced);
}

#[test]
fn a_signature_over_two_lines_is_not_taken_for_a_term() {
    let signature = "       int pack_add(struct pack *archive,\n                    const char name, int mode);";
    assert_holds(&help(&format!("{SHORT_HELP}\nSYNOPSIS\n{signature}\n")).text, signature);
}

#[test]
fn python_help_loses_its_bars() {
    let text =
        help("Help on class Pack:\n\nclass Pack(object)\n |  An archive of files.\n |  \n |  add(self, a | b)\n").text;
    assert_holds(&text, "An archive of files.\n    add(self, a | b)");
}

#[test]
fn a_group_of_commands_stays_apart_from_its_title() {
    let text = help("start a new archive (see also: pack help new)\n   create     Make an empty archive\n   add        Put files in it\n").text;
    assert_holds(&text, "(see also: pack help new)\ncreate  Make an empty archive\nadd  Put files in it");
}

#[test]
fn broken_words_are_mended() {
    let manual = "       The  archive is written in one pass, and this is described in the docu‐\n       mentation of the format.\n\n".repeat(20);
    let mended = help(&manual);
    assert_holds(&mended.text, "The archive is written in one pass, and this is described in the documentation of");
}

#[test]
fn a_long_help_keeps_options_defaults_values_obligations_and_names() {
    let folded = help(&long_help());
    assert_eq!(folded.loss, Loss::Cut);
    assert_holds(&folded.text, "Each note lists the names");
    for n in 0..30 {
        let value = if n == 0 { " legacy" } else { "" };
        let expected = format!(
            "--mode-{n} <WHEN> Choose when step {n} is run. […] The default is 'auto'. [… PACK_MODE_{n}{value}]
 The possible values are:
 never  Skip the step every time.
 always  Run the step every time.
 It must not be used on a shared disk. […]"
        );
        assert_holds(&folded.text, &expected);
    }
}

#[test]
fn nothing_is_folded_in_a_short_help_or_in_an_excerpt() {
    for (command, long) in [("pack --help", 12_000), ("pack --help | grep -A500 mode", LONG)] {
        assert_holds(&shrink_as(Kind::Prose, command, &long_help(), long).unwrap().text, "curious readers");
    }
}

#[test]
fn an_article_is_never_folded() {
    let article = "The first sentence of the paragraph is here, and it goes on for some time.\nThe second one holds the very point of the whole article.\n\n".repeat(600);
    let rewrite = shrink_as(Kind::Prose, "", &article, LONG);
    assert_eq!(rewrite.map_or(article, |rewrite| rewrite.text).matches("the very point").count(), 600);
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
        "## Use pack\n\nRun `pack <file>` on 2^10 files.\n\n```\nif x:\n    y()\n```\n3. Three\n4. Four\n - Inner\n",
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
fn outside_the_main_element_only_alerts_stay() {
    let text =
        page(&format!("<p>Sign up now</p><div role=alert>Token expired</div><main>{}</main>", "Body. ".repeat(99)));
    assert_holds(&text, "Token expired\n\nBody.");
    assert!(!text.contains("Sign up"));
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
    let text = shrink_as(Kind::Html, "curl -i example.com", &text, LONG).unwrap().text;
    assert!(text.starts_with("HTTP/1.1 500 Oops\nserver: test\n") && text.ends_with("\ncurl: (18) transfer closed"));
}

#[test]
fn markup_stays_in_a_short_page_and_an_empty_shell() {
    let shell = format!("<html>{}<div id=app></div></html>", "<script src='/a.js'></script>".repeat(80));
    let article = format!("<html>{}</html>", "<p>Some text.</p>".repeat(200));
    for (markup, long) in [(&shell, LONG), (&article, 3_000)] {
        assert_eq!(shrink_as(Kind::Html, "", markup, long), None);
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

const TEXT: &[&str] = &[
    "\n",
    "\r\n",
    "\n\n",
    "\n  ",
    "\n        ",
    " ",
    "   ",
    "\t",
    "-x",
    "--long",
    "• ",
    "1. ",
    "```",
    ":",
    ". ",
    "‐",
    "'",
    "\"",
    "漢字",
    "é",
    "Do not ",
    "42",
    "the words of a sentence that goes on ",
    "NAME",
    "{",
    "\\",
    "\u{feff}",
];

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
    fn unwrapping_changes_only_white_space(text in made_of(TEXT), copies in prop::sample::select(&[1, 40][..])) {
        let text = text.repeat(copies);
        let ink = |text: &str| text.replace('‐', "").split_ascii_whitespace().collect::<String>();
        if let Some(rewrite) = shrink_as(Kind::Prose, "", &text, usize::MAX) {
            prop_assert_eq!(ink(rewrite.text.rsplit_once('\n').unwrap().0), ink(&text));
        }
    }

    #[test]
    fn folding_keeps_every_option(text in made_of(TEXT)) {
        let text = format!("{}\n{text}", long_help());
        let folded = shrink_as(Kind::Prose, "", &text, LONG).unwrap().text;
        prop_assert_eq!(folded.contains("--long"), text.contains("--long"));
    }

    #[test]
    fn an_alert_survives_any_markup_before_it(markup in made_of(MARKUP)) {
        let text = page(&format!("{markup} <div role=alert>Failed</div>"));
        prop_assert!(text.contains("Failed"));
    }
}

#[test]
fn neighbouring_entries_stay_apart_and_a_description_may_start_with_an_option() {
    let page = "
  usefixtures (args):   List of default fixtures to be used with this project
  python_files (args):  Glob-style file patterns for Python test module files
                        discovery
      --null            -T reads names that end in a null byte, and implies
                        that they are taken just as they are
";
    let text = Layout::of(page, Hyphens::Keep).text;
    crate::testing::assert_shows(&text, &["this project\npython_files (args): Glob-style", "--null  -T reads"]);
}
