//! What a call was made for, from its tool's name and its command alone.

use std::cell::OnceCell;

use super::files::{self, is_settings};
use super::programs::{
    CONVERTERS, EXCERPTERS, FORMATTERS, INTERPRETERS, PAGERS, PARSES, READS, SEARCHERS, VERSION_CONTROL, is_decoder,
    is_decompressor, is_named_for_showing, launched, lists_names, picks_fields, prints_a_file, prints_a_remote_file,
    prints_lines, reprints, saves_to_a_file, starts_a_read,
};
use super::{Command, Invocation, Origin, script, tool};

/// In rising order of caution: a command of several steps has the purpose of its most cautious one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// Runs a program or lists something.
    Run,
    Help,
    /// Asks a database.
    Query,
    /// Fetches a page, or asks a server on this machine.
    Fetch,
    /// Prints what another machine serves, which may be a file.
    Download,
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
            _ if tool::urls(&origin.arguments).iter().any(|url| files::purpose_of_url(url).is_some()) => Self::Read,
            _ => {
                let by_default = if origin.path.is_some() { Self::Script } else { Self::Unknown };
                tool::forwarded(&origin.arguments).map_or(named, |name| tool::purpose(&name)).unwrap_or(by_default)
            }
        }
    }

    /// Whether a command's last step prints one whole file, and the others only run programs.
    pub fn runs_then_dumps(origin: &Origin) -> bool {
        let steps = origin.command.as_ref().and_then(|command| command.invocations.split_last());
        steps.is_some_and(|(last, others)| {
            Self::of_pipeline(last) == Self::DumpText
                && last.operands().count() == 1
                && others.iter().all(|step| Self::of_pipeline(step) == Self::Run)
        })
    }

    pub fn may_print_patch(self) -> bool {
        self >= Self::Patch || matches!(self, Self::Fetch | Self::Download)
    }

    fn of_command(command: &Command) -> Self {
        let line = &command.line;
        if ["/v1/ccr/", "/ccr/retrieve"].iter().any(|route| line.contains(route)) {
            return Self::Verbatim;
        }
        let holds = |words: &[&str]| words.iter().any(|word| line.contains(word));
        if holds(&["::ReadAll", "::ReadLines", "$(<", "curl file:", "curl -s file:"])
            || holds(&["done <"]) && holds(&["echo \"$line", "\\n' \"$line"])
        {
            return Self::Read;
        }
        let as_script = OnceCell::new();
        let only_reads = OnceCell::new();
        let prints_files = |step: &Invocation| {
            let reads = || holds(READS);
            let writes = || {
                line.matches("write(").count() > line.matches("stdout.write(").count()
                    || holds(&["write_text", "writeFile"])
            };
            INTERPRETERS.iter().any(|name| step.program.starts_with(name))
                && (step.operands().next().is_none() || step.has_argument(&["-c", "-e", "-p", "-ne", "-pe", "-r", "-"]))
                && *only_reads.get_or_init(|| reads() && !writes())
        };
        let printers = command.invocations.iter().filter(|step| !["echo", "printf"].contains(&step.program.as_str()));
        let is_mixed = printers.count() > 1;
        let names_a_log =
            |step: &Invocation| step.operands().any(|path| path.contains("log") || path.ends_with(".out"));
        let purposes = command.invocations.iter().map(|step| match Self::of_pipeline(step) {
            Self::Run if prints_files(step) => {
                *as_script.get_or_init(|| if holds(PARSES) { Self::Script } else { Self::Read })
            }
            // Among other output, the size of the whole says nothing of the file's.
            Self::Dump | Self::DumpText if is_mixed && !names_a_log(step) => Self::Read,
            purpose => purpose,
        });
        purposes.max().unwrap_or(Self::Run)
    }

    pub fn of_pipeline(first: &Invocation) -> Self {
        // `find | xargs cat`: the pipe carries names, and the files' text is printed further on.
        let is_given_names = matches!(first.program.as_str(), "find" | "fd" | "ls") || lists_names(first);
        first.pipes.iter().fold(Self::of_program(first), |before, pipe| {
            let program = pipe.program.as_str();
            let shows_file = matches!(before, Self::Dump | Self::DumpText | Self::Read | Self::Search);

            let searches_named_files =
                pipe.is_given_names || is_given_names && pipe.arguments.len() > pipe.operands().count();
            let reads_data = || first.operands().last().is_some_and(|path| files::purpose(path) == Self::Dump);
            match before {
                Self::Verbatim => before,
                // `cat app.log.gz | gunzip` is still a log.
                Self::Dump | Self::DumpText if is_decoder(pipe) => before,
                _ if is_decoder(pipe) => Self::Read,
                _ if SEARCHERS.contains(&program) && !lists_names(pipe) && (shows_file || searches_named_files) => {
                    Self::Search
                }
                _ if pipe.is_given_names && prints_a_file(program) && Self::of_program(pipe) != Self::Run => Self::Read,
                Self::Run if is_given_names && ["cat", "nl", "sed"].contains(&program) && prints_lines(pipe) => {
                    Self::Read
                }
                Self::Dump | Self::DumpText if EXCERPTERS.contains(&program) => Self::Read,
                Self::Read if FORMATTERS.contains(&program) && !reprints(pipe) && reads_data() => Self::Run,
                Self::Dump if reprints(pipe) => before,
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
            _ if picks_fields(step) => Self::Dump,
            program if EXCERPTERS.contains(&program) || CONVERTERS.contains(&program) => Self::Read,
            program if PAGERS.contains(&program) || is_decompressor(step) => {
                let is_ranged = ["-n", "-r", "--line-range", "-TotalCount", "-Tail", "-Head", "-First", "-Last"]
                    .iter()
                    .any(|flag| step.arguments.iter().any(|argument| argument.eq_ignore_ascii_case(flag)));
                step.operands().map(files::purpose).max().filter(|_| !is_ranged).unwrap_or(Self::Read)
            }
            program if SEARCHERS.contains(&program) && !lists_names(step) => Self::Search,
            program if FORMATTERS.contains(&program) && step.operands().last().is_some_and(is_settings) => Self::Read,
            _ if reprints(step) && step.operands().last().is_some_and(|path| path.ends_with(".json")) => Self::Dump,
            program if VERSION_CONTROL.contains(&program) => Self::of_version_control(step),
            "find" | "fd" if step.has_argument(PAGERS) || step.has_argument(EXCERPTERS) => Self::Read,
            "find" | "fd" if step.has_argument(SEARCHERS) && !lists_names(step) => Self::Search,
            _ if is_decoder(step) => Self::Read,
            "crontab" if step.has_argument(&["-l"]) => Self::Read,
            "diff" | "colordiff" | "patch" => Self::Patch,
            _ if step.has_argument(&["diff", "--diff"]) => Self::Patch,
            "curl" | "wget" | "http" | "https" | "xh" | "Invoke-WebRequest" | "Invoke-RestMethod" | "iwr" | "irm" => {
                Self::of_request(step)
            }
            "lynx" | "w3m" => Self::Fetch,
            _ if prints_a_remote_file(step) => Self::Read,
            "psql" | "mysql" | "mariadb" | "sqlite3" | "duckdb" | "clickhouse" | "sqlcmd" | "bq" => Self::Query,
            // `docker run image cat a.py`, `echo "$(cat a.py)"`
            _ if step.operands().any(starts_a_read) => Self::Read,
            _ if launched(step).any(prints_a_file) => Self::Read,
            _ if launched(step).any(|word| SEARCHERS.contains(&word)) => Self::Search,
            _ if is_named_for_showing(step) => Self::Unknown,
            _ if step.operands().next().is_some_and(|first| first == "help" || first == "doc") => Self::Help,
            _ => Self::Run,
        }
    }

    fn of_request(step: &Invocation) -> Self {
        let is_local =
            |word: &str| ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"].iter().any(|host| word.contains(host));
        match step.operands().filter_map(files::purpose_of_url).max() {
            _ if saves_to_a_file(step) => Self::Run,
            Some(purpose) => purpose,
            None if step.operands().any(is_local) => Self::Fetch,
            None => Self::Download,
        }
    }

    fn of_version_control(step: &Invocation) -> Self {
        let names_a_blob = step.operands().any(|operand| operand.contains(':'));
        let prints = step.has_argument(&["cat-file", "cat", "print", "contents"])
            || step.has_argument(&["show"]) && (names_a_blob || step.has_argument(&["file"]))
            || step.has_argument(&["-p"]) && ["cvs", "fossil"].contains(&step.program.as_str());
        if prints {
            Self::Read
        } else if step.has_argument(&["grep", "blame", "annotate"]) && !lists_names(step) {
            Self::Search
        } else if step.has_argument(&["diff", "show", "-p", "-L", "range-diff"]) {
            Self::Patch
        } else {
            Self::Run
        }
    }
}
