//! What the formats' readers share: counting turns, and tying each result to its call.

use std::borrow::Cow;
use std::collections::VecDeque;

use foldhash::HashMap;

use super::fields::{field, texts};
use super::tools::Tools;
use super::{Access, Answered, Item, Part, Request};
use crate::block::{Outcome, Role};
use crate::json::Value;

/// A tool call, in any format.
pub(super) struct Call<'a> {
    pub id: Cow<'a, str>,
    pub tool: Cow<'a, str>,
    pub arguments: Option<Value<'a>>,
    /// A program made it, and not the model.
    pub is_hidden: bool,
}

impl<'a> Call<'a> {
    /// The model's call of the tool that `called` names.
    pub fn of(id: Cow<'a, str>, called: Value<'a>, arguments: &str) -> Self {
        Self { id, tool: field(called, "name"), arguments: called.get(arguments), is_hidden: false }
    }
}

/// What the texts of one result have in common.
pub(super) struct Answer<'a> {
    pub to: Answered<'a>,
    pub outcome: Outcome,
    pub access: Access,
}

#[derive(Clone, Copy)]
struct NewestCall {
    index: usize,
    /// A different call in the same turn has the same id.
    is_ambiguous: bool,
}

/// The calls of one tool in one turn.
struct ToolCalls<'a> {
    unanswered: VecDeque<usize>,
    first_arguments: Option<&'a str>,
    /// Not all have the same arguments.
    differ: bool,
}

#[derive(Default)]
pub(super) struct Reader<'a> {
    pub request: Request<'a>,
    pub tools: Tools,
    /// The items being read are the provider's, and are not in the request's own bytes.
    pub is_remote: bool,
    /// The request names earlier items that we do not have.
    pub lacks_items: bool,
    model_is_speaking: bool,
    /// Some clients use an id again in a later turn, so the newest call counts.
    by_id: HashMap<Cow<'a, str>, NewestCall>,
    /// The calls of the model's last turn, for formats in which calls need no id.
    by_tool: HashMap<Cow<'a, str>, ToolCalls<'a>>,
}

impl<'a> Reader<'a> {
    /// Starts a message.
    pub fn speaker(&mut self, role: Role) {
        let is_model = role == Role::Assistant;
        if is_model && !self.model_is_speaking {
            self.request.turns += 1;
            self.by_tool.clear();
        }
        self.model_is_speaking = is_model;
    }

    fn push(&mut self, part: Part<'a>, access: Access) {
        self.request.items.push(Item { turn: self.request.turns, part, access, is_remote: self.is_remote });
    }

    pub fn said(&mut self, role: Role, content: Option<Value<'a>>) {
        texts(content).for_each(|text| self.push(Part::Text { role, text }, Access::Open));
    }

    pub fn call(&mut self, call: Call<'a>) {
        let index = self.request.items.len();
        let is_ambiguous = self.by_id.get(&call.id).is_some_and(|other| {
            let Item { turn, part, .. } = &self.request.items[other.index];
            let is_same = matches!(part, Part::Call { tool, arguments, .. }
                if *tool == call.tool && arguments.map(Value::raw) == call.arguments.map(Value::raw));
            *turn == self.request.turns && (other.is_ambiguous || !is_same)
        });
        let Call { id, tool, arguments, is_hidden } = call;
        self.by_id.insert(id.clone(), NewestCall { index, is_ambiguous });
        let first_arguments = arguments.map(Value::raw);
        let first = || ToolCalls { unanswered: VecDeque::new(), first_arguments, differ: false };
        let calls = self.by_tool.entry(tool.clone()).or_insert_with(first);
        calls.unanswered.push_back(index);
        calls.differ |= calls.first_arguments != first_arguments;
        self.push(Part::Call { id, tool, arguments }, if is_hidden { Access::Hidden } else { Access::Open });
    }

    /// Starts a result that answers the call with this id. `tool` is the name that the result gives, if any.
    pub fn answer(&self, id: Cow<'a, str>, tool: Cow<'a, str>) -> Answer<'a> {
        let newest = self.by_id.get(&id);
        let mut answer = self.answer_to(Answered { call: newest.map(|it| it.index), id, tool });
        answer.restrict(Access::Exact, newest.is_some_and(|it| it.is_ambiguous));
        answer
    }

    /// The same where ids are optional: without a known one, a tool's results answer its calls in order.
    pub fn answer_in_order(&mut self, id: Cow<'a, str>, tool: Cow<'a, str>) -> Answer<'a> {
        let next = self.by_tool.get_mut(&tool).and_then(|calls| calls.unanswered.pop_front());
        if !id.is_empty() && self.by_id.contains_key(&id) {
            return self.answer(id, tool);
        }
        self.answer_to(Answered { call: next, id, tool })
    }

    /// The same where results may come in any order: without a known id, one of several different calls is ambiguous.
    pub fn answer_in_any_order(&mut self, id: Cow<'a, str>, tool: Cow<'a, str>) -> Answer<'a> {
        let has_id = !id.is_empty() && self.by_id.contains_key(&id);
        let is_ambiguous = !has_id && self.by_tool.get(&tool).is_some_and(|calls| calls.differ);
        let mut answer = self.answer_in_order(id, tool);
        answer.restrict(Access::Exact, is_ambiguous);
        answer
    }

    fn answer_to(&self, to: Answered<'a>) -> Answer<'a> {
        let access = match to.call.map(|call| &self.request.items[call]) {
            Some(Item { access: Access::Hidden, .. }) => Access::Hidden,
            Some(Item { part: Part::Call { tool, .. }, .. }) if self.tools.returns_json(tool) => Access::Exact,
            Some(_) => Access::Open,
            None => Access::Bare,
        };
        Answer { to, outcome: Outcome::default(), access }
    }

    /// Adds each text of a result's content.
    pub fn result(&mut self, answer: &Answer<'a>, content: Option<Value<'a>>) {
        texts(content).for_each(|text| self.result_value(answer, text));
    }

    pub fn result_value(&mut self, answer: &Answer<'a>, text: Value<'a>) {
        self.push(Part::Result { to: answer.to.clone(), outcome: answer.outcome, text }, answer.access);
    }

    /// The provider drops all that comes before this point.
    pub fn compacted(&mut self) {
        self.request.first_stable = self.request.first_stable.max(self.request.items.len());
    }

    /// The model may see other items than those read: the provider may drop some, or holds some that we lack.
    pub fn history_is_uncertain(&mut self) {
        self.request.first_stable = usize::MAX;
    }

    pub fn finish(mut self) -> Request<'a> {
        let is_conversation = self.lacks_items || !self.by_id.is_empty() || self.request.first_own > 0;
        let mut lacks_a_call = false;
        for item in self.request.items.iter_mut().filter(|item| is_conversation && item.access == Access::Bare) {
            (item.access, lacks_a_call) = (Access::Exact, true);
        }
        if lacks_a_call && self.lacks_items {
            self.history_is_uncertain();
        }
        self.request.offers_retrieval = self.tools.offer_retrieval(&self.request.items);
        Request { tool_changes: self.tools.changes, ..self.request }
    }
}

impl Answer<'_> {
    pub fn restrict(&mut self, access: Access, condition: bool) {
        if condition {
            self.access = self.access.max(access);
        }
    }
}
