//! Results that a client has written as a string, inside JSON or a Python `repr`.

use super::{CODEX_JSON, MINI_JSON, Wrapper, starts_with_any};
use crate::escaped;
use crate::json::{self, Tree};
use crate::rows;

impl Wrapper {
    /// The tool's own text, if `text` is such a result. The rest of it goes into the wrapper.
    pub(super) fn unescape(&mut self, text: &str) -> Option<String> {
        // Under any other header the text is the tool's own, and may be a file.
        if !self.head.is_empty() && !self.head.starts_with("Script ") {
            return None;
        }
        let body = self.unescape_output(text).or_else(|| self.unescape_mini(text)).or_else(|| {
            let result = self.unescape_repr(text)?;
            self.raw = Some(text.into());
            Some(self.unescape_mcp(&result).unwrap_or(result))
        })?;
        self.tidied = true;
        Some(body)
    }

    fn unescape_output(&mut self, text: &str) -> Option<String> {
        let text = text.trim();
        let tree = starts_with_any(text, CODEX_JSON).then(|| Tree::parse(text).ok())??;
        let root = tree.root();
        let body = root.get("output")?.as_str()?.into_owned();
        if let Some(metadata) = root.get("metadata").filter(|_| root.members().count() == 2) {
            let is_known = |key: json::Value<'_>| key.is("exit_code") || key.is("duration_seconds");
            let code = metadata.get("exit_code").filter(|_| metadata.members().all(|(key, _)| is_known(key)))?;
            self.head.push_str(&format!("Exit code: {}\n", code.raw()));
        } else {
            root.get("chunk_id")?;
            self.keep_fields(root, "output", "exit_code");
        }
        Some(body)
    }

    /// mini-swe-agent gives the whole `output`, or only the two ends of a long one.
    fn unescape_mini(&mut self, text: &str) -> Option<String> {
        let tree = text.starts_with(MINI_JSON).then(|| Tree::parse(text).ok())??;
        let root = tree.root();
        let string = |key: &str| root.get(key)?.as_str();
        let (key, body) = match (string("output"), string("output_head"), string("output_tail")) {
            (Some(output), None, None) => ("output", output.into_owned()),
            (None, Some(head), Some(tail)) => {
                let gap = root.get("elided_chars")?.raw();
                self.raw = Some(text.into());
                ("output_head", format!("{head}\n[… {gap} characters that the client left out] output_tail:\n{tail}"))
            }
            _ => return None,
        };
        self.keep_fields(root, key, "returncode");
        Some(body)
    }

    /// Puts the fields of `result` that are not its output on one line, above the text that `key` holds.
    fn keep_fields(&mut self, result: json::Value<'_>, key: &str, exit_code: &str) {
        let is_output = |name: json::Value<'_>| name.is(key) || key == "output_head" && name.is("output_tail");
        let others = result.members().filter(|(name, _)| !is_output(*name));
        let fields: Vec<_> = others.map(|(name, value)| format!("{}:{}", name.raw(), value.raw())).collect();
        self.head.push_str(&format!("{{{}}} {key}:\n", fields.join(",")));
        self.outcome.exit_code = result.get(exit_code).and_then(|code| code.raw().parse().ok());
    }

    fn unescape_repr(&mut self, text: &str) -> Option<String> {
        let opening = "content=[TextContent(type='text', text=";
        let start = text.len() - text.strip_prefix("meta=None ").unwrap_or(text).strip_prefix(opening)?.len();
        let (body, rest) = text[start..].starts_with(['\'', '"']).then(|| escaped::literal(&text[start..]))?;
        self.head.push_str(&format!("{}\n", &text[..start]));
        self.tail.insert_str(0, &format!("\n{rest}"));
        self.outcome.failed = rest.ends_with("isError=True");
        Some(body)
    }

    /// A gateway passes on another server's result as JSON, whose first text is escaped once more.
    fn unescape_mcp(&mut self, text: &str) -> Option<String> {
        let key = "\"text\": ";
        let start = text[..text.floor_char_boundary(128)].find(key)? + key.len();
        let opening = one_line(&text[..start]);
        let is_result = opening.starts_with('{') && opening.ends_with(r#""content": [{"type": "text","text": "#);
        let (body, rest) = (is_result && text[start..].starts_with('"')).then(|| escaped::literal(&text[start..]))?;
        // Servers repeat the text as structured content.
        let mut rest = rest.to_owned();
        if let Some(echo) = rows::echo(&rest, &body) {
            rest.replace_range(echo, "(the same text)");
        }
        self.head.push_str(&format!("{}\n", opening.trim_end()));
        self.tail.insert_str(0, &format!("\n{}", one_line(&rest)));
        self.outcome.failed |= rest.contains("\"isError\": true");
        Some(body)
    }
}

/// Indented JSON without its indentation.
fn one_line(json: &str) -> String {
    json.lines().map(str::trim_start).collect()
}
