//! Splits a shell script into pipelines of words. Nothing is expanded: `$(…)` stays inside its word.

use std::mem::take;

/// One simple command.
#[derive(Debug, Default)]
pub struct Step {
    pub words: Vec<String>,
    /// It reads the output of the step before.
    pub piped: bool,
    pub stdout_redirected: bool,
    pub stderr_redirected: bool,
    pub input_file: Option<String>,
    pub heredoc: Option<String>,
}

/// What the next word is for.
#[derive(Default)]
enum Slot {
    #[default]
    Argument,
    InputFile,
    HeredocEnd,
    Output {
        stdout: bool,
        stderr: bool,
    },
    Ignored,
}

#[derive(Default)]
struct Splitter<'a> {
    rest: &'a str,
    steps: Vec<Step>,
    step: Step,
    word: Option<String>,
    slot: Slot,
    /// The steps whose heredocs start on the next line, and the words that end them.
    heredocs: Vec<(usize, String)>,
}

/// The steps of `script`, in order. One without words closes a group: `) | tail`.
pub fn steps(script: &str) -> Vec<Step> {
    let mut splitter = Splitter { rest: script, ..Splitter::default() };
    while let Some(next) = splitter.next() {
        splitter.read(next);
    }
    splitter.end_step(false);
    splitter.steps
}

impl Splitter<'_> {
    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn push(&mut self, character: char) {
        self.word.get_or_insert_default().push(character);
    }

    fn read(&mut self, next: char) {
        match next {
            ' ' | '\t' | '\r' => self.end_word(),
            '\n' => {
                self.end_step(false);
                self.read_heredocs();
            }
            '#' if self.word.is_none() => self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..],
            '\\' => self.next().filter(|&escaped| escaped != '\n').into_iter().for_each(|escaped| self.push(escaped)),
            '\'' | '"' | '`' => self.read_quoted(next),
            '$' | '<' | '>' if self.rest.starts_with('(') => self.read_substitution(next),
            '&' if self.eat(">") => self.read_output(true),
            '>' => self.read_output(false),
            '<' => self.read_input(),
            '|' => {
                let is_pipe = !self.eat("|");
                self.eat("&");
                self.end_step(is_pipe);
            }
            ';' | '&' | '(' | ')' => self.end_step(false),
            _ => self.push(next),
        }
    }

    fn read_quoted(&mut self, quote: char) {
        self.word.get_or_insert_default();
        while let Some(next) = self.next().filter(|&next| next != quote) {
            match next {
                '\\' if quote == '"' && self.rest.starts_with(['"', '\\', '$', '`']) => {
                    self.next().into_iter().for_each(|escaped| self.push(escaped));
                }
                '$' if quote == '"' && self.rest.starts_with('(') => self.read_substitution(next),
                _ => self.push(next),
            }
        }
    }

    fn read_substitution(&mut self, sign: char) {
        self.push(sign);
        let mut depth = 0;
        while let Some(next) = self.next() {
            self.push(next);
            depth += i32::from(next == '(') - i32::from(next == ')');
            if depth == 0 {
                break;
            }
        }
    }

    fn read_output(&mut self, both: bool) {
        let descriptor = self.word.take_if(|word| word == "1" || word == "2");
        let stderr = descriptor.is_some_and(|descriptor| descriptor == "2");
        self.end_word();
        self.eat(">");
        if self.eat("&") {
            self.step.stderr_redirected |= stderr && self.step.stdout_redirected;
            self.slot = Slot::Ignored;
        } else {
            self.slot = Slot::Output { stdout: !stderr, stderr: stderr || both };
        }
    }

    fn read_input(&mut self) {
        self.end_word();
        self.slot = if self.eat("<<") {
            Slot::Ignored
        } else if self.eat("<-") || self.eat("<") {
            Slot::HeredocEnd
        } else {
            Slot::InputFile
        };
    }

    fn read_heredocs(&mut self) {
        for (step, end) in take(&mut self.heredocs) {
            let lines = self.rest.split_inclusive('\n').take_while(|line| line.trim() != end);
            let (body, rest) = self.rest.split_at(lines.map(str::len).sum());
            self.rest = rest.split_once('\n').map_or("", |(_, rest)| rest);
            if let Some(step) = self.steps.get_mut(step) {
                step.heredoc = Some(body.to_owned());
            }
        }
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match take(&mut self.slot) {
            Slot::Argument => self.step.words.push(word),
            Slot::InputFile => self.step.input_file = Some(word),
            Slot::HeredocEnd => self.heredocs.push((self.steps.len(), word)),
            Slot::Output { stdout, stderr } if !word.starts_with("/dev/std") => {
                self.step.stdout_redirected |= stdout;
                self.step.stderr_redirected |= stderr;
            }
            Slot::Output { .. } | Slot::Ignored => {}
        }
    }

    fn end_step(&mut self, pipes: bool) {
        self.end_word();
        // A pipe may be the last thing on its line.
        let still_piped = self.step.piped && self.step.words.is_empty();
        let step = take(&mut self.step);
        if !step.words.is_empty() || pipes {
            self.steps.push(step);
        }
        self.step.piped = pipes || still_piped;
    }
}
