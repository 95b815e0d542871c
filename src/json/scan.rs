//! The pass over a text that checks its grammar and lays its values out.
//!
//! Each function takes the place at which it starts, and gives the one at which it ends.

use super::node::{Cause, Error, MAX_DEPTH, MAX_VALUES, Node, Type};
use super::string;

/// What to do with an array or object that is nested too deep to read.
#[derive(Clone, Copy)]
pub(super) enum Deep {
    Refuse,
    Skip,
}

/// The nodes of the value that a text starts with.
pub(super) fn nodes(text: &str, deep: Deep) -> Result<Vec<Node>, Error> {
    Scanner::<true>::run(text, deep).map(|(nodes, _)| nodes)
}

/// Where the JSON value ends that a text starts with. Quicker than reading it, and it takes no memory.
pub fn end_of_value(text: &str) -> Result<usize, Error> {
    Scanner::<false>::run(text, Deep::Refuse).map(|(_, end)| end)
}

#[inline(always)]
pub(super) fn skip_whitespace(bytes: &[u8], mut at: usize) -> usize {
    while let Some(b' ' | b'\n' | b'\r' | b'\t') = bytes.get(at) {
        at += 1;
        // Indentation is a third of a pretty document.
        while let Some(next) = bytes[at..].first_chunk().filter(|next| next[0] == b' ') {
            at += (u64::from_le_bytes(*next) ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() as usize / 8;
        }
    }
    at
}

/// A function that gives `None` has left the cause in `error`.
struct Scanner<'a, const KEEPS: bool> {
    bytes: &'a [u8],
    nodes: Vec<Node>,
    values: usize,
    deep: Deep,
    error: Error,
}

impl<const KEEPS: bool> Scanner<'_, KEEPS> {
    fn run(text: &str, deep: Deep) -> Result<(Vec<Node>, usize), Error> {
        let (bytes, error) = (text.as_bytes(), Error { cause: Cause::TooLarge, offset: 0 });
        let mut scanner = Scanner::<KEEPS> { bytes, nodes: Vec::new(), values: 0, deep, error };
        match u32::try_from(text.len()).ok().and_then(|_| scanner.value(skip_whitespace(bytes, 0), 0)) {
            Some(end) => Ok((scanner.nodes, end)),
            None => Err(scanner.error),
        }
    }

    #[inline(always)]
    fn value(&mut self, at: usize, depth: usize) -> Option<usize> {
        let (kind, end) = match self.bytes.get(at..).unwrap_or_default() {
            [b'"', ..] => return self.string(at),
            [b'{', ..] => return self.container(Type::Object, at, depth),
            [b'[', ..] => return self.container(Type::Array, at, depth),
            [b'-' | b'0'..=b'9', ..] => (Type::Number, self.number(at)?),
            [b't', b'r', b'u', b'e', ..] => (Type::Bool, at + 4),
            [b'f', b'a', b'l', b's', b'e', ..] => (Type::Bool, at + 5),
            [b'n', b'u', b'l', b'l', ..] => (Type::Null, at + 4),
            _ => return self.expected("a value", at),
        };
        self.add(kind, false, at, end)
    }

    #[inline(always)]
    fn add(&mut self, kind: Type, escaped: bool, start: usize, end: usize) -> Option<usize> {
        if self.values == MAX_VALUES {
            return self.fail(Cause::TooLarge, start);
        }
        self.values += 1;
        if KEEPS {
            self.nodes.push(Node { kind, escaped, start: start as u32, end: end as u32, width: 1 });
        }
        Some(end)
    }

    fn container(&mut self, kind: Type, start: usize, depth: usize) -> Option<usize> {
        if depth == MAX_DEPTH {
            return self.too_deep(kind, start);
        }
        let (bytes, index, close) = (self.bytes, self.values, if kind == Type::Object { b'}' } else { b']' });
        let mut at = skip_whitespace(bytes, self.add(kind, false, start, start + 1)?);
        let mut is_open = bytes.get(at) != Some(&close);
        while is_open {
            if kind == Type::Object {
                at = skip_whitespace(bytes, self.key(at)?);
            }
            at = skip_whitespace(bytes, self.value(at, depth + 1)?);
            match bytes.get(at) {
                Some(b',') => at = skip_whitespace(bytes, at + 1),
                Some(&byte) if byte == close => is_open = false,
                _ => return self.expected(if kind == Type::Object { "`,` or `}`" } else { "`,` or `]`" }, at),
            }
        }
        if KEEPS {
            let node = &mut self.nodes[index];
            (node.end, node.width) = (at as u32 + 1, (self.values - index) as u32);
        }
        Some(at + 1)
    }

    /// Skipping only counts brackets, so it needs no stack.
    #[cold]
    fn too_deep(&mut self, kind: Type, start: usize) -> Option<usize> {
        if let Deep::Refuse = self.deep {
            return self.fail(Cause::TooDeep, start);
        }
        let (mut at, mut open) = (start + 1, 1_usize);
        while open > 0 {
            match self.bytes.get(at) {
                Some(b'[' | b'{') => open += 1,
                Some(b']' | b'}') => open -= 1,
                Some(b'"') => at = string::scan(self.bytes, at + 1).0,
                Some(_) => {}
                None => return self.expected("a closing bracket", self.bytes.len()),
            }
            at += 1;
        }
        self.add(kind, false, start, at)
    }

    /// A key and its colon.
    #[inline(always)]
    fn key(&mut self, at: usize) -> Option<usize> {
        if self.bytes.get(at) != Some(&b'"') {
            return self.expected("a key in double quotes", at);
        }
        let at = skip_whitespace(self.bytes, self.string(at)?);
        if self.bytes.get(at) == Some(&b':') { Some(at + 1) } else { self.expected("`:`", at) }
    }

    #[inline(always)]
    fn string(&mut self, start: usize) -> Option<usize> {
        let (at, escaped) = string::scan(self.bytes, start + 1);
        match self.bytes.get(at) {
            Some(b'"') => self.add(Type::String, escaped, start, at + 1),
            Some(b'\\') => self.expected("a valid escape", at),
            Some(_) => self.expected("an escape in place of a control character", at),
            None => self.expected("the closing quote of a string", at),
        }
    }

    fn number(&mut self, mut at: usize) -> Option<usize> {
        let bytes = self.bytes;
        at += usize::from(bytes[at] == b'-');
        at = if bytes.get(at) == Some(&b'0') { at + 1 } else { self.digits(at)? };
        if bytes.get(at) == Some(&b'.') {
            at = self.digits(at + 1)?;
        }
        if let Some(b'e' | b'E') = bytes.get(at) {
            at = self.digits(at + 1 + usize::from(matches!(bytes.get(at + 1), Some(b'+' | b'-'))))?;
        }
        Some(at)
    }

    #[inline(always)]
    fn digits(&mut self, at: usize) -> Option<usize> {
        match self.bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count() {
            0 => self.expected("a digit", at),
            count => Some(at + count),
        }
    }

    #[cold]
    fn expected(&mut self, what: &'static str, at: usize) -> Option<usize> {
        self.fail(Cause::Expected(what), at)
    }

    #[cold]
    fn fail(&mut self, cause: Cause, offset: usize) -> Option<usize> {
        self.error = Error { cause, offset };
        None
    }
}
