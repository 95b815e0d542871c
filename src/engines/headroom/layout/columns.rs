//! A table's plan: which fields are columns, which are stated once, and which each row names for itself.

use crate::engines::headroom::keys::Keys;
use crate::engines::headroom::spelling::{self, Place};
use crate::json::{Type, Value};
use crate::text::common_prefix;

/// How many levels of nested objects become dotted columns.
const DEPTH: usize = 5;
/// The most values in an array or object that is written on one line, as a cell or a constant.
const CELL_SIZE: usize = 60;
/// In wider tables, spaces are too faint to count columns by.
const SPACED_COLUMNS: usize = 12;
/// In bytes. A value that is whole is easier to copy, so a shared start must save this much.
const SHORTEST_START: usize = 20;
const LEAST_START_SAVING: usize = 200;

#[derive(Default)]
pub struct Plan<'a> {
    /// How many fields are columns.
    pub columns: usize,
    /// Their paths, joined as a row's cells are.
    pub header: String,
    /// The fields that have one value in all the rows, by path.
    pub constants: Vec<(String, Value<'a>)>,
    /// The columns whose texts all start with one directory or address, which their cells leave out.
    pub starts: Vec<Start<'a>>,
    /// Whether some row lacks a column.
    pub has_gaps: bool,
    /// Whether spaces part the cells. Otherwise commas do.
    pub is_spaced: bool,
    root: Group<'a>,
}

pub struct Start<'a> {
    pub column: usize,
    pub path: String,
    pub text: &'a str,
}

/// The fields of a row, or of an object nested in it.
#[derive(Default)]
struct Group<'a> {
    prefix: String,
    keys: Keys<'a>,
    roles: Vec<Role<'a>>,
}

enum Role<'a> {
    Column(usize),
    Constant(usize),
    Nested(Group<'a>),
    Extra,
}

/// A field that its row writes as `key=value`, after the cells.
pub struct Extra<'p, 'a> {
    pub prefix: &'p str,
    pub key: Value<'a>,
    pub value: Value<'a>,
}

impl<'a> Plan<'a> {
    /// `None` if a table would not be shorter than the objects written out. Keyed rows are an object's members.
    pub fn of(objects: &[Value<'a>], is_keyed: bool) -> Option<Self> {
        let rows = objects.len();
        let fields = (rows >= 2).then(|| Fields::of(objects)).filter(|fields| !is_keyed || fields.are_alike(rows))?;
        let mut planner = Planner { rows, ..Planner::default() };
        planner.paths.extend(is_keyed.then(|| "(key)".to_owned()));
        let root = planner.group(fields, String::new(), 0);
        let Planner { mut plan, paths, keys_saved, spaces_favoured, .. } = planner;
        // The header shows which separator the rows have, unless it has one name.
        plan.is_spaced = paths.len() == 1 || spaces_favoured >= 0 && paths.len() <= SPACED_COLUMNS;
        plan.header = paths.join(if plan.is_spaced { " " } else { "," });
        // Counted in keys, each of which costs two or three tokens.
        let cost = plan.columns + if is_keyed { 5 } else { 3 } + 3 * usize::from(plan.has_gaps);
        (!paths.is_empty() && keys_saved > cost).then_some(Self { root, ..plan })
    }

    /// Sorts a row's fields into `cells` (the columns, then the constants) and `extras` (short ones first).
    pub fn split<'p>(&'p self, row: Value<'a>, cells: &mut Vec<Option<Value<'a>>>, extras: &mut Vec<Extra<'p, 'a>>) {
        cells.clear();
        cells.resize(self.columns + self.constants.len(), None);
        extras.clear();
        self.split_group(&self.root, row, cells, extras);
        extras.sort_by_key(|extra| !is_cell(extra.value));
    }

    fn split_group<'p>(
        &self,
        group: &'p Group<'a>,
        object: Value<'a>,
        cells: &mut [Option<Value<'a>>],
        extras: &mut Vec<Extra<'p, 'a>>,
    ) {
        let mut guess = 0;
        for (key, value) in object.members() {
            let number = group.keys.find(key.raw(), guess);
            guess = number.map_or(0, |number| number + 1);
            let cell = match number.map(|number| &group.roles[number]) {
                Some(Role::Nested(nested)) if is_filled_object(value) => {
                    self.split_group(nested, value, cells, extras);
                    continue;
                }
                Some(Role::Column(column)) => cells.get_mut(*column),
                Some(Role::Constant(constant)) => cells.get_mut(self.columns + constant),
                _ => None,
            };
            match cell {
                Some(cell @ None) => *cell = Some(value),
                // A key that the row has twice lands here too.
                _ => extras.push(Extra { prefix: &group.prefix, key, value }),
            }
        }
    }
}

/// The values that some objects have under each key.
#[derive(Default)]
struct Fields<'a> {
    keys: Keys<'a>,
    values: Vec<(Value<'a>, Vec<Value<'a>>)>,
}

impl<'a> Fields<'a> {
    fn of(objects: &[Value<'a>]) -> Self {
        let mut fields = Self::default();
        // The last object that had each key. One that has it twice counts once, and writes the second as an extra.
        let mut owners = Vec::new();
        for (index, object) in objects.iter().enumerate() {
            let mut guess = 0;
            for (key, value) in object.members() {
                let number = fields.keys.find(key.raw(), guess).unwrap_or_else(|| {
                    fields.values.push((key, Vec::new()));
                    owners.push(None);
                    fields.keys.add(key.raw())
                });
                fields.values[number].1.extend((owners[number].replace(index) != Some(index)).then_some(value));
                guess = number + 1;
            }
        }
        fields
    }

    /// Whether most of the values are under keys that most of the objects have.
    fn are_alike(&self, objects: usize) -> bool {
        let counts = self.values.iter().map(|(_, values)| values.len());
        counts.clone().filter(|&count| count * 3 > objects && count > 1).sum::<usize>() * 10
            >= counts.sum::<usize>() * 7
    }
}

#[derive(Default)]
struct Planner<'a> {
    rows: usize,
    plan: Plan<'a>,
    paths: Vec<String>,
    keys_saved: usize,
    /// A space joins the word after it in one token, but makes a text with spaces need quotes.
    spaces_favoured: isize,
}

impl<'a> Planner<'a> {
    fn group(&mut self, fields: Fields<'a>, prefix: String, depth: usize) -> Group<'a> {
        let roles = fields.values.iter().map(|(key, values)| self.role(&prefix, *key, values, depth)).collect();
        Group { prefix, keys: fields.keys, roles }
    }

    fn role(&mut self, prefix: &str, key: Value<'a>, values: &[Value<'a>], depth: usize) -> Role<'a> {
        let (rows, count) = (self.rows, values.len());
        if count * 3 <= rows || count < 2 {
            return Role::Extra;
        }
        let mut path = prefix.to_owned();
        spelling::write(&mut path, key.raw(), Place::Path);
        let is_small = values.iter().all(|value| value.size() <= CELL_SIZE);
        let is_constant = count == rows && is_small && values.iter().all(|value| value.raw() == values[0].raw());
        if !is_constant && count * 2 > rows && depth < DEPTH && values.iter().all(|value| is_filled_object(*value)) {
            let fields = Fields::of(values);
            if fields.are_alike(count) {
                self.keys_saved += count;
                return Role::Nested(self.group(fields, path + ".", depth + 1));
            }
        }
        let plan = &mut self.plan;
        if is_constant {
            plan.constants.push((path, values[0]));
            self.keys_saved += (rows - 1) * 3 / 2;
            Role::Constant(plan.constants.len() - 1)
        } else if is_small && values.iter().all(|value| is_cell(*value)) {
            plan.has_gaps |= count < rows;
            plan.starts.extend(shared_start(values).map(|text| Start {
                column: plan.columns,
                path: path.clone(),
                text,
            }));
            plan.columns += 1;
            self.paths.push(path);
            self.keys_saved += count;
            self.spaces_favoured += values.iter().map(|value| favours_spaces(value.raw())).sum::<isize>();
            Role::Column(plan.columns - 1)
        } else {
            Role::Extra
        }
    }
}

/// The directory that all of some strings start with, if stating it once saves enough.
fn shared_start<'a>(values: &[Value<'a>]) -> Option<&'a str> {
    let mut shared = values[0].raw().strip_prefix('"')?.split(['\\', ' ', '"']).next()?;
    for value in values {
        // Each keeps something of its own.
        let own = value.raw().strip_prefix('"').filter(|_| shared.len() >= SHORTEST_START)?;
        shared = common_prefix(shared, &own[..own.floor_char_boundary(own.len().saturating_sub(2))]);
    }
    let directory = &shared[..=shared.rfind('/')?];
    (directory.len() >= SHORTEST_START && directory.len() * (values.len() - 1) >= LEAST_START_SAVING)
        .then_some(directory)
}

fn is_filled_object(value: Value<'_>) -> bool {
    value.kind() == Type::Object && value.size() > 1
}

/// A scalar, or arrays of them.
fn is_cell(value: Value<'_>) -> bool {
    value.size() == 1 || value.size() <= CELL_SIZE && !value.descendants().any(is_filled_object)
}

fn favours_spaces(raw: &str) -> isize {
    match raw.as_bytes() {
        [b'"', rest @ ..] if rest.contains(&b' ') => -2,
        [b'"', first, ..] | [first, ..] if first.is_ascii_alphabetic() => 1,
        _ => 0,
    }
}
