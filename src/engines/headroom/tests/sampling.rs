use super::*;
use crate::ccr::Query;

/// Numbers from 0 to 1 that are the same on every run.
fn random(mut state: u64) -> impl FnMut() -> f64 {
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1_u64 << 53) as f64
    }
}

fn uniform(count: usize, seed: u64) -> Value {
    let mut random = random(seed);
    array(count, |id| {
        let status = ["ok", "error", "pending"][id % 3];
        json!({
            "id": id,
            "name": format!("user-{id}"),
            "status": status,
            "price": (random() * 10_000.0).round() / 100.0,
            "age": (0..6).map(|_| random() * 10.0).sum::<f64>().round(),
            "group": format!("g{}", (random() * 100.0) as u32),
            "key": format!("{:x}", (random() * 1e15) as u64),
            "manager": if id % 7 == 0 { Value::Null } else { json!(id % 40) },
        })
    })
}

#[test]
fn ten_thousand_uniform_rows_keep_exactly_two_hundred() {
    for seed in 1..=3 {
        let text = uniform(10_000, seed).to_string();
        let rewrite = shown(Kind::Json, &text);
        let marker = Original::new("local", text.as_str().into()).ionizer(200, 10_000);
        assert_shows(&rewrite, &[&marker, "\n99 user-99 ", "[… rows 101-9900]", "\n9900 user-9900 "]);
        assert_eq!(parts(&rewrite), [text]);
        assert_eq!(rewrite.text.matches(" user-").count(), 200);
    }
}

#[test]
fn twice_the_sample_keeps_every_row_and_one_more_does_not() {
    assert_eq!(shown(Kind::Json, &uniform(200, 1).to_string()).loss, Loss::None);
    assert_shows(&shown(Kind::Json, &uniform(201, 1).to_string()), &["kept 200/201 rows"]);
}

#[test]
fn nothing_is_dropped_where_nothing_can_be_retrieved() {
    let rewrite = run(&Headroom::default(), Kind::Json, &uniform(500, 1).to_string(), false).unwrap();
    assert_eq!((rewrite.text.matches(" user-").count(), rewrite.loss), (500, Loss::None));
}

#[test]
fn each_kind_of_oddity_is_kept_under_the_number_that_retrieves_it() {
    let oddities = [
        ("status", json!("refunded")),
        ("price", json!(-999)),
        ("price", json!("n/a")),
        ("price", Value::Null),
        ("name", json!("KeyError: 'cart'")),
        ("name", json!("long ".repeat(40))),
        ("retry", json!({"after": 30})),
    ];
    for (field, value) in oddities {
        let mut rows = uniform(1_000, 1);
        rows[612][field] = value;
        let rewrite = shown(Kind::Json, &pretty(&json!({"data": {"users": rows}})));
        assert_shows(
            &rewrite,
            &["kept 201/1000 rows", "and 1 unusual", "\n[… rows 101-612]\n612 ", "\n[… rows 614-900]\n"],
        );
        let found = Query { rows: Some("613".into()), ..Query::default() }.apply(parts(&rewrite)[0]).unwrap();
        assert_eq!(serde_json::from_str::<Value>(&found).unwrap(), json!([rows[612]]));
    }
}

#[test]
fn many_errors_are_bounded_and_do_not_crowd_out_an_outlier() {
    let mut rows = array(10_000, |id| json!({"id": id, "ms": id % 90, "status": if id % 40 == 7 { 503 } else { 200 }}));
    rows[9_000]["ms"] = json!(31_000);
    let wanted = ["kept 260/10000", "there are more", "-9000]\n9000 31000", "status 200×9750, 503×250"];
    assert_shows(&shown(Kind::Json, &rows.to_string()), &wanted);
}

#[test]
fn the_one_negative_amount_stays_however_small() {
    let rows = array(900, |id| json!({"id": id, "total": if id == 437 { -3 } else { id as i64 * 37 % 500 }}));
    assert_shows(&shown(Kind::Json, &rows.to_string()), &["kept 201/900", "\n437 -3\n"]);
}

#[test]
fn an_outage_that_neither_end_shows_has_examples() {
    let rows =
        array(2_000, |id| json!({"id": id, "state": if (900..1_400).contains(&id) { "failed" } else { "done" }}));
    assert_shows(
        &shown(Kind::Json, &rows.to_string()),
        &["[… rows 101-899]\n899 done\n900 failed\n", "\n1399 failed\n1400 done\n", "done×1500, failed×500"],
    );
}

#[test]
fn facts_are_counted_over_every_row_and_keep_their_spelling() {
    let id = |n: usize| 9_007_199_254_740_992 + n as u64;
    let day = |n: usize| format!("2025-01-{:02}", n % 28 + 1);
    let rows = array(402, |n| json!({"id": id(n), "n": n % 201, "day": day(n), "tag": (n % 2 == 0).then_some("東京")}));
    let facts = "All 402 rows: id 9007199254740992 to 9007199254741393, ascending; n 0 to 200, mean≈100.0; \
                 day 2025-01-01 to 2025-01-28; tag 東京×201, null×201]";
    assert_shows(&shown(Kind::Json, &rows.to_string()), &[facts]);
}

#[test]
fn scalars_tuples_and_json_lines_are_sampled_too() {
    let points = array(500, |n| json!([n, if n == 250 { 900 } else { n % 10 }]));
    let names = array(300, |n| json!(format!("n{n}")));
    let rewrite = shown(Kind::Json, &json!({"points": points, "names": names}).to_string());
    assert_shows(
        &rewrite,
        &["kept 201/500", "[… rows 101-250]\n[250 900]", "kept 200/300", "[… rows 101-200]\nn200 n201"],
    );
    assert_eq!(parts(&rewrite), [points.to_string(), names.to_string()]);

    let lines: String = (0..400).map(|n| format!("{{\"sku\": {n}, \"qty\": {}}}\r\n", n % 5)).collect();
    let rewrite = shown(Kind::Json, &lines);
    assert_shows(&rewrite, &["[JSON lines", "kept 200/400"]);
    assert_eq!(parts(&rewrite), [lines]);
}

#[test]
fn unlike_rows_are_not_sampled() {
    let rows = array(300, |n| json!({format!("setting{n}"): n}));
    assert_eq!(shown(Kind::Json, &pretty(&rows)).loss, Loss::None);
}

#[test]
fn with_no_rows_from_the_ends_the_marker_and_facts_remain() {
    let rewrite =
        run(&Headroom { sample_rows: 0 }, Kind::Json, &array(300, |id| json!({"id": id})).to_string(), true).unwrap();
    assert_shows(&rewrite, &["kept 0/300 rows", "All 300 rows: id 0 (row 1) to 299 (row 300)", "[… rows 1-300]"]);
}

#[test]
fn a_cut_string_beside_a_sampled_array_has_its_own_marker() {
    let text = json!({"thumbnail": "iVBORw0K".repeat(300), "rows": uniform(300, 1)}).to_string();
    let block = Block::from_shell("gh api report", &text);
    let mut document = crate::document::Document::new(block.clone().into());
    let context = Context { block: &block, may_cut: true, principal: "local" };
    Headroom::default().edit(&mut document.whole(true), &context).unwrap();
    assert!(document.is_cut());
    assert_eq!(&*document.samples()[0].text, uniform(300, 1).to_string());
}

#[test]
fn a_missing_id_and_a_pause_stay_and_the_facts_name_the_row_with_the_least() {
    let rows = array(900, |n| {
        let minute = n + if n >= 600 { 200 } else { 0 };
        let at = format!("2026-11-03T{:02}:{:02}:00Z", minute / 60, minute % 60);
        json!({"id": n + usize::from(n >= 300), "at": at, "free": if n == 450 { 38 } else { 40 + n * 7 % 31 }})
    });
    let wanted = ["kept 204/900", "]\n299 ", "\n301 ", "T09:59:00Z", "T13:20:00Z", "free 38 (row 451: id=451) to 70"];
    assert_shows(&shown(Kind::Json, &rows.to_string()), &wanted);
}
