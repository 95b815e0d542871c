//! Shell commands, understood well enough to say which programs printed a text.

/// A command line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Command {
    /// As the agent wrote it.
    pub line: String,
    /// What may have printed, in order: the first program of each pipeline, without `cd` and other silent steps.
    pub invocations: Vec<Invocation>,
}

/// One program and its arguments, with shells, environment prefixes and runners (`uv run`, `npx`, `python -m`) seen
/// through.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Invocation {
    /// Its name, without a directory.
    pub program: String,
    pub arguments: Vec<String>,
    /// The programs that its output is piped through.
    pub pipes: Vec<Invocation>,
}

impl Command {
    pub fn parse(line: &str) -> Self {
        let mut words = line.split_whitespace().map(str::to_owned);
        let first = words.next().map(|program| Invocation { program, arguments: words.collect(), pipes: Vec::new() });
        Self { line: line.to_owned(), invocations: first.into_iter().collect() }
    }
}
