//! Claude Code's session files.
//!
//! Lines form a tree by `parentUuid`: a rewind starts a branch, and a sub-agent or a compaction starts a new root. One
//! reply is spread over a line for each of its blocks, and the results of parallel calls hang from different ones, so
//! following parents alone would lose most of them.

use foldhash::HashMap;

use super::fields::{at, text, time};
use super::thread::{Charge, Thread};
use crate::bill::tokenizer_scale;
use crate::json::{Type, Value};
use crate::tokens;

/// The output tokens of a call besides its arguments.
const CALL_TOKENS: f64 = 60.0;

#[derive(Default)]
pub struct Session {
    /// Each comes after its parent.
    nodes: Vec<Node>,
    /// By `uuid`: where the conversation stood after each line. `None` is its start.
    places: HashMap<String, Option<usize>>,
    /// By `message.id` and by each call's id: the reply.
    replies: HashMap<String, usize>,
    /// Where the main conversation and the sidechains last stood.
    latest: [Option<usize>; 2],
    preserved: Option<Preserved>,
    /// For both chains: a compaction has ended its history, and nothing has been said since.
    is_compacted: [bool; 2],
}

/// What the user said, or a reply with the results of its calls. Both are content blocks, as JSON.
#[derive(Clone, Default)]
struct Node {
    parent: Option<usize>,
    assistant: Vec<String>,
    user: Vec<String>,
    is_carried: bool,
    follows_compaction: bool,
    /// When the last of `user` was written, which is when the next request left.
    said_at: Option<f64>,
    charge: Option<Charge>,
    /// The reply's output tokens, judged by its text. Older logs hold a placeholder where `stop_reason` is null.
    estimated_output: f64,
    has_stopped: bool,
}

/// The `uuid`s of the messages that a compaction keeps, and of the line that they now follow.
struct Preserved {
    head: String,
    tail: String,
    anchor: String,
}

impl Session {
    pub fn add(&mut self, line: Value<'_>) {
        let uuid = text(line, &["uuid"]);
        if !uuid.is_empty() && self.places.contains_key(&*uuid) {
            return;
        }
        let chain = usize::from(line.get("isSidechain").is_some_and(|flag| flag.raw() == "true"));
        let parent = match line.get("parentUuid") {
            Some(parent) if parent.raw() == "null" => None,
            _ if text(line, &["subtype"]) == "compact_boundary" => None,
            // Where the parent's line is lost, the line before is the best guess.
            _ => self.places.get(&*text(line, &["parentUuid"])).copied().unwrap_or(self.latest[chain]),
        };
        self.is_compacted[chain] |= text(line, &["subtype"]) == "compact_boundary";
        let first_new = self.nodes.len();
        let mut place = match (&*text(line, &["type"]), line.get("message")) {
            // The client writes notices, such as an API error, in the model's name.
            ("assistant", Some(message)) if text(message, &["model"]) != "<synthetic>" => {
                let node = self.reply(parent, message);
                self.charge(node, message, time(line));
                Some(node)
            }
            ("user", Some(message)) => {
                let node = self.said(parent, message);
                self.nodes[node].said_at = time(line);
                Some(node)
            }
            // Reminders, which newer releases log in the words that they send.
            ("attachment", _) => {
                let messages = line.get("rendered").into_iter().flat_map(Value::elements);
                messages.fold(parent, |parent, message| Some(self.said(parent, message)))
            }
            _ => parent,
        };
        if let Some(node) = self.nodes.get_mut(first_new) {
            node.follows_compaction = std::mem::take(&mut self.is_compacted[chain]);
        }
        if let Some(segment) = at(line, &["compactMetadata", "preservedSegment"]) {
            let [head, tail, anchor] = ["headUuid", "tailUuid", "anchorUuid"].map(|key| text(segment, &[key]).into());
            self.preserved = Some(Preserved { head, tail, anchor });
        }
        if let Some(preserved) = self.preserved.take_if(|preserved| preserved.anchor == uuid) {
            place = self.carry(preserved, place);
        }
        if !uuid.is_empty() {
            self.places.insert(uuid.into_owned(), place);
        }
        self.latest[chain] = place;
    }

    fn reply(&mut self, parent: Option<usize>, message: Value<'_>) -> usize {
        let id = text(message, &["id"]);
        let goes_on = |node: usize| match &*id {
            "" => self.nodes[node].user.is_empty() && !self.nodes[node].assistant.is_empty(),
            id => self.replies.get(id) == Some(&node),
        };
        // A reminder may be logged between two blocks of one reply.
        let mut earlier = std::iter::successors(parent, |&node| self.nodes[node].parent);
        let last_reply = earlier.find(|&node| id.is_empty() || !self.nodes[node].assistant.is_empty());
        let node = last_reply.filter(|&node| goes_on(node)).unwrap_or_else(|| self.push(parent));
        for block in message.get("content").into_iter().flat_map(Value::elements) {
            self.replies.extend(block.get("id").and_then(Value::as_str).map(|call| (call.into_owned(), node)));
        }
        self.replies.insert(id.into_owned(), node);
        self.nodes[node].assistant.extend(blocks(message));
        node
    }

    /// Every line of a reply repeats its usage, with the output so far.
    fn charge(&mut self, node: usize, message: Value<'_>, logged_at: Option<f64>) {
        let earlier = std::iter::successors(self.nodes[node].parent, |&node| self.nodes[node].parent);
        let asked = earlier.map(|node| &self.nodes[node]).find(|it| it.said_at.is_some() || !it.assistant.is_empty());
        let time = asked.and_then(|asked| asked.said_at).or(logged_at);
        let (node, model) = (&mut self.nodes[node], text(message, &["model"]));
        let mut usage = crate::bill::Usage::default();
        if !usage.update(message) || usage.prompt() == 0 {
            return;
        }
        node.has_stopped |= !text(message, &["stop_reason"]).is_empty();
        for block in message.get("content").into_iter().flat_map(Value::elements).filter(|_| !node.has_stopped) {
            let input = block.get("input");
            let texts = [text(block, &["text"]), text(block, &["thinking"]), input.map_or("", Value::raw).into()];
            let tokens: usize = texts.iter().map(|text| tokens::count(text)).sum();
            node.estimated_output += tokens as f64 * tokenizer_scale(&model) + input.map_or(0.0, |_| CALL_TOKENS);
        }
        let charge = node.charge.get_or_insert_with(|| Charge { model: model.into(), time, usage });
        // An advisor and searches are known only by the last line.
        charge.usage = crate::bill::Usage { output: charge.usage.output.max(usage.output), ..usage };
    }

    fn said(&mut self, parent: Option<usize>, message: Value<'_>) -> usize {
        let mut content = message.get("content").into_iter().flat_map(Value::elements);
        let reply = content.find_map(|block| self.replies.get(&*block.get("tool_use_id")?.as_str()?).copied());
        let node = reply.unwrap_or_else(|| self.push(parent));
        self.nodes[node].user.extend(blocks(message));
        node
    }

    fn push(&mut self, parent: Option<usize>) -> usize {
        self.nodes.push(Node { parent, ..Node::default() });
        self.nodes.len() - 1
    }

    /// Copies the preserved messages to follow `place`, and gives the last of them.
    fn carry(&mut self, preserved: Preserved, mut place: Option<usize>) -> Option<usize> {
        let node = |uuid: &str| self.places.get(uuid).copied().flatten();
        let (Some(head), Some(tail)) = (node(&preserved.head), node(&preserved.tail)) else { return place };
        for kept in self.path_to(tail).into_iter().filter(|&node| node >= head) {
            self.nodes.push(Node { parent: place, is_carried: true, charge: None, ..self.nodes[kept].clone() });
            place = Some(self.nodes.len() - 1);
        }
        self.places.insert(preserved.tail, place);
        place
    }

    fn path_to(&self, last: usize) -> Vec<usize> {
        let mut path: Vec<_> = std::iter::successors(Some(last), |&node| self.nodes[node].parent).collect();
        path.reverse();
        path
    }

    /// One for each reply that no other follows.
    pub fn threads(&self) -> impl Iterator<Item = Thread> {
        let is_reply = |node: &Node| !node.assistant.is_empty() && !node.is_carried;
        let mut is_followed = vec![false; self.nodes.len()];
        for (at, node) in self.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                is_followed[parent] |= is_followed[at] || is_reply(node);
            }
        }
        let ends = (0..self.nodes.len()).filter(move |&at| is_reply(&self.nodes[at]) && !is_followed[at]);
        ends.map(|end| {
            let (path, mut messages, mut charges, mut carried) = (self.path_to(end), Vec::new(), Vec::new(), 0);
            for node in path.iter().map(|&at| &self.nodes[at]) {
                if let Some(mut charge) = node.charge.clone().filter(|_| !node.assistant.is_empty()) {
                    if !node.has_stopped {
                        charge.usage.output = charge.usage.output.max(node.estimated_output as u64);
                    }
                    charges.push((messages.len(), charge));
                }
                for (role, blocks) in [("assistant", &node.assistant), ("user", &node.user)] {
                    if !blocks.is_empty() {
                        messages.push(format!(r#"{{"role":"{role}","content":[{}]}}"#, blocks.join(",")));
                    }
                }
                carried = if node.is_carried { messages.len() } else { carried };
            }
            let follows_compaction = self.nodes[path[0]].follows_compaction;
            Thread { follows_compaction, ..Thread::new("messages", &messages, carried, charges) }
        })
    }
}

fn blocks(message: Value<'_>) -> Vec<String> {
    match message.get("content") {
        Some(said) if said.kind() == Type::String => vec![format!(r#"{{"type":"text","text":{}}}"#, said.raw())],
        content => content.into_iter().flat_map(Value::elements).map(|block| block.raw().to_owned()).collect(),
    }
}
