//! Test and coverage reports in XML.

use super::*;

fn passing(count: usize) -> String {
    (0..count)
        .map(|n| format!(r#"<testcase classname="tests.test_till" name="test_{}" time="0.001" />"#, name(n)))
        .collect()
}

#[test]
fn a_junit_report_on_one_line_keeps_all_that_did_not_pass() {
    let failed = r#"<testcase name="test_tax"><failure message="assert 2 &gt; 3">def test_tax():</failure></testcase>"#;
    let disabled = r#"<testcase name="Rounds" status="notrun" result="suppressed" />"#;
    let report = |first: &str, second: &str| {
        format!(
            r#"<?xml version="1.0"?><testsuites><testsuite tests="92">{first}{failed}{second}{disabled}</testsuite></testsuites>"#
        )
    };
    let shown = after("cat junit.xml", &report(&passing(60), &passing(30)));
    assert_eq!(shown, report("[… 60 passing testcase elements]", "[… 30 passing testcase elements]"));
}

#[test]
fn a_coverage_report_keeps_lines_that_are_missed_or_half_covered() {
    let line = |n| match n {
        50 => r#"<line number="50" hits="0"/>"#.to_owned(),
        90 => r#"<line number="90" hits="1" branch="true" condition-coverage="50% (1/2)"/>"#.to_owned(),
        _ => format!(r#"<line number="{n}" hits="1"/>"#),
    };
    let shown = after("cat coverage.xml", &format!("<coverage version=\"7\">\n{}</coverage>\n", lines(200, line)));
    assert_shows(&shown, &[&format!("{}\n[… 39 fully covered lines, from 51 to 89]\n{}\n", line(50), line(90))]);
}

#[test]
fn other_xml_and_a_part_of_a_report_stay_exact() {
    let properties = lines(200, |n| format!(r#"<property name="{}" value="2025-03-01T10:00:00"/>"#, name(n)));
    let project = format!("<project>\n{properties}</project>\n");
    assert_eq!(after("cat build.xml", &project), project);
    let report = format!("<testsuite>{}", passing(90));
    assert_eq!(after("head -c 9000 junit.xml", &report), report);
}

#[test]
fn a_report_is_folded_after_the_quiet_run_that_wrote_it_but_not_beside_another_file() {
    let report = format!("<testsuite>{}</testsuite>", passing(90));
    let shown = after("pytest --junitxml=r.xml >/dev/null; cat r.xml", &report);
    assert_eq!(shown, "<testsuite>[… 90 passing testcase elements]</testsuite>");
    for command in ["pytest -q >/dev/null; cat r.xml pom.xml", "cat r.xml; cat pom.xml; make -s"] {
        assert_eq!(after(command, &report), report);
    }
}
