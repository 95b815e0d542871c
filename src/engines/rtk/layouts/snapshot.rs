//! A browser's snapshot of a page, without the punctuation that every node repeats. Each name, state and ref stays.
//!
//! ```text
//! - link "Loans" [ref=e4] [cursor=pointer]:          link "Loans" ref=e4 url=/loans
//!   - /url: /loans
//! ```

use crate::engines::rtk::sheet::{Edit, Line, Role};

const TITLE: &str = "page snapshot, reformatted";
const POINTER: &str = "cursor=pointer";

/// A line of Playwright's: `- role "name" [state] [key=value]: text`.
struct Node<'a> {
    indent: &'a str,
    /// The role, and the name if there is one.
    head: String,
    attributes: Vec<String>,
    /// Its own text after a colon, or nothing.
    text: &'a str,
}

impl<'a> Node<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (indent, entry) = line.split_at(crate::text::indent(line));
        let entry = entry.strip_prefix("- ")?;
        // YAML puts a key in single quotes if it holds a colon, and doubles those inside it.
        let (key, text) = match entry.strip_prefix('\'') {
            Some(quoted) => {
                let end = quoted.replace("''", "  ").find('\'')?;
                (quoted[..end].replace("''", "'"), &quoted[end + 1..])
            }
            None => {
                let (key, text) = entry.split_at(entry.find(": ").unwrap_or(entry.trim_end_matches(':').len()));
                (key.to_owned(), text)
            }
        };
        let role = key.find(' ').unwrap_or(key.len());
        let name = match key[role..].strip_prefix(' ').filter(|rest| rest.starts_with('"')) {
            Some(quoted) => 1 + crate::json::end_of_value(quoted).ok()?,
            None => 0,
        };
        let (head, attributes) = key.split_at(role + name);
        let attribute = |word: &str| Some(word.strip_prefix('[')?.strip_suffix(']')?.to_owned());
        let attributes: Vec<_> = attributes.split(' ').skip(1).map(attribute).collect::<Option<_>>()?;
        let is_word = |word: &String| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"=-".contains(&byte));
        let is_clear = head.starts_with(|first: char| first.is_ascii_lowercase() || first == '/')
            && attributes.iter().all(|word| is_word(word) && !word.starts_with("url="));
        // A colon alone only says that the next line is indented.
        is_clear.then(|| Self { indent, head: head.to_owned(), attributes, text: if text == ":" { "" } else { text } })
    }

    fn is_link(&self) -> bool {
        self.head.split(' ').next() == Some("link")
    }
}

pub fn playwright(lines: &[Line<'_>]) -> Vec<Edit> {
    let Some(fence) = lines.iter().position(|line| line.text == "```yaml") else { return Vec::new() };
    let body = lines[fence + 1..].iter().take_while(|line| line.text != "```");
    let nodes: Vec<_> = body.map(|line| Node::parse(&line.text)).collect();
    let links = || nodes.iter().flatten().filter(|node| node.is_link());
    // A line that was not understood may be a link too.
    let links_point = links().nth(1).is_some()
        && nodes.iter().all(Option::is_some)
        && links().all(|link| link.attributes.last().is_some_and(|last| last == POINTER));
    let title = if links_point { format!("[{TITLE}; each link has {POINTER}]") } else { format!("[{TITLE}]") };
    let mut edits = vec![Edit::replace(fence + 1..fence + 1, Line::new(title, Role::Final))];
    let mut nodes = (fence + 1..).zip(&nodes).peekable();
    while let Some((at, node)) = nodes.next() {
        let Some(node) = node else { continue };
        let mut text = [node.indent, &node.head].concat();
        let shown = node.attributes.len() - usize::from(links_point && node.is_link());
        text.extend(node.attributes[..shown].iter().flat_map(|attribute| [" ", attribute]));
        let url = |next: &Node<'_>| {
            let is_own = next.head == "/url" && next.indent.len() > node.indent.len() && node.text.is_empty();
            next.text.strip_prefix(": ").filter(|url| is_own && !url.contains(' ')).map(|url| format!(" url={url}"))
        };
        let url = nodes.peek().and_then(|(_, next)| url(next.as_ref()?));
        let end = at + 1 + url.iter().filter_map(|_| nodes.next()).count();
        text.extend([url.as_deref().unwrap_or(node.text)]);
        edits.push(Edit::replace(at..end, Line::new(text, Role::Final)));
    }
    edits
}

/// Chrome DevTools gives every link's whole address. The page's own site is named once.
pub fn devtools(lines: &[Line<'_>]) -> Vec<Edit> {
    let is_root = |line: &Line<'_>| line.text.starts_with("uid=") && line.text.contains(" RootWebArea ");
    let Some(root) = lines.iter().position(is_root) else { return Vec::new() };
    let url = lines[root].text.rsplit_once(" url=\"").map_or("", |(_, url)| url);
    let Some((slash, _)) = url.match_indices('/').nth(2) else { return Vec::new() };
    if lines.iter().any(|line| line.text.contains(" url=\"/")) {
        return Vec::new();
    }
    let (site, whole) = (&url[..slash], format!(" url=\"{}", &url[..=slash]));
    let title = format!("[{TITLE}; each url below that starts with \"/\" is on {site}]");
    let own = lines.iter().enumerate().skip(root + 1).filter(|(_, line)| line.text.contains(&whole));
    let short = own.map(|(at, line)| Edit::change(at, line.text.replace(&whole, " url=\"/"), Role::Final));
    [Edit::replace(root..root, Line::new(title, Role::Final))].into_iter().chain(short).collect()
}
