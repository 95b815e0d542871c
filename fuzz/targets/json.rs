//! Our JSON reader against serde_json: the same texts are JSON, and hold the same strings.

#![no_main]

use serde::de::IgnoredAny;
use tokenwring::json::{Cause, Tree, Type, quote};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let is_json = serde_json::from_str::<IgnoredAny>(text).is_ok();
    let _ = Tree::parse_prefix(text);
    let tree = match Tree::parse(text) {
        Ok(tree) => tree,
        Err(error) => return assert!(!is_json || error.cause == Cause::TooDeep, "{error}"),
    };
    assert!(is_json);
    for value in tree.root().descendants() {
        assert_eq!(value.raw(), &text[value.span()]);
        assert!(serde_json::from_str::<IgnoredAny>(value.raw()).is_ok());
        if value.kind() == Type::String {
            let decoded = serde_json::from_str::<String>(value.raw()).ok();
            assert_eq!(value.as_str().as_deref(), decoded.as_deref());
            if let Some(decoded) = decoded {
                assert_eq!(serde_json::from_str::<String>(&quote(&decoded)).unwrap(), decoded);
            }
        }
    }
});
