//! Queries on an original. The first line is the query, as in a URL.

#![no_main]

use tokenwring::ccr::{Hash, Query};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (query, original) = text.split_once('\n').unwrap_or((text, ""));
    assert!(Hash::found_in(text).all(|hash| hash.to_string().parse::<Hash>().is_ok_and(|again| again == hash)));
    let Ok(query) = serde_urlencoded::from_str::<Query>(query) else { return };
    let answer = query.apply(original);
    assert_eq!(answer, query.apply(original));
    if query == Query::default() {
        assert_eq!(answer.unwrap(), original);
    }
});
