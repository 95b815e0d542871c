//! What a rule writes: text with the captures of its patterns, such as `{hash:10} {subject}`.

use anyhow::{Context as _, ensure};

use super::pattern::{Captures, Pattern, words};

#[derive(Debug)]
pub struct Template(Vec<Piece>);

#[derive(Debug)]
enum Piece {
    Text(String),
    /// A capture, or its first `limit` characters.
    Capture {
        name: String,
        limit: Option<usize>,
    },
}

impl Template {
    /// `names` are the captures that will be there.
    pub fn parse(source: &str, names: &[&str]) -> anyhow::Result<Self> {
        let mut pieces = Vec::new();
        let mut rest = source;
        while let Some((text, hole)) = rest.split_once('{') {
            pieces.push(Piece::Text(text.into()));
            if let Some(after) = hole.strip_prefix('{') {
                pieces.push(Piece::Text("{".into()));
                rest = after;
                continue;
            }
            let (hole, after) = hole.split_once('}').with_context(|| format!("a `{{` in `{source}` is not closed"))?;
            let (name, limit) = hole.split_once(':').map_or((hole, None), |(name, limit)| (name, Some(limit)));
            let limit = limit.map(str::parse).transpose().with_context(|| format!("`{{{hole}}}` needs a length"))?;
            ensure!(
                names.contains(&name),
                "`{source}` uses `{name}`, which a pattern lacks: name a hole `{{{name}=*}}`"
            );
            pieces.push(Piece::Capture { name: name.into(), limit });
            rest = after;
        }
        pieces.push(Piece::Text(rest.into()));
        Ok(Self(pieces))
    }

    pub fn write(&self, captures: &Captures<'_>, out: &mut String) {
        for piece in &self.0 {
            out.push_str(match piece {
                Piece::Text(text) => text,
                Piece::Capture { name, limit } => {
                    let value = captures.iter().rfind(|(key, _)| key == name).map_or("", |(_, value)| value);
                    limit.and_then(|limit| value.char_indices().nth(limit)).map_or(value, |(end, _)| &value[..end])
                }
            });
        }
    }

    /// Whether `templates` together write every word and number of any line that `pattern` matches.
    pub fn keep_all_of(templates: &[&Self], pattern: &Pattern) -> bool {
        let pieces = || templates.iter().flat_map(|template| &template.0);
        pattern.survives(
            |hole| pieces().any(|piece| matches!(piece, Piece::Capture { name, limit: None } if name == hole)),
            |word| pieces().any(|piece| matches!(piece, Piece::Text(text) if words(text).any(|own| own == word))),
        )
    }
}
