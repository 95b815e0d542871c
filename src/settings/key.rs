//! What is known of each setting, read from its field's clap attributes: its names, its kind, and how to check a value.

use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, anyhow, ensure};
use clap::{Arg, ArgAction, ArgMatches, Command, CommandFactory, FromArgMatches, ValueHint, value_parser};

use super::parse;
use super::values::{COMMON, LEVERS, ONLY_FOR, Values};
use crate::graph::{Source, suggest};
use crate::view::clipped;

static KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| Values::command().get_arguments().cloned().map(Key).collect());

/// One setting.
#[derive(Debug)]
pub struct Key(Arg);

impl Key {
    pub fn all() -> std::slice::Iter<'static, Self> {
        KEYS.iter()
    }

    pub fn named(name: &str) -> anyhow::Result<&'static Self> {
        let unknown =
            || anyhow!("`{}` is not a setting {}", clipped(name, 40), suggest(name, Self::all().map(Self::name)));
        Self::all().find(|key| key.name() == name).ok_or_else(unknown)
    }

    /// Its key in the file, which is also its flag without the dashes.
    pub fn name(&self) -> &str {
        self.0.get_long().expect("every setting has a long flag")
    }

    pub fn variable(&self) -> &OsStr {
        self.0.get_env().expect("every setting has a variable")
    }

    pub fn heading(&self) -> &str {
        self.0.get_help_heading().unwrap_or(COMMON)
    }

    pub fn is_switch(&self) -> bool {
        matches!(self.0.get_action(), ArgAction::SetTrue)
    }

    pub fn is_list(&self) -> bool {
        self.0.get_value_delimiter().is_some()
    }

    pub fn may_hold_credential(&self) -> bool {
        self.0.is_hide_env_values_set()
    }

    /// Whether this value leaves the setting off: `false` for a switch, or `off` for a lever.
    pub fn is_off(&self, value: &[OsString]) -> bool {
        let [text] = value else { return value.is_empty() };
        (self.heading() == LEVERS && text == "off")
            || (self.is_switch() && parse::switch(&text.to_string_lossy()) == Ok(false))
    }

    /// The clients that have this lever, if not every program does.
    pub fn only_for(&self) -> Option<&'static [&'static str]> {
        ONLY_FOR.iter().find(|(name, _)| *name == self.name()).map(|(_, clients)| *clients)
    }

    /// What applies when nothing is set, as the help says it.
    pub fn default(&self) -> String {
        let help = self.0.get_help().map(ToString::to_string).unwrap_or_default();
        match (self.0.get_default_values(), help.rsplit_once("[default: ")) {
            ([value], _) => value.to_string_lossy().into(),
            (_, Some((_, described))) => described.trim_end_matches(']').into(),
            _ => "off".into(),
        }
    }

    /// A value as the user may see it.
    pub fn show(&self, value: &[OsString]) -> String {
        let text = value.join(OsStr::new(",")).to_string_lossy().into_owned();
        if self.may_hold_credential() { without_credentials(&text) } else { text }
    }

    /// The items of a value that was written as one text.
    pub fn split(&self, text: &OsStr) -> Vec<OsString> {
        match text.to_str().filter(|_| self.is_list()) {
            Some(list) => list.split(',').filter(|item| !item.is_empty()).map(Into::into).collect(),
            None => vec![text.into()],
        }
    }

    /// The value with its paths made absolute: they start at `folder`, or with `~/` at the home folder.
    pub fn anchored(&self, value: &[OsString], folder: &Path) -> anyhow::Result<Vec<OsString>> {
        let anchor = |item: &OsString| {
            let path = match Path::new(item).strip_prefix("~") {
                _ if !self.is_path(item) => return Ok(item.clone()),
                Ok(rest) => home().context("there is no home directory for `~`")?.join(rest),
                Err(_) => folder.join(item),
            };
            Ok(std::path::absolute(path)?.into())
        };
        value.iter().map(anchor).collect()
    }

    fn is_path(&self, item: &OsStr) -> bool {
        self.0.get_value_hint() == ValueHint::AnyPath
            || (self.name() == "pipeline" && matches!(Source::parse(&item.to_string_lossy()), Source::File(_)))
    }

    /// Whether the setting can have this value. The error does not repeat it.
    pub fn check(&self, value: &[OsString]) -> anyhow::Result<()> {
        ensure!(value.iter().all(|item| !item.is_empty()), "the value is empty");
        let parser = Command::new("wring").no_binary_name(true).arg(self.typed_flag());
        let parsed = parser.try_get_matches_from(self.words(value));
        parsed.map(drop).map_err(|error| anyhow!(error.source().map_or(error.kind().to_string(), ToString::to_string)))
    }

    /// The flag for a command line. It takes any text, since clap's own errors would repeat a credential.
    pub fn flag(&self) -> Arg {
        self.with_value().value_hint(self.0.get_value_hint()).value_parser(value_parser!(OsString))
    }

    /// What was typed after the flag, if it is among these.
    pub fn typed_in(&self, matches: &ArgMatches) -> Option<Vec<OsString>> {
        let id = self.0.get_id();
        let is_typed = matches.ids().any(|given| given == id)
            && matches.value_source(id.as_str()) == Some(clap::parser::ValueSource::CommandLine);
        is_typed.then(|| matches.get_raw(id.as_str()).into_iter().flatten().map(Into::into).collect())
    }

    /// A switch takes a value too, so that `--user-results=false` can override the file.
    fn with_value(&self) -> Arg {
        match self.0.clone() {
            switch if self.is_switch() => switch
                .action(ArgAction::Set)
                .value_name("BOOL")
                .num_args(0..=1)
                .require_equals(true)
                .default_missing_value("true"),
            other => other,
        }
    }

    /// The flag that gives the field its type, and reads nothing but `words`.
    fn typed_flag(&self) -> Arg {
        let flag = self.with_value().env(None).value_delimiter(None);
        if self.is_switch() { flag.value_parser(parse::switch).default_value("false") } else { flag }
    }

    fn words(&self, value: &[OsString]) -> Vec<OsString> {
        let word = |item: &OsString| [format!("--{}=", self.name()).into(), item.clone()].join(OsStr::new(""));
        if self.is_off(value) { Vec::new() } else { value.iter().map(word).collect() }
    }
}

/// The fields, from values that [`Key::check`] has passed.
pub fn typed<'a>(given: impl Iterator<Item = (&'a Key, &'a [OsString])>) -> anyhow::Result<Values> {
    let parser = Command::new("wring").no_binary_name(true).args(Key::all().map(Key::typed_flag));
    let matches = parser.try_get_matches_from(given.flat_map(|(key, value)| key.words(value)))?;
    Ok(Values::from_arg_matches(&matches)?)
}

/// A relative one would be inside whatever project the command runs in.
pub fn home() -> Option<PathBuf> {
    std::env::home_dir().filter(|path| path.is_absolute())
}

/// The scheme, host and port of a URL. A key may be in any other part.
fn without_credentials(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://").filter(|(scheme, _)| scheme.chars().all(char::is_alphabetic))
    else {
        return "…".into();
    };
    let (authority, path) = rest.split_at(rest.find(['/', '?', '#', '\\']).unwrap_or(rest.len()));
    let path = match path {
        "" | "/" | "/v1" => path,
        // Either a password has an unescaped `/` in it, or the path has an `@`.
        _ if path.contains('@') => return format!("{scheme}://…"),
        _ => "/…",
    };
    match authority.rsplit_once('@') {
        Some((_, host)) => format!("{scheme}://…@{host}{path}"),
        None => format!("{scheme}://{authority}{path}"),
    }
}
