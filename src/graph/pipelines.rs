//! The pipelines that a request can choose from, and the one that it gets by default.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use super::run::Graph;
use super::spec::{Invalid, Selection, Source, built_in_names};
use crate::engines::Registry;

/// How many graphs are kept for requests' own choices. The least recently used one stops to make room.
const CACHED: usize = 8;

pub struct Pipelines {
    pub registry: Registry,
    pub source: Source,
    default: RwLock<Arc<Graph>>,
    chosen: Mutex<VecDeque<(Selection, Arc<Graph>)>>,
}

impl fmt::Debug for Pipelines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pipelines").field("source", &self.source).finish_non_exhaustive()
    }
}

impl Pipelines {
    pub fn new(source: Source, registry: Registry) -> Result<Self, Invalid> {
        let default = RwLock::new(Arc::new(Graph::new(source.plan(&registry)?, &registry)?));
        Ok(Self { registry, source, default, chosen: Mutex::default() })
    }

    /// The names of the built-in pipelines.
    pub fn built_in<'a>() -> impl Iterator<Item = &'a str> + Clone {
        built_in_names()
    }

    /// Reads the default pipeline again. Requests finish on the graph that they entered; on an error it stays.
    pub fn reload(&self) -> Result<(), Invalid> {
        let graph = Arc::new(Graph::new(self.source.plan(&self.registry)?, &self.registry)?);
        *self.default.write().unwrap_or_else(PoisonError::into_inner) = graph;
        self.log_warnings();
        Ok(())
    }

    /// Logs what can have no effect in the default pipeline.
    pub fn log_warnings(&self) {
        let plan = &self.default().plan;
        plan.warnings(&self.registry).iter().for_each(|warning| tracing::warn!("pipeline `{}`: {warning}", plan.name));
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
