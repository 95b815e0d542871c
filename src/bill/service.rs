//! How a call was served, where that changes the price of all its tokens.

use serde::{Deserialize, Serialize};

use crate::json::Value;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Service {
    pub tier: Tier,
    /// Anthropic's `inference_geo` was `us`.
    pub is_us_only: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Tier {
    #[default]
    Standard,
    /// Anthropic's fast mode, and what OpenAI and Google call priority.
    Fast,
    Ultrafast,
    Flex,
    Batch,
    /// One with no list price, such as reserved capacity.
    Other,
}

/// What each kind of service multiplies a model's prices by. `None` where that is not known.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Multiples {
    pub fast: Option<f64>,
    pub ultrafast: Option<f64>,
    pub flex: Option<f64>,
    pub batch: Option<f64>,
    pub us_only: Option<f64>,
}

impl Service {
    pub fn is_standard(&self) -> bool {
        *self == Self::default()
    }

    /// Takes in what a reply, or its `usage`, says. What it does not mention stays.
    pub(super) fn update(&mut self, reply: Value<'_>, usage: Value<'_>) {
        let word = |object: Value<'_>, key| Some(object.get(key)?.as_str()?.to_lowercase());
        let beside = word(reply, "service_tier").or(word(usage, "trafficType")).or(word(usage, "serviceTier"));
        let named = match word(usage, "service_tier").as_deref() {
            // Anthropic's priority tier is capacity under a contract, and not its fast mode.
            Some("priority") => Some(Tier::Other),
            within => within.or(beside.as_deref()).map(Tier::named),
        };
        let speed = word(usage, "speed").map(|speed| Tier::named(&speed)).filter(|tier| *tier != Tier::Standard);
        self.tier = speed.or(named).unwrap_or(self.tier);
        self.is_us_only = word(usage, "inference_geo").map_or(self.is_us_only, |region| region == "us");
    }
}

impl Tier {
    fn named(name: &str) -> Self {
        match name.trim_start_matches("on_demand_") {
            "" | "standard" | "default" | "auto" | "on_demand" | "traffic_type_unspecified" => Self::Standard,
            "fast" | "priority" => Self::Fast,
            "ultrafast" => Self::Ultrafast,
            "flex" => Self::Flex,
            "batch" => Self::Batch,
            _ => Self::Other,
        }
    }
}

impl Multiples {
    pub(super) fn of(&self, service: Service) -> Option<f64> {
        let tier = match service.tier {
            Tier::Standard => Some(1.0),
            Tier::Fast => self.fast,
            Tier::Ultrafast => self.ultrafast,
            Tier::Flex => self.flex,
            Tier::Batch => self.batch,
            Tier::Other => None,
        };
        Some(tier? * if service.is_us_only { self.us_only? } else { 1.0 })
    }
}
