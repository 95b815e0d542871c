//! `wring filters`, and users' own filters.

use crate::harness::{Home, hash_in};

/// The filter file of the manual, which these tests keep true.
fn manual_example() -> &'static str {
    let (_, rest) = include_str!("../../docs/filters.md").split_once("```yaml\n").unwrap();
    rest.split_once("```").unwrap().0
}

fn migration_log() -> String {
    let tables = ["users", "orders", "refunds", "carts", "coupons", "taxes", "parcels", "reviews", "stock", "prices"];
    let steps = tables.iter().flat_map(|table| [format!("create_{table}"), format!("index_{table}_by_owner")]);
    let applied: String =
        (1..).zip(steps).map(|(number, step)| format!("{number:03}_{step} already applied\n")).collect();
    format!("Migrating database shop\n{applied}021_gifts failed: column exists\n")
}

#[test]
fn the_builtin_filters_are_listed_and_pass_their_examples() {
    let home = Home::new();
    let list = home.stdout(&["filters", "list"], "");
    assert!(list.lines().any(|line| line.starts_with("pytest ") && line.contains("passing tests")), "{list}");
    assert!(home.stdout(&["filters", "test"], "").ends_with("examples passed\n"));
}

#[test]
fn a_named_filter_file_is_listed_tested_and_applied() {
    let home = Home::new();
    home.write("mine.yaml", manual_example());
    assert!(home.stdout(&["filters", "list", "--filters", "mine.yaml"], "").contains("applied (from mine.yaml)"));
    assert_eq!(home.stdout(&["filters", "test", "mine.yaml"], ""), "1 of 1 examples passed\n");

    let output = home.stdout(&["compress", "--filters", "mine.yaml"], migration_log());
    assert!(output.contains("[… 20 applied migrations]\n021_gifts failed: column exists\n"), "{output}");
    assert_eq!(home.stdout(&["retrieve", &hash_in(&output)], ""), migration_log());
}

#[test]
fn the_sidecar_applies_the_filters_that_it_was_started_with() {
    let home = Home::new();
    let _sidecar = home.write("mine.yaml", manual_example()).serve(&["--filters", "mine.yaml"]);
    assert!(home.stdout(&["compress"], migration_log()).contains("[… 20 applied migrations]"));
}

#[test]
fn a_filter_file_in_the_working_directory_is_not_loaded_unless_named() {
    let home = Home::new();
    home.write("filters.yaml", manual_example());
    assert!(!home.stdout(&["compress"], migration_log()).contains("applied migrations"));
}

#[test]
fn a_failing_example_fails_the_command_and_shows_its_output() {
    let home = Home::new();
    home.write("mine.yaml", manual_example().replace("gone: 001_users", "gone: 003_refunds"));
    let output = home.run(&["filters", "test", "mine.yaml"], "");
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(!output.status.success());
    assert!(report.starts_with("mine.yaml: filter `migrate`, example 1"), "{report}");
    assert!(report.contains("`003_refunds` should be gone") && report.contains("| 003_refunds failed"), "{report}");
}

#[test]
fn a_bad_or_missing_file_is_refused_by_name() {
    let home = Home::new();
    home.write("mine.yaml", manual_example().replace("detect:", "detects:"));
    let error = home.failure(&["serve", "--filters", "mine.yaml"]);
    assert!(error.contains("mine.yaml: filter `migrate`") && error.contains("unknown field `detects`"), "{error}");
    assert!(home.failure(&["filters", "test", "gone.yaml"]).contains("cannot read the filter file gone.yaml"));
}
