//! The first pass over a document: which arrays are sampled, which strings are cut, and which runs of objects are
//! tables. Runs under the same key share one plan wherever they are, so their columns are stated once.

use foldhash::HashMap;

use super::bulk::Bulk;
use super::columns::Plan;
use crate::engines::headroom::sample::{Sample, Sampler};
use crate::json::{Type, Value};

/// Each sampled array is read and stored whole, those inside it included, so their nesting is bounded.
const SAMPLED_DEPTH: usize = 3;
/// Fewer different keys than this are the names of fields, and not of rows.
const FEWEST_KEYS: usize = 4;

/// An array, or JSON lines.
#[derive(Clone, Copy)]
pub struct List<'r, 'a> {
    pub text: &'a str,
    pub rows: &'r [Value<'a>],
}

/// What the tables that share a plan have in common.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Name<'a> {
    /// With its quotes. Empty at the top level.
    pub key: &'a str,
    /// An object of objects, and not an array of them.
    pub is_keyed: bool,
}

/// The rows of all the runs with one name.
pub struct Pool<'a> {
    pub name: Name<'a>,
    pub rows: Vec<Value<'a>>,
    pub runs: usize,
    /// The first few different keys that rows are under.
    keys: Vec<&'a str>,
}

/// Tells one slice of the text from an equal one elsewhere.
type Address = (*const u8, usize);

fn address(text: &str) -> Address {
    (text.as_ptr(), text.len())
}

#[derive(Default)]
pub struct Survey<'a> {
    numbers: HashMap<Name<'a>, usize>,
    pools: Vec<Pool<'a>>,
    /// For each pool, unless a table would save nothing.
    plans: Vec<Option<Plan<'a>>>,
    samples: HashMap<Address, Sample>,
    bulk: HashMap<Address, Bulk>,
    /// How many long arrays are open.
    depth: usize,
}

impl<'a> Survey<'a> {
    /// Surveys `lines` if there are any, and otherwise `root`. Without a sampler, nothing is left out.
    pub fn of(root: Value<'a>, lines: Option<List<'_, 'a>>, sampler: Option<Sampler<'_>>) -> Self {
        let mut survey = Self::default();
        match lines {
            Some(lines) => survey.list(lines, "", sampler),
            None => survey.value(root, "", sampler),
        }
        for kind in Bulk::ALL {
            if survey.bulk.values().filter(|bulk| **bulk == kind).count() < kind.crowd() {
                survey.bulk.retain(|_, bulk| *bulk != kind);
            }
        }
        let may_be_table = |pool: &Pool<'_>| !pool.name.is_keyed || pool.keys.len() == FEWEST_KEYS;
        survey.plans = survey.pools.iter().map(|pool| may_be_table(pool).then(|| Plan::of(pool))?).collect();
        survey
    }

    pub fn plan(&self, name: Name<'a>) -> Option<&Plan<'a>> {
        self.plans[*self.numbers.get(&name)?].as_ref()
    }

    pub fn plans(&self) -> impl Iterator<Item = &Plan<'a>> {
        self.plans.iter().flatten()
    }

    pub fn sample(&self, list: List<'_, '_>) -> Option<&Sample> {
        self.samples.get(&address(list.text))
    }

    pub fn bulk(&self, string: Value<'_>) -> Option<Bulk> {
        self.bulk.get(&address(string.raw())).copied()
    }

    fn value(&mut self, value: Value<'a>, key: &'a str, sampler: Option<Sampler<'_>>) {
        if value.kind() == Type::Array {
            let is_plain = value.elements().all(|element| element.size() == 1);
            if !is_plain || sampler.is_some_and(|sampler| sampler.is_long(value.size() - 1)) {
                self.list(List { text: value.raw(), rows: &value.elements().collect::<Vec<_>>() }, key, sampler);
            }
        } else {
            if is_keyed(value) {
                let keys = &mut self.run(Name { key, is_keyed: true }, value.members().map(|(_, row)| row)).keys;
                for (key, _) in value.members() {
                    if keys.len() < FEWEST_KEYS && !keys.contains(&key.raw()) {
                        keys.push(key.raw());
                    }
                }
            }
            self.members(value, sampler);
        }
    }

    fn members(&mut self, object: Value<'a>, sampler: Option<Sampler<'_>>) {
        for (key, member) in object.members() {
            if member.size() > 1 {
                self.value(member, key.raw(), sampler);
            } else if let Some(bulk) = sampler.and_then(|_| Bulk::of(object, key, member)) {
                self.bulk.insert(address(member.raw()), bulk);
            }
        }
    }

    fn list(&mut self, list: List<'_, 'a>, key: &'a str, sampler: Option<Sampler<'_>>) {
        let long = sampler.filter(|sampler| sampler.is_long(list.rows.len()) && self.depth < SAMPLED_DEPTH);
        let sample = long.and_then(|sampler| sampler.of_array(list.text, list.rows));
        let rows = || kept(sample.as_ref(), list.rows.len()).map(|row| list.rows[row]);
        let is_run = is_of_objects(list.rows);
        if is_run {
            self.run(Name { key, is_keyed: false }, rows().filter(|row| row.kind() == Type::Object));
        }
        self.depth += usize::from(long.is_some());
        for row in rows() {
            if is_run && row.kind() == Type::Object {
                self.members(row, sampler)
            } else {
                self.value(row, key, sampler)
            }
        }
        self.depth -= usize::from(long.is_some());
        self.samples.extend(sample.map(|sample| (address(list.text), sample)));
    }

    fn run(&mut self, name: Name<'a>, rows: impl Iterator<Item = Value<'a>>) -> &mut Pool<'a> {
        let number = *self.numbers.entry(name).or_insert(self.pools.len());
        if number == self.pools.len() {
            self.pools.push(Pool { name, rows: Vec::new(), runs: 0, keys: Vec::new() });
        }
        self.pools[number].runs += 1;
        self.pools[number].rows.extend(rows);
        &mut self.pools[number]
    }
}

/// The rows of a list that are shown.
pub fn kept(sample: Option<&Sample>, rows: usize) -> impl Iterator<Item = usize> {
    let all = 0..if sample.is_some() { 0 } else { rows };
    sample.into_iter().flat_map(Sample::kept).chain(all)
}

pub fn is_of_objects(rows: &[Value<'_>]) -> bool {
    rows.iter().filter(|row| row.kind() == Type::Object).count() * 10 > rows.len() * 8
}

/// Whether an object may be a set of rows, each under its name or id. Its plan decides if they are alike.
pub fn is_keyed(object: Value<'_>) -> bool {
    let mut rows = object.members().map(|(_, row)| row);
    rows.clone().all(|row| row.kind() == Type::Object) && rows.any(|row| row.size() > 1)
}
