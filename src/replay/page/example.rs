//! One result, before and after, side by side.

use std::fmt::{self, Write};

use crate::replay::report::Example;
use crate::text::file_name;
use crate::view::diff::{self, Stretch};
use crate::view::page::Text;
use crate::view::{clipped, counted, number};

/// The lines shown from each end of a stretch that stayed, and of one that changed.
const SAME_LINES: usize = 3;
const CHANGED_LINES: usize = 30;
const MAX_STRETCHES: usize = 200;
const LINE_CHARS: usize = 8_000;

pub fn write(page: &mut String, example: &Example, is_open: bool) -> fmt::Result {
    write!(
        page,
        "<details{}><summary><code>{}</code><span>{} → {} tokens</span></summary>\
         <p class=\"note\">{} · {}</p><div class=\"sides\"><h3>As the tool gave it</h3><h3>As it would be sent</h3>",
        if is_open { " open" } else { "" },
        Text(&clipped(&example.call, 200)),
        number(example.tokens),
        number(example.tokens - example.saved),
        Text(&example.techniques.join(", ")),
        Text(file_name(&example.file)),
    )?;
    let stretches = diff::between(&example.before, &example.after);
    for stretch in stretches.iter().take(MAX_STRETCHES) {
        match stretch {
            Stretch::Same(lines) => (0..2).try_for_each(|_| side(page, "same", lines, SAME_LINES))?,
            Stretch::Changed { before, after } => {
                side(page, "before", before, CHANGED_LINES)?;
                side(page, "after", after, CHANGED_LINES)?;
            }
        }
    }
    if stretches.len() > MAX_STRETCHES {
        page.push_str(&"<pre><i>⋯ the rest is not shown on this page</i></pre>".repeat(2));
    }
    writeln!(page, "</div></details>")
}

fn side(page: &mut String, class: &str, lines: &[&str], keep: usize) -> fmt::Result {
    let write = |page: &mut String, lines: &[&str]| {
        lines.iter().try_for_each(|line| writeln!(page, "{}", Text(&clipped(line, LINE_CHARS))))
    };
    let (first, gap, last) = diff::ends(lines, keep);
    // A parser drops the newline that follows `<pre>`, which must not be one of the text's own.
    writeln!(page, "<pre class=\"{}\">", if lines.is_empty() { "none" } else { class })?;
    write(page, first)?;
    if gap > 0 {
        writeln!(page, "<i>⋯ {} not shown on this page</i>", counted(gap, "line"))?;
    }
    write(page, last)?;
    write!(page, "</pre>")
}
