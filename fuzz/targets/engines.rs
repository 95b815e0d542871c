//! The engines that see one block, called one after another with no graph or store, so that a run is quick. None panics
//! or breaks a document's rules, and each marker that one writes comes with its original.
//!
//! The input is a shell command on one line, and then its output. Its length chooses the options.

#![no_main]

use std::sync::{Arc, LazyLock};

use serde_json::json;
use tokenwring::block::Block;
use tokenwring::ccr::Hash;
use tokenwring::document::Document;
use tokenwring::engines::{Context, Engine, PartEngine, Registry};

/// The engines with their default options, and with their strongest.
static CHAINS: LazyLock<[Vec<Arc<dyn PartEngine>>; 2]> = LazyLock::new(|| {
    let registry = Registry::default();
    let strongest = [
        ("rtk", json!({ "intensity": "aggressive" })),
        ("caveman", json!({ "level": "ultra" })),
        ("headroom", json!({ "sampleRows": 2 })),
    ];
    let defaults = strongest.clone().map(|(name, _)| (name, json!({})));
    let build = |(name, options)| match registry.get(name).unwrap().build(options).unwrap() {
        Engine::Part(engine) => engine,
        _ => unreachable!("{name} sees one block"),
    };
    [defaults, strongest].map(|chain| chain.map(build).into())
});

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (command, output) = input.split_once('\n').unwrap_or(("", input));
    let block = Arc::new(Block::from_shell(command, output));
    let context = Context { block: &block, may_cut: input.len() % 3 != 0, principal: "local" };
    let mut document = Document::new(block.clone());
    for engine in &CHAINS[input.len() % 2] {
        engine.edit_parts(&mut document, &context).unwrap();
    }
    // Unescaping can make the input's own text look like a marker.
    for hash in Hash::found_in(document.text()).filter(|hash| !input.to_lowercase().contains(&hash.to_string())) {
        let is_stored = document.samples().iter().any(|original| original.hash == hash);
        assert!(is_stored, "a marker has no original:\n{}", document.text());
    }
});
