//! The keys of a run of objects, numbered in order of appearance.

use foldhash::HashMap;

#[derive(Default)]
pub struct Keys<'a> {
    names: Vec<&'a str>,
    numbers: HashMap<&'a str, usize>,
}

impl<'a> Keys<'a> {
    /// Rows mostly list their keys in one order, so trying the number after the last one spares a hash.
    pub fn find(&self, name: &str, guess: usize) -> Option<usize> {
        if self.names.get(guess) == Some(&name) { Some(guess) } else { self.numbers.get(name).copied() }
    }

    pub fn add(&mut self, name: &'a str) -> usize {
        self.numbers.insert(name, self.names.len());
        self.names.push(name);
        self.names.len() - 1
    }
}
