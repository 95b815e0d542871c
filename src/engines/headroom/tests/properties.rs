use proptest::prelude::*;

use super::*;
use crate::ccr::Query;
use crate::json::{Tree, Type};

/// Documents with runs of like objects, awkward strings and repeats.
pub fn value() -> impl Strategy<Value = Value> {
    let text = prop_oneof![r#"[a1 ,="\\\n東$.\-\[]{0,4}"#, "null|true|1.0|-", "/home/dev/projects/shop/[ab]{1,2}"];
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (0..3).prop_map(Value::from),
        text.prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 120, 12, |inner| {
        let object = prop::collection::vec(("[abc]|a.b", inner.clone()), 0..5).prop_map(Value::from_iter);
        prop_oneof![
            prop::collection::vec(inner, 0..4).prop_map(Value::from),
            prop::collection::vec(object.clone(), 2..12).prop_map(Value::from),
            (object.clone(), object.clone(), 2..12_usize).prop_map(|(usual, odd, count)| array(count, |n| if n == 1 {
                odd.clone()
            } else {
                usual.clone()
            })),
            prop::collection::vec(("[k-z]", object.clone()), 1..12).prop_map(Value::from_iter),
            object,
        ]
    })
}

fn lay_out(value: &Value) -> String {
    let text = value.to_string();
    super::super::layout::write(Tree::parse(&text).unwrap().root(), None, "").text
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty())
}

proptest! {
    #![proptest_config(crate::testing::seeded(400))]

    #[test]
    fn the_layout_gives_the_value_back(value in value()) {
        let out = lay_out(&value);
        prop_assert_eq!(decode::json(&out), value, "{}", out);
    }

    #[test]
    fn a_column_of_paths_is_given_back(names in prop::collection::vec(r#"[a1 "\\/,-]{0,4}"#, 2..20)) {
        let value = array(names.len(), |n| json!({"n": n, "at": {"file": format!("/home/dev/projects/shop/{}", names[n])}}));
        prop_assert_eq!(decode::json(&lay_out(&value)), value);
    }

    #[test]
    fn every_marker_stands_for_an_exact_array(value in value(), sample_rows in 0..3_usize) {
        let text = pretty(&value);
        let Some(rewrite) = run(&Headroom { sample_rows }, Kind::Json, &text, true) else { return Ok(()) };
        let tree = Tree::parse(&text).unwrap();
        prop_assert_eq!(rewrite.text.contains("ionizer"), rewrite.loss != Loss::None);
        for part in parts(&rewrite) {
            let array = tree.root().descendants().find(|value| value.kind() == Type::Array && value.raw() == part);
            let hash = Original::new("local", part.into()).hash;
            let marker = format!("/{} rows; full → CCR retrieve hash={hash}", array.unwrap().elements().count());
            prop_assert!(rewrite.text.contains(&marker));
        }
    }

    #[test]
    fn any_text_is_survived_and_a_table_keeps_its_words(text in r#"(a,b|a \| b|a  b|│a│b│)\n(--  --\n|--\+--\n)?([a1東 ,|│"\t\r-]{0,9}\n){0,14}"#) {
        run(&Headroom { sample_rows: 1 }, Kind::Table, &text, true);
        let _ = Query { field: Some("b".into()), value: Some("1".into()), ..Query::default() }.apply(&text);
        if let Some(rewrite) = run(&Headroom::default(), Kind::Table, &text, false) {
            prop_assert_eq!(words(&rewrite.text).collect::<Vec<_>>(), words(&text).collect::<Vec<_>>());
        }
    }
}
