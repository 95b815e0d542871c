//! The user's own outcomes: a CSV that says whether each conversation succeeded.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};
use foldhash::HashMap;

use crate::ledger::ConversationId;
use crate::view::clipped;

const MAX_BYTES: u64 = 64 << 20;
const DELIMITERS: [u8; 4] = *b",;\t|";
/// A title and notes may come before the header.
const MAX_ROWS_ABOVE: usize = 20;
/// Headings, with only their letters, and the likeliest first.
const ID_HEADINGS: [&str; 5] = ["conversation", "conversationid", "session", "sessionid", "id"];
const OUTCOME_HEADINGS: [&str; 8] = ["success", "succeeded", "outcome", "passed", "resolved", "solved", "result", "ok"];
/// Spreadsheets write a boolean in their user's language.
const YES: &str =
    "true t yes y success succeeded pass passed ok resolved solved wahr vrai verdadero verdadeiro vero waar";
const NO: &str = "false f no n failure failed fail unresolved unsolved falsch faux falso onwaar";
const NOT_KNOWN: [&str; 7] = ["", "-", "na", "n/a", "#n/a", "nan", "null"];
const SHOWN_CHARS: usize = 60;

#[derive(Debug, Default)]
pub struct Outcomes {
    /// Each with its line.
    by_conversation: HashMap<ConversationId, (bool, u64)>,
}

/// Where the two columns are.
struct Layout {
    delimiter: u8,
    header_row: usize,
    id: usize,
    outcome: usize,
}

impl Outcomes {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let read = || {
            let mut bytes = Vec::new();
            std::fs::File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
            ensure!(bytes.len() as u64 <= MAX_BYTES, "it is over the limit of {} MiB", MAX_BYTES >> 20);
            Self::parse(&bytes)
        };
        read().with_context(|| format!("cannot read outcomes from {}", path.display()))
    }

    pub(super) fn parse(bytes: &[u8]) -> anyhow::Result<Self> {
        // One kind of line ending, so that lines are counted as an editor counts them.
        let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
        let layout = DELIMITERS.into_iter().find_map(|delimiter| Layout::find(&text, delimiter)).context(
            "it has no header with the columns `conversation` and `success`: add that, and save it as CSV in UTF-8",
        )?;
        // An empty row is added, which a quote that is not closed would swallow with all the rows before it.
        let text = format!("{text}\n{}", char::from(layout.delimiter));
        let (mut outcomes, mut open_quote) = (Self::default(), None);
        for row in rows(&text, layout.delimiter).skip(layout.header_row + 1) {
            let row = row?;
            let line = row.position().map_or(0, |start| {
                // The reader skips empty lines, but puts a row's start before them.
                start.line() + text.bytes().skip(start.byte() as usize).take_while(|byte| *byte == b'\n').count() as u64
            });
            open_quote = (!row.as_slice().is_empty()).then_some(line);
            outcomes.add(&row, &layout, line).with_context(|| format!("line {line}"))?;
        }
        if let Some(line) = open_quote {
            bail!("line {line}: a quote is not closed");
        }
        ensure!(outcomes.len() > 0, "it has no outcome below its header");
        Ok(outcomes)
    }

    pub(super) fn succeeded(&self, conversation: &ConversationId) -> Option<bool> {
        self.by_conversation.get(conversation).map(|&(succeeded, _)| succeeded)
    }

    pub(super) fn len(&self) -> usize {
        self.by_conversation.len()
    }

    fn add(&mut self, row: &StringRecord, layout: &Layout, line: u64) -> anyhow::Result<()> {
        let [id, cell] = [layout.id, layout.outcome].map(|column| row.get(column).unwrap_or_default());
        let Some(succeeded) = outcome(cell)? else { return Ok(()) };
        ensure!(!id.is_empty(), "it has an outcome and no conversation: add the id, or remove the line");
        let &mut (earlier, at) = self.by_conversation.entry(ConversationId::new(id)).or_insert((succeeded, line));
        ensure!(earlier == succeeded, "line {at} gives `{}` the other outcome: keep one", clipped(id, SHOWN_CHARS));
        Ok(())
    }
}

impl Layout {
    fn find(text: &str, delimiter: u8) -> Option<Self> {
        rows(text, delimiter).take(MAX_ROWS_ABOVE + 1).enumerate().find_map(|(header_row, row)| {
            let letters = |cell: &str| cell.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
            let headings: Vec<_> = row.ok()?.iter().map(letters).collect();
            let column = |names: &[&str]| names.iter().find_map(|name| headings.iter().position(|it| it == name));
            Some(Self { delimiter, header_row, id: column(&ID_HEADINGS)?, outcome: column(&OUTCOME_HEADINGS)? })
        })
    }
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = csv::Result<StringRecord>> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    reader.from_reader(text.as_bytes()).into_records()
}

fn outcome(cell: &str) -> anyhow::Result<Option<bool>> {
    let word = cell.to_lowercase();
    let is_among = |words: &str| words.split(' ').any(|known| known == word);
    Ok(match word.replace(',', ".").parse::<f64>() {
        _ if NOT_KNOWN.contains(&word.as_str()) => None,
        Ok(1.0) => Some(true),
        Ok(0.0) => Some(false),
        _ if is_among(YES) => Some(true),
        _ if is_among(NO) => Some(false),
        _ => bail!("`{}` is not an outcome: write yes or no, or leave it empty", clipped(cell, SHOWN_CHARS)),
    })
}
