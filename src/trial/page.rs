//! A trial as HTML: each measure's interval, drawn around a line for "no difference".

use std::fmt::{self, Write};

use super::Trial;
use super::measure::{Measure, Name, Unit};
use super::words::HEADINGS;
use crate::view::page::{self, Text};

impl Trial {
    pub fn page(&self) -> String {
        page::of("trial", &Text(&self.sentence).to_string(), "From the usage that providers billed.", |page| {
            self.write_section(page, "Treated against held out")
        })
    }

    pub fn write_section(&self, page: &mut String, title: &str) -> fmt::Result {
        write!(page, "<section><h2>{}</h2>", Text(title))?;
        let notes = self.scope().into_iter().chain(self.notes.iter().cloned()).collect::<Vec<_>>().join(" ");
        write!(page, "<p class=\"note\">{}</p><table class=\"bars intervals\"><tr>", Text(&notes))?;
        write!(page, "<td class=\"key\">{}</td><td class=\"key\">less | more</td>", HEADINGS[0])?;
        HEADINGS[1..].iter().try_for_each(|heading| write!(page, "<th scope=\"col\">{heading}</th>"))?;
        writeln!(page, "</tr>")?;
        for measure in &self.measures {
            let [name, cells @ ..] = measure.cells();
            write!(page, "<tr><th scope=\"row\">{name}</th><td><div class=\"interval\">")?;
            draw(page, measure, self.reach(measure.unit))?;
            page.push_str("</div></td>");
            cells.iter().try_for_each(|cell| write!(page, "<td>{cell}</td>"))?;
            writeln!(page, "</tr>")?;
        }
        writeln!(page, "</table></section>")
    }

    /// How far from zero the intervals in a unit go. They are drawn to one scale.
    fn reach(&self, unit: Unit) -> f64 {
        let ends = self.measures.iter().filter(|it| it.unit == unit).flat_map(|it| [it.low, it.high]).flatten();
        ends.map(f64::abs).fold(f64::MIN_POSITIVE, f64::max)
    }
}

fn draw(page: &mut String, measure: &Measure, reach: f64) -> fmt::Result {
    let (Some(low), Some(change), Some(high)) = (measure.low, measure.change, measure.high) else { return Ok(()) };
    let class = match (low > 0.0 || high < 0.0, (change > 0.0) == (measure.name == Name::Success)) {
        (false, _) => "paid",
        (true, true) => "saved",
        (true, false) => "lost",
    };
    let [left, middle, right] = [low, change, high].map(|value| 50.0 + 48.0 * value / reach);
    write!(page, r#"<i class="{class}" style="left:{left:.2}%;width:{:.2}%"></i>"#, right - left)?;
    write!(page, r#"<b style="left:{middle:.2}%"></b>"#)
}
