//! Blocks, as clients send them.

use std::sync::Arc;

use proptest::prelude::*;
use serde_json::json;

use super::*;

const CODE: &str = "import os\n\ndef main():\n    home = os.environ['HOME']\n    return home\n";
const PATCH: &str = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n import os\n-x = 1\n+x = 2\n";

fn result(tool: &str, arguments: &str, text: &str) -> Block {
    Block::new(Arc::new(Origin::call(tool, arguments)), Outcome::default(), text)
}

fn kind(command: &str, output: &str) -> Kind {
    Block::from_shell(command, output).kind
}

fn log(lines: usize) -> String {
    (0..lines).map(|n| format!("2026-03-01 10:00:{:02} INFO served request {n}\n", n % 60)).collect()
}

/// A command's invocations, written out again.
fn understood(command: &Command) -> String {
    let words = |step: &Invocation| [vec![step.program.clone()], step.arguments.clone()].concat().join(" ");
    let pipeline =
        |first: &Invocation| [first].into_iter().chain(&first.pipes).map(words).collect::<Vec<_>>().join(" | ");
    command.invocations.iter().map(pipeline).collect::<Vec<_>>().join("; ")
}

#[test]
fn commands_are_understood_through_shells_and_runners() {
    for (line, expected) in [
        ("cd app && FORCE_COLOR=1 npx --yes jest -i 2>&1 | tail -n 20", "jest -i | tail -n 20"),
        ("/bin/bash -lc 'uv run --with rich python -m pytest -q || true'", "pytest -q"),
        ("sudo -u ci timeout -k 5 60 time ./bin/check", "check"),
        ("npm test; npm run lint; pnpm exec tsc; bundle exec rspec", "npm test; npm run lint; tsc; rspec"),
        ("cat > run.py <<'EOF'\ncat secret; (\nEOF\npoetry run python run.py", "python run.py"),
        ("for f in a b; do\n  wc -l \"$f\"\ndone | sort", "wc -l $f | sort"),
        ("(cd api && go vet) | head", "go vet | head"),
        ("make > build.log 2>&1; grep -c 'a|b' < build.log # count", "grep -c a|b build.log"),
        ("sed -n \"$(grep -n \"x\" a | cut -d: -f1),+9p\" a", "sed -n $(grep -n \"x\" a | cut -d: -f1),+9p a"),
        ("docker exec -u ci web cat app.py", "cat app.py"),
        ("ssh -p 2222 dev@example.com 'cd app && ls'", "ls"),
        ("cargo test \\\n  --lib |\n  tail", "cargo test --lib | tail"),
    ] {
        assert_eq!(understood(&Command::parse(line)), expected, "{line}");
    }
}

#[test]
fn every_clients_call_gives_its_command() {
    let script =
        r#"const r = await tools.exec_command({"cmd":"rg -n \"a b\" src","workdir":"/home/dev"}); text(r.output);"#;
    for (tool, arguments) in [
        ("Bash", json!({"command": "rg -n 'a b' src"}).to_string()),
        ("exec_command", json!({"cmd": "rg -n 'a b' src"}).to_string()),
        ("shell", json!({"command": ["bash", "-lc", "rg -n 'a b' src"]}).to_string()),
        ("shell", json!({"commands": ["cd app", "rg -n 'a b' src"]}).to_string()),
        ("shell", json!({"action": {"command": ["rg", "-n", "a b", "src"]}}).to_string()),
        ("exec", script.to_owned()),
        ("exec", json!({"input": script}).to_string()),
        ("exec", "const cmd = `rg -n 'a b' src`; await tools.exec_command({cmd});".to_owned()),
    ] {
        let command = Origin::call(tool, &arguments).command.expect(&arguments);
        assert_eq!(understood(&command), "rg -n a b src", "{arguments}");
    }
    let editor = Origin::call("str_replace_editor", r#"{"command": "view", "path": "a.py"}"#);
    assert_eq!((editor.command, editor.path.as_deref()), (None, Some("a.py")));
}

#[test]
fn wrappers_lose_only_their_bookkeeping() {
    for (raw, wrapped, exit_code) in [
        (
            "Chunk ID: f39d89\nWall time: 1.0 seconds\nProcess exited with code 2\nOriginal token count: 9\nOutput:\nbody\n",
            "Process exited with code 2\nbody\n",
            Some(2),
        ),
        (
            "Wall time: 1.0 seconds\nProcess running with session ID 758\nOutput:\nbody\n",
            "Process running with session ID 758\nbody\n",
            None,
        ),
        ("Script completed\nWall time 0.4 seconds\nOutput:\nbody\n", "Script completed\nbody\n", None),
        (r#"{"output":"body\n","metadata":{"exit_code":1,"duration_seconds":0.1}}"#, "Exit code: 1\nbody\n", Some(1)),
        (
            r#"{"chunk_id":"a1","exit_code":3,"output":"body\n"}"#,
            "{\"chunk_id\":\"a1\",\"exit_code\":3} output:\nbody\n",
            Some(3),
        ),
        ("<returncode>-9</returncode>\n<output>\nbody\n</output>", "Exit code -9\nbody\n", Some(-9)),
    ] {
        let block = result("", "", raw);
        assert_eq!((&*block.body, block.wrapper.wrap(&block.body).as_str()), ("body\n", wrapped));
        assert_eq!(block.outcome, Outcome { exit_code, failed: exit_code.is_some() });
        assert!(block.wrapper.has_bookkeeping());
    }
}

#[test]
fn codex_loses_its_echo_of_a_command_that_the_model_wrote() {
    let (echo, header) = ("Command: /bin/zsh -lc 'cat a.py\nls'\n", "Chunk ID: 1f\nWall time: 0.1 seconds\n");
    let raw = format!("{echo}{header}Process exited with code 0\nOutput:\n{CODE}");
    let own = result("exec_command", r#"{"cmd": "cat a.py\nls"}"#, &raw);
    assert_eq!(own.wrapper.wrap(&own.body), format!("Exit code 0\n{CODE}"));
    assert_eq!(result("write_stdin", r#"{"session_id": 7}"#, &raw).wrapper.wrap(""), "Exit code 0\n");
    let other = result("exec_command", r#"{"cmd": "cat b.py"}"#, &raw);
    assert_eq!((&*other.wrapper.wrap(""), &*other.body), (&*format!("{echo}Process exited with code 0\n"), CODE));
}

#[test]
fn mini_swe_agents_json_is_unescaped() {
    let call = |command: &str, raw: &str| result("bash", &json!({ "command": command }).to_string(), raw);
    let short =
        format!("{{\n  \"returncode\": 2,\n  \"output\": {}\n}}", json!(CODE).to_string().replace('\'', "\\u0027"));
    let block = call("cat a.py", &short);
    assert_eq!((&*block.body, block.kind, block.outcome.failed), (CODE, Kind::Source, true));
    assert_eq!(block.wrapper.wrap(""), "{\"returncode\":2} output:\n");
    assert_eq!(call("cat result.json", &short).body, short);

    let long = "{\n  \"returncode\": 0,\n  \"output_head\": \"a\\nb\",\n  \"output_tail\": \"y\\nz\",\n  \"elided_chars\": 77\n}";
    let block = call("make", long);
    assert_eq!(block.body, "a\nb\n[… 77 characters that the client left out] output_tail:\ny\nz");
    assert_eq!(block.original(), long);
}

#[test]
fn a_tool_reads_files_by_what_it_takes_and_returns() {
    let rows = json!({"entities": [{"name": "a"}, {"name": "b"}, {"name": "c"}]}).to_string();
    assert_eq!(result("mcp__memory__read_graph", "{}", &rows).kind, Kind::Json);
    assert_eq!(
        result("read_query", r#"{"query": "SELECT t.* FROM t"}"#, &format!("[{}]", ["{'a': None}"; 5].join(", "))).kind,
        Kind::Json
    );
    for (arguments, text) in [(r#"{"name": "data/seed.json"}"#, &*rows), (r#"{"fileId": 7}"#, &rows), ("{}", CODE)] {
        assert_eq!(result("mcp__drive__read", arguments, text).kind, Kind::Source, "{arguments}");
    }
}

#[test]
fn success_is_one_short_line() {
    for raw in ["<returncode>0</returncode>\n<output>\nok\n</output>", "Process exited with code 0\nOutput:\nok\n"] {
        let block = result("", "", raw);
        assert_eq!((block.wrapper.wrap(&block.body).as_str(), block.outcome.failed), ("Exit code 0\nok\n", false));
    }
}

#[test]
fn exit_codes_reminders_and_trust_tags_stay_outside_the_body() {
    for (raw, exit_code) in [
        ("Exit code 1\nbody\n\n<system-reminder>\nBe careful.\n</system-reminder>\n", Some(1)),
        ("<system-reminder>Partial view.</system-reminder>\n\nbody", None),
        ("<untrusted_context>\nOutput: body\nExit Code: 4\nProcess Group PGID: 77\n</untrusted_context>", Some(4)),
        ("<path>a.py</path>\n<type>file</type>\n<content>\nbody\n(End of file - total 1 lines)\n</content>", None),
        ("OBSERVATION:\nbody\n[The command completed with exit code 0.]\n[Current working directory: /app]", Some(0)),
        ("body\nCommand exited with code 7", Some(7)),
        ("Exit code 1\n<warning>\nToo long.\n</warning><output_head>\nbody\n</output_tail>", Some(1)),
        ("<tool_use_error>body</tool_use_error>", None),
    ] {
        let block = result("", "", raw);
        assert_eq!((&*block.body, block.outcome.exit_code), ("body", exit_code), "{raw}");
        assert_eq!(block.wrapper.wrap("body"), raw);
    }
}

#[test]
fn an_mcp_result_is_unescaped_down_to_its_text() {
    let rows = json!([{"city": "Zürich", "note": "it's cold, and stays so until the end of the week"}]).to_string();
    let inner = json!({"content": [{"type": "text", "text": rows}], "structuredContent": {"result": rows}});
    let escaped = format!("{inner:#}").replace('\\', "\\\\").replace('\n', "\\n").replace('\'', "\\'");
    let block =
        result("call", "{}", &format!("meta=None content=[TextContent(type='text', text='{escaped}')] isError=False"));
    assert_eq!((&*block.body, block.kind), (rows.as_str(), Kind::Json));
    assert!(block.original().contains(&escaped));
    assert!(block.wrapper.wrap("").ends_with("{\"result\": (the same text)}}\n)] isError=False"));
}

#[test]
fn a_file_that_looks_like_a_wrapper_is_not_unescaped() {
    let file = r#"{"output":"a\nb","metadata":{"exit_code":0}}"#;
    let under_header = result("shell", r#"{"command": "cat reply.json"}"#, &format!("Exit code: 0\nOutput:\n{file}"));
    assert_eq!(&*under_header.body, file);
    let read = result("read", r#"{"path": "reply.json"}"#, file);
    assert_eq!(read.wrapper.wrap(&read.body), file);
}

#[test]
fn whatever_prints_a_file_gives_source() {
    for command in [
        "cat page.html",
        "cat Makefile && make test",
        "pytest -q; sed -n '1,900p' app.py",
        "tail -n 500 app.log",
        "cat app.log | head -500",
        "git show HEAD~2:notes.txt",
        "find . -name '*.md' | xargs cat",
        "for f in conf/*.ini; do echo \"== $f\"; cat $f; done; ls",
    ] {
        assert_eq!(kind(command, &log(500)), Kind::Source, "{command}");
    }
    for tool in [
        "Read",
        "read_file",
        "mcp_shell_read_file",
        "mcp__files__read_text_file",
        "str_replace_editor",
        "Edit",
        "get_file_contents",
    ] {
        assert_eq!(result(tool, r#"{"path": "app.log"}"#, &log(500)).kind, Kind::Source, "{tool}");
    }
    assert_eq!(result("exec", "text(await tools.mcp__files__read_file({path}))", "[1, 2]").kind, Kind::Source);
    assert_eq!(result("write_stdin", r#"{"chars": "cat notes.md\n"}"#, &log(500)).kind, Kind::Source);
    assert_eq!(kind("./show.sh", CODE), Kind::Source);
    assert_eq!(kind("./show.sh", "  7\tone\n  8\ttwo\n  9\tthree\n"), Kind::Source);
    for text in [CODE, "[server]\nport = 80\n", "services:\n  web:\n    image: app\n", "# Notes\n\nSome words.\n"] {
        assert_eq!(result("", "", text).kind, Kind::Source, "{text}");
    }
}

#[test]
fn a_file_is_source_however_it_arrives() {
    let hosts: String = (0..300).map(|n| format!("10.0.0.{n:<5} node{n}\n")).collect();
    for command in [
        "curl -s https://raw.example.com/infra/main/hosts",
        "curl -sL example.com/hosts",
        "curl -s http://localhost:3000/infra/raw/main/hosts",
        "wget -qO- https://example.com/hosts | head -900",
        "aws s3 cp s3://infra/hosts -",
        "gcloud storage cat gs://infra/hosts",
        "az storage blob download -c infra -n hosts",
        "hdfs dfs -cat /infra/hosts",
        "gzip -dc hosts.md.gz",
        "zstdcat hosts.zst",
        "7z x -so infra.7z hosts",
        "kubectl get secret a -o jsonpath={.data.hosts} | base64 -d",
        "git archive HEAD hosts | tar -xO",
        "gh gist view 1a2b --raw",
        "p4 print -q //infra/hosts",
        "jj file show hosts",
        "scp box:hosts /dev/stdout",
    ] {
        assert_eq!(kind(command, &hosts), Kind::Source, "{command}");
    }
    assert_eq!(result("WebFetch", r#"{"url": "https://gist.example.com/dev/1a2b/raw"}"#, &hosts).kind, Kind::Source);
    assert_eq!(kind("curl -s https://raw.example.com/site/main/index.html", "<html><p>Hi</p></html>"), Kind::Source);
    for command in
        ["zcat app.log.2.gz", "curl -fsSLO https://example.com/a.sh && ./a.sh", "curl -s localhost/health; make"]
    {
        assert_eq!(kind(command, &log(500)), Kind::Log, "{command}");
    }
}

#[test]
fn only_a_large_dump_is_data() {
    let rows: Vec<_> = (0..900).map(|id| json!({"id": id, "name": "x"})).collect();
    let csv: String =
        ["id,name\n".to_owned()].into_iter().chain((0..900).map(|id| format!("{id},\"a, b\"\n"))).collect();
    assert_eq!(kind("cat app.log.1", &log(500)), Kind::Log);
    assert_eq!(kind("cat catalog", &log(500)), Kind::Source);
    assert_eq!(kind("cat app.jsonl", &"{\"level\":\"info\",\"msg\":\"up\"}\n".repeat(500)), Kind::Log);
    assert_eq!(kind("cat rows.json", &json!(rows).to_string()), Kind::Json);
    assert_eq!(kind("cat rows.csv", &csv), Kind::Table);
    assert_eq!(kind("cat app.log", &log(5)), Kind::Source);
    assert_eq!(kind("cat rows.json", &json!(rows[..300]).to_string()), Kind::Source);
    for command in ["cat rows.json | jq .", "cat rows.json | python -m json.tool"] {
        assert_eq!(kind(command, &json!(rows[..300]).to_string()), Kind::Source);
        assert_eq!(kind(command, &json!(rows).to_string()), Kind::Json);
    }
    assert_eq!(kind("cat LICENSE", &"Permission is granted.\n".repeat(500)), Kind::Source);
}

#[test]
fn patches_and_hits_stay_exact_among_other_output() {
    assert_eq!(kind("./report.sh", &(log(500) + PATCH + &log(500))), Kind::Diff);
    assert_eq!(kind("git diff; rg -n x", &format!("{PATCH}a.py:2:x = 2\n")), Kind::Source);
    assert_eq!(kind("git diff | grep '^[+-]'", "-x = 1\n+x = 2\n"), Kind::Source);
    assert_eq!(kind("ls && grep -A3 main app.py", CODE), Kind::Search);
    assert_eq!(kind("rg -l main", "a.py\nb.py\n"), Kind::Log);
    assert_eq!(kind("pytest | grep FAILED", "FAILED a.py::test_a\n"), Kind::Log);
}

#[test]
fn pages_help_and_messages_are_for_reading() {
    assert_eq!(kind("curl -s http://example.com", "<!DOCTYPE html>\n<html><p>Hi</p></html>"), Kind::Html);
    assert_eq!(kind("curl -s http://example.com/main.py", CODE), Kind::Source);
    assert_eq!(kind("tool --help", "Usage: tool [OPTIONS]\n"), Kind::Prose);
    let message = Block::new(Arc::new(Origin::speaker(Role::User)), Outcome::default(), "Exit code 1\nWhy?");
    assert_eq!((message.kind, &*message.body), (Kind::Prose, "Exit code 1\nWhy?"));
}

#[test]
fn retrieved_originals_answers_and_reports_are_verbatim() {
    for (tool, arguments) in [
        ("ccrRetrieve", "{}"),
        ("mcp__wring__ccrRetrieve", "{}"),
        ("mcp_wring_ccr_retrieve", "{}"),
        ("call_tool", r#"{"tool_name": "ccrRetrieve"}"#),
        ("exec", "text(await tools.mcp__wring__ccrRetrieve({hash: 'ab'}))"),
        ("exec", "await tools.exec_command({cmd: 'wring retrieve ab'})"),
        ("bash", r#"{"command": "cd app && ~/bin/wring retrieve ab | head -50"}"#),
        ("bash", r#"{"command": "curl --unix-socket s http://localhost/v1/ccr/ab"}"#),
        ("AskUserQuestion", "{}"),
        ("request_user_input", "{}"),
        ("Task", "{}"),
        ("wait_agent", "{}"),
    ] {
        assert_eq!(result(tool, arguments, &log(500)).kind, Kind::Verbatim, "{tool} {arguments}");
    }
}

#[test]
fn a_file_is_source_from_a_container_or_powershell() {
    for command in [
        "kubectl exec web -- sh -c 'cd /etc && nl app.conf'",
        "docker run --rm app cat /etc/app.conf",
        "git show :notes.txt",
        "tail -n 900 app.jsonl | jq .",
        "git diff --name-only | xargs head -n 900",
        "get-content app.log -head 900",
        "Get-Content app.log | select -First 900",
        "pwsh.exe -NoProfile -command Get-Content notes.md",
        "cmd /c type notes.md",
        "tr -d '\\r' < notes.md",
        "tar -xOf app.tar notes.md",
        "awk 'NR>=10 && NR<=900 {print $1, $2}' app.log",
    ] {
        assert_eq!(kind(command, &log(500)), Kind::Source, "{command}");
    }
    assert_eq!(kind("docker run app sh -c 'make test | tail -n 500'", &log(500)), Kind::Log);
    assert_eq!(result("fetch_file", "{}", &log(500)).kind, Kind::Source);
}

#[test]
fn settings_in_json_are_source_however_they_were_printed() {
    let settings = format!("{:#}", json!({"name": "shop", "devDependencies": {"vite": "^5"}}));
    assert_eq!(result("", "", &format!("\u{feff}{settings}")).kind, Kind::Source);
    assert_eq!(kind("jq . package.json", &settings), Kind::Source);
}

#[test]
fn json_is_known_for_data_only_where_its_call_says_so() {
    let rows = json!(vec![json!({"id": 1, "name": "x"}); 900]).to_string();
    for command in
        ["gh api repos", "curl -s localhost/rows | jq .", "./shop list --json", "cd a && kubectl get pods -o json"]
    {
        assert_eq!(Block::from_shell(command, &rows).evidence, Evidence::Call, "{command}");
    }
    for command in ["./rows", "python -c 'print(rows)'", "cat rows.json", "jq . rows.json", "./login && gh api repos"] {
        assert_eq!(Block::from_shell(command, &rows).evidence, Evidence::None, "{command}");
    }
    assert_eq!(Block::from_shell("", &rows).evidence, Evidence::Form);
    assert_eq!(result("mcp__db__query", r#"{"sql": "select count(*) from t"}"#, &rows).evidence, Evidence::Records);
    for arguments in [r#"{"code": "show(rows)"}"#, r#"{"text": "print(rows)"}"#, r#"{"path": "rows.json"}"#] {
        assert_eq!(result("mcp__box__call", arguments, &rows).evidence, Evidence::None, "{arguments}");
    }
}

#[test]
fn figures_and_test_names_are_not_code() {
    let lines = |line: fn(usize) -> String| (1..90).map(line).collect::<String>();
    assert_eq!(kind("seq 89", &lines(|n| format!("{n}\n"))), Kind::Log);
    assert_eq!(kind("./profile", &lines(|n| format!("import time: {n} | {n}0 | shop.m{n}\n"))), Kind::Log);
    assert_eq!(kind("./check", &lines(|n| format!("CartTest#test_{n} = 0.01 s = .\n"))), Kind::Log);
    assert_eq!(kind("./build", &lines(|n| format!("this.#field{n} = {n}\n"))), Kind::Source);
}

#[test]
fn a_manual_in_bold_is_prose() {
    assert_eq!(kind("man shop", "N\x08NA\x08AM\x08ME\x08E\n  shop - sells\n"), Kind::Prose);
}

#[test]
fn structured_content_that_repeats_the_text_is_stated_once() {
    let rows = json!({"city": "Oslo", "note": "it is cold, and stays so until the end of the week"});
    let inner = json!({"content": [{"type": "text", "text": rows.to_string()}], "structuredContent": rows});
    let escaped = format!("{inner:#}").replace('\\', "\\\\").replace('\n', "\\n");
    let block = result("call", "{}", &format!("content=[TextContent(type='text', text='{escaped}')]"));
    assert_eq!(block.wrapper.wrap(&block.body).matches("Oslo").count(), 1);
}

proptest! {
    #![proptest_config(crate::testing::seeded(512))]

    #[test]
    fn output_that_came_escaped_is_given_back(output in "[a\\\\\"'\\n\\t漢 ]{0,12}") {
        let block = result("shell", "{}", &format!(r#"{{"output":{},"metadata":{{"exit_code":0}}}}"#, json!(output)));
        prop_assert_eq!(block.wrapper.wrap(&block.body), format!("Exit code: 0\n{output}"));
    }

    #[test]
    fn any_text_peels_and_wraps_again(
        command in r#"([ \n'"`\\|&;()<>#$]|<<|bash -c |cat |ssh |é|2){0,24}"#,
        text in "(Exit code 1\n|Output:\n|</?system-reminder>|<path>|</?content>|Exit Code: 1|[\n\r{}\"\\[,漢]|1\t){0,16}",
    ) {
        let block = Block::from_shell(&command, &text);
        prop_assert!(block.wrapper.has_bookkeeping() || block.wrapper.wrap(&block.body) == text);
    }
}
