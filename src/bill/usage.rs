//! What a provider says that a call used, read from its reply.

use serde::{Deserialize, Serialize};

use crate::json::Value;

/// The tokens of one call, as its provider counts them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// Input that was neither read from the cache nor written to it.
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    /// The part of `cache_write` that lasts an hour, and costs more.
    pub cache_write_hour: u64,
    /// Reasoning included.
    pub output: u64,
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
        let mut found = holders.chain([event]).filter_map(|it| it.get("usage").or_else(|| it.get("usageMetadata")));
        found.find(|usage| usage.members().next().is_some()).map(|usage| self.read(usage)).is_some()
    }

    /// `prompt` is all the input, as every provider but Anthropic counts it.
    pub fn within(prompt: u64, cache_read: u64, cache_write: u64, output: u64) -> Self {
        let input = prompt.saturating_sub(cache_read).saturating_sub(cache_write);
        Self { input, cache_read, cache_write, cache_write_hour: 0, output }
    }

    /// All the input, cached or not.
    pub fn prompt(&self) -> u64 {
        self.input.saturating_add(self.cache_read).saturating_add(self.cache_write)
    }

    /// The format is told by its keys, since gateways serve one provider's format under another's route.
    fn read(&mut self, usage: Value<'_>) {
        let count = |key| number(usage.get(key));
        let details = usage.get("prompt_tokens_details").or_else(|| usage.get("input_tokens_details"));
        let sum = |keys: &[&'static str]| keys.iter().filter_map(|key| count(key)).fold(0, u64::saturating_add);
        if let Some(prompt) = count("promptTokenCount") {
            let output = sum(&["candidatesTokenCount", "thoughtsTokenCount"]);
            *self = Self::within(prompt, sum(&["cachedContentTokenCount"]), 0, output);
        } else if let Some(prompt) = count("total_input_tokens") {
            let output = sum(&["total_output_tokens", "total_thought_tokens"]);
            *self = Self::within(prompt, sum(&["total_cached_tokens"]), 0, output);
        } else if let Some(prompt) = count("prompt_tokens").or(details.and(count("input_tokens"))) {
            let detail = |key| number(details.and_then(|details| details.get(key))).unwrap_or(0);
            let output = count("completion_tokens").or(count("output_tokens")).unwrap_or(0);
            *self = Self::within(prompt, detail("cached_tokens"), detail("cache_write_tokens"), output);
        } else {
            // Anthropic leaves the call that compacts a conversation out of its totals.
            let iterations = usage.get("iterations").into_iter().flat_map(Value::elements);
            let compactions = iterations.filter(|it| it.get("type").is_some_and(|kind| kind.is("compaction")));
            for (slot, key) in [
                (&mut self.input, "input_tokens"),
                (&mut self.cache_read, "cache_read_input_tokens"),
                (&mut self.cache_write, "cache_creation_input_tokens"),
                (&mut self.output, "output_tokens"),
            ] {
                let extra = compactions.clone().filter_map(|it| number(it.get(key)));
                *slot = count(key).map_or(*slot, |total| extra.fold(total, u64::saturating_add));
            }
            let for_an_hour = usage.get("cache_creation").and_then(|writes| writes.get("ephemeral_1h_input_tokens"));
            self.cache_write_hour = number(for_an_hour).unwrap_or(self.cache_write_hour);
        }
    }
}

/// Some gateways write a count as `100.0`.
fn number(value: Option<Value<'_>>) -> Option<u64> {
    value?.raw().parse::<f64>().ok().map(|count| count as u64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Document;

    /// Input, cache read, cache write and output, after these events.
    fn usage_of(events: &[&str]) -> Option<[u64; 4]> {
        let mut it = Usage::default();
        let read = events.iter().filter(|event| it.update(Document::parse(event).unwrap().root())).count();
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
            usage.update(Document::parse(event).unwrap().root()).then_some(usage)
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
