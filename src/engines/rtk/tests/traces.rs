//! Stack traces and compilers' notes.

use super::*;

#[test]
fn a_python_trace_keeps_the_users_frames_and_the_one_that_raised() {
    let frame = |n| {
        format!(
            "  File \"/env/site-packages/web/{}.py\", line 9, in call\n    return app(scope)\n           ^^^^^^^^^^",
            name(n)
        )
    };
    let own = "  File \"shop/cart.py\", line 31, in total\n    return  rate(code)\n";
    let shown = shrink(&format!("Traceback (most recent call last):\n{0}{own}{0}KeyError: 'X'\n", lines(8, frame)));
    assert_shows(&shown, &[&format!("[… 8 library frames]\n{own}[… 7 library frames]\n"), &name(7), "KeyError: 'X'"]);
}

#[test]
fn the_frames_of_pythons_importer_fold_in_a_short_trace() {
    let importer = lines(9, |n| format!("<frozen importlib._bootstrap>:11{n}4: in _find_and_load\n    ???"));
    let own = "shop/cart.py:3: in <module>\n    import rates\nE   ModuleNotFoundError: No module named 'rates'\n";
    assert_eq!(shrink(&format!("{importer}{own}")), format!("[… 9 library frames]\n{own}"));
}

#[test]
fn other_languages_traces_keep_their_causes_and_the_users_frames() {
    let cases = [
        ("\tat org.junit.runner.Runner.NAME(Runner.java:137)", "\tat com.example.Cart.total(Cart.java:6)"),
        ("    at NAME (/srv/node_modules/express/lib/layer.js:95:5)", "    at total (/srv/cart.js:7:38)"),
        ("\tfrom /var/lib/gems/rack/lib/rack.rb:15:in `NAME'", "\tfrom cart.rb:4:in `total'"),
        (
            "net/http.NAME(0xc000120000)\n\t/usr/local/go/src/net/http/server.go:2136 +0x29",
            "main.total()\n\t/srv/cart.go:9 +0x1d",
        ),
        (
            "   3: core::ops::NAME\n      at /rustc/59807616/library/core/src/ops.rs:250:5",
            "   4: cart::total\n      at ./src/cart.rs:2:5",
        ),
        ("#3 /srv/vendor/slim/App.php(209): Slim\\App->NAME()", "#4 /srv/src/Cart.php(12): Cart->total()"),
    ];
    for (library, own) in cases {
        let frames = lines(12, |n| library.replace("NAME", &name(n)));
        let shown = shrink(&format!("it broke\n{own}\n{frames}Caused by: no rate\n"));
        assert_eq!(shown, format!("it broke\n{own}\n[… 12 library frames]\nCaused by: no rate\n"));
    }
}

#[test]
fn recursion_keeps_its_ends() {
    let shown = shrink(&lines(50, |n| format!("#{n}  0x0000555555555199 in walk (depth={n}) at tree.c:5")));
    assert_shows(&shown, &["(depth=0)", "[… 48 more frames at the same place]", "(depth=49)"]);
}

#[test]
fn notes_on_system_headers_fold_and_errors_in_them_stay() {
    let notes = lines(9, |n| {
        format!("/usr/include/c++/12/ostream:{n}1:7: note: candidate: {}\n  {n}1 |  put(x)\n     |  ^~~", name(n))
    });
    let (own, deep) = ("main.cpp:9:15: error: no match", "/usr/include/c++/12/ops.h:45:23: error: no order");
    assert_eq!(
        shrink(&format!("{own}\n{notes}{deep}\n")),
        format!("{own}\n[… 27 lines of compiler notes on library code]\n{deep}\n")
    );
}

#[test]
fn frames_stay_when_they_were_asked_for_or_are_too_few_to_pay_for_a_marker() {
    let trace =
        |count| format!("\tat a.B.c(B.java:1)\n{}", lines(count, |n| format!("\tat java.a.B.{}(B.java:2)", name(n))));
    assert_unchanged(&trace(2));
    assert_eq!(after("./run | grep java", &trace(30)), trace(30));
    assert_eq!(after("gradle run --full-stacktrace", &trace(30)), trace(30));
}

#[test]
fn a_lone_note_in_a_system_header_stays() {
    let excerpt =
        lines(6, |n| format!("   3{n} |   return {}(__s, __USE_FORTIFY_LEVEL - 1,\n      |          ^~~~~~", name(n)));
    assert_unchanged(&format!("/usr/include/bits/stdio2.h:30:10: note: output between 12 and 22 bytes\n{excerpt}"));
}
