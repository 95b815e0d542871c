//! The engines that see one block, called one after another with no graph or store, so that a run is quick. None panics
//! or fails, none cuts where it may not, and each marker that one writes comes with its original.
//!
//! The input is a shell command on one line, and then its output. Its length chooses the options.

#![no_main]

use std::sync::{Arc, LazyLock};

use serde_json::json;
use tokenwring::block::Block;
use tokenwring::ccr::Hash;
use tokenwring::engines::{BlockEngine, Context, Engine, Loss, Registry};

/// The engines with their default options, and with their strongest.
static CHAINS: LazyLock<[Vec<Arc<dyn BlockEngine>>; 2]> = LazyLock::new(|| {
    let registry = Registry::default();
    let strongest = [
        ("rtk", json!({ "intensity": "aggressive" })),
        ("caveman", json!({ "level": "ultra" })),
        ("headroom", json!({ "sampleRows": 2 })),
    ];
    let defaults = strongest.clone().map(|(name, _)| (name, json!({})));
    let build = |(name, options)| match registry.get(name).unwrap().build(options).unwrap() {
        Engine::Block(engine) => engine,
        _ => unreachable!("{name} sees one block"),
    };
    [defaults, strongest].map(|chain| chain.map(build).into())
});

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (command, output) = input.split_once('\n').unwrap_or(("", input));
    let block = Block::from_shell(command, output);
    let context = Context { block: &block, may_cut: input.len() % 3 != 0, principal: "local" };
    let mut text = block.body.to_string();
    for engine in CHAINS[input.len() % 2].iter().filter(|engine| engine.wants(&block)) {
        let Some(rewrite) = engine.rewrite(&text, &context).unwrap() else { continue };
        assert!(context.may_cut || rewrite.loss == Loss::None, "it cut:\n{}", rewrite.text);
        // Unescaping can make the input's own text look like a marker.
        for hash in Hash::found_in(&rewrite.text).filter(|hash| !input.to_lowercase().contains(&hash.to_string())) {
            let is_stored = matches!(&rewrite.loss, Loss::Parts(parts) if parts.iter().any(|part| part.hash == hash));
            assert!(is_stored, "a marker has no original:\n{}", rewrite.text);
        }
        text = rewrite.text;
    }
});
