//! Reads the layout back into JSON as a reader would: from the visible text alone, with no code of the engine's.

use serde_json::{Map, Value};

pub fn json(text: &str) -> Value {
    let mut reader = Reader(text);
    let value = reader.value(' ');
    assert_eq!(reader.0, "");
    value
}

struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn eat(&mut self, start: &str) -> bool {
        self.0.strip_prefix(start).map(|rest| self.0 = rest).is_some()
    }

    /// A quoted string, or the bare text up to one of `ends`, and whether it was quoted.
    fn word(&mut self, ends: &[char]) -> (String, bool) {
        if self.0.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(self.0).into_iter::<String>();
            let string = strings.next().unwrap().unwrap();
            self.0 = &self.0[strings.byte_offset()..];
            return (string, true);
        }
        let (word, rest) =
            self.0.split_at(self.0.find(|c| ends.contains(&c) || "\n]};,=".contains(c)).unwrap_or(self.0.len()));
        self.0 = rest;
        (word.to_owned(), false)
    }

    fn path(&mut self, separator: char) -> Vec<String> {
        let mut path = vec![self.word(&['.', separator]).0];
        while self.eat(".") {
            path.push(self.word(&['.', separator]).0);
        }
        path
    }

    /// `None` for an absent cell.
    fn cell(&mut self, separator: char) -> Option<Value> {
        let is_table = |rest: &str| {
            rest.trim_start_matches(|c: char| c.is_ascii_digit())
                .strip_prefix(" rows")
                .is_some_and(|it| it.starts_with([',', ';']))
        };
        let Some((opening, rest)) = self.0.split_at_checked(1).filter(|(opening, _)| ["[", "{"].contains(opening))
        else {
            return match self.word(&[separator]) {
                (word, false) if word == "-" => None,
                (word, false) => Some(serde_json::from_str(&word).unwrap_or(Value::String(word))),
                (word, true) => Some(Value::String(word)),
            };
        };
        self.0 = rest;
        let mut members = if is_table(rest) { self.table() } else { Vec::new() };
        while !self.eat(if opening == "[" { "]" } else { "}" }) {
            let key = if opening == "{" { self.word(&[]).0 } else { String::new() };
            assert!(opening == "[" || self.eat("="), "{}", self.0);
            members.push((key, self.value(' ')));
            _ = self.eat(" ") || self.eat("\n");
        }
        Some(if opening == "[" {
            members.into_iter().map(|(_, value)| value).collect()
        } else {
            members.into_iter().collect()
        })
    }

    fn value(&mut self, separator: char) -> Value {
        self.cell(separator).unwrap()
    }

    /// Each row with its key, which is empty in an array.
    fn table(&mut self) -> Vec<(String, Value)> {
        let count: usize = self.word(&[' ']).0.parse().unwrap();
        assert!(self.eat(" rows"));
        let (mut constants, mut starts) = (Map::new(), Vec::new());
        while self.eat(", each with ") || self.eat(" ") {
            self.field(&mut constants, ' ');
        }
        while self.eat("; each ") {
            let path = self.path(' ');
            assert!(self.eat(" below starts with "));
            starts.push((path, self.word(&[]).0));
        }
        assert!(self.eat("; columns: ") || self.eat("; columns (- means absent): "), "{}", self.0);
        let is_keyed = self.eat("(key)");
        let mut columns = Vec::from_iter((!is_keyed).then(|| self.path(' ')));
        let separator = if self.0.starts_with(',') { ',' } else { ' ' };
        while self.eat(&separator.to_string()) {
            columns.push(self.path(separator));
        }
        let row = |_| {
            self.0 = self.0.strip_prefix('\n').unwrap().trim_start_matches(' ');
            if self.eat("(not an object) ") {
                return (String::new(), self.value(' '));
            }
            let key = if is_keyed { self.word(&[separator]).0 } else { String::new() };
            let mut row = constants.clone();
            for (index, path) in columns.iter().enumerate() {
                assert!(index == 0 && !is_keyed || self.eat(&separator.to_string()), "{}", self.0);
                match (self.cell(separator), starts.iter().find(|(own, _)| own == path)) {
                    (Some(rest), Some((_, start))) => {
                        set(&mut row, path, format!("{start}{}", rest.as_str().unwrap()).into())
                    }
                    (Some(value), None) => set(&mut row, path, value),
                    (None, _) => {}
                }
            }
            while self.eat(&separator.to_string()) {
                self.field(&mut row, separator);
            }
            (key, Value::Object(row))
        };
        (0..count).map(row).collect()
    }

    fn field(&mut self, object: &mut Map<String, Value>, separator: char) {
        let path = self.path(separator);
        assert!(self.eat("="), "{}", self.0);
        set(object, &path, self.value(separator));
    }
}

fn set(object: &mut Map<String, Value>, path: &[String], value: Value) {
    match path {
        [key] => _ = object.insert(key.clone(), value),
        _ => set(object.entry(&path[0]).or_insert(Map::new().into()).as_object_mut().unwrap(), &path[1..], value),
    }
}
