//! `wring compress` and `wring retrieve`.

use serde_json::Value;

use crate::harness::{Chat, Home, failing_pytest, hash_in, rows};

#[test]
fn the_commands_share_one_store_with_the_sidecar_up_or_down() {
    let (home, first, second) = (Home::new(), failing_pytest(200), rows(1_000));
    let while_down = home.stdout(&["compress", "--command", "pytest -v"], &first);
    assert!(while_down.contains("assert 499 == 0") && while_down.len() < first.len() / 4);

    let sidecar = home.serve(&[]);
    let while_up = home.stdout(&["compress"], &second);
    assert_eq!(sidecar.get("/v1/stats").json()["requests"], 1);
    assert_eq!(home.stdout(&["retrieve", &hash_in(&while_down)], ""), first);
    assert!(
        home.stdout(&["retrieve", &hash_in(&while_down), "--grep", r"total\[150\] P"], "").contains("[150] PASSED")
    );
    drop(sidecar);
    assert_eq!(home.stdout(&["retrieve", &hash_in(&while_up)], ""), second);
    assert!(home.failure(&["retrieve", &"0".repeat(24)]).contains("no original has hash"));
}

#[test]
fn a_request_file_is_compressed_as_a_request_however_it_was_saved() {
    let (home, body) = (Home::new(), Chat::new().shell("pytest -v", &failing_pytest(200)).body());
    home.write("clean.json", body.to_string()).write("saved.json", format!("\u{feff}{body:#}\n").replace('\n', "\r\n"));
    let [clean, saved] = ["clean.json", "saved.json"]
        .map(|file| serde_json::from_str::<Value>(&home.stdout(&["compress", file], "")).unwrap());
    assert!(Chat::results(&clean)[0].contains("hash="));
    assert_eq!(clean, saved);
}

#[test]
fn a_broken_request_file_passes_unchanged_with_the_cause() {
    let body = Chat::new().shell("pytest -v", &failing_pytest(200)).body().to_string();
    let broken = format!("{},}}", &body[..body.len() - 1]);
    let output = Home::new().run(&["compress"], &broken);
    assert_eq!((output.status.code(), &*output.stdout), (Some(1), broken.as_bytes()));
    assert!(String::from_utf8_lossy(&output.stderr).contains("expected a key in double quotes at byte"));
}

#[test]
fn input_that_cannot_be_compressed_is_not_lost() {
    let home = Home::new();
    for (arguments, input, cause) in [
        (["compress"].as_slice(), b"caf\xe9 au lait\n".as_slice(), "not UTF-8"),
        (&["compress", "--pipeline", "missing.yaml"], b"hello\n", "missing.yaml"),
    ] {
        let output = home.run(arguments, input);
        assert_eq!((output.status.code(), &*output.stdout), (Some(1), input));
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause));
    }
    assert_eq!(home.stdout(&["compress"], ""), "");
}
