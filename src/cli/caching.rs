//! The flags that get more from a provider's prompt cache.

use std::time::Duration;

use clap::builder::BoolishValueParser;
use jiff::SignedDuration;

use crate::server::proxy::Caching;

#[derive(clap::Args, Clone, Copy)]
#[group(skip)]
pub struct CacheFlags {
    /// Give cache breakpoints to Anthropic requests that have none
    #[arg(long, env = "WRING_ADD_CACHE_CONTROL", value_parser = BoolishValueParser::new())]
    add_cache_control: bool,
    /// Keep an idle conversation's cache alive for up to this long, such as 20m, with requests that are billed to its
    /// API key [default: off]
    #[arg(long, env = "WRING_KEEP_WARM", value_name = "DURATION", value_parser = duration)]
    keep_warm: Option<Duration>,
}

impl From<CacheFlags> for Caching {
    fn from(CacheFlags { add_cache_control, keep_warm }: CacheFlags) -> Self {
        Self { add_cache_control, keep_warm }
    }
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse::<SignedDuration>().ok().and_then(|duration| duration.try_into().ok());
    duration.ok_or("expected a duration with its unit, such as 20m or 1h")
}
