//! What a provider says that a call used, read from its reply.

use serde::{Deserialize, Serialize};

use super::{Gap, Gaps, ModelName, Service, Tier};
use crate::json::Value;

/// Input, cache read, cache write, the part of that for the longer lifetime, and output.
type Counts = [u64; 5];

/// The tokens of one call, as its provider counts them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// Input that was neither read from the cache nor written to it.
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    /// The part of `cache_write` that lasts longer, and costs more: an hour at Anthropic, and 12 at OpenAI.
    pub cache_write_hour: u64,
    /// Reasoning included.
    pub output: u64,
    #[serde(default, skip_serializing_if = "Service::is_standard")]
    pub service: Service,
    /// The web searches that Anthropic ran.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub searches: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub advisor: Option<Advisor>,
    #[serde(default, rename = "leftOut", skip_serializing_if = "Gaps::is_empty")]
    pub gaps: Gaps,
}

/// Another model that the provider consulted within a call. Its tokens are in none of the call's counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Advisor {
    model: ModelName,
    tokens: Counts,
}

impl Usage {
    /// Takes in the counts of a whole reply, or of one event of a stream, and says whether it had any. A stream repeats
    /// running totals, so each count replaces the one before.
    pub fn update(&mut self, event: Value<'_>) -> bool {
        if let Some(output) = number(event.get("eval_count")) {
            // Ollama has no object for its counts.
            *self = Self { input: number(event.get("prompt_eval_count")).unwrap_or(0), output, ..Self::default() };
            return true;
        }
        let holders = ["message", "response", "interaction"].into_iter().filter_map(|key| event.get(key));
        let mut found =
            holders.chain([event]).filter_map(|it| Some((it, it.get("usage").or_else(|| it.get("usageMetadata"))?)));
        let Some((reply, usage)) = found.find(|(_, usage)| usage.members().next().is_some()) else { return false };
        self.read(usage);
        self.service.update(reply, usage);
        self.find_gaps(usage);
        true
    }

    /// `prompt` is all the input, as every provider but Anthropic counts it.
    pub fn within(prompt: u64, cache_read: u64, cache_write: u64, output: u64) -> Self {
        let input = prompt.saturating_sub(cache_read).saturating_sub(cache_write);
        Self { input, cache_read, cache_write, output, ..Self::default() }
    }

    /// All the input, cached or not.
    pub fn prompt(&self) -> u64 {
        self.input.saturating_add(self.cache_read).saturating_add(self.cache_write)
    }

    /// The advisor's model, and its usage as if it had been a call of its own.
    pub fn advice(&self) -> Option<(&str, Self)> {
        let Advisor { model, tokens } = self.advisor.as_ref()?;
        let service = Service { tier: Tier::Standard, ..self.service };
        Some((model.as_str(), Self { service, ..Self::default() }.with(*tokens)))
    }

    fn counts(&self) -> Counts {
        [self.input, self.cache_read, self.cache_write, self.cache_write_hour, self.output]
    }

    fn with(self, [input, cache_read, cache_write, cache_write_hour, output]: Counts) -> Self {
        Self { input, cache_read, cache_write, cache_write_hour, output, ..self }
    }

    /// The format is told by its keys, since gateways serve one provider's format under another's route.
    fn read(&mut self, usage: Value<'_>) {
        let count = |key| number(usage.get(key));
        let details = usage.get("prompt_tokens_details").or_else(|| usage.get("input_tokens_details"));
        let sum = |keys: &[&'static str]| keys.iter().filter_map(|key| count(key)).fold(0, u64::saturating_add);
        let whole = if let Some(prompt) = count("promptTokenCount") {
            let output = sum(&["candidatesTokenCount", "thoughtsTokenCount"]);
            Self::within(prompt, sum(&["cachedContentTokenCount"]), 0, output)
        } else if let Some(prompt) = count("total_input_tokens") {
            let output = sum(&["total_output_tokens", "total_thought_tokens"]);
            Self::within(prompt, sum(&["total_cached_tokens"]), 0, output)
        } else if let Some(prompt) = count("prompt_tokens").or(details.and(count("input_tokens"))) {
            let detail = |path: &[&str]| number_at(details?, path);
            let output = count("completion_tokens").or(count("output_tokens")).unwrap_or(0);
            // LiteLLM gives Claude's writes under Anthropic's names.
            let written = detail(&["cache_write_tokens"]).or(count("cache_creation_input_tokens"));
            let for_longer = detail(&["cache_write_tokens_details", "ttl_12h_tokens"])
                .or(detail(&["cache_creation_token_details", "ephemeral_1h_input_tokens"]));
            let whole = Self::within(prompt, detail(&["cached_tokens"]).unwrap_or(0), written.unwrap_or(0), output);
            Self { cache_write_hour: for_longer.unwrap_or(0), ..whole }
        } else {
            return self.read_anthropics(usage);
        };
        *self = self.with(whole.counts());
    }

    fn read_anthropics(&mut self, usage: Value<'_>) {
        let mut given = anthropics_counts(usage);
        // Some gateways write 0 in a `message_delta` for what they said in `message_start`. The input cannot shrink.
        let input = given[..3].iter().zip(self.counts()).map(|(new, old)| new.unwrap_or(old));
        if input.fold(0, u64::saturating_add) < self.prompt() {
            given = given.map(|count| count.filter(|count| *count > 0));
        }
        // The totals leave out the calls that compact a conversation, and those of an advisor.
        let [compactions, messages, advice] = ["compaction", "message", "advisor_message"].map(|kind| {
            iterations(usage, kind).map(anthropics_counts).fold(Counts::default(), |sums, counts| {
                std::array::from_fn(|at| sums[at].saturating_add(counts[at].unwrap_or(0)))
            })
        });
        let old = self.counts();
        *self = self.with(std::array::from_fn(|at| match given[at] {
            Some(total) => total.saturating_add(compactions[at]),
            None => old[at].max(messages[at].saturating_add(compactions[at])),
        }));
        if let Some(first) = iterations(usage, "advisor_message").next() {
            let model = first.get("model").and_then(Value::as_str).unwrap_or_default().into_owned();
            self.advisor = Some(Advisor { model: model.into(), tokens: advice });
        }
        self.searches = self.searches.max(number_at(usage, &["server_tool_use", "web_search_requests"]).unwrap_or(0));
    }

    fn find_gaps(&mut self, usage: Value<'_>) {
        let is_used = |path: &[&str]| number_at(usage, path) > Some(0);
        let mut modalities = ["promptTokensDetails", "candidatesTokensDetails"]
            .into_iter()
            .flat_map(|key| usage.get(key).into_iter().flat_map(Value::elements));
        let has_audio = modalities.any(|part| part.get("modality").is_some_and(|modality| modality.is("AUDIO")))
            || ["prompt_tokens_details", "completion_tokens_details"].iter().any(|key| is_used(&[key, "audio_tokens"]));
        self.gaps.add_if(has_audio, Gap::Audio);

        // Searches are priced, and a fetch costs only its tokens.
        let mut tools = usage.get("server_tool_use").into_iter().flat_map(Value::members);
        let is_known = |tool: Value<'_>| tool.is("web_search_requests") || tool.is("web_fetch_requests");
        let has_tools = tools.any(|(tool, uses)| !is_known(tool) && number(Some(uses)) > Some(0))
            || ["toolUsePromptTokenCount", "total_tool_use_tokens"].iter().any(|key| is_used(&[key]));
        self.gaps.add_if(has_tools, Gap::ServerTools);
        self.gaps.add_if(iterations(usage, "fallback_message").next().is_some(), Gap::Fallback);
    }
}

/// In the order of [`Counts`].
fn anthropics_counts(usage: Value<'_>) -> [Option<u64>; 5] {
    let paths: [&[&str]; 5] = [
        &["input_tokens"],
        &["cache_read_input_tokens"],
        &["cache_creation_input_tokens"],
        &["cache_creation", "ephemeral_1h_input_tokens"],
        &["output_tokens"],
    ];
    paths.map(|path| number_at(usage, path))
}

fn iterations<'a>(usage: Value<'a>, kind: &'static str) -> impl Iterator<Item = Value<'a>> {
    let all = usage.get("iterations").into_iter().flat_map(Value::elements);
    all.filter(move |iteration| iteration.get("type").is_some_and(|it| it.is(kind)))
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

fn number_at(object: Value<'_>, path: &[&str]) -> Option<u64> {
    number(path.iter().try_fold(object, |value, key| value.get(key)))
}

/// Some gateways write a count as `100.0`.
fn number(value: Option<Value<'_>>) -> Option<u64> {
    value?.raw().parse::<f64>().ok().map(|count| count as u64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Tree;

    /// Input, cache read, cache write and output, after these events.
    fn usage_of(events: &[&str]) -> Option<[u64; 4]> {
        let mut it = Usage::default();
        let read = events.iter().filter(|event| it.update(Tree::parse(event).unwrap().root())).count();
        (read > 0).then_some([it.input, it.cache_read, it.cache_write, it.output])
    }

    #[test]
    fn anthropics_later_counts_replace_the_earlier() {
        let start = r#"{"message":{"usage":{"input_tokens":5,"output_tokens":1,
            "cache_read_input_tokens":70,"cache_creation_input_tokens":20}}}"#;
        let delta = r#"{"usage":{"input_tokens":5,"cache_read_input_tokens":null,"output_tokens":9}}"#;
        assert_eq!(usage_of(&[start, delta]), Some([5, 70, 20, 9]));
    }

    #[test]
    fn zeros_in_a_delta_keep_the_earlier_counts_unless_the_tokens_only_moved() {
        let start = r#"{"message":{"usage":{"input_tokens":5,"cache_read_input_tokens":70,"output_tokens":1}}}"#;
        let zeros = r#"{"usage":{"input_tokens":0,"cache_read_input_tokens":0,"output_tokens":9}}"#;
        assert_eq!(usage_of(&[start, zeros]), Some([5, 70, 0, 9]));
        let moved = r#"{"usage":{"input_tokens":0,"cache_read_input_tokens":75,"output_tokens":9}}"#;
        assert_eq!(usage_of(&[start, moved]), Some([0, 75, 0, 9]));
    }

    #[test]
    fn a_compaction_is_added() {
        let reply = r#"{"usage":{"input_tokens":5,"output_tokens":2,"iterations":[
            {"type":"compaction","input_tokens":100,"output_tokens":30},{"type":"message","input_tokens":5}]}}"#;
        assert_eq!(usage_of(&[reply]), Some([105, 0, 0, 32]));
    }

    #[test]
    fn cached_tokens_are_taken_out_of_openais_input() {
        let chat = r#"{"usage":{"prompt_tokens":100,"completion_tokens":7,
            "prompt_tokens_details":{"cached_tokens":60,"cache_write_tokens":30}}}"#;
        assert_eq!(usage_of(&[r#"{"usage":null}"#, chat]), Some([10, 60, 30, 7]));
        let responses = r#"{"response":{"usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":60},"output_tokens":7}}}"#;
        assert_eq!(usage_of(&[responses]), Some([40, 60, 0, 7]));
    }

    #[test]
    fn geminis_last_chunk_wins_and_thoughts_are_output() {
        let reply = r#"{"usageMetadata":{"promptTokenCount":100}}"#;
        let last = r#"{"usageMetadata":{"promptTokenCount":100,"cachedContentTokenCount":60,"candidatesTokenCount":7,"thoughtsTokenCount":3}}"#;
        assert_eq!(usage_of(&[reply, last]), Some([40, 60, 0, 10]));
    }

    #[test]
    fn ollamas_counts_and_those_of_geminis_interactions_are_read() {
        let read = |event| {
            let mut usage = Usage::default();
            usage.update(Tree::parse(event).unwrap().root()).then_some(usage)
        };
        assert_eq!(read(r#"{"done":true,"prompt_eval_count":26,"eval_count":9}"#), Some(Usage::within(26, 0, 0, 9)));
        let interaction = r#"{"interaction":{"usage":{"total_input_tokens":100,"total_cached_tokens":60,
            "total_output_tokens":7,"total_thought_tokens":3}}}"#;
        assert_eq!(read(interaction), Some(Usage::within(100, 60, 0, 10)));
    }

    #[test]
    fn what_the_model_writes_about_usage_is_not_usage() {
        assert_eq!(usage_of(&[r#"{"content":[{"type":"tool_use","input":{"usage":{"input_tokens":5}}}]}"#]), None);
    }
}
