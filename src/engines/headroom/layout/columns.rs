//! A table's plan: which fields are columns, which are stated once, and which each row names for itself.

use foldhash::HashSet;

use super::survey::{Name, Pool};
use crate::engines::headroom::keys::Keys;
use crate::engines::headroom::spelling::{self, Place};
use crate::engines::headroom::table::SPACED_COLUMNS;
use crate::json::{Type, Value};

/// How many levels of nested objects become dotted columns.
const DEPTH: usize = 5;
/// The most values in an array or object that is written on one line, as a cell or a default.
const CELL_SIZE: usize = 60;

#[derive(Default)]
pub struct Plan<'a> {
    pub name: Name<'a>,
    /// How many fields are columns.
    pub columns: usize,
    /// Their paths, joined as a row's cells are.
    pub header: String,
    /// The fields that have one value in all the rows, or nearly all, by path.
    pub defaults: Vec<(String, Value<'a>)>,
    /// Whether some row differs from a default.
    pub has_exceptions: bool,
    /// Whether some row lacks a column or a default.
    pub has_gaps: bool,
    /// Whether spaces part the cells. Otherwise commas do.
    pub is_spaced: bool,
    /// Whether several tables follow this plan, which is then stated before the first.
    pub is_shared: bool,
    root: Group<'a>,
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
    Default(usize),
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
    /// `None` if a table would not be shorter than the objects written out.
    pub fn of(pool: &Pool<'a>) -> Option<Self> {
        let rows = pool.rows.len();
        // An object that only ever holds one object is a wrapper.
        if rows < 2 || pool.name.is_keyed && rows == pool.runs {
            return None;
        }
        let fields = Fields::of(&pool.rows);
        if pool.name.is_keyed && !fields.are_alike(rows) {
            return None;
        }
        let mut planner = Planner { rows, ..Planner::default() };
        planner.paths.extend(pool.name.is_keyed.then(|| "(key)".to_owned()));
        let root = planner.group(fields, String::new(), 0);
        let Planner { mut plan, paths, keys_saved, spaces_favoured, .. } = planner;
        plan.is_shared = pool.runs > 1;
        plan.is_spaced = spaces_favoured >= 0 && paths.len() <= SPACED_COLUMNS;
        plan.header = paths.join(if plan.is_spaced { " " } else { "," });
        // Counted in keys, each of which costs two or three tokens.
        // A shared plan or a column of keys is also more to take in, so it must save more.
        let is_indirect = plan.is_shared || pool.name.is_keyed;
        let cost = plan.columns + pool.runs / 2 + if is_indirect { 12 } else { 2 } + 3 * usize::from(plan.has_gaps);
        (!paths.is_empty() && keys_saved > cost).then_some(Self { name: pool.name, root, ..plan })
    }

    /// Sorts a row's fields into `cells` (the columns, then the defaults) and `extras` (short ones first).
    pub fn split<'p>(&'p self, row: Value<'a>, cells: &mut Vec<Option<Value<'a>>>, extras: &mut Vec<Extra<'p, 'a>>) {
        cells.clear();
        cells.resize(self.columns + self.defaults.len(), None);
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
                Some(Role::Default(default)) => cells.get_mut(self.columns + default),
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
        for object in objects {
            let mut guess = 0;
            for (key, value) in object.members() {
                let number = fields.keys.find(key.raw(), guess).unwrap_or_else(|| {
                    fields.values.push((key, Vec::new()));
                    fields.keys.add(key.raw())
                });
                fields.values[number].1.push(value);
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
        // A key that a row has twice is counted twice, and may hide a row that lacks it: `key=-` still shows that.
        let (rows, count) = (self.rows, values.len());
        if count * 3 <= rows || count < 2 {
            return Role::Extra;
        }
        let mut path = prefix.to_owned();
        spelling::write(&mut path, key.raw(), Place::Path);
        let (usual, hits) = commonest(values);
        let is_small = values.iter().all(|value| value.size() <= CELL_SIZE);
        let is_constant = hits == rows && count == rows;
        if !(is_constant && is_small)
            && count * 2 > rows
            && depth < DEPTH
            && values.iter().all(|value| is_filled_object(*value))
            && !are_repeats(values)
        {
            let fields = Fields::of(values);
            if fields.are_alike(count) {
                self.keys_saved += count;
                return Role::Nested(self.group(fields, path + ".", depth + 1));
            }
        }
        let plan = &mut self.plan;
        if is_small && (is_constant || rows >= 8 && hits * 5 >= rows * 4) {
            plan.has_exceptions |= !is_constant;
            plan.has_gaps |= count < rows;
            plan.defaults.push((path, usual));
            self.keys_saved += (hits - 1) * 3 / 2;
            Role::Default(plan.defaults.len() - 1)
        } else if is_small && values.iter().all(|value| is_cell(*value)) {
            plan.has_gaps |= count < rows;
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

/// The value that more than half of `values` are, if there is one, and otherwise any; and how many are that value.
fn commonest<'a>(values: &[Value<'a>]) -> (Value<'a>, usize) {
    let (mut leader, mut lead) = (values[0], 0);
    for &value in values {
        leader = if lead == 0 { value } else { leader };
        lead += if value.raw() == leader.raw() { 1 } else { -1 };
    }
    (leader, values.iter().filter(|value| value.raw() == leader.raw()).count())
}

/// Whether these are a few large objects over and over, such as the authors of many comments. Those are better
/// named once each than spread over columns.
fn are_repeats(values: &[Value<'_>]) -> bool {
    let (mut distinct, most) = (HashSet::default(), values.len() / 3);
    values[0].size() > 12 && values.iter().all(|value| !distinct.insert(value.raw()) || distinct.len() <= most)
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
