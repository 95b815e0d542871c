//! The flags of the settings, and which commands take which.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgMatches, Command, value_parser};

use crate::settings::{CLIENTS, COMMON, Key, LEVERS, LISTENERS, Settings, UPSTREAMS};

/// The commands that take more than the common settings. Any other refuses a flag that would do nothing in it.
const HEADINGS: [(&str, &[&str]); 6] = [
    ("wrap", &[LEVERS, UPSTREAMS]),
    ("install", &[LEVERS, UPSTREAMS]),
    ("serve", &[LEVERS, UPSTREAMS, LISTENERS]),
    ("replay", &[LEVERS]),
    ("doctor", &[LEVERS, UPSTREAMS]),
    ("config", &[LEVERS, UPSTREAMS, LISTENERS]),
];
const FILE: &str = "settings-file";
const SECTION: &str = "settings-section";

pub fn add_to(command: Command) -> Command {
    let file = Arg::new(FILE)
        .long("config")
        .value_name("FILE")
        .value_parser(value_parser!(PathBuf))
        .help("The settings file [default: tokenwring/config.toml in $XDG_CONFIG_HOME, or in ~/.config]");
    let section = Arg::new(SECTION)
        .long("client")
        .value_name("NAME")
        .value_parser(PossibleValuesParser::new(CLIENTS))
        .help("Also use this client's section of the settings file");
    let common = [file, section].into_iter().chain(under(&[COMMON]));
    let command = command.args(common.map(|flag| flag.global(true).help_heading(COMMON)));
    command.mut_subcommands(|subcommand| {
        let headings = HEADINGS.iter().find(|(name, _)| *name == subcommand.get_name());
        let flags = headings.into_iter().flat_map(|(_, headings)| under(headings));
        subcommand.args(flags)
    })
}

fn under(headings: &[&str]) -> impl Iterator<Item = Arg> {
    Key::all().filter(|key| headings.contains(&key.heading())).map(Key::flag)
}

/// A command line, from which the settings can be read.
pub struct Flags(pub ArgMatches);

impl Flags {
    pub fn file(&self) -> Option<&std::path::Path> {
        self.0.get_one::<PathBuf>(FILE).map(PathBuf::as_path)
    }

    pub fn client(&self) -> Option<&str> {
        self.0.get_one::<String>(SECTION).map(String::as_str)
    }

    pub fn settings(&self) -> anyhow::Result<Settings> {
        Settings::load(&self.0, self.file(), self.client())
    }
}
