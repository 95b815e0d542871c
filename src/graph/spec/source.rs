//! Where a pipeline comes from: a built-in name, a list of engines, or a file.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::file::{Invalid, Spec, suggest};
use super::plan::{MAX_STAGES, Plan, only_in_files, unknown_engine};
use crate::engines::Registry;

const BUILT_IN: [(&str, &str); 4] = [
    ("default", include_str!("../../../pipelines/default.yaml")),
    ("lossless", include_str!("../../../pipelines/lossless.yaml")),
    ("long-haul", include_str!("../../../pipelines/long-haul.yaml")),
    ("off", include_str!("../../../pipelines/off.yaml")),
];
const PRIORITY: &str = "priority";

pub(in crate::graph) fn built_in_names<'a>() -> impl Iterator<Item = &'a str> + Clone {
    BUILT_IN.iter().map(|(name, _)| *name).chain([PRIORITY])
}

/// A request's choice of pipeline.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a pipeline's name, or a list of engines' names")]
pub enum Selection {
    Named(String),
    Engines(Vec<String>),
}

/// Where the default pipeline comes from. Only the user who runs the sidecar can name a file; a request cannot.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    Chosen(Selection),
    File(PathBuf),
}

impl Default for Source {
    fn default() -> Self {
        Self::Chosen(Selection::Named("default".into()))
    }
}

impl Source {
    /// What a user typed: a file, a name, or engines with commas between them. A file has a `/` or a `.` in it, so
    /// that what the current folder holds never changes what a name means.
    pub fn parse(text: &str) -> Self {
        if built_in_names().any(|name| name == text) {
            Self::Chosen(Selection::Named(text.to_owned()))
        } else if text.contains(['/', '.']) {
            Self::File(text.into())
        } else if text.contains(',') {
            Self::Chosen(Selection::Engines(
                text.split(',').map(str::trim).filter(|it| !it.is_empty()).map(Into::into).collect(),
            ))
        } else {
            Self::Chosen(Selection::Named(text.to_owned()))
        }
    }

    pub fn plan(&self, registry: &Registry) -> Result<Plan, Invalid> {
        match self {
            Self::Chosen(selection) => selection.plan(registry),
            Self::File(path) => {
                let place = path.display().to_string();
                let invalid = |error| Invalid(format!("{place}: {error}"));
                let yaml = std::fs::read_to_string(path).map_err(invalid)?;
                let directory = std::path::absolute(path).map_err(invalid)?.with_file_name("");
                Ok(Plan { directory, ..Plan::from_yaml(&name_of(path), &place, &yaml, registry)? })
            }
        }
    }
}

/// A file's pipeline is named by its stem, unless a built-in one has that name: `logs.yaml` is `logs`, and
/// `lossless.yaml` is `lossless.yaml`.
fn name_of(path: &Path) -> String {
    let names = [path.file_stem(), path.file_name()].map(|name| name.unwrap_or_default().to_string_lossy());
    let free = names.iter().find(|name| built_in_names().all(|taken| taken != **name));
    free.map_or_else(|| format!("./{}", names[1]), ToString::to_string)
}

impl Selection {
    pub fn plan(&self, registry: &Registry) -> Result<Plan, Invalid> {
        let invalid = |cause| Invalid(format!("pipeline: {cause}"));
        match self {
            Self::Named(name) if name == PRIORITY => {
                // The engine that stores what the others cut comes last, whatever its priority.
                let mut engines: Vec<_> = registry.iter().filter(|engine| engine.stackable).collect();
                engines.sort_by_key(|engine| (engine.stores_cuts, engine.stack_priority));
                let names: Vec<_> = engines.iter().map(|engine| engine.name).collect();
                let description = "The engines by ascending stackPriority, with CCR closing.".to_owned();
                Plan::check(name, Spec { description, ..Spec::chain(&names) }, registry).map_err(invalid)
            }
            Self::Named(name) => match BUILT_IN.iter().find(|(known, _)| known == name) {
                Some((_, yaml)) => Plan::from_yaml(name, name, yaml, registry),
                None => Err(invalid(format!("`{name}` is not a pipeline {}", suggest(name, built_in_names())))),
            },
            Self::Engines(names) if names.len() > MAX_STAGES => Err(invalid(format!("more than {MAX_STAGES} engines"))),
            Self::Engines(names) => {
                for name in names {
                    let engine = registry.get(name).ok_or_else(|| invalid(unknown_engine(name, registry)))?;
                    if engine.runs_program {
                        return Err(invalid(only_in_files(engine)));
                    }
                }
                Plan::check(&names.join(","), Spec::chain(names), registry).map_err(invalid)
            }
        }
    }
}
