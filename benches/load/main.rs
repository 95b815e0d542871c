//! The speed of the whole, through each interface of the release binary: `cargo bench --bench load [-- SCENARIO…]`.
//!
//! It reads `/proc` and calls `taskset`, so it runs on Linux.

// The tests' harness has more than this needs.
#[allow(dead_code, unused_imports)]
#[path = "../../tests/it/harness/mod.rs"]
mod harness;
#[path = "../inputs.rs"]
mod inputs;

mod crowd;
mod interfaces;
mod measure;
mod sizes;
mod turns;

const SCENARIOS: [(&str, fn()); 11] = [
    ("start", interfaces::start),
    ("text", sizes::new_text),
    ("turn", turns::late_turn),
    ("proxy", turns::proxy),
    ("stream", interfaces::stream),
    ("retrieve", interfaces::retrieve),
    ("cli", interfaces::cli),
    ("huge", sizes::huge),
    ("beside", crowd::beside_a_huge_request),
    ("cores", crowd::cores),
    ("flood", crowd::flood),
];

fn main() {
    let named: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    // It takes ten minutes, so it runs only by name.
    if named == ["endure"] {
        return crowd::endure();
    }
    let names = SCENARIOS.map(|(name, _)| name);
    assert!(named.iter().all(|name| names.contains(&name.as_str())), "the scenarios are endure, {}", names.join(", "));
    for (name, scenario) in SCENARIOS.iter().filter(|(name, _)| named.is_empty() || named.iter().any(|it| it == name)) {
        println!("\n## {name}");
        scenario();
    }
}
