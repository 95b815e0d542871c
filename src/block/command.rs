//! Shell commands, understood well enough to say which programs printed a text.

use super::shell::{self, Step};
use crate::text::file_name;

/// Shells inside shells are followed this far.
const MAX_NESTING: usize = 4;

const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell", "cmd"];

pub const SEARCHERS: &[&str] =
    &["grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack", "ugrep", "ast-grep", "findstr", "Select-String"];

/// Words that may stand before a command.
const KEYWORDS: &[&str] = &["!", "{", "if", "then", "elif", "else", "while", "until", "do"];

/// Steps that print nothing when they work.
const SILENT: &[&str] = &[
    "cd", "pushd", "popd", "export", "unset", "set", "source", ".", "true", "false", ":", "sleep", "mkdir", "touch",
    "chmod", "rm", "cp", "mv", "ln", "test", "[", "[[", "exit", "wait", "trap", "read", "local", "for", "done", "fi",
    "case", "esac", "}", "break", "continue",
];

/// Programs that write nothing of note to standard error, and so are silent once their output is redirected.
const WRITERS: &[&str] = &["cat", "echo", "printf", "sed", "awk", "head", "tail", "tee", "grep", "git"];

/// The words that start another program, and those of their options that take a value.
const RUNNERS: &[(&[&str], &[&str])] = &[
    (&["sudo"], &["-u", "-g"]),
    (&["env"], &["-u", "-C"]),
    (&["time"], &["-f", "-o"]),
    (&["timeout"], &["-k", "-s"]),
    (&["nice"], &["-n"]),
    (&["nohup"], &[]),
    (&["doas"], &["-u"]),
    (&["busybox"], &[]),
    (&["stdbuf"], &[]),
    (&["exec"], &[]),
    (&["xvfb-run"], &["-s"]),
    (&["xargs"], &["-I", "-n", "-P", "-d", "-L"]),
    (&["npx"], &["-p", "--package"]),
    (&["bunx"], &["-p", "--package"]),
    (&["npm", "exec"], &["-p", "--package", "-w"]),
    (&["pnpm", "exec"], &[]),
    (&["pnpm", "dlx"], &[]),
    (&["yarn", "exec"], &[]),
    (&["yarn", "dlx"], &[]),
    (&["uvx"], &["--from", "--with", "--python", "-p"]),
    (&["uv", "run"], &["--with", "--python", "-p", "--project", "--directory", "--extra", "--group", "--package"]),
    (&["poetry", "run"], &[]),
    (&["pipenv", "run"], &[]),
    (&["pipx", "run"], &["--spec"]),
    (&["pdm", "run"], &[]),
    (&["hatch", "run"], &[]),
    (&["conda", "run"], &["-n", "-p"]),
    (&["micromamba", "run"], &["-n", "-p"]),
    (&["bundle", "exec"], &[]),
    (&["mise", "exec", "--"], &[]),
];

/// Programs that run a command somewhere else, which is named before it.
const REMOTES: &[(&[&str], &[&str])] = &[
    (&["docker", "exec"], &["-u", "-w", "-e", "--user", "--workdir", "--env"]),
    (&["docker", "compose", "exec"], &["-u", "-w", "-e", "--user", "--workdir", "--env"]),
    (&["podman", "exec"], &["-u", "-w", "-e"]),
    (&["kubectl", "exec"], &["-n", "-c", "--namespace", "--container"]),
    (&["ssh"], &["-i", "-p", "-o", "-l", "-F", "-J"]),
];

/// A command line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Command {
    /// As the agent wrote it.
    pub line: String,
    /// What may have printed, in order: the first program of each pipeline, without `cd` and other silent steps.
    pub invocations: Vec<Invocation>,
    /// These are only the steps that printed one part of the output.
    pub is_part: bool,
    /// It has a loop or defines a function, so its steps need not print in order, or be the programs that they seem.
    pub is_script: bool,
}

/// One program and its arguments, with shells, environment prefixes and runners (`uv run`, `npx`, `python -m`) seen
/// through.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Invocation {
    /// Its name, without a directory.
    pub program: String,
    pub arguments: Vec<String>,
    /// The variables that were set for it, as `NAME=value`.
    pub environment: Vec<String>,
    /// The programs that its output is piped through.
    pub pipes: Vec<Invocation>,
    /// It was started by `xargs`, so what is piped to it names its files.
    pub is_given_names: bool,
}

impl Command {
    pub fn parse(line: &str) -> Self {
        let is_script = line.split([' ', '\n', ';', ')']).any(|word| word == "done") || defines_a_function(line);
        Self { line: line.to_owned(), invocations: invocations(line, MAX_NESTING), is_part: false, is_script }
    }
}

/// `show() {`, but not `rg 'func main() {'`.
fn defines_a_function(line: &str) -> bool {
    line.split(['\n', ';', '&']).any(|step| {
        let name = step.trim_start().trim_start_matches("function ").split_once("()");
        name.is_some_and(|(name, body)| {
            !name.trim_end().contains([' ', '.', '(']) && body.trim_start().starts_with('{')
        })
    })
}

impl Invocation {
    /// The arguments that are not options.
    pub fn operands(&self) -> impl Iterator<Item = &str> + Clone {
        self.arguments.iter().map(String::as_str).filter(|argument| !argument.starts_with('-'))
    }

    /// Whether it is `grep` or one of its kind.
    pub fn is_search(&self) -> bool {
        SEARCHERS.contains(&self.program.as_str())
    }

    /// It, and the programs that its output is piped through.
    pub fn pipeline(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.pipes)
    }

    /// Whether it has an option or a setting, however that is spelt: `-n` within `-Bn`, `--dry-run` as `--dry`, `--format`
    /// with a value, and `V=1` with any value but 0, also in the environment.
    pub fn has_flag(&self, flag: &str) -> bool {
        let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
        let is_flag = |word: &String| {
            let (own_name, own_value) = word.split_once('=').unwrap_or((word, ""));
            match (name.strip_prefix('-'), own_name.strip_prefix('-')) {
                (Some(long), Some(own)) if long.starts_with('-') => {
                    (own == long || own.len() > 3 && long.starts_with(own)) && (value.is_empty() || value == own_value)
                }
                (Some(letter), Some(own)) if letter.len() == 1 => {
                    !own.starts_with('-') && own.split('-').next().is_some_and(|own| own.contains(letter))
                }
                (None, None) if !value.is_empty() => own_name == name && !["", "0"].contains(&own_value),
                _ => own_name == name,
            }
        };
        self.arguments.iter().chain(&self.environment).any(is_flag)
    }

    pub fn has_argument(&self, any_of: &[&str]) -> bool {
        self.arguments.iter().any(|argument| any_of.contains(&argument.as_str()))
    }
}

fn invocations(script: &str, nesting: usize) -> Vec<Invocation> {
    let mut found = Vec::new();
    let mut steps = shell::steps(script).into_iter().peekable();
    while let Some(first) = steps.next() {
        let mut started = programs(&first, nesting);
        let mut pipes = Vec::new();
        let mut last = first;
        while let Some(step) = steps.next_if(|step| step.piped) {
            pipes.extend(programs(&step, nesting));
            last = step;
        }
        let is_writer = pipes.last().or(started.last()).is_some_and(|last| WRITERS.contains(&last.program.as_str()));
        if last.stdout_redirected && (last.stderr_redirected || is_writer) {
            continue;
        }
        found.append(&mut started);
        // After `done` or `)`, the pipe takes what the group printed.
        match found.last_mut() {
            Some(source) => source.pipes.append(&mut pipes),
            None => found = pipes,
        }
    }
    // They stay in the record's cache with their call, and most calls have one.
    found.shrink_to_fit();
    found
}

/// What a step runs: nothing that prints, one program, or the programs of a script.
fn programs(step: &Step, nesting: usize) -> Vec<Invocation> {
    let Some((first, arguments)) = past_runners(&step.words).split_first() else { return Vec::new() };
    let program = file_name(first);
    let program = program.strip_suffix(".exe").unwrap_or(program);
    let script = if SHELLS.contains(&program) {
        let takes_script = |flag: &str| flag.starts_with('-') && flag.ends_with('c');
        let takes_the_rest = |flag: &String| ["-command", "/c"].iter().any(|name| flag.eq_ignore_ascii_case(name));
        let rest = arguments.iter().position(takes_the_rest).map(|flag| arguments[flag + 1..].join(" "));
        let inline = arguments.iter().skip_while(|flag| !takes_script(flag)).nth(1);
        rest.or_else(|| inline.or(step.heredoc.as_ref()).cloned())
    } else {
        // `ssh host 'cat notes.md'`
        Some(first).filter(|first| step.words.len() > 1 && arguments.is_empty() && first.contains(' ')).cloned()
    };
    match script {
        Some(script) if nesting > 0 => invocations(&script, nesting - 1),
        _ if SILENT.contains(&program) && !arguments.iter().any(|path| path == "/dev/stdout") => Vec::new(),
        _ => {
            let arguments = arguments.iter().chain(&step.input_file).cloned().collect();
            let is_given_names = step.words.iter().any(|word| word == "xargs");
            let before = &step.words[..step.words.len() - past_runners(&step.words).len()];
            let environment = before.iter().filter(|word| is_assignment(word)).cloned().collect();
            let program = cmdlet(program).to_owned();
            vec![Invocation { program, arguments, environment, pipes: Vec::new(), is_given_names }]
        }
    }
}

/// PowerShell ignores letter case, and has short names.
fn cmdlet(program: &str) -> &str {
    let names = [("Get-Content", "gc"), ("Select-Object", "select"), ("Select-String", "sls")];
    let found = names.iter().find(|(name, short)| program.eq_ignore_ascii_case(name) || program == *short);
    found.map_or(program, |(name, _)| name)
}

fn past_runners(mut words: &[String]) -> &[String] {
    while let Some(rest) = past_runner(words) {
        words = rest;
    }
    words
}

fn past_runner(words: &[String]) -> Option<&[String]> {
    let (first, rest) = words.split_first()?;
    if KEYWORDS.contains(&first.as_str()) || is_assignment(first) {
        return Some(rest);
    }
    let program = file_name(first);
    if program.starts_with("python") || program == "py" {
        let flags = rest.iter().take_while(|flag| flag.starts_with('-') && *flag != "-m").count();
        return rest[flags..].split_first().filter(|(flag, _)| *flag == "-m").map(|(_, module)| module);
    }
    let past = |table: &[(&[&str], &[&str])], operands: usize| {
        let (name, valued) = table.iter().find(|(name, _)| {
            name[0] == program && rest.get(..name.len() - 1).is_some_and(|next| next == &name[1..])
        })?;
        let after_name = past_options(&words[name.len()..], valued);
        Some(past_options(after_name.get(operands..)?, valued))
    };
    past(RUNNERS, usize::from(program == "timeout")).or_else(|| past(REMOTES, 1)).filter(|rest| !rest.is_empty())
}

fn past_options<'a>(mut words: &'a [String], valued: &[&str]) -> &'a [String] {
    while let Some(option) = words.first().filter(|word| word.starts_with('-')) {
        words = words.get(1 + usize::from(valued.contains(&option.as_str()))..).unwrap_or_default();
    }
    words
}

fn is_assignment(word: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
    word.split_once('=').is_some_and(|(name, _)| is_name(name))
}
