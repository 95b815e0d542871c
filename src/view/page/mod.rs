//! What the pages of `wring replay`, `stats` and `trial` share. A page has no script and loads nothing, and its policy
//! forbids both.

pub mod bars;

use std::fmt::{self, Display, Write};
use std::fs::File;
use std::io::Write as _;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::Context;

pub const KEY: &str = r#"<span class="key"><i class="paid"></i>still paid <i class="saved"></i>saved</span>"#;

/// Text that is not ours, on one line. Every such text reaches a page through this.
pub struct Text<'a>(pub &'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::printable(self.0).chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            c => f.write_char(c),
        })
    }
}

/// The page of a command. `headline` and `note` are HTML, and `body` writes the sections below them.
pub fn of(command: &str, headline: &str, note: &str, body: impl FnOnce(&mut String) -> fmt::Result) -> String {
    let mut page = format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>tokenwring {command}</title>
<style>{style}</style>
<main>
<header><p class="brand">tokenwring {command}</p>
<h1>{headline}</h1>
<p class="note">{note}</p></header>
"#,
        style = include_str!("style.css"),
    );
    body(&mut page).expect("a string takes every write");
    page + "</main>\n</html>\n"
}

/// A section that lists some sentences.
pub fn list(page: &mut String, title: &str, sentences: impl IntoIterator<Item = String>) -> fmt::Result {
    write!(page, "<section><h2>{title}</h2><ul>")?;
    sentences.into_iter().try_for_each(|sentence| write!(page, "<li>{}</li>", Text(&sentence)))?;
    writeln!(page, "</ul></section>")
}

/// Parses the value of `--html`. In `--html *.jsonl` the first input would be taken for the page, and overwritten.
pub fn path(name: &str) -> Result<PathBuf, &'static str> {
    match name.to_lowercase().trim_end_matches(".zst").rsplit_once('.') {
        Some((_, "json" | "jsonl" | "ndjson" | "csv")) => {
            Err("--html needs the name of the page to write, and this is a log's or a table's")
        }
        _ => Ok(name.into()),
    }
}

/// A new file is for its owner alone.
pub fn save(path: &Path, page: &str) -> anyhow::Result<()> {
    let file = File::options().write(true).create(true).truncate(true).mode(0o600).open(path);
    file.and_then(|mut file| file.write_all(page.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}
