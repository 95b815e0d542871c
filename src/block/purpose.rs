//! What a call was made for, from its tool's name and its command alone.

use std::cell::OnceCell;

use super::command::file_name;
use super::{Command, Invocation, Origin, script, tool};

/// In rising order of caution: a command of several steps has the purpose of its most cautious one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// Runs a program or lists something.
    Run,
    Help,
    /// Asks a database.
    Query,
    Fetch,
    /// Prints a whole log, data or lock file.
    Dump,
    /// Prints a whole file whose name does not say what it holds.
    DumpText,
    Patch,
    Unknown,
    Search,
    /// Runs code, written in the call, that reads files and prints.
    Script,
    /// Prints a file or a part of one.
    Read,
    Verbatim,
}

const PAGERS: &[&str] = &["cat", "bat", "batcat", "less", "more", "zcat", "type", "Get-Content", "gc"];
const EXCERPTERS: &[&str] =
    &["head", "tail", "sed", "nl", "awk", "gawk", "tac", "pr", "cut", "expand", "Select-Object"];
const SEARCHERS: &[&str] =
    &["grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack", "ugrep", "ast-grep", "findstr", "Select-String"];
const FORMATTERS: &[&str] = &["jq", "yq", "json.tool"];
const INTERPRETERS: &[&str] = &["python", "node", "ruby", "perl", "php", "deno", "bun"];

const DATA_EXTENSIONS: &[&str] =
    &["log", "out", "err", "jsonl", "ndjson", "json", "geojson", "har", "csv", "tsv", "lock", "sum", "gz", "trace"];
/// Parts of the names of JSON files that people edit.
const SETTINGS_NAMES: &[&str] = &[
    "config",
    "settings",
    "package.json",
    "composer.json",
    "manifest",
    "schema",
    "rc.json",
    "locale",
    "i18n",
    "theme",
    "openapi",
    "swagger",
];

impl Purpose {
    pub fn of(origin: &Origin) -> Self {
        let named = tool::purpose(&origin.tool);
        let by_command = origin.command.as_ref().map(Self::of_command);
        if origin.tool == "exec" {
            // The script's shell calls have given the command.
            let others = script::tools(&origin.arguments).filter(|name| !name.ends_with("_command"));
            let purposes = others.map(|name| tool::purpose(name).unwrap_or(Self::Unknown)).chain(by_command);
            let retrieves = tool::names_retrieval(&origin.arguments).then_some(Self::Verbatim);
            return purposes.chain(retrieves).max().unwrap_or(Self::Unknown);
        }
        match (named, by_command) {
            (Some(Self::Verbatim), _) => Self::Verbatim,
            // What is typed into a running program need not be for a shell.
            (_, Some(purpose)) if origin.tool == "write_stdin" => purpose.max(Self::Unknown),
            (_, Some(purpose)) => purpose,
            _ => {
                let by_default = if origin.path.is_some() { Self::Script } else { Self::Unknown };
                tool::forwarded(&origin.arguments).map_or(named, |name| tool::purpose(&name)).unwrap_or(by_default)
            }
        }
    }

    pub fn may_print_patch(self) -> bool {
        self >= Self::Patch || self == Self::Fetch
    }

    fn of_command(command: &Command) -> Self {
        let line = &command.line;
        if ["/v1/ccr/", "/ccr/retrieve"].iter().any(|route| line.contains(route)) {
            return Self::Verbatim;
        }
        let holds = |words: &[&str]| words.iter().any(|word| line.contains(word));
        let only_reads = OnceCell::new();
        let prints_files = |step: &Invocation| {
            let reads = || holds(&["open(", "read_text", "readFile", "File.read", "getsource", "perl "]);
            INTERPRETERS.iter().any(|name| step.program.starts_with(name))
                && (step.operands().next().is_none() || step.has_argument(&["-c", "-e", "-p", "-ne", "-pe", "-r", "-"]))
                && *only_reads.get_or_init(|| reads() && !holds(&["write(", "write_text", "writeFile"]))
        };
        let printers = command.invocations.iter().filter(|step| !["echo", "printf"].contains(&step.program.as_str()));
        let is_mixed = printers.count() > 1;
        let names_a_log =
            |step: &Invocation| step.operands().any(|path| path.contains("log") || path.ends_with(".out"));
        let purposes = command.invocations.iter().map(|step| match Self::of_pipeline(step) {
            Self::Run if prints_files(step) => Self::Script,
            // Among other output, the size of the whole says nothing of the file's.
            Self::Dump | Self::DumpText if is_mixed && !names_a_log(step) => Self::Read,
            purpose => purpose,
        });
        purposes.max().unwrap_or(Self::Run)
    }

    fn of_pipeline(first: &Invocation) -> Self {
        // `find | xargs cat`: the pipe carries names, and the files' text is printed further on.
        let is_given_names = matches!(first.program.as_str(), "find" | "fd" | "ls") || lists_names(first);
        first.pipes.iter().fold(Self::of_program(first), |before, pipe| {
            let program = pipe.program.as_str();
            let shows_file = matches!(before, Self::Dump | Self::DumpText | Self::Read | Self::Search);

            let searches_named_files = is_given_names && pipe.arguments.len() > pipe.operands().count();
            match before {
                Self::Verbatim => before,
                _ if SEARCHERS.contains(&program) && !lists_names(pipe) && (shows_file || searches_named_files) => {
                    Self::Search
                }
                Self::Run if is_given_names && ["cat", "nl", "sed"].contains(&program) && prints_lines(pipe) => {
                    Self::Read
                }
                Self::Dump | Self::DumpText if EXCERPTERS.contains(&program) => Self::Read,
                Self::Dump | Self::Search if FORMATTERS.contains(&program) => Self::Run,
                _ if shows_file && ["wc", "uniq", "xxd", "od"].contains(&program) => Self::Run,
                _ => before,
            }
        })
    }

    fn of_program(step: &Invocation) -> Self {
        match step.program.as_str() {
            "wring" if step.has_argument(&["retrieve"]) => Self::Verbatim,
            "man" | "info" | "pydoc" | "perldoc" | "tldr" | "help" => Self::Help,
            _ if step.has_argument(&["--help", "-help"]) || step.arguments == ["-h"] => Self::Help,
            "sed" if step.arguments.iter().any(|flag| flag.starts_with("-i") || flag == "--in-place") => Self::Run,
            program if EXCERPTERS.contains(&program) => Self::Read,
            program if PAGERS.contains(&program) => {
                let is_ranged = step.has_argument(&["-n", "-r", "--line-range", "-TotalCount", "-Tail"]);
                step.operands().map(Self::of_file).max().filter(|_| !is_ranged).unwrap_or(Self::Read)
            }
            program if SEARCHERS.contains(&program) && !lists_names(step) => Self::Search,
            program if FORMATTERS.contains(&program) && step.operands().last().is_some_and(is_settings) => Self::Read,
            "git" | "jj" | "hg" | "svn" => Self::of_version_control(step),
            "find" | "fd" if step.has_argument(PAGERS) || step.has_argument(EXCERPTERS) => Self::Read,
            "find" | "fd" if step.has_argument(SEARCHERS) && !lists_names(step) => Self::Search,
            "unzip" if step.has_argument(&["-p", "-c"]) => Self::Read,
            "gh" if step.operands().any(|route| route.contains("/contents/")) => Self::Read,
            "diff" | "colordiff" | "patch" => Self::Patch,
            _ if step.has_argument(&["diff", "--diff"]) => Self::Patch,
            "curl" | "wget" | "http" | "xh" | "lynx" | "w3m" => Self::Fetch,
            "psql" | "mysql" | "mariadb" | "sqlite3" | "duckdb" | "clickhouse" | "sqlcmd" | "bq" => Self::Query,
            // `docker run image cat a.py`, `echo "$(cat a.py)"`
            _ if step.operands().any(starts_a_read) => Self::Read,
            _ if step.operands().next().is_some_and(|first| first == "help" || first == "doc") => Self::Help,
            _ => Self::Run,
        }
    }

    fn of_version_control(step: &Invocation) -> Self {
        let names_a_blob = step.operands().any(|operand| operand.contains(':'));
        if step.has_argument(&["cat-file", "cat"]) || step.has_argument(&["show"]) && names_a_blob {
            Self::Read
        } else if step.has_argument(&["grep", "blame", "annotate"]) && !lists_names(step) {
            Self::Search
        } else if step.has_argument(&["diff", "show", "-p", "-L", "range-diff"]) {
            Self::Patch
        } else {
            Self::Run
        }
    }

    fn of_file(path: &str) -> Self {
        let path = path.to_ascii_lowercase();
        let name = file_name(&path);
        // A rotated log ends in a number.
        let extension = name.split('.').skip(1).filter(|part| part.parse::<u32>().is_err()).last();

        match extension {
            _ if name.contains("-lock.") => Self::Dump,
            Some(extension) if DATA_EXTENSIONS.contains(&extension) && !is_settings(&path) => Self::Dump,
            None | Some("txt" | "output") => Self::DumpText,
            Some(_) => Self::Read,
        }
    }
}

fn starts_a_read(argument: &str) -> bool {
    let command = argument.trim_start_matches("$(");
    ["cat", "sed"].contains(&command) || command.starts_with("cat ") || command.starts_with("sed -n")
}

fn is_settings(path: &str) -> bool {
    path.ends_with(".json") && SETTINGS_NAMES.iter().any(|part| path.contains(part))
        || path.ends_with(".yaml")
        || path.ends_with(".yml")
}

/// A search that prints file names or counts, and no line of any file.
fn lists_names(search: &Invocation) -> bool {
    let is_search = search.program == "git" || search.program == "find" || SEARCHERS.contains(&search.program.as_str());
    let flags = ["-l", "-rl", "-lr", "-Rl", "-ril", "-rli", "-c", "--files", "--files-with-matches", "ls-files"];
    is_search && search.has_argument(&flags)
}

/// Not `sed` as it is used to trim a list of names.
fn prints_lines(pipe: &Invocation) -> bool {
    pipe.program != "sed" || pipe.has_argument(&["-n"])
}
