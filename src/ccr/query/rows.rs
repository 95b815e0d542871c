//! An original as rows: a JSON array, bare or wrapped, JSON lines, or a table.

use super::{Numbered, QueryError};
use crate::json::{Document, Type, Value};
use crate::rows::{self, Table};

pub struct Rows<'a> {
    /// Each row as it was written.
    pub texts: Vec<&'a str>,
    form: Form<'a>,
}

enum Form<'a> {
    Array,
    JsonLines,
    Table(Table<'a>),
}

impl<'a> Rows<'a> {
    pub fn of(original: &'a str) -> Option<Self> {
        let Some(documents) = rows::documents(original) else {
            let table = Table::parse(original)?;
            return Some(Self { texts: table.rows.clone(), form: Form::Table(table) });
        };
        let [document] = &documents[..] else {
            return Some(Self { texts: documents.iter().map(Document::text).collect(), form: Form::JsonLines });
        };
        let texts = rows::main_array(document.root())?.elements().map(|row| &document.text()[row.span()]).collect();
        Some(Self { texts, form: Form::Array })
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
            let names: Vec<_> =
                table.cells(table.header).into_iter().map(|name| rows::unquote(name).into_owned()).collect();
            let column = names.iter().position(|name| name == field).ok_or_else(|| unknown(names))?;
            rows.retain(|(_, row)| table.cells(row).get(column).is_some_and(|cell| rows::unquote(cell) == value));
            return Ok(rows);
        }
        let mut seen = false;
        rows.retain(|(_, row)| Document::parse(row).is_ok_and(|row| has(row.root(), field, value, &mut seen)));
        if seen {
            return Ok(rows);
        }
        let first = Document::parse(self.texts.first().ok_or(QueryError::NoRows)?).map_err(|_| QueryError::NoRows)?;
        Err(unknown(first.root().members().map(|(key, _)| key.raw().to_owned()).collect()))
    }

    /// `rows` in the original's own format.
    pub fn write(&self, rows: &[Numbered<'_>]) -> String {
        let texts = rows.iter().map(|(_, row)| *row);
        match &self.form {
            Form::Array => format!("[{}]\n", texts.collect::<Vec<_>>().join(",\n")),
            Form::JsonLines => texts.flat_map(|row| [row, "\n"]).collect(),
            Form::Table(table) => [table.header].into_iter().chain(texts).flat_map(|row| [row, "\n"]).collect(),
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
