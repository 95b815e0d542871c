//! What a log is read into.

use std::sync::Arc;

use crate::agents::Client;
use crate::bill::Usage;
use crate::json::{self, Tree};
use crate::request::{Part, Request};

/// One line of descent in a conversation. The requests that were sent are its prefixes.
#[derive(Default)]
pub struct Thread {
    /// A provider's request.
    pub body: String,
    /// How many of the model's first turns a compaction carried over. No request of this thread led to them.
    pub carried_turns: usize,
    /// It starts with the summary of the thread before it.
    pub follows_compaction: bool,
    /// Whose log it is from. `None` for a request's body.
    pub client: Option<Client>,
    /// Its session ran through tokenwring, as far as the log had been read.
    pub was_shortened: bool,
    /// What the provider counted, in order, each with the place in `body` where its reply starts.
    pub(super) charges: Vec<(usize, Charge)>,
}

/// One request, as its log records it.
#[derive(Debug, Clone, Default)]
pub struct Charge {
    pub model: Arc<str>,
    /// When it was sent, in seconds since 1970.
    pub time: Option<f64>,
    pub usage: Usage,
}

impl Thread {
    /// `key` is what the format calls its list of messages, of which the first `carried` came through a compaction.
    /// Each charge comes with the index of its reply's first message.
    pub(super) fn new(key: &str, messages: &[String], carried: usize, mut charges: Vec<(usize, Charge)>) -> Self {
        // `age` goes by the model and the cache's lifetime, which logs give only with the usage.
        let model = json::quote(charges.last().map_or("", |(_, charge)| &charge.model));
        let cache = match charges.iter().rev().map(|(_, charge)| charge.usage).find(|usage| usage.cache_write > 0) {
            Some(usage) if usage.cache_write_hour > 0 => r#""cache_control":{"type":"ephemeral","ttl":"1h"},"#,
            Some(_) if key == "messages" => r#""cache_control":{"type":"ephemeral"},"#,
            _ => "",
        };
        let opening = format!(r#"{{"model":{model},{cache}"{key}":["#);
        let body = |count: usize| format!("{opening}{}]}}", messages[..count].join(","));
        let turns = |body: &str| Some(Request::read(Tree::parse(body).ok()?.root()).ok()?.turns);

        let mut starts = vec![opening.len()];
        messages.iter().for_each(|message| starts.push(starts[starts.len() - 1] + message.len() + 1));
        charges.iter_mut().for_each(|(at, _)| *at = starts[*at]);
        let carried_turns = turns(&body(carried)).unwrap_or(0);
        Self { body: body(messages.len()), carried_turns, charges, ..Self::default() }
    }

    /// Each charge, with how many times the model had spoken before its request. `request` is this thread's body.
    pub fn charges(&self, request: &Request<'_>) -> Vec<(usize, &Charge)> {
        let starts = request.items.iter().filter_map(|item| match item.part {
            Part::Text { text, .. } | Part::Result { text, .. } => Some((text.span().start, item.turn)),
            Part::Call { arguments, .. } => Some((arguments?.span().start, item.turn)),
        });
        let mut starts = starts.peekable();
        let spoken = |reply: usize| {
            while starts.next_if(|&(start, _)| start < reply).is_some() {}
            starts.peek().map_or(request.turns, |&(_, turn)| turn).saturating_sub(1)
        };
        let turns = self.charges.iter().map(|&(reply, _)| reply).map(spoken);
        turns.zip(self.charges.iter().map(|(_, charge)| charge)).collect()
    }
}
