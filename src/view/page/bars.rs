//! A table with a bar in each row, so that the chart also reads without colour.

use std::fmt::{self, Write};

use super::{KEY, Text};
use crate::view::{dollars, share};

pub struct Section {
    pub title: &'static str,
    /// The first is that of the rows' names.
    pub headings: &'static [&'static str],
    pub lines: Vec<Line>,
}

#[derive(Default)]
pub struct Line {
    pub name: String,
    pub cells: Vec<String>,
    /// The dollars that its bar shows. A saving may be negative.
    pub paid: f64,
    pub saved: f64,
    /// A lever's catch and command.
    pub advice: Option<(String, String)>,
}

impl Line {
    /// Its cells are `first`, the bill, the saving and the saving's share.
    pub fn of_bill(name: &str, first: &[String], bill: f64, saved: f64) -> Self {
        let cells = [first, &[dollars(bill), dollars(saved), share(saved, bill)]].concat();
        Self { name: name.to_owned(), cells, paid: bill - saved, saved, advice: None }
    }
}

pub fn write(page: &mut String, section: &Section) -> fmt::Result {
    let Section { title, headings, lines } = section;
    if lines.is_empty() {
        return Ok(());
    }
    let has_both = lines.iter().any(|line| line.paid > 0.0) && lines.iter().any(|line| line.saved > 0.0);
    let key = if has_both { KEY } else { "" };
    write!(page, "<section><h2>{title}</h2><table class=\"bars\"><tr><td></td><td>{key}</td>")?;
    headings[1..].iter().try_for_each(|heading| write!(page, "<th scope=\"col\">{heading}</th>"))?;
    writeln!(page, "</tr>")?;

    let widest = lines.iter().map(|line| line.paid + line.saved.abs()).fold(0.0, f64::max);
    for line in lines {
        write!(page, "<tr><th scope=\"row\" title=\"{0}\">{0}</th><td><div class=\"bar\">", Text(&line.name))?;
        for (class, dollars) in [("paid", line.paid), ("saved", line.saved), ("lost", -line.saved)] {
            if dollars > 0.0 {
                write!(page, r#"<i class="{class}" style="width:{:.2}%"></i>"#, 100.0 * dollars / widest)?;
            }
        }
        page.push_str("</div></td>");
        line.cells.iter().try_for_each(|cell| write!(page, "<td>{cell}</td>"))?;
        writeln!(page, "</tr>")?;
        if let Some((catch, command)) = &line.advice {
            let (columns, catch, command) = (headings.len(), Text(catch), Text(command));
            write!(
                page,
                "<tr class=\"advice\"><td></td><td colspan=\"{columns}\"><code>{command}</code> {catch}</td></tr>"
            )?;
        }
    }
    writeln!(page, "</table></section>")
}
