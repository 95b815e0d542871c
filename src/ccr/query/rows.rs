//! An original as rows: a JSON array or object, bare or wrapped, JSON lines, or a table.

use super::error::QueryError;
use crate::json::{Tree, Type, Value};
use crate::rows::{self, Table};

/// A line or a row, with its number.
pub type Numbered<'a> = (usize, &'a str);

pub struct Rows<'a> {
    /// Each row as it was written.
    pub texts: Vec<&'a str>,
    form: Form<'a>,
}

enum Form<'a> {
    Array,
    /// The rows are `"key": value`.
    Object,
    JsonLines,
    Table(Table<'a>),
}

impl<'a> Rows<'a> {
    pub fn of(original: &'a str) -> Option<Self> {
        let embedded = || rows::embedded(original).map(|(_, tree)| vec![tree]);
        let Some(trees) = rows::trees(original).or_else(embedded) else {
            let table = Table::parse(original)?;
            return Some(Self { texts: table.rows.clone(), form: Form::Table(table) });
        };
        let [tree] = &trees[..] else {
            return Some(Self { texts: trees.iter().map(Tree::text).collect(), form: Form::JsonLines });
        };
        let main = main_collection(tree.root())?;
        let members = main.members().map(|(key, value)| key.span().start..value.span().end);
        let texts = main.elements().map(Value::span).chain(members).map(|span| &tree.text()[span]).collect();
        Some(Self { texts, form: if main.kind() == Type::Array { Form::Array } else { Form::Object } })
    }

    /// The rows of a text that is one line of JSON.
    pub fn on_one_line(original: &'a str) -> Option<Self> {
        if original.trim().contains('\n') { None } else { Self::of(original) }
    }

    /// Those of `rows` whose `field` has `value`.
    pub fn matching(
        &self,
        mut rows: Vec<Numbered<'a>>,
        field: &str,
        value: &str,
    ) -> Result<Vec<Numbered<'a>>, QueryError> {
        let unknown =
            |names: Vec<String>| QueryError::UnknownField { field: field.to_owned(), known: names.join(", ") };
        if let Form::Table(table) = &self.form {
            let names: Vec<_> = table.names().iter().map(|name| rows::unquote(name).into_owned()).collect();
            let column = names.iter().position(|name| name == field).ok_or_else(|| unknown(names))?;
            rows.retain(|(_, row)| table.cells(row).get(column).is_some_and(|cell| rows::unquote(cell) == value));
            return Ok(rows);
        }
        let mut seen = false;
        rows.retain(|(_, row)| Self::parse(row).is_some_and(|row| has(row.root(), field, value, &mut seen)));
        if seen {
            return Ok(rows);
        }
        let first = self.texts.first().and_then(|row| Self::parse(row)).ok_or(QueryError::NoRows)?;
        Err(unknown(first.root().members().map(|(key, _)| key.raw().to_owned()).collect()))
    }

    /// A JSON row's value, without its key.
    fn parse(row: &str) -> Option<Tree<'_>> {
        let first = Tree::parse_prefix(row).ok()?;
        match row[first.text().len()..].split_once(':') {
            Some((_, value)) => Tree::parse(value).ok(),
            None => Some(first),
        }
    }

    /// `rows` in the original's own format.
    pub fn write(&self, rows: &[Numbered<'_>]) -> String {
        let texts = rows.iter().map(|(_, row)| *row);
        match &self.form {
            Form::Array => format!("[{}]\n", texts.collect::<Vec<_>>().join(",\n")),
            Form::Object => format!("{{{}}}\n", texts.collect::<Vec<_>>().join(",\n")),
            Form::JsonLines => texts.flat_map(|row| [row, "\n"]).collect(),
            Form::Table(table) => table.header.into_iter().chain(texts).flat_map(|row| [row, "\n"]).collect(),
        }
    }
}

/// What a document is about: its longest array, or where arrays are a small part of it, the object that is most of it.
fn main_collection(root: Value<'_>) -> Option<Value<'_>> {
    let is_part = |part: &Value<'_>, whole: Value<'_>, share: usize| part.size() * share > whole.size();
    let mut main = root;
    loop {
        // An array of one element may be only a wrapper.
        if main.elements().nth(1).is_some() {
            return Some(main);
        }
        let inner = main.descendants().skip(1).filter(|value| value.size() > 1);
        let array = inner.filter(|value| value.kind() == Type::Array).max_by_key(|array| array.size());
        let children = main.members().map(|(_, value)| value);
        let object = children.filter(|child| child.kind() == Type::Object).find(|child| is_part(child, main, 2));
        match array.filter(|array| is_part(array, main, if main.kind() == Type::Array { 2 } else { 8 })).or(object) {
            Some(inner) => main = inner,
            None => return matches!(main.kind(), Type::Array | Type::Object).then_some(main),
        }
    }
}

/// Whether `wanted` is at the dotted `path` under `value`. In an array, any element will do, or one by its index.
/// `seen` is set if the path exists.
fn has(value: Value<'_>, path: &str, wanted: &str, seen: &mut bool) -> bool {
    // A key may hold dots of its own, so the path is matched against the keys and not split.
    let after =
        |key: &str| path.strip_prefix(key).and_then(|rest| rest.strip_prefix('.').or((rest.is_empty()).then_some("")));
    *seen |= path.is_empty();
    match value.kind() {
        _ if path.is_empty() && (value.raw() == wanted || value.is(wanted)) => true,
        Type::Object => value.members().any(|(key, member)| {
            key.as_str().and_then(|key| after(&key)).is_some_and(|rest| has(member, rest, wanted, seen))
        }),
        Type::Array => {
            let step = path.split('.').next().unwrap_or_default();
            match step.parse().ok().and_then(|index| value.elements().nth(index)).zip(after(step)) {
                Some((element, rest)) => has(element, rest, wanted, seen),
                None => value.elements().any(|element| has(element, path, wanted, seen)),
            }
        }
        _ => false,
    }
}
