//! Writes a page's text as its tags go by.
//!
//! Everything is written first, and chrome is taken back when its element closes. By then it is known whether it held
//! anything vital, and an element that never closes takes nothing with it.

use std::borrow::Cow;
use std::fmt::Write;

use foldhash::HashSet;

use super::element::{Shape, Tag, Worth};
use super::spans::{Span, Spans};
use crate::engines::rtk::Intensity;

/// Elements nested deeper than this give their text alone. It bounds the search for a closing tag's element.
const DEEPEST: usize = 128;

const LONGEST_TARGET: usize = 200;

/// What separates the next word from the last. The strongest request wins.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    #[default]
    None,
    Space,
    Line,
    Paragraph,
}

/// What an element's content is inside of.
#[derive(Debug, Clone, Copy, Default)]
struct Inside {
    unread: bool,
    preformatted: bool,
    code: bool,
    link: bool,
    heading: bool,
    paragraph: bool,
    cell: bool,
    lists: usize,
}

#[derive(Debug, Default)]
struct Open {
    id: u64,
    shape: Shape,
    worth: Worth,
    inside: Inside,
    /// The length of the text before the element's own marks, and after them.
    start: usize,
    content: usize,
    /// The bytes of link text written before it.
    linked: usize,
    /// The number of a list's next item.
    counter: u32,
    span: Span,
    target: String,
    /// Its states opened a bracket.
    has_states: bool,
}

#[derive(Debug, Default)]
pub(super) struct Page {
    intensity: Intensity,
    out: String,
    gap: Gap,
    /// Where the last opening mark ends. No gap comes between a mark and its text.
    marked: usize,
    /// A tag has come since the last text, so the next does not go on with a number that it ended in.
    is_after_tag: bool,
    stack: Vec<Open>,
    /// One for each open table.
    tables: Vec<Spans>,
    linked: usize,
    targets: HashSet<String>,
    /// Where the last vital element ends.
    vital_end: usize,
}

impl Page {
    pub fn new(intensity: Intensity) -> Self {
        Self { intensity, ..Self::default() }
    }

    fn inside(&self) -> Inside {
        self.stack.last().map(|open| open.inside).unwrap_or_default()
    }

    pub fn open(&mut self, tag: &Tag, self_closing: bool) {
        self.close_implied(tag.shape);
        let mut inside = self.inside();
        let is_icon = tag.may_be_icon && (tag.shape == Shape::Unread || !tag.label.is_empty());
        if is_icon && (inside.cell || inside.lists > 0 && !inside.link && tag.is_labelled) {
            [" [icon: ", &tag.label, "] "].into_iter().for_each(|part| self.text(part));
        }
        self.is_after_tag = tag.shape != Shape::Void;
        match tag.shape {
            Shape::Break if inside.preformatted => return self.text("\n"),
            Shape::Break => return self.separate(Shape::Block),
            Shape::Image if inside.cell && tag.detail.is_empty() => {
                return self.text(&format!(" [image: {}] ", tag.label));
            }
            Shape::Image if inside.link => return self.text(&tag.detail),
            Shape::Image => return self.placeholder("image", tag),
            Shape::Input => return self.placeholder("input", tag),
            Shape::Void => return,
            _ if self_closing || self.stack.len() >= DEEPEST && tag.shape != Shape::Unread => {
                return self.separate(tag.shape);
            }
            _ if self.stack.len() > DEEPEST => return,
            _ => {}
        }
        self.separate(tag.shape);
        if let (Shape::ListItem, Some(number), Some(list)) = (tag.shape, tag.number, self.stack.last_mut()) {
            list.counter = number;
        }
        let start = self.out.len();
        if !inside.unread && !inside.preformatted {
            self.open_marks(tag.shape, inside);
        }
        let has_states = !tag.states.is_empty() && !inside.unread;
        if has_states {
            self.mark(&format!("[{}: ", tag.states.join(", ")));
        }
        match tag.shape {
            Shape::Unread => inside.unread = true,
            Shape::Preformatted => inside.preformatted = true,
            Shape::Code => inside.code = true,
            Shape::Link => inside.link = true,
            Shape::Heading(_) => inside.heading = true,
            Shape::Paragraph => inside.paragraph = true,
            Shape::Cell => inside.cell = true,
            Shape::Table => self.tables.push(Spans::default()),
            Shape::Row => {
                inside.cell = false;
                self.tables.last_mut().into_iter().for_each(Spans::start_row);
            }
            Shape::List { .. } => inside.lists += 1,
            _ => {}
        }
        let (content, linked, target) = (self.out.len(), self.linked, tag.detail.clone());
        self.stack.push(Open {
            id: tag.id,
            shape: tag.shape,
            worth: tag.worth,
            inside,
            start,
            content,
            linked,
            counter: tag.number.unwrap_or(1),
            span: tag.span,
            target,
            has_states,
        });
    }

    /// Closes the paragraph, item, cell or row whose end tag HTML lets a page leave out before `next`.
    fn close_implied(&mut self, next: Shape) {
        let ends = |open: &Open| match open.shape {
            Shape::Paragraph => gap_around(next) >= Gap::Line && next != Shape::Break || next == Shape::Cell,
            Shape::Cell => matches!(next, Shape::Cell | Shape::Row),
            Shape::ListItem | Shape::Definition | Shape::Row | Shape::Link => next == open.shape,
            _ => false,
        };
        while let Some(open) = self.stack.pop_if(|open| ends(open)) {
            self.end(open, false);
        }
    }

    fn open_marks(&mut self, shape: Shape, inside: Inside) {
        match shape {
            Shape::Heading(level) => self.mark(&"###### "[6 - usize::from(level)..]),
            Shape::Preformatted => {
                self.gap = self.gap.max(Gap::Line);
                self.mark("```\n");
            }
            Shape::Code if !inside.code && !inside.heading => self.mark("`"),
            Shape::Marked { before, .. } => self.mark(before),
            Shape::ListItem => {
                self.mark(&"        "[..inside.lists.saturating_sub(1).min(8)]);
                match self.stack.last_mut().filter(|list| list.shape == Shape::List { numbered: true }) {
                    Some(list) => {
                        let _ = write!(self.out, "{}. ", list.counter);
                        list.counter = list.counter.saturating_add(1);
                    }
                    None => self.out.push_str("- "),
                }
                self.marked = self.out.len();
            }
            Shape::Cell => {
                let Some(before) = self.tables.last_mut().map(Spans::before_cell) else { return };
                if before.starts_with(" | ") {
                    self.gap = Gap::None;
                }
                self.mark(&before);
            }
            _ => {}
        }
    }

    pub fn close(&mut self, id: u64) {
        self.is_after_tag = true;
        let Some(index) = self.stack.iter().rposition(|open| open.id == id) else {
            return self.separate(if self.stack.len() >= DEEPEST { Shape::Cell } else { Shape::Inline });
        };
        while self.stack.len() > index
            && let Some(open) = self.stack.pop()
        {
            self.end(open, self.stack.len() == index);
        }
    }

    /// Finishes an element. One that was not `closed` by its own end tag may have swallowed the rest of the page.
    fn end(&mut self, open: Open, closed: bool) {
        let (outer, length) = (self.inside(), self.out.len() - open.content);
        if open.has_states {
            self.out.push(']');
        }
        let holds_vital = self.vital_end > open.start;
        let is_chrome = match open.worth {
            Worth::Suspect => (self.linked - open.linked) * 2 >= length,
            worth => worth == Worth::Chrome,
        };
        let is_droppable = closed && !holds_vital && !outer.preformatted && self.intensity > Intensity::Minimal;
        let is_permalink =
            open.shape == Shape::Link && matches!(&self.out[open.content..], "§" | "¶" | "#" | " §" | " ¶" | " #");
        if open.shape != Shape::Cell && (length == 0 || is_permalink && !holds_vital || is_chrome && is_droppable) {
            self.take_back(&open);
        } else if !outer.preformatted {
            self.close_marks(&open, outer);
        }
        if open.worth == Worth::Vital && self.out.len() > open.start {
            self.vital_end = self.out.len();
        }
        match (open.shape, self.tables.last_mut()) {
            (Shape::Cell, table) => {
                let copies =
                    table.map(|table| table.after_cell(&self.out[open.content.min(self.out.len())..], open.span));
                self.out.extend(copies);
                self.marked = 0;
            }
            (Shape::Row, Some(table)) if self.out.len() > open.start => self.out.push_str(&table.after_row()),
            (Shape::Table, _) => _ = self.tables.pop(),
            _ => {}
        }
        self.separate(open.shape);
    }

    fn take_back(&mut self, open: &Open) {
        // The gap that was written before the element is owed again.
        let written = &self.out[open.start..];
        let gap = [("\n\n", Gap::Paragraph), ("\n", Gap::Line), (" ", Gap::Space)]
            .into_iter()
            .find(|(text, _)| written.starts_with(text));
        self.gap = self.gap.max(gap.map_or(Gap::None, |(_, gap)| gap));
        self.out.truncate(open.start);
        self.linked = open.linked;
        self.marked = self.stack.last().filter(|outer| outer.content > outer.start).map_or(0, |outer| outer.content);
    }

    fn close_marks(&mut self, open: &Open, outer: Inside) {
        match open.shape {
            Shape::Preformatted => {
                self.out.push_str(if self.out.ends_with('\n') { "```" } else { "\n```" });
                self.gap = Gap::Line;
            }
            Shape::Code if !outer.code && !outer.heading => self.out.push('`'),
            Shape::Marked { after, .. } => self.out.push_str(after),
            Shape::Link if self.is_useful(open, outer) && self.targets.insert(open.target.clone()) => {
                self.out.extend([" (", &open.target, ")"]);
                self.linked += open.target.len() + 3;
            }
            _ => {}
        }
    }

    /// Whether the agent may want to follow a link. Cross-references in code and running text are too many to keep.
    fn is_useful(&self, link: &Open, outer: Inside) -> bool {
        let (target, text) = (link.target.as_str(), self.out[link.content..].trim_ascii());
        let is_address = !target.is_empty() && !target.starts_with('#') && !target.starts_with("javascript:");
        let is_external = target.starts_with("http");
        let is_reference =
            outer.code || text.starts_with(['`', '[']) || !is_external && (outer.heading || target.contains('#'));
        let is_wanted = match self.intensity {
            Intensity::Minimal => true,
            Intensity::Standard => !is_reference && (is_external || !outer.paragraph) && self.targets.len() < 120,
            Intensity::Aggressive => !is_reference && !outer.paragraph && self.targets.len() < 30,
        };
        is_address && is_wanted && target != text && target.len() <= LONGEST_TARGET
    }

    fn placeholder(&mut self, what: &str, tag: &Tag) {
        if (!tag.detail.is_empty() || !tag.states.is_empty()) && tag.worth != Worth::Chrome {
            let value = if tag.value.is_empty() { String::new() } else { format!("=\"{}\"", tag.value) };
            let states: String = tag.states.iter().flat_map(|state| [", ", state]).collect();
            self.text(&format!(" [{what}: {}{value}{states}] ", tag.detail));
        }
    }

    pub fn text(&mut self, text: &str) {
        let (inside, before) = (self.inside(), self.out.len());
        if inside.unread {
            return;
        }
        if std::mem::take(&mut self.is_after_tag) && text.starts_with(char::is_alphanumeric) && self.ends_in_number() {
            self.gap = self.gap.max(Gap::Space);
        }
        if inside.preformatted {
            self.write_gap();
            self.out.push_str(if self.marked == before { text.trim_start_matches('\n') } else { text });
            return;
        }
        let is_blank = |character: char| matches!(character, ' ' | '\n' | '\t' | '\r' | '\u{a0}');
        let mut rest = text;
        while !rest.is_empty() {
            let (blanks, later) = rest.split_at(rest.find(|character| !is_blank(character)).unwrap_or(rest.len()));
            let (word, later) = later.split_at(later.find(is_blank).unwrap_or(later.len()));
            // Blanks that lay out the markup have a line break among them. Others may be shown, as the indentation of code is.
            let is_spacing = (blanks.len() > 1 || blanks == "\t") && !blanks.contains('\n') && blanks != "\u{a0}";
            self.gap = self.gap.max(if blanks.is_empty() || is_spacing { Gap::None } else { Gap::Space });
            if is_spacing || !word.is_empty() {
                self.write_gap();
                self.out.push_str(&if is_spacing { blanks.replace('\u{a0}', " ") } else { String::new() });
                self.out.push_str(&if inside.cell { word.replace('|', "\\|").into() } else { Cow::Borrowed(word) });
            }
            rest = later;
        }
        self.linked += if inside.link { self.out.len() - before } else { 0 };
    }

    /// Whether the last word is a number of up to 20 digits, and no part of a name or a hash.
    fn ends_in_number(&self) -> bool {
        let digits = self.out.bytes().rev().take(20).take_while(u8::is_ascii_digit).count();
        digits > 0 && !self.out[..self.out.len() - digits].ends_with(char::is_alphanumeric)
    }

    /// Asks for the gap that goes before and after an element.
    fn separate(&mut self, shape: Shape) {
        let (inside, gap) = (self.inside(), gap_around(shape));
        // A cell stays on its row's line, unless the table is only there to lay the page out.
        let is_structure = matches!(shape, Shape::Row | Shape::Heading(_) | Shape::Preformatted);
        let strongest = match () {
            () if inside.unread => Gap::None,
            () if inside.preformatted && (gap < Gap::Line || self.out.ends_with('\n')) => Gap::None,
            () if inside.cell && !is_structure || inside.heading => Gap::Space,
            () if inside.preformatted || inside.lists > 0 => Gap::Line,
            () => Gap::Paragraph,
        };
        self.gap = self.gap.max(gap.min(strongest));
    }

    fn mark(&mut self, mark: &str) {
        self.write_gap();
        self.out.push_str(mark);
        self.marked = self.out.len();
    }

    fn write_gap(&mut self) {
        let gap = std::mem::take(&mut self.gap);
        if self.out.len() != self.marked && !self.out.is_empty() {
            self.out.push_str(["", " ", "\n", "\n\n"][gap as usize]);
        }
    }

    pub fn finish(mut self) -> String {
        while let Some(open) = self.stack.pop() {
            self.end(open, false);
        }
        self.out
    }
}

fn gap_around(shape: Shape) -> Gap {
    match shape {
        Shape::Paragraph | Shape::Heading(_) | Shape::Document => Gap::Paragraph,
        Shape::Block
        | Shape::Table
        | Shape::List { .. }
        | Shape::ListItem
        | Shape::Definition
        | Shape::Row
        | Shape::Preformatted => Gap::Line,
        Shape::Cell | Shape::Term => Gap::Space,
        _ => Gap::None,
    }
}
