//! What was paid, and what we took off the bill or added to it.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::bill::{Price, Tokens};

/// In tokens or in dollars. In dollars none is negative, so each can be a Prometheus counter.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Amounts<T> {
    pub paid: T,
    /// What shorter requests and a warmer cache took off the bill.
    pub avoided: T,
    /// These three are what we added to it.
    pub retrievals: T,
    pub keep_warm: T,
    /// From requests that cost more than without us, since we made the provider write its cache.
    pub cache_writes: T,
}

impl Amounts<Tokens> {
    pub fn at(&self, price: &Price) -> Amounts<f64> {
        let [paid, avoided, retrievals, keep_warm, cache_writes] =
            [self.paid, self.avoided, self.retrievals, self.keep_warm, self.cache_writes].map(|it| price.of(it));
        Amounts { paid, avoided, retrievals, keep_warm, cache_writes }
    }
}

impl Amounts<f64> {
    pub fn saved(&self) -> f64 {
        self.avoided - self.retrievals - self.keep_warm - self.cache_writes
    }

    /// What would have been paid without us.
    pub fn bill(&self) -> f64 {
        self.paid + self.saved()
    }
}

impl<T: AddAssign> AddAssign for Amounts<T> {
    fn add_assign(&mut self, other: Self) {
        self.paid += other.paid;
        self.avoided += other.avoided;
        self.retrievals += other.retrievals;
        self.keep_warm += other.keep_warm;
        self.cache_writes += other.cache_writes;
    }
}
