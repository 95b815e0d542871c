//! What an element is for, from its name and attributes.

use twox_hash::XxHash3_64;

use super::spans::Span;

/// The classes by which well-known style sheets hide an element.
const HIDING_CLASSES: [&str; 7] = ["hidden", "d-none", "is-hidden", "hide", "invisible", "ng-hide", "uk-hidden"];

/// Tailwind's and Bootstrap's prefixes for the classes that apply on a wide screen.
const WIDE_SCREEN: [&str; 10] = ["sm:", "md:", "lg:", "xl:", "2xl:", "d-sm-", "d-md-", "d-lg-", "d-xl-", "d-xxl-"];

/// How an element is written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Shape {
    #[default]
    Inline,
    Block,
    Document,
    Paragraph,
    Heading(u8),
    List {
        numbered: bool,
    },
    ListItem,
    /// A term or its definition.
    Definition,
    Table,
    Row,
    Cell,
    Preformatted,
    Code,
    Link,
    /// Text whose meaning would change without these marks around it.
    Marked {
        before: &'static str,
        after: &'static str,
    },
    /// A number, a name or a sign in a formula.
    Term,
    Break,
    Image,
    Input,
    /// Any other element that has no content.
    Void,
    /// Scripts, styles and drawings.
    Unread,
}

/// Whether an element is what the page is about.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Worth {
    #[default]
    Ordinary,
    /// Named like navigation, and dropped if it is mostly links.
    Suspect,
    /// Navigation.
    Chrome,
    /// The main content, titles, code and error messages, which stay wherever they are.
    Vital,
}

/// A number that is the same for tags of the same name, and the shape that the name gives.
pub(super) fn identify(name: &[u8]) -> (u64, Shape) {
    let shape = match name {
        b"html" => Shape::Document,
        b"p" => Shape::Paragraph,
        &[b'h', level @ b'1'..=b'6'] => Shape::Heading(level - b'0'),
        b"title" => Shape::Heading(1),
        b"ul" | b"menu" => Shape::List { numbered: false },
        b"ol" => Shape::List { numbered: true },
        b"li" | b"option" => Shape::ListItem,
        b"dt" | b"dd" => Shape::Definition,
        b"table" => Shape::Table,
        b"tr" => Shape::Row,
        b"td" | b"th" => Shape::Cell,
        b"pre" | b"textarea" | b"xmp" => Shape::Preformatted,
        b"code" | b"tt" | b"kbd" | b"samp" => Shape::Code,
        b"a" | b"button" => Shape::Link,
        b"sup" => Shape::Marked { before: "^(", after: ")" },
        b"sub" => Shape::Marked { before: "_(", after: ")" },
        b"del" | b"s" | b"strike" => Shape::Marked { before: "~~", after: "~~" },
        b"mfrac" => Shape::Marked { before: "fraction(", after: ")" },
        b"msup" => Shape::Marked { before: "power(", after: ")" },
        b"msub" | b"msubsup" => Shape::Marked { before: "subscript(", after: ")" },
        b"msqrt" | b"mroot" => Shape::Marked { before: "root(", after: ")" },
        b"mrow" => Shape::Marked { before: "(", after: ")" },
        b"mn" | b"mi" | b"mo" => Shape::Term,
        b"br" | b"hr" => Shape::Break,
        b"img" => Shape::Image,
        b"input" => Shape::Input,
        b"meta" | b"link" | b"base" | b"col" | b"area" | b"source" | b"track" | b"wbr" | b"embed" => Shape::Void,
        b"script" | b"style" | b"svg" | b"template" | b"noscript" | b"iframe" | b"noembed" => Shape::Unread,
        b"div" | b"section" | b"article" | b"main" | b"header" | b"footer" | b"nav" | b"aside" | b"body" | b"form"
        | b"caption" | b"dl" | b"blockquote" | b"figure" | b"figcaption" | b"details" | b"summary" | b"dialog"
        | b"fieldset" | b"legend" | b"address" | b"center" | b"select" => Shape::Block,
        _ => Shape::Inline,
    };
    (XxHash3_64::oneshot(name), shape)
}

#[derive(Debug, Clone, Copy, Default)]
enum Attribute {
    /// `class` or `id`.
    Names,
    Role,
    Style,
    Source,
    Detail,
    Start,
    ColumnSpan,
    RowSpan,
    Label,
    AriaHidden,
    Value,
    #[default]
    Other,
}

/// The start tag being read. One value serves for every tag, so that none allocates.
#[derive(Debug, Default)]
pub(super) struct Tag {
    pub id: u64,
    pub shape: Shape,
    pub worth: Worth,
    /// A link's target, an image's description or an input's name.
    pub detail: String,
    /// The number that it gives to a list's first item, or to itself.
    pub number: Option<u32>,
    pub span: Span,
    /// What it is called, for an icon: its label, or else its class or its file.
    pub label: String,
    /// Whether that label is the page's own word for it.
    pub is_labelled: bool,
    /// Whether it is an `svg`, an `i` or of the class `icon`, in which a table's cell may have all that it says.
    pub may_be_icon: bool,
    /// What an input holds.
    pub value: String,
    /// Which of `hidden`, `selected`, `checked` and `disabled` it is. Without them, the text would say something else.
    pub states: Vec<&'static str>,
    attribute: Attribute,
}

impl Tag {
    pub fn start(&mut self, name: &[u8]) {
        (self.id, self.shape) = identify(name);
        self.detail.clear();
        self.label.clear();
        self.is_labelled = false;
        self.value.clear();
        self.states.clear();
        (self.number, self.span) = (None, Span::default());
        self.states.extend((name == b"dialog").then_some("hidden"));
        self.may_be_icon = matches!(name, b"svg" | b"i");
        self.worth = match name {
            b"main" | b"title" | b"h1" | b"pre" | b"textarea" => Worth::Vital,
            b"nav" => Worth::Chrome,
            b"header" | b"footer" | b"aside" => Worth::Suspect,
            _ => Worth::Ordinary,
        };
    }

    pub fn attribute(&mut self, name: &[u8]) {
        self.attribute = match (name, self.shape) {
            (b"class" | b"id", _) => Attribute::Names,
            (b"role", _) => Attribute::Role,
            (b"style", _) => Attribute::Style,
            (b"src", Shape::Image) => Attribute::Source,
            (b"href", Shape::Link) | (b"alt", Shape::Image) | (b"name", Shape::Input) => Attribute::Detail,
            (b"value", Shape::Input) => Attribute::Value,
            (b"start", _) | (b"value", Shape::ListItem) => Attribute::Start,
            (b"colspan", _) => Attribute::ColumnSpan,
            (b"rowspan", _) => Attribute::RowSpan,
            (b"aria-label" | b"title", _) => Attribute::Label,
            // On a span, it hides a sign from screen readers alone.
            (b"aria-hidden", Shape::Block) => Attribute::AriaHidden,
            _ => Attribute::Other,
        };
        match name {
            b"open" if self.id == identify(b"dialog").0 => self.states.clear(),
            // Its items are not counted up from one, so no number is better than a wrong one.
            b"reversed" | b"type" if self.shape == Shape::List { numbered: true } => {
                self.shape = Shape::List { numbered: false }
            }
            _ => {}
        }
        let states = ["hidden", "selected", "checked", "disabled"];
        states.into_iter().filter(|state| state.as_bytes() == name).for_each(|state| self.add_state(state));
    }

    fn add_state(&mut self, state: &'static str) {
        if !self.states.contains(&state) {
            self.states.push(state);
        }
    }

    pub fn value(&mut self, value: &str) {
        let is_label = matches!(self.attribute, Attribute::Label)
            || matches!(self.attribute, Attribute::Names) && self.label.is_empty();
        let has_class =
            |name: &str| matches!(self.attribute, Attribute::Names) && value.split(' ').any(|own| own == name);
        let side = ["add", "remove"].into_iter().find(|side| has_class("diff") && has_class(side));
        self.may_be_icon |= has_class("icon") && self.shape == Shape::Inline;
        if self.may_be_icon && is_label {
            self.is_labelled = matches!(self.attribute, Attribute::Label);
            value[..value.floor_char_boundary(60)].clone_into(&mut self.label);
        }
        let hides = match self.attribute {
            // `hidden md:block` and `d-none d-md-flex` hide it only on a narrow screen.
            Attribute::Names => {
                let shows_again = |name: &str| WIDE_SCREEN.iter().any(|prefix| name.starts_with(prefix));
                value.split(' ').any(|name| HIDING_CLASSES.contains(&name)) && !value.split(' ').any(shows_again)
            }
            Attribute::Style => {
                ["display:none", "visibility:hidden"].iter().any(|rule| value.replace(' ', "").contains(rule))
            }
            Attribute::AriaHidden => value == "true",
            _ => false,
        };
        hides.then_some("hidden").into_iter().chain(side).for_each(|state| self.add_state(state));
        if matches!(self.attribute, Attribute::Style)
            && self.shape == Shape::Block
            && value.replace(' ', "").split(';').any(|rule| matches!(rule, "white-space:pre" | "white-space:pre-wrap"))
        {
            self.shape = Shape::Preformatted;
        }
        if matches!(self.attribute, Attribute::Names | Attribute::Style) && value.contains("line-through") {
            self.add_state("struck out");
        }
        let worth = match (self.attribute, value) {
            (Attribute::Value, _) => return value[..value.floor_char_boundary(200)].clone_into(&mut self.value),
            (Attribute::ColumnSpan, _) => return self.span.columns = value.trim().parse().unwrap_or(1),
            (Attribute::RowSpan, _) => return self.span.rows = value.trim().parse().unwrap_or(1),
            (Attribute::Names, _) => {
                value.split([' ', '-', '_']).map(|word| self.worth_of_name(word)).max().unwrap_or_default()
            }
            (Attribute::Role, "main" | "alert" | "status") => Worth::Vital,
            (Attribute::Role, "navigation" | "search" | "menu" | "menubar" | "toolbar" | "tooltip") => Worth::Chrome,
            (Attribute::Role, "banner" | "contentinfo" | "complementary") => Worth::Suspect,
            (Attribute::Source, _) => {
                return crate::text::file_name(&value[..value.floor_char_boundary(200)]).clone_into(&mut self.label);
            }
            (Attribute::Detail, _) => return value.trim().clone_into(&mut self.detail),
            (Attribute::Start, _) => return self.number = value.parse().ok(),
            _ => Worth::Ordinary,
        };
        self.worth = self.worth.max(worth);
    }

    /// What a word of a class or an id suggests. A section on cookies has such an id too, so no word is proof.
    fn worth_of_name(&self, word: &str) -> Worth {
        match word {
            "error" | "errors" | "alert" | "warning" | "exception" | "traceback" if self.shape != Shape::Link => {
                Worth::Vital
            }
            "nav" | "navbar" | "navigation" | "menu" | "sidebar" | "breadcrumb" | "breadcrumbs" | "footer" | "toc"
            | "toolbar" | "skip" | "social" | "share" | "headerlink" | "editsection" | "copy" | "src" => Worth::Suspect,
            _ => Worth::Ordinary,
        }
    }
}
