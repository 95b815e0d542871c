//! Command lines, tools' arguments, clients' wrappers and the choice of a kind. The first line is the call.

#![no_main]

use std::sync::Arc;

use tokenwring::block::{Block, Origin, Outcome};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (call, output) = text.split_once('\n').unwrap_or((text, ""));
    let (tool, arguments) = call.split_once(' ').unwrap_or((call, ""));
    for origin in [Origin::shell(call), Origin::shell(text), Origin::call(tool, arguments)] {
        let block = Block::new(Arc::new(origin), Outcome::default(), output);
        if !block.wrapper.has_bookkeeping() {
            assert_eq!(block.wrapper.wrap(&block.body), output);
        }
    }
});
