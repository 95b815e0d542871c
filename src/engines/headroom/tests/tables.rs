use super::*;

fn psql(count: usize) -> String {
    let row = |n: usize| format!(" {n:>4} | {:<9} | {:>6} | {:>4}", ["New York", "a", ""][n % 3], n * 7, n % 9);
    format!(
        "  id  | city      | cents  | n\n------+-----------+--------+------\n{}({count} rows)\n",
        crate::testing::lines(count, row)
    )
}

#[test]
fn a_sql_table_loses_its_padding_and_keeps_its_empty_cells_and_footer() {
    assert_shows(
        &shown(Kind::Table, &psql(20)),
        &["id|city|cents|n\n0|New York|0|0\n1|a|7|1\n2||14|2\n", "\n(20 rows)"],
    );
    assert_shows(
        &shown(Kind::Table, &psql(900)),
        &["id|city|cents|n\n0|", "[… rows 101-800]\n800||5600|8\n", "\n(900 rows)"],
    );
}

#[test]
fn short_csv_stays_as_it_is() {
    let csv = format!("id,region\n{}", crate::testing::lines(30, |id| format!("{id},europe-west1")));
    assert_eq!(run(&Headroom::default(), Kind::Table, &csv, true), None);
}

#[test]
fn a_range_is_given_only_where_it_holds_however_the_cells_are_read() {
    let row = |n: usize| {
        format!(
            "{n};3.{};{},5;2025-03-01T10:00{}",
            2 + n % 23,
            if n == 300 { 912 } else { n % 29 },
            ["Z", "+09:00"][n % 2]
        )
    };
    let rewrite = shown(Kind::Table, &format!("id;sdk;took;at\n{}", crate::testing::lines(600, row)));
    assert_shows(&rewrite, &["id 0 to 599", "sdk varied", "took 0,5 to 912,5 (row 301: id=300);", "\n300;3.3;912,5;"]);
    assert!(!rewrite.text.contains("Z to") && !rewrite.text.contains("00 to"));
}

#[test]
fn where_no_range_is_given_the_rows_with_the_least_and_greatest_stay() {
    let row = |n: usize| format!("{n},{}", (100 + n.abs_diff(250)) as f64 / 4.0);
    let rewrite = shown(Kind::Table, &format!("id,total\n{}", crate::testing::lines(600, row)));
    assert_shows(&rewrite, &["total varied", "\n250,25\n"]);
}

#[test]
fn long_csv_keeps_its_ends_and_its_unusual_rows() {
    let row = |n: usize| match n {
        300 => "300,-999.0,sun\r\n".to_owned(),
        500 => "500,7.5,\"hail,\nthen sun\"\r\n".to_owned(),
        _ => format!("{n},{}.5,{}\r\n", n % 30, ["sun", "rain"][n % 2]),
    };
    let text = format!("\u{feff}day,temp,sky\r\n{}", (1..=900).map(row).collect::<String>());
    let rewrite = shown(Kind::Table, &text);
    let odd = "[… rows 101-299]\n300,-999.0,sun\n[… rows 301-499]\n500,7.5,\"hail,\nthen sun\"\n[… rows 501-800]\n801,";
    assert_shows(
        &rewrite,
        &["day,temp,sky\n1,1.5,rain\n", "kept 202/900 rows", "temp -999.0 (row 300: day=300) to 29.5", odd],
    );
    assert_eq!(parts(&rewrite), [text]);
}

#[test]
fn a_table_is_sampled_only_where_its_lines_are_sure_to_be_one_results_rows() {
    let rows = crate::testing::lines(600, |n| format!("{}|{}", crate::testing::name(n), ["paid", "sent"][n % 2]));
    let after = |command: &str, text: &str| edit(&Headroom::default(), &Block::from_shell(command, text), true);
    let (query, headed) = ("sqlite3 -header a.db 'select * from o'", format!("name|status\n{rows}"));
    assert_shows(&after(query, &headed).unwrap(), &["All 600 rows", "status paid×300, sent×300"]);
    assert_shows(&after("sqlite3 a.db 'select * from o;'", &rows).unwrap(), &["All 600 rows", "column2 paid×300"]);
    assert_eq!(after("sqlite3 a.db 'select * from o'", &headed), None);
    assert_eq!(after("sqlite3 -header a.db 'select * from o; select * from p'", &headed), None);
    assert_eq!(after(&format!("{query} && {query}"), &headed), None);
    assert_eq!(after(query, &format!("{headed}a|two\nlines\nb|paid\n")), None);
}

#[test]
fn two_framed_results_do_not_become_one_table() {
    let framed = format!("+----+----+\n| id | n  |\n+----+----+\n{}+----+----+\n", "| 1  | 2  |\n".repeat(5));
    assert_shows(&shown(Kind::Table, &framed), &["id|n\n1|2\n"]);
    assert_eq!(run(&Headroom::default(), Kind::Table, &framed.repeat(2), true), None);
}
