//! Providers' formats: every text that is found is a value of its own, which can be replaced.

#![no_main]

use tokenwring::json::Tree;
use tokenwring::request::{Part, Request, splice};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(tree) = Tree::parse(text) else { return };
    let Ok(request) = Request::read(tree.root()) else { return };
    let texts = request.items.iter().filter_map(|item| match item.part {
        Part::Text { text, .. } | Part::Result { text, .. } => Some(text),
        Part::Call { .. } => None,
    });
    let nested: usize = texts.clone().map(|text| text.size() - 1).sum();
    let unchanged = splice(String::new(), tree.root(), texts.clone().map(|text| (text.span(), text.raw())).collect());
    assert_eq!(unchanged, tree.root().raw());
    let replaced = splice(String::new(), tree.root(), texts.map(|text| (text.span(), "\"short\"")).collect());
    assert_eq!(Tree::parse(&replaced).unwrap().root().size(), tree.root().size() - nested);
});
