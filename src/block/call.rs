//! Works out a call's [`Purpose`], from its tool's name and its command alone.

use super::command::SEARCHERS;
use super::programs::{
    BRIEF, CONVERTERS, EXCERPTERS, FORMATTERS, HTTP_CLIENTS, LISTERS, PAGERS, SQL_CLIENTS, VERSION_CONTROL,
    asks_for_json, draws_a_tree, is_decoder, is_decompressor, lists_names, pads_a_table, prints_a_file, prints_a_log,
    prints_a_remote_file, prints_lines, reprints, runs_inline_code, runs_other_programs, saves_to_a_file,
};
use super::purpose::Purpose;
use super::{Command, Invocation, Origin, files, script, tool};

impl Purpose {
    pub fn of(origin: &Origin) -> Self {
        let named = tool::purpose(&origin.tool);
        let by_command = origin.command.as_ref().map(Self::of_command);
        if origin.tool == "exec" {
            // The script's shell calls have given the command.
            let others = script::tools(&origin.arguments).filter(|name| !name.ends_with("_command"));
            let purposes =
                others.map(|name| tool::purpose(name).unwrap_or_default().max(Self::Unknown)).chain(by_command);
            let retrieves = tool::names_retrieval(&origin.arguments).then_some(Self::Verbatim);
            return purposes.chain(retrieves).max().unwrap_or_default();
        }
        match (named, by_command) {
            (Some(Self::Verbatim), _) => Self::Verbatim,
            // What is typed into a running program need not be for a shell.
            (_, Some(purpose)) if origin.tool == "write_stdin" => purpose.max(Self::Unknown),
            (_, Some(purpose)) => purpose,
            _ if origin.has_no_call() => named.unwrap_or_default().max(Self::NoCall),
            _ if tool::urls(&origin.arguments).iter().any(|url| files::purpose_of_url(url).is_some()) => Self::Read,
            _ => match tool::forwarded(&origin.arguments).map_or(named, |name| tool::purpose(&name)) {
                Some(purpose) => purpose,
                // A tool that is given a file may print it.
                None if origin.path.is_some() => Self::Unknown,
                None => Self::Service,
            },
        }
    }

    fn of_command(command: &Command) -> Self {
        if ["/v1/ccr/", "/ccr/retrieve"].iter().any(|route| command.line.contains(route)) {
            return Self::Verbatim;
        }
        let steps: Vec<_> =
            command.invocations.iter().map(Self::of_pipeline).filter(|step| *step != Self::Brief).collect();
        // Among other output, the size of the whole says nothing of a data file's.
        let purposes =
            steps.iter().map(|&step| if step == Self::DataFile && steps.len() > 1 { Self::Read } else { step });
        purposes.max().unwrap_or(Self::Brief)
    }

    pub fn of_pipeline(first: &Invocation) -> Self {
        first.pipes.iter().fold(Self::of_program(first), |before, pipe| {
            let program = pipe.program.as_str();
            let shows_a_file = before.prints_a_file() || before == Self::Search;
            let only_trims = ["head", "tail", "cat", "tee", "less"].contains(&program)
                && !pipe.has_argument(&["-A", "-v"])
                || program == "sed" && prints_lines(pipe) && !pipe.operands().any(|script| script.contains('/'));
            match before {
                Self::Verbatim => before,
                // `cat app.log.gz | gunzip` is still a log.
                Self::LogFile | Self::DataFile if is_decoder(pipe) || reprints(pipe) => before,
                _ if is_decoder(pipe) => Self::Read,
                _ if program == "wc" => Self::Brief,
                // `find | xargs cat`: the pipe carries names, and the files' text is printed further on.
                _ if pipe.is_given_names => Self::of_program(pipe).max(Self::Runner).max(before),
                _ if pipe.is_search() && shows_a_file && !lists_names(pipe) => Self::Search,
                Self::Listing if pipe.is_search() && pipe.operands().nth(1).is_some() && pipe.arguments.len() > 2 => {
                    Self::Picked
                }
                // After `done`, a loop's `cat "$f"` is taken for a pipe.
                Self::Listing if ["cat", "nl"].contains(&program) && pipe.operands().next().is_some() => Self::Read,
                Self::Listing if pipe.is_search() || only_trims || ["sort", "uniq", "sed"].contains(&program) => before,
                Self::Search if only_trims || ["sort", "uniq", "cut", "sed"].contains(&program) => before,
                Self::Api | Self::Fetch | Self::Download if FORMATTERS.contains(&program) => before,
                // New data is made of the file's.
                Self::LogFile | Self::DataFile if FORMATTERS.contains(&program) => Self::Unknown,
                _ if shows_a_file => Self::Read,
                _ if only_trims => before,
                Self::Patch if pipe.is_search() => before,
                _ if pipe.is_search() => Self::Picked,
                _ => Self::Unknown,
            }
        })
    }

    fn of_program(step: &Invocation) -> Self {
        match step.program.as_str() {
            "wring" if step.has_argument(&["retrieve"]) => Self::Verbatim,
            // `echo "$(cat a.py)"` may print anything.
            "echo" | "printf" if step.arguments.iter().any(|word| word.replace("$?", "").contains(['$', '`'])) => {
                Self::Unknown
            }
            "echo" | "printf" => Self::Brief,
            "man" | "info" | "pydoc" | "perldoc" | "tldr" | "help" => Self::Help,
            _ if step.has_argument(&["--help", "-help"]) => Self::Help,
            "sed" if step.arguments.iter().any(|flag| flag.starts_with("-i") || flag == "--in-place") => Self::Brief,
            program if EXCERPTERS.contains(&program) || CONVERTERS.contains(&program) => Self::Read,
            program if PAGERS.contains(&program) || is_decompressor(step) => {
                let is_ranged = ["-n", "-r", "--line-range", "-TotalCount", "-Tail", "-Head", "-First", "-Last"]
                    .iter()
                    .any(|flag| step.arguments.iter().any(|argument| argument.eq_ignore_ascii_case(flag)));
                step.operands().map(files::purpose).max().filter(|_| !is_ranged).unwrap_or(Self::Read)
            }
            program if SEARCHERS.contains(&program) => {
                if lists_names(step) {
                    Self::Listing
                } else {
                    Self::Search
                }
            }
            program if FORMATTERS.contains(&program) => Self::Unknown,
            program if VERSION_CONTROL.contains(&program) => Self::of_version_control(step),
            "find" | "fd" if step.arguments.iter().any(|word| prints_a_file(word)) => Self::Read,
            "find" | "fd" if step.has_argument(SEARCHERS) && !lists_names(step) => Self::Search,
            "find" | "fd" if step.has_argument(&["-exec", "-execdir", "-x", "-X", "--exec"]) && !lists_names(step) => {
                Self::Unknown
            }
            _ if draws_a_tree(step) && !asks_for_json(step) => Self::Tree,
            program if LISTERS.contains(&program) => Self::Listing,
            program if BRIEF.contains(&program) => Self::Brief,
            _ if is_decoder(step) => Self::Read,
            "diff" | "colordiff" | "patch" => Self::Patch,
            _ if step.has_argument(&["diff", "--diff"]) => Self::Patch,
            program if HTTP_CLIENTS.contains(&program) => Self::of_request(step),
            "lynx" | "w3m" => Self::Fetch,
            _ if prints_a_remote_file(step) => Self::Read,
            program if SQL_CLIENTS.contains(&program) => Self::Query,
            _ if runs_inline_code(step) => Self::Unknown,
            _ if prints_a_log(step) => Self::Log,
            _ if asks_for_json(step) => Self::Api,
            _ if pads_a_table(step) => Self::Columns,
            _ if runs_other_programs(step) => Self::Runner,
            _ => Self::Program,
        }
    }

    fn of_request(step: &Invocation) -> Self {
        let is_local =
            |word: &str| ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"].iter().any(|host| word.contains(host));
        match step.operands().filter_map(files::purpose_of_url).max() {
            _ if saves_to_a_file(step) => Self::Program,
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
        match () {
            () if prints => Self::Read,
            () if step.has_argument(&["diff"]) && step.has_argument(&["--name-only"]) => Self::Listing,
            () if lists_names(step) && !step.has_argument(&["-c"]) => Self::Listing,
            () if step.has_argument(&["grep", "blame", "annotate"]) => Self::Search,
            () if step.has_argument(&["diff", "show", "-p", "-L", "range-diff"]) => Self::Patch,
            // These run hooks, or any command that they are given.
            () if step.has_argument(&["bisect", "foreach", "commit", "push"]) => Self::Program,
            () => Self::Status,
        }
    }
}
