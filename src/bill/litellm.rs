//! LiteLLM's price format: an object of models, each with dollars for one token of each sort.
//!
//! LiteLLM's own entries, which name a `litellm_provider`, have hundreds of keys that we do not read, and some are for
//! models that are not priced by the token. There, only what looks like a mistake is refused. Any other entry was
//! written for us, and every key of it must be known.

use std::sync::LazyLock;

use anyhow::{anyhow, bail, ensure};
use foldhash::HashSet;
use regex::Regex;

use super::{Basis, Multiples, Price, Quote, Tariff, table};
use crate::json::{Tree, Type, Value};
use crate::text::without_bom;
use crate::view::printable;

const INPUT: &str = "input_cost_per_token";
const OUTPUT: &str = "output_cost_per_token";
const CACHE_READ: &str = "cache_read_input_token_cost";
const CACHE_WRITE: &str = "cache_creation_input_token_cost";
const LONG_WRITES: [&str; 2] =
    ["cache_creation_input_token_cost_above_1hr", "cache_creation_input_token_cost_above_12hr"];
const KEYS: [&str; 6] = [INPUT, OUTPUT, CACHE_READ, CACHE_WRITE, LONG_WRITES[0], LONG_WRITES[1]];
/// What may follow one of [`KEYS`].
static SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(_above_[0-9]+k_tokens)?(_priority|_ultrafast|_flex|_batches)?$").expect("it is a pattern")
});
/// Anthropic's multiples, as `fast` and `us`.
const MULTIPLES: &str = "provider_specific_entry";
/// The starts of keys that say nothing of prices.
const NO_PRICES: [&str; 7] = ["max_", "supports_", "supported_", "mode", "source", "comment", "metadata"];
/// A key of only these words is meant as the price of a token.
const PRICE_WORDS: [&str; 13] = [
    "input", "output", "cost", "price", "per", "token", "tokens", "million", "cache", "cached", "read", "write",
    "creation",
];
/// The members of LiteLLM's file that are not models.
const NO_MODELS: [&str; 2] = ["sample_spec", "fallback_generalizations"];
const MAX_TYPOS: usize = 3;
/// No model costs a dollar a token, so such a figure was meant for a million.
const MAX_DOLLARS: f64 = 0.01;

/// One model's object.
#[derive(Clone, Copy)]
struct Entry<'a> {
    file: &'a str,
    name: &'a str,
    object: Value<'a>,
}

/// The models that are priced by the token.
pub(super) fn parse(text: &str) -> anyhow::Result<Vec<(String, Quote)>> {
    let file = without_bom(text);
    let tree = Tree::parse(file).map_err(|error| {
        anyhow!("line {}: {} (JSON has no comments or trailing commas)", line_at(file, error.offset), error.cause)
    })?;
    let (mut models, mut names) = (Vec::new(), HashSet::default());
    for (name, object) in tree.root().members() {
        let name = name.as_str().unwrap_or_default().into_owned();
        let entry = Entry { file, name: &name, object };
        if NO_MODELS.contains(&entry.name) || object.get("alias_of").is_some() {
            continue;
        }
        if !names.insert(name.clone()) && !entry.is_litellms() {
            return Err(entry.mistake(object, "it is listed twice: keep one"));
        }
        models.extend(entry.quote()?.map(|quote| (name.clone(), quote)));
    }
    ensure!(!models.is_empty(), r#"it prices no model: expected {{"MODEL": {{"{INPUT}": 3e-6, …}}}}"#);
    Ok(models)
}

fn line_at(file: &str, offset: usize) -> usize {
    1 + file.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}

impl Entry<'_> {
    fn is_litellms(self) -> bool {
        self.object.get("litellm_provider").is_some()
    }

    fn keys(self) -> impl Iterator<Item = String> {
        self.object.members().filter_map(|(key, _)| Some(key.as_str()?.into_owned()))
    }

    fn mistake(self, at: Value<'_>, cause: &str) -> anyhow::Error {
        anyhow!("line {}, model `{}`: {cause}", line_at(self.file, at.span().start), printable(self.name))
    }

    /// `None` for a model of LiteLLM's that is priced otherwise, such as one that draws.
    fn quote(self) -> anyhow::Result<Option<Quote>> {
        if self.object.kind() != Type::Object {
            return Err(self.mistake(self.object, &format!(r#"expected prices, such as {{"{INPUT}": 3e-6, …}}"#)));
        }
        for (key, _) in self.object.members() {
            self.check_key(&key.as_str().unwrap_or_default()).map_err(|cause| self.mistake(key, &cause.to_string()))?;
        }
        let Some(input) = self.cost(INPUT)? else {
            let has_other_input = self.keys().any(|key| key.starts_with("input_cost_per_") && key != INPUT);
            let is_for_text = self.object.get("mode").is_none_or(|mode| mode.is("chat") || mode.is("responses"));
            if self.is_litellms() && (has_other_input || !is_for_text || self.cost(OUTPUT)?.is_none()) {
                return Ok(None);
            }
            return Err(self.mistake(self.object, &format!("it has no `{INPUT}`: add that, or remove the model")));
        };
        let listed = Some(table::quote(self.name)).filter(|quote| quote.basis != Basis::Unknown);
        let usual = self.price("", input, listed.map(|quote| quote.tariff.usual))?;
        let tariff = Tariff { usual, long: self.long_price(usual)? };
        let multiples = self.multiples(input, listed.map(|quote| quote.multiples).unwrap_or_default())?;
        Ok(Some(Quote { tariff, multiples, basis: Basis::File }))
    }

    fn check_key(self, key: &str) -> anyhow::Result<()> {
        if key == MULTIPLES || NO_PRICES.iter().any(|start| key.starts_with(start)) {
            return Ok(());
        }
        let (base, suffix) = key.split_at(SUFFIX.find(key).map_or(key.len(), |found| found.start()));
        if KEYS.contains(&base) {
            return Ok(());
        }
        let typos = |known: &&str| strsim::damerau_levenshtein(base, known);
        let is_alike = |known: &&str| base.len().abs_diff(known.len()) <= MAX_TYPOS && typos(known) <= MAX_TYPOS;
        if let Some(meant) = KEYS.into_iter().filter(is_alike).min_by_key(typos) {
            bail!("`{}` is not a key (did you mean `{meant}{suffix}`?)", printable(key));
        }
        let is_harmless = self.is_litellms() && !base.split('_').all(|word| PRICE_WORDS.contains(&word));
        ensure!(is_harmless, "`{}` is not a key that wring reads: those are {}", printable(key), KEYS.join(", "));
        Ok(())
    }

    fn cost(self, key: &str) -> anyhow::Result<Option<f64>> {
        let dollars = self.object.get(key).filter(|value| value.raw() != "null").map(|value| {
            let dollars = value.raw().parse().ok().filter(|dollars| (0.0..=MAX_DOLLARS).contains(dollars));
            let cause = || format!("`{key}` must be dollars for one token, such as 3e-6 for $3 a million");
            dollars.ok_or_else(|| self.mistake(value, &cause()))
        });
        dollars.transpose()
    }

    /// The prices whose keys end in `suffix`. One that is missing keeps the ratio to input that it has in `like`, and
    /// without that is the price of input.
    fn price(self, suffix: &str, input: f64, like: Option<Price>) -> anyhow::Result<Price> {
        let cost = |key: &str| self.cost(&format!("{key}{suffix}"));
        let flat = Price { input, cache_read: input, cache_write: input, cache_write_hour: input, output: input };
        let scaled = |like: Price| like.times(input / like.input, input / like.input);
        let like = like.filter(|like| like.input > 0.0).map_or(flat, scaled);
        let cache_write = cost(CACHE_WRITE)?.unwrap_or(like.cache_write);
        let long_write = cost(LONG_WRITES[0])?.or(cost(LONG_WRITES[1])?);
        Ok(Price {
            input,
            cache_read: cost(CACHE_READ)?.unwrap_or(like.cache_read),
            cache_write,
            cache_write_hour: long_write.unwrap_or(like.cache_write_hour.max(cache_write)),
            output: cost(OUTPUT)?.unwrap_or(like.output),
        })
    }

    fn long_price(self, usual: Price) -> anyhow::Result<Option<(u64, Price)>> {
        let thousands = self.keys().filter_map(|key| {
            let (base, thousands) = key.strip_suffix("k_tokens")?.rsplit_once("_above_")?;
            thousands.parse::<u32>().ok().filter(|_| KEYS.contains(&base))
        });
        let Some(thousands) = thousands.min() else { return Ok(None) };
        let suffix = format!("_above_{thousands}k_tokens");
        let input = self.cost(&format!("{INPUT}{suffix}"))?.unwrap_or(usual.input);
        Ok(Some((u64::from(thousands) * 1000, self.price(&suffix, input, Some(usual))?)))
    }

    /// A tier's price of input sets its multiple for all the others.
    fn multiples(self, input: f64, listed: Multiples) -> anyhow::Result<Multiples> {
        let tier = |suffix: &str| {
            anyhow::Ok(self.cost(&format!("{INPUT}_{suffix}"))?.filter(|_| input > 0.0).map(|cost| cost / input))
        };
        let given = |key: &str| {
            let times = self.object.get(MULTIPLES).and_then(|all| all.get(key)).map(|value| {
                let times = value.raw().parse().ok().filter(|times: &f64| times.is_finite() && *times >= 0.0);
                times.ok_or_else(|| self.mistake(value, &format!("`{key}` must be a multiple, such as 1.1")))
            });
            times.transpose()
        };
        Ok(Multiples {
            fast: tier("priority")?.or(given("fast")?).or(listed.fast),
            ultrafast: tier("ultrafast")?.or(listed.ultrafast),
            flex: tier("flex")?.or(listed.flex),
            batch: tier("batches")?.or(listed.batch),
            us_only: given("us")?.or(listed.us_only),
        })
    }
}
