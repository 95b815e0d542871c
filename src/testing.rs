//! What the unit tests share.

use crate::block::Block;
use crate::document::Document;
use crate::engines::{Context, Loss, PartEngine, Rewrite};

/// Property tests run the same cases every time.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

#[track_caller]
pub fn assert_shows(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// `count` lines, each made from its number.
pub fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// A different word of letters for each number.
pub fn name(number: usize) -> String {
    format!("{number:03}").bytes().flat_map(|digit| [char::from(digit + 58), 'o']).collect()
}

/// What an engine makes of a block, with no graph around it. `None` if it changes nothing.
pub fn edit(engine: &dyn PartEngine, block: &Block, may_cut: bool) -> Option<Rewrite> {
    let mut document = Document::new(block.clone().into());
    engine
        .edit_parts(&mut document, &Context { block, may_cut, principal: "local" })
        .expect("its edits keep the rules");
    rewrite_of(document)
}

/// An edited document as text.
pub fn rewrite_of(mut document: Document) -> Option<Rewrite> {
    let loss = match document.samples() {
        [] if document.is_cut() => Loss::Cut,
        [] => Loss::None,
        samples => Loss::Parts(samples.to_vec()),
    };
    let (techniques, targets) = (document.take_techniques(), document.targets().to_vec());
    (!techniques.is_empty()).then(|| Rewrite { text: document.text().to_string(), loss, techniques, targets })
}
