//! What a provider charges for, and we cannot price.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Gap {
    Tier,
    Audio,
    ServerTools,
    Fallback,
}

/// A set of [`Gap`]s. Its JSON is an array of their names.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "Vec<Gap>", into = "Vec<Gap>")]
pub struct Gaps(u8);

impl Gap {
    const ALL: [Self; 4] = [Self::Tier, Self::Audio, Self::ServerTools, Self::Fallback];

    /// What follows "3 requests".
    pub fn remark(self) -> &'static str {
        match self {
            Self::Tier => "ran in a tier or region with no known price: the standard price stands in",
            Self::Audio => "had audio: the price of text stands in",
            Self::ServerTools => "used tools that the provider runs: the bill leaves their fees out",
            Self::Fallback => "fell back to another model: the price of the one that was asked stands in",
        }
    }
}

impl Gaps {
    pub fn is_empty(&self) -> bool {
        self.0 == 0
    }

    pub fn add_if(&mut self, is_present: bool, gap: Gap) {
        self.0 |= u8::from(is_present) << gap as u8;
    }

    pub fn iter(self) -> impl Iterator<Item = Gap> {
        Gap::ALL.into_iter().filter(move |gap| self.0 & (1 << *gap as u8) != 0)
    }
}

impl From<Vec<Gap>> for Gaps {
    fn from(gaps: Vec<Gap>) -> Self {
        Self(gaps.into_iter().fold(0, |bits, gap| bits | 1 << gap as u8))
    }
}

impl From<Gaps> for Vec<Gap> {
    fn from(gaps: Gaps) -> Self {
        gaps.iter().collect()
    }
}
