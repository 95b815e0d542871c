//! A concurrent cache that forgets its oldest entries first.

use std::collections::VecDeque;
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};

use dashmap::DashMap;

use crate::telemetry::CacheMetrics;

/// Left to itself the map would count the cores, which takes a short command longer than all its use of the map.
const SHARDS: usize = 32;

/// It only ever holds what the store has too, or what can be worked out again, so eviction loses nothing.
pub(crate) struct Fifo<K, V> {
    entries: DashMap<K, V, foldhash::fast::RandomState>,
    order: Mutex<Order<K>>,
    max_entries: usize,
    max_bytes: usize,
    metrics: CacheMetrics,
}

struct Order<K> {
    queue: VecDeque<(K, usize)>,
    bytes: usize,
}

impl<K: Hash + Eq + Clone, V: Clone> Fifo<K, V> {
    pub fn new(name: &'static str, max_entries: usize, max_bytes: usize) -> Self {
        let order = Mutex::new(Order { queue: VecDeque::new(), bytes: 0 });
        let entries = DashMap::with_hasher_and_shard_amount(Default::default(), SHARDS);
        Self { entries, order, max_entries, max_bytes, metrics: CacheMetrics::new(name) }
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.entries.get(key).map(|entry| entry.clone())
    }

    /// An entry that is there already stays. One that would push out most of the others is not kept.
    pub fn insert(&self, key: K, value: V, bytes: usize) {
        let mut order = self.order();
        if bytes > self.max_bytes / 2 || self.entries.contains_key(&key) {
            return;
        }
        self.entries.insert(key.clone(), value);
        order.queue.push_back((key, bytes));
        order.bytes += bytes;
        while (order.queue.len() > self.max_entries || order.bytes > self.max_bytes)
            && let Some((oldest, bytes)) = order.queue.pop_front()
        {
            self.entries.remove(&oldest);
            order.bytes -= bytes;
            self.metrics.evictions.increment(1);
        }
        self.metrics.holds(order.queue.len(), order.bytes);
    }

    pub fn clear(&self) {
        self.drain();
    }

    /// Empties it, and gives what it held, oldest first.
    pub fn drain(&self) -> Vec<(K, V)> {
        let mut order = self.order();
        order.bytes = 0;
        self.metrics.holds(0, 0);
        order.queue.drain(..).filter_map(|(key, _)| self.entries.remove(&key)).collect()
    }

    fn order(&self) -> MutexGuard<'_, Order<K>> {
        self.order.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_entry_goes_first_by_count_and_by_bytes() {
        let cache = Fifo::new("test", 3, 100);
        (1..=4).for_each(|key| cache.insert(key, (), 20));
        assert_eq!((1..=4).filter(|key| cache.get(key).is_some()).collect::<Vec<_>>(), [2, 3, 4]);
        (5..=6).for_each(|key| cache.insert(key, (), 50));
        assert_eq!((1..=6).filter(|key| cache.get(key).is_some()).collect::<Vec<_>>(), [5, 6]);
    }
}
