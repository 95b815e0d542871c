//! LiteLLM's price format: an object of models, each with dollars for one token of each sort.

use anyhow::{Context, ensure};

use super::{Basis, Price, Prices, Tariff};
use crate::json::{Document, Value};
use crate::text::without_bom;
use crate::view::printable;

const INPUT: &str = "input_cost_per_token";
/// No model costs a dollar a token, so such a figure was meant for a million.
const MAX_DOLLARS: f64 = 0.01;

/// The models that are priced by the token. LiteLLM's own file also lists others, such as those that draw.
pub(super) fn parse(text: &str) -> anyhow::Result<Vec<(String, Tariff)>> {
    let document =
        Document::parse(without_bom(text)).context("it is not JSON, which has no comments or trailing commas")?;
    let mut models = Vec::new();
    for (name, entry) in
        document.root().members().filter(|(_, entry)| entry.get(INPUT).is_some_and(|it| it.raw() != "null"))
    {
        let name = name.as_str().unwrap_or_default().into_owned();
        let tariff = tariff(&name, entry).with_context(|| format!("model `{}`", printable(&name)))?;
        models.push((name, tariff));
    }
    ensure!(!models.is_empty(), r#"it prices no model: expected {{"MODEL": {{"{INPUT}": 3e-6, …}}}}"#);
    Ok(models)
}

fn tariff(name: &str, entry: Value<'_>) -> anyhow::Result<Tariff> {
    let listed = Some(Prices::default().quote(name)).filter(|quote| quote.basis != Basis::Unknown);
    let usual = price(entry, "", listed.map(|quote| quote.tariff.usual))?;
    let thousands = entry.members().filter_map(|(key, _)| {
        key.as_str()?.strip_prefix(INPUT)?.strip_prefix("_above_")?.strip_suffix("k_tokens")?.parse::<u32>().ok()
    });
    let long = thousands.min().map(|thousands| {
        anyhow::Ok((u64::from(thousands) * 1000, price(entry, &format!("_above_{thousands}k_tokens"), Some(usual))?))
    });
    Ok(Tariff { usual, long: long.transpose()? })
}

/// The prices whose keys end in `suffix`. One that is missing keeps the ratio to input that it has in `like`, and
/// without that is the price of input.
fn price(entry: Value<'_>, suffix: &str, like: Option<Price>) -> anyhow::Result<Price> {
    let cost = |key: &str| {
        let key = format!("{key}{suffix}");
        let dollars = entry.get(&key).filter(|value| value.raw() != "null").map(|value| {
            let dollars = value.raw().parse().ok().filter(|dollars| (0.0..=MAX_DOLLARS).contains(dollars));
            dollars.with_context(|| format!("`{key}` must be dollars for one token, such as 3e-6 for $3 a million"))
        });
        dollars.transpose()
    };
    let input = cost(INPUT)?.unwrap_or_default();
    let flat = Price { input, cache_read: input, cache_write: input, cache_write_hour: input, output: input };
    let like =
        like.filter(|like| like.input > 0.0).map_or(flat, |like| like.times(input / like.input, input / like.input));
    let cache_write = cost("cache_creation_input_token_cost")?.unwrap_or(like.cache_write);
    let for_an_hour = cost("cache_creation_input_token_cost_above_1hr")?;
    Ok(Price {
        input,
        cache_read: cost("cache_read_input_token_cost")?.unwrap_or(like.cache_read),
        cache_write,
        cache_write_hour: for_an_hour.unwrap_or(like.cache_write_hour.max(cache_write)),
        output: cost("output_cost_per_token")?.unwrap_or(like.output),
    })
}
