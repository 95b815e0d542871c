//! The pipelines that a request can choose from, and the one that it gets by default.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use serde::{Deserialize, Serialize};

use super::plan::{MAX_STAGES, unknown_engine};
use super::spec::suggest;
use super::{Graph, Invalid, Plan, Spec};
use crate::engines::{CCR, Registry};

const BUILT_IN: [(&str, &str); 4] = [
    ("default", include_str!("../../pipelines/default.yaml")),
    ("lossless", include_str!("../../pipelines/lossless.yaml")),
    ("long-haul", include_str!("../../pipelines/long-haul.yaml")),
    ("off", include_str!("../../pipelines/off.yaml")),
];
const PRIORITY: &str = "priority";
/// How many graphs are kept for requests' own choices. The least recently used one stops to make room.
const CACHED: usize = 8;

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
    /// What a user typed: a file, a name, or engines with commas between them.
    pub fn parse(text: &str) -> Self {
        if Pipelines::built_in().any(|name| name == text) {
            Self::Chosen(Selection::Named(text.to_owned()))
        } else if text.contains(['/', '.']) || Path::new(text).is_file() {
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
                let yaml = std::fs::read_to_string(path).map_err(|error| Invalid(format!("{place}: {error}")))?;
                Plan::from_yaml(&name_of(path), &place, &yaml, registry)
            }
        }
    }
}

/// A file's pipeline is named by its stem, unless a built-in one has that name: `logs.yaml` is `logs`, and
/// `lossless.yaml` is `lossless.yaml`.
fn name_of(path: &Path) -> String {
    let names = [path.file_stem(), path.file_name()].map(|name| name.unwrap_or_default().to_string_lossy());
    let free = names.iter().find(|name| Pipelines::built_in().all(|taken| taken != **name));
    free.map_or_else(|| format!("./{}", names[1]), ToString::to_string)
}

impl Selection {
    pub fn plan(&self, registry: &Registry) -> Result<Plan, Invalid> {
        let invalid = |cause| Invalid(format!("pipeline: {cause}"));
        match self {
            Self::Named(name) if name == PRIORITY => {
                // CCR closes, whatever its priority, since it stores what the others cut.
                let mut engines: Vec<_> = registry.iter().filter(|engine| engine.stackable).collect();
                engines.sort_by_key(|engine| (engine.name == CCR, engine.stack_priority));
                let names: Vec<_> = engines.iter().map(|engine| engine.name).collect();
                let description = "The engines by ascending stackPriority, with CCR closing.".to_owned();
                Plan::check(name, Spec { description, ..Spec::chain(&names) }, registry).map_err(invalid)
            }
            Self::Named(name) => match BUILT_IN.iter().find(|(known, _)| known == name) {
                Some((_, yaml)) => Plan::from_yaml(name, name, yaml, registry),
                None => Err(invalid(format!("`{name}` is not a pipeline {}", suggest(name, Pipelines::built_in())))),
            },
            Self::Engines(names) if names.len() > MAX_STAGES => Err(invalid(format!("more than {MAX_STAGES} engines"))),
            Self::Engines(names) => match names.iter().find(|name| registry.get(name).is_none()) {
                Some(unknown) => Err(invalid(unknown_engine(unknown, registry))),
                None => Plan::check(&names.join(","), Spec::chain(names), registry).map_err(invalid),
            },
        }
    }
}

pub struct Pipelines {
    pub registry: Registry,
    pub source: Source,
    default: RwLock<Arc<Graph>>,
    chosen: Mutex<VecDeque<(Selection, Arc<Graph>)>>,
}

impl Pipelines {
    pub fn new(source: Source, registry: Registry) -> Result<Self, Invalid> {
        let default = RwLock::new(Arc::new(Graph::new(source.plan(&registry)?, &registry)?));
        Ok(Self { registry, source, default, chosen: Mutex::default() })
    }

    /// The names of the built-in pipelines.
    pub fn built_in<'a>() -> impl Iterator<Item = &'a str> + Clone {
        BUILT_IN.iter().map(|(name, _)| *name).chain([PRIORITY])
    }

    /// Reads the default pipeline again. Requests finish on the graph that they entered; on an error it stays.
    pub fn reload(&self) -> Result<(), Invalid> {
        let graph = Arc::new(Graph::new(self.source.plan(&self.registry)?, &self.registry)?);
        *self.default.write().unwrap_or_else(PoisonError::into_inner) = graph;
        Ok(())
    }

    pub fn default(&self) -> Arc<Graph> {
        self.default.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn get(&self, selection: Option<&Selection>) -> Result<Arc<Graph>, Invalid> {
        let default = self.default();
        let selection = match selection {
            Some(Selection::Named(name)) if *name == default.plan.name => return Ok(default),
            Some(selection) => selection,
            None => return Ok(default),
        };
        let mut chosen = self.chosen.lock().unwrap_or_else(PoisonError::into_inner);
        let graph = match chosen.iter().position(|(known, _)| known == selection).and_then(|at| chosen.remove(at)) {
            Some((_, graph)) => graph,
            None => Arc::new(Graph::new(selection.plan(&self.registry)?, &self.registry)?),
        };
        chosen.truncate(CACHED - 1);
        chosen.push_front((selection.clone(), graph.clone()));
        Ok(graph)
    }
}
