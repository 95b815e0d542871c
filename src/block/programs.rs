//! What is known of single programs: which print files, which search them, and which only carry a command.

use super::purpose::Purpose;
use super::{Invocation, files};

pub const PAGERS: &[&str] = &["cat", "bat", "batcat", "less", "more", "type", "Get-Content"];
pub const EXCERPTERS: &[&str] =
    &["head", "tail", "sed", "nl", "awk", "gawk", "tac", "pr", "cut", "expand", "Select-Object"];
pub const SEARCHERS: &[&str] =
    &["grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack", "ugrep", "ast-grep", "findstr", "Select-String"];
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
/// Programs whose arguments may hold a command to run somewhere else.
const LAUNCHERS: &[&str] = &[
    "docker",
    "docker-compose",
    "podman",
    "nerdctl",
    "kubectl",
    "oc",
    "lxc",
    "incus",
    "vagrant",
    "multipass",
    "wsl",
    "adb",
    "gcloud",
    "fly",
    "nsenter",
    "chroot",
    "su",
    "eval",
    "command",
];
/// What code that reads a file holds.
pub const READS: &[&str] = &[
    "open(",
    "read_text",
    "read_bytes",
    "readFile",
    "readTextFile",
    "File.read",
    "IO.read",
    "file_get_contents",
    "readfile(",
    "Bun.file",
    "getsource",
    "linecache",
    "fileinput",
    "perl ",
];
/// What code that takes a file for data holds.
pub const PARSES: &[&str] = &["json.", "JSON.", "json_", "csv.", "CSV.", "pandas", "yaml."];
/// Words in the name of a project's script or target that prints files.
const SHOWS: &[&str] = &["show", "print", "view", "cat", "read", "render"];
pub const INTERPRETERS: &[&str] = &["python", "node", "ruby", "perl", "php", "deno", "bun"];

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
    has(&["/dev/stdout"])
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

/// The words of a launcher's arguments that may name a program. What follows a pipe only trims another's output.
pub fn launched(step: &Invocation) -> impl Iterator<Item = &str> {
    let operands = LAUNCHERS.contains(&step.program.as_str()).then(|| step.operands()).into_iter().flatten();
    operands.flat_map(|operand| operand.split_whitespace().take_while(|word| *word != "|"))
}

/// `./show-config.sh`, `python tools/print_env.py`, `make view-docs`.
pub fn is_named_for_showing(step: &Invocation) -> bool {
    let runs_scripts = ["make", "just", "task", "sh", "bash"].contains(&step.program.as_str())
        || step.operands().next() == Some("run")
        || INTERPRETERS.iter().any(|name| step.program.starts_with(name));
    let script = step.operands().find(|operand| *operand != "run").filter(|_| runs_scripts);
    let name = script.map_or(step.program.as_str(), crate::text::file_name);
    name.split(['-', '_', '.', ':']).any(|word| SHOWS.contains(&word))
}

/// `awk` or `cut` making new rows of the fields of a whole data file.
pub fn picks_fields(step: &Invocation) -> bool {
    let uses_fields = |script: &str| {
        let is_field = |after: &str| after.starts_with(|next: char| ('1'..='9').contains(&next));
        script.split('$').skip(1).any(is_field) && !script.replace("NR>1{", "").contains("NR")
    };
    let picks = match step.program.as_str() {
        "awk" | "gawk" => step.operands().any(uses_fields),
        "cut" => step.arguments.iter().any(|flag| flag.starts_with("-f")),
        _ => false,
    };
    picks && step.operands().last().is_some_and(|path| files::purpose(path) == Purpose::Dump)
}

pub fn starts_a_read(argument: &str) -> bool {
    let command = argument.trim_start_matches("$(");
    ["cat", "sed", "Get-Content"].contains(&command) || command.starts_with("cat ") || command.starts_with("sed -n")
}

/// A search that prints file names or counts, and no line of any file.
pub fn lists_names(search: &Invocation) -> bool {
    let is_search = search.program == "git" || search.program == "find" || search.is_search();
    let flags = ["-l", "-rl", "-lr", "-Rl", "-ril", "-rli", "-c", "--files", "--files-with-matches", "ls-files"];
    is_search && search.has_argument(&flags)
}

/// Not `sed` as it is used to trim a list of names.
pub fn prints_lines(pipe: &Invocation) -> bool {
    pipe.program != "sed" || pipe.has_argument(&["-n"])
}
