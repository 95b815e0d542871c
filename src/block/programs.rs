//! What is known of single programs: which print files, which search them, and which only carry a command.

use super::Invocation;

pub const PAGERS: &[&str] = &["cat", "bat", "batcat", "less", "more", "type", "Get-Content"];
pub const EXCERPTERS: &[&str] =
    &["head", "tail", "sed", "nl", "awk", "gawk", "tac", "pr", "cut", "expand", "Select-Object"];
pub const FORMATTERS: &[&str] = &["jq", "yq", "json.tool"];
/// Programs that print a file with little or nothing changed.
pub const CONVERTERS: &[&str] = &["tr", "iconv", "fold", "envsubst", "sops", "pygmentize", "highlight", "dd"];
pub const VERSION_CONTROL: &[&str] =
    &["git", "jj", "hg", "sl", "svn", "p4", "fossil", "bzr", "brz", "cvs", "darcs", "pijul"];
#[rustfmt::skip]
const DECOMPRESSORS: &[&str] = &[
    "zcat", "gzcat", "xzcat", "bzcat", "zstdcat", "lz4cat", "lzcat", "zless", "zmore", "gunzip", "unxz", "bunzip2", "unzstd",
    "unlz4", "unpigz",
];
/// Programs that give back a file when they are told to decode.
const CODECS: &[&str] = &["gzip", "pigz", "xz", "lzma", "bzip2", "zstd", "lz4", "brotli"];
const CIPHERS: &[&str] = &["base64", "base32", "gpg", "age", "openssl", "uudecode"];
/// Programs that print a few words of their own, and no part of any file.
pub const BRIEF: &[&str] =
    &["pwd", "wc", "which", "date", "whoami", "uname", "hostname", "nproc", "basename", "dirname"];
pub const LISTERS: &[&str] = &["ls", "find", "fd", "fdfind", "tree", "du"];
pub const HTTP_CLIENTS: &[&str] =
    &["curl", "wget", "http", "https", "xh", "Invoke-WebRequest", "Invoke-RestMethod", "iwr", "irm"];
pub const SQL_CLIENTS: &[&str] = &["psql", "mysql", "mariadb", "sqlite3", "duckdb", "clickhouse", "sqlcmd", "bq"];
const CONTAINERS: &[&str] = &["docker", "docker-compose", "podman", "nerdctl", "kubectl", "oc"];
/// Programs that exist to start a project's own scripts.
#[rustfmt::skip]
const TASK_RUNNERS: &[&str] = &[
    "make", "gmake", "just", "task", "mise", "turbo", "nx", "lerna", "tox", "nox", "rake", "concurrently", "pre-commit",
    "prek", "strace", "valgrind", "gdb",
];
/// What a JavaScript package manager does itself. Any other word names a script.
#[rustfmt::skip]
const PACKAGE_COMMANDS: &[&str] =
    &["install", "i", "ci", "add", "remove", "uninstall", "update", "upgrade", "audit", "outdated", "pack", "publish"];

/// A formatter that picks nothing out of its input.
pub fn reprints(step: &Invocation) -> bool {
    step.program == "json.tool" || step.program == "jq" && step.operands().next().is_none_or(|filter| filter == ".")
}

pub fn prints_a_file(program: &str) -> bool {
    PAGERS.contains(&program) || EXCERPTERS.contains(&program)
}

pub fn is_decompressor(step: &Invocation) -> bool {
    let decodes = || ["-d", "--decompress", "--uncompress"].iter().any(|flag| step.has_flag(flag));
    DECOMPRESSORS.contains(&step.program.as_str()) || CODECS.contains(&step.program.as_str()) && decodes()
}

/// Whether it prints a file that was compressed, encoded, encrypted or in an archive.
pub fn is_decoder(step: &Invocation) -> bool {
    let to_stdout = |flags: &String| flags == "--to-stdout" || flags.len() < 7 && flags.contains('O');
    match step.program.as_str() {
        "unzip" => step.has_flag("-p") || step.has_flag("-c"),
        "tar" | "bsdtar" | "gtar" => step.arguments.iter().any(to_stdout),
        "7z" | "7za" | "7zz" => step.has_argument(&["-so"]),
        "ar" | "unrar" => step.operands().next() == Some("p"),
        program if CIPHERS.contains(&program) => step.has_argument(&["-d", "-D", "-di", "--decode", "--decrypt"]),
        _ => is_decompressor(step),
    }
}

/// A bucket's object, a gist, a repository's file or a chart's values, printed by the service's own client.
pub fn prints_a_remote_file(step: &Invocation) -> bool {
    let has = |words: &[&str]| step.has_argument(words);
    let is_file_route =
        |route: &str| ["/contents/", "/readme", "/raw", "gists/"].iter().any(|part| route.contains(part));
    has(&["/dev/stdout", "cat"])
        || has(&["-"]) && has(&["cp", "get", "copy", "download", "get-object"])
        || has(&["-cat", "-text"]) && ["hdfs", "hadoop"].contains(&step.program.as_str())
        || has(&["blob", "file"]) && has(&["download"])
        || has(&["gist", "snippet", "repo"]) && has(&["view"])
        || has(&["show", "inspect", "get", "view"]) && has(&["values", "readme"])
        || has(&["api"]) && step.operands().any(is_file_route)
}

/// Whether `curl`, `wget` or one of their kind writes the body to a file, and so prints only its own messages.
pub fn saves_to_a_file(step: &Invocation) -> bool {
    let to_stdout = step
        .arguments
        .iter()
        .any(|word| word.ends_with('-') && !word.starts_with("--") || word.ends_with("=-") || word == "/dev/stdout");
    let is_output = |word: &String| {
        word == "--output" || word.starts_with('-') && !word.starts_with("--") && word.ends_with(['o', 'O'])
    };
    !to_stdout && (step.program == "wget" || step.arguments.iter().any(is_output))
}

/// Whether it starts programs that the command does not name, so that its output may be anyone's.
pub fn runs_other_programs(step: &Invocation) -> bool {
    let first = step.operands().next().unwrap_or_default();
    match step.program.as_str() {
        "bun" if first == "test" && !step.has_flag("--filter") => false,
        "npm" | "pnpm" | "yarn" | "bun" => !first.is_empty() && !PACKAGE_COMMANDS.contains(&first),
        program if CONTAINERS.contains(&program) => {
            step.has_argument(&["run", "up", "exec", "attach", "build", "buildx"])
        }
        program => {
            TASK_RUNNERS.contains(&program)
                || step.has_argument(&["run", "bootRun", "exec:java"]) && program != "vitest"
        }
    }
}

/// Whether it runs code that the agent wrote into the command, which may print any file.
pub fn runs_inline_code(step: &Invocation) -> bool {
    ["python", "node", "ruby", "perl", "php", "deno"].iter().any(|name| step.program.starts_with(name))
        && (step.arguments.is_empty() || step.has_argument(&["-c", "-e", "-p", "-ne", "-pe", "-r", "-", "eval"]))
}

pub fn prints_a_log(step: &Invocation) -> bool {
    match step.program.as_str() {
        "journalctl" | "dmesg" | "stern" => true,
        "adb" => step.has_argument(&["logcat"]),
        "aws" => step.has_argument(&["logs"]) && step.has_argument(&["tail"]),
        "heroku" | "fly" | "flyctl" | "vercel" | "pm2" => step.has_argument(&["logs"]),
        program => CONTAINERS.contains(&program) && step.has_argument(&["logs"]),
    }
}

/// Whether it prints one table, which it pads so that its columns line up.
pub fn pads_a_table(step: &Invocation) -> bool {
    let has_own_format = ["--format", "--output", "-o"].iter().any(|flag| step.has_flag(flag));
    !has_own_format
        && match step.program.as_str() {
            "pip" | "pip3" | "helm" => step.operands().next() == Some("list"),
            "kubectl" | "oc" => step.has_argument(&["get", "top"]),
            program => CONTAINERS.contains(&program) && step.has_argument(&["ps", "images", "ls"]),
        }
}

/// Whether it draws a tree of files or of packages.
pub fn draws_a_tree(step: &Invocation) -> bool {
    match step.program.as_str() {
        "tree" | "pipdeptree" => true,
        "npm" | "pnpm" | "yarn" => matches!(step.operands().next(), Some("ls" | "list")),
        "cargo" | "uv" => step.has_argument(&["tree"]),
        _ => false,
    }
}

/// Whether it is an API's client, or is asked for JSON.
pub fn asks_for_json(step: &Invocation) -> bool {
    let is_format =
        |flag: &str| ["-o", "-f", "-F"].contains(&flag) || flag.ends_with("format") || flag.ends_with("-output");
    let says_json = |word: &String| match word.split_once('=') {
        Some((flag, value)) => flag == "--json" || is_format(flag) && value == "json",
        None => ["--json", "-json", "-ojson"].contains(&word.as_str()),
    };
    step.arguments.iter().any(says_json)
        || step.arguments.windows(2).any(|pair| is_format(&pair[0]) && pair[1] == "json")
        || match step.program.as_str() {
            "gh" | "glab" => step.operands().next() == Some("api"),
            "aws" => !step.has_argument(&["s3"]),
            "az" => true,
            "cargo" => step.has_argument(&["metadata"]),
            program => CONTAINERS.contains(&program) && step.has_argument(&["inspect"]),
        }
}

/// A search that prints file names or counts, and no line of any file.
pub fn lists_names(search: &Invocation) -> bool {
    let is_search = search.program == "git" || search.program == "find" || search.is_search();
    let flags = [
        "-l",
        "-rl",
        "-lr",
        "-Rl",
        "-ril",
        "-rli",
        "-rln",
        "-rlE",
        "-c",
        "--files",
        "--files-with-matches",
        "ls-files",
    ];
    is_search && search.has_argument(&flags)
}

/// Not `sed` as it is used to trim a list of names.
pub fn prints_lines(pipe: &Invocation) -> bool {
    pipe.program != "sed" || pipe.has_argument(&["-n"])
}
