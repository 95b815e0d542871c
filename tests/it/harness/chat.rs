//! Conversations, and the outputs that they hold.

use serde_json::{Value, json};

/// A conversation in OpenAI's chat format, with one call in each turn.
#[derive(Clone)]
pub struct Chat {
    pub messages: Vec<Value>,
}

impl Chat {
    pub fn new() -> Self {
        Self { messages: vec![json!({ "role": "user", "content": "Please make the tests pass." })] }
    }

    pub fn call(mut self, tool: &str, arguments: Value, output: &str) -> Self {
        let id = format!("call_{}", self.messages.len());
        let call =
            json!({ "id": id, "type": "function", "function": { "name": tool, "arguments": arguments.to_string() } });
        self.messages.push(json!({ "role": "assistant", "content": null, "tool_calls": [call] }));
        self.messages.push(json!({ "role": "tool", "tool_call_id": id, "content": output }));
        self
    }

    pub fn shell(self, command: &str, output: &str) -> Self {
        self.call("bash", json!({ "command": command }), output)
    }

    pub fn read(self, path: &str, content: &str) -> Self {
        self.call("Read", json!({ "file_path": path }), content)
    }

    pub fn body(&self) -> Value {
        json!({ "model": "gpt-4o", "messages": self.messages })
    }

    /// The body of a client whose model can redeem a marker.
    pub fn offering_retrieval(&self) -> Value {
        let mut body = self.body();
        body["tools"] = json!([{ "type": "function", "function": { "name": "ccrRetrieve" } }]);
        body
    }

    pub fn results(body: &Value) -> Vec<String> {
        let results = body["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "tool");
        results.map(|result| result["content"].as_str().unwrap().to_owned()).collect()
    }
}

/// A JSON array of uniform rows.
pub fn rows(count: usize) -> String {
    let row = |id: usize| json!({ "id": id, "name": format!("user-{id}"), "plan": (["free", "team", "pro"][id % 3]) });
    Value::from_iter((0..count).map(row)).to_string()
}

/// What `pytest -v` prints when one test fails among many.
pub fn failing_pytest(passing: usize) -> String {
    let passed = (0..passing)
        .map(|n| format!("tests/test_cart.py::test_total[{n}] PASSED                 [{:3}%]\n", n * 100 / passing));
    format!(
        "============================= test session starts ==============================\n\
         collected {} items\n\n{}\
         tests/test_cart.py::test_refund FAILED                   [100%]\n\n\
         =================================== FAILURES ===================================\n\
         _________________________________ test_refund __________________________________\n\n\
         E       assert 499 == 0\n\ntests/test_cart.py:41: AssertionError\n\
         ======================== 1 failed, {passing} passed in 0.31s =========================\n",
        passing + 1,
        passed.collect::<String>()
    )
}

/// A Python module with this many functions, of three lines each.
pub fn source_file(functions: usize) -> String {
    let function = |n| {
        format!(
            "def price_in_zone_{n}(order, rates):\n    base = rates.lookup(order.weight, zone={n})\n    return round(base * {n}.25, 2)\n"
        )
    };
    (0..functions).map(function).collect()
}

/// A module that shares no line with the one of another name.
pub fn source_version(name: &str) -> String {
    source_file(20).replace("order", name).replace("base", &format!("{name}_base"))
}
