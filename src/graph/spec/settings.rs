//! A plan's engines with their options: the file's own, and over them a request's.

use serde_json::{Map, Value};

use super::plan::{Plan, Stage, build, only_in_files, unknown_engine};
use crate::block::Block;
use crate::engines::{Engine, Registry};

/// A request's options, by engine or by stage.
pub type Config = Map<String, Value>;

/// It travels with a request's blocks, so requests with different options share one graph.
pub struct Settings(Vec<Setting>);

pub(in crate::graph) struct Setting {
    /// `None` when it is switched off.
    pub engine: Option<Engine>,
    /// What it cuts is sure to be stored.
    pub may_cut: bool,
    /// What it passes on is what the model will see, but for blocks that the stage which stores cuts offloads.
    pub is_final: bool,
}

impl Setting {
    pub fn needs_whole_request(&self) -> bool {
        matches!(self.engine, Some(Engine::Conversation(_)))
    }
}

impl Settings {
    pub(in crate::graph) fn new(plan: &Plan, config: &Config, registry: &Registry) -> Result<Self, String> {
        for (name, options) in config {
            let staged = plan.stages.iter().find(|stage| stage.name == *name).map(|stage| &stage.engine);
            let engine = staged.or(registry.get(name)).ok_or_else(|| unknown_engine(name, registry))?;
            let options = options.as_object().ok_or_else(|| format!("`{name}` must be an object of options"))?;
            if !engine.runs_program {
                build(engine, options.clone()).map_err(|cause| format!("`{name}`: {cause}"))?;
            } else if options.iter().any(|(key, value)| key != "enabled" || *value != false) {
                return Err(only_in_files(engine));
            }
        }
        let engines = plan.stages.iter().map(|stage| {
            build(&stage.engine, merged(stage, config))
                .map_err(|cause| format!("stage `{}`: config: {cause}", stage.name))
        });
        let engines = engines.collect::<Result<Vec<_>, _>>()?;

        let stores_cuts = |at: usize| plan.stages[at].engine.stores_cuts;
        let stores_all = |at: usize| stores_cuts(at) && engines[at].is_some() && plan.stages[at].spec.when.is_always();
        let setting = |at: usize| Setting {
            engine: engines[at].clone(),
            may_cut: stores_cuts(at) || !plan.reaches_output(Some(at), stores_all),
            // When every path passes through a stage, all that are placed after it follow it.
            is_final: !plan.reaches_output(None, |other| other == at)
                && (at + 1..engines.len())
                    .all(|later| stores_cuts(later) || matches!(engines[later], None | Some(Engine::History(_)))),
        };
        Ok(Self((0..engines.len()).map(setting).collect()))
    }

    pub(in crate::graph) fn of(&self, stage: usize) -> &Setting {
        &self.0[stage]
    }

    /// The first stage that replaces old results, if what it replaces is sure to be stored.
    pub fn history_stage(&self) -> Option<usize> {
        self.0.iter().position(|setting| setting.may_cut && matches!(setting.engine, Some(Engine::History(_))))
    }

    /// Whether a stage would work on a block.
    pub(in crate::graph) fn picks(&self, plan: &Plan, stage: usize, block: &Block) -> bool {
        self.0[stage].engine.as_ref().is_some_and(|engine| engine.wants(block)) && plan.stages[stage].picks(block)
    }
}

fn merged(stage: &Stage, config: &Config) -> Map<String, Value> {
    let mut options = stage.spec.config.clone();
    for name in [stage.engine.name, &stage.name] {
        let given = config.get(name).and_then(Value::as_object).into_iter().flatten();
        // Another stage may be named like this one's engine, and its options must never reach a program's.
        let allowed =
            given.filter(|(key, value)| !stage.engine.runs_program || (*key == "enabled" && **value == false));
        options.extend(allowed.map(|(key, value)| (key.clone(), value.clone())));
    }
    options
}
