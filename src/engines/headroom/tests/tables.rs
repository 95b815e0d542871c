use super::*;

#[test]
fn sql_clients_lose_their_padding_and_keep_their_footer() {
    let psql = " id | city     | n\n----+----------+---\n  1 | New York |\n 22 | 東京     | 5\n(2 rows)\n";
    assert_eq!(shown(Kind::Table, psql).text, "id,city,n\n1,New York,\n22,東京,5\n(2 rows)\n");
    let mysql = "+----+------+\n| id | name |\n+----+------+\n|  1 | --   |\n| -- | --   |\n+----+------+\n";
    assert_eq!(shown(Kind::Table, mysql).text, "id name\n1 --\n-- --");
    let boxed = "┌────┬──────┐\n│ id │ name │\n├────┼──────┤\n│ 1  │ a, b │\n└────┴──────┘\n";
    assert_eq!(shown(Kind::Table, boxed).text, "id|name\n1|a, b");
}

#[test]
fn aligned_columns_are_cut_by_place_so_an_empty_cell_shifts_nothing() {
    let text = "id  city        n  \n--  ----------  ---\n1               7  \n2   東京  都    8  \n3   Oslo\n";
    assert_eq!(shown(Kind::Table, text).text, "id,city,n\n1,,7\n2,東京  都,8\n3,Oslo,");
}

#[test]
fn a_row_with_a_bar_in_a_cell_stays_as_it_was() {
    let text = " id     | pattern\n--------+--------\n      1 | a|b\n      2 | c\n";
    assert_eq!(shown(Kind::Table, text).text, "id|pattern\n      1 | a|b\n2|c");
}

#[test]
fn short_csv_changes_only_to_state_a_constant_once() {
    let csv = |region: fn(usize) -> usize| -> String {
        let rows = (0..30).map(|id| format!("{id},europe-west{},\"a,{id}\"\n", region(id)));
        ["id,region,note\n".to_owned()].into_iter().chain(rows).collect()
    };
    assert_eq!(run(&Headroom::default(), Kind::Table, &csv(|id| id), true), None);
    let start = "[more columns, the same in every row shown: region=europe-west1]\nid,note\n0,\"a,0\"\n";
    assert!(shown(Kind::Table, &csv(|_| 1)).text.starts_with(start));
}

#[test]
fn long_csv_keeps_its_ends_its_outliers_and_its_damaged_rows() {
    let row = |n: usize| match n {
        300 => "300,-999.0,sun\r\n".to_owned(),
        400 => "disk full\r\n".to_owned(),
        500 => "500,7.5,\"hail,\nthen sun\"\r\n".to_owned(),
        _ => format!("{n},{}.5,{}\r\n", n % 30, ["sun", "rain"][n % 2]),
    };
    let text = format!("\u{feff}day,temp,sky\r\n{}", (1..=900).map(row).collect::<String>());
    let rewrite = shown(Kind::Table, &text);
    let odd = "row 300: 300,-999.0,sun\nrow 400: disk full\nrow 500: 500,7.5,\"hail,\nthen sun\"\n[rows 801-900]\n801,";
    assert_shows(&rewrite, &["day,temp,sky\n1,1.5,rain\n", "kept 203/900 rows", "temp -999.0 to 29.5", odd]);
    assert_eq!(parts(&rewrite), [text]);
}
