//! What Gemini CLI saves in its view of the user's home.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::{Launch, write_json};
use crate::harness::Home;

fn view_of(launch: &Launch) -> PathBuf {
    Path::new(&launch.variables["GEMINI_CLI_HOME"]).join(".gemini")
}

fn save_later(file: &Path, text: &str, seconds: u64) {
    fs::write(file, text).unwrap();
    fs::File::open(file).unwrap().set_modified(SystemTime::now() + Duration::from_secs(seconds)).unwrap();
}

#[test]
fn what_gemini_saves_or_logs_out_of_reaches_the_real_home() {
    let home = Home::new();
    write_json(&home, ".gemini/oauth_creds.json", json!({}));
    home.write(".gemini/settings.json", "{\n  // Mine\n  \"theme\": \"dark\"\n}\n");
    Launch::start(&home, &["gemini"], &[]).finish();
    assert!(home.path(".gemini/oauth_creds.json").exists());

    let launch = Launch::start(&home, &["gemini"], &[("GEMINI_API_KEY", "dummy")]);
    let view = view_of(&launch);
    let settings = fs::read_to_string(view.join("settings.json")).unwrap();
    assert!(settings.contains("mcpServers") && settings.contains("gemini-api-key"));
    fs::write(view.join("settings.json"), settings.replace("dark", "light").replace("$WRING", "filled in")).unwrap();
    fs::write(view.join("GEMINI.md"), "A memory").unwrap();
    fs::remove_file(view.join("oauth_creds.json")).unwrap();
    launch.finish();
    let real = |name| fs::read_to_string(home.path(".gemini").join(name)).ok();
    assert_eq!(real("settings.json").unwrap(), "{\n  // Mine\n  \"theme\": \"light\"\n}\n");
    assert_eq!((real("GEMINI.md").as_deref(), real("oauth_creds.json")), (Some("A memory"), None));
}

#[test]
fn geminis_threshold_stays_out_of_the_users_settings() {
    for own in [json!({ "theme": "dark" }), json!({ "theme": "dark", "model": { "compressionThreshold": 0.7 } })] {
        let home = Home::new();
        write_json(&home, ".gemini/settings.json", own.clone());
        let launch = Launch::start(&home, &["--compact-at", "167000", "gemini"], &[]);
        let view = view_of(&launch).join("settings.json");
        let settings = fs::read_to_string(&view).unwrap();
        assert!(settings.contains("0.15926"), "{settings}");
        fs::write(view, settings.replace("dark", "light")).unwrap();
        launch.finish();
        let saved: Value =
            serde_json::from_reader(fs::File::open(home.path(".gemini/settings.json")).unwrap()).unwrap();
        assert_eq!(saved.to_string(), own.to_string().replace("dark", "light"));
    }
}

#[test]
fn settings_saved_in_the_view_and_in_the_home_are_both_kept() {
    for (in_view, in_home) in [(10, 20), (20, 10)] {
        let home = Home::new();
        let real = home.write(".gemini/settings.json", r#"{"theme": "dark", "old": 1}"#).path(".gemini/settings.json");
        let launch = Launch::start(&home, &["gemini"], &[]);
        let view = view_of(&launch).join("settings.json");
        let mut saved: Value = serde_json::from_slice(&fs::read(&view).unwrap()).unwrap();
        saved["theme"] = "light".into();
        saved.as_object_mut().unwrap().remove("old");
        save_later(&view, &saved.to_string(), in_view);
        save_later(&real, r#"{"theme": "dark", "old": 1, "vim": true}"#, in_home);
        let open = fs::File::open(&real).unwrap();
        launch.finish();
        assert_eq!(fs::read_to_string(&real).unwrap(), r#"{"theme": "light", "vim": true}"#);
        assert_ne!(open.metadata().unwrap().ino(), real.metadata().unwrap().ino(), "it is replaced in one step");
    }
}

#[test]
fn of_a_file_saved_in_both_places_the_newer_has_the_name_and_the_other_is_beside_it() {
    for (in_view, in_home, expected) in [(10, 20, ["home", "view"]), (20, 10, ["view", "home"])] {
        let home = Home::new();
        let launch = Launch::start(&home, &["gemini"], &[]);
        save_later(&view_of(&launch).join("GEMINI.md"), "view", in_view);
        save_later(&home.path(".gemini/GEMINI.md"), "home", in_home);
        assert!(String::from_utf8(launch.finish().stderr).unwrap().contains("GEMINI.md.conflict-1"));
        let read = |name| fs::read_to_string(home.path(".gemini").join(name)).unwrap();
        assert_eq!(["GEMINI.md", "GEMINI.md.conflict-1"].map(read), expected);
    }
}
