//! A pipeline that has been checked, with its stages in an order in which they can run.

use std::path::PathBuf;
use std::sync::Arc;

use super::file::{INPUT, Invalid, MAX_CAPACITY, MAX_WORKERS, Spec, StageSpec, suggest};
use super::when::included;
use crate::block::{Block, Kind};
use crate::engines::{Definition, Engine, Registry};

pub(super) const MAX_STAGES: usize = 32;

/// Where blocks come from: a stage by its index, or with `None` the request itself.
pub(in crate::graph) type Upstream = Option<usize>;

pub struct Plan {
    pub name: String,
    pub spec: Spec,
    /// Where its file is, and so where its programs run. Empty if it has no file.
    pub(in crate::graph) directory: PathBuf,
    /// Each comes after all that it reads from.
    pub stages: Vec<Stage>,
    pub(in crate::graph) output: Vec<Upstream>,
}

pub struct Stage {
    pub name: String,
    pub spec: StageSpec,
    pub engine: Arc<Definition>,
    pub(in crate::graph) inputs: Vec<Upstream>,
}

impl Stage {
    /// Whether its `when` holds. A program could change any line, so it gets files and diffs only by their kind's name.
    pub(in crate::graph) fn picks(&self, block: &Block) -> bool {
        let when = &self.spec.when;
        let must_be_named = self.engine.runs_program && matches!(block.kind, Kind::Source | Kind::Diff);
        when.picks(&block.origin, block.kind, block.body.len())
            && (!must_be_named || included(&when.kind).any(|kind| *kind == block.kind))
    }
}

impl Plan {
    /// Checks a pipeline file. `place` is what errors call it.
    pub fn from_yaml(name: &str, place: &str, yaml: &str, registry: &Registry) -> Result<Self, Invalid> {
        Spec::from_yaml(yaml)
            .and_then(|spec| Self::check(name, spec, registry))
            .map_err(|cause| Invalid(format!("{place}: {cause}")))
    }

    pub(super) fn check(name: &str, spec: Spec, registry: &Registry) -> Result<Self, String> {
        if spec.stages.len() > MAX_STAGES {
            return Err(format!("{} stages are more than the limit of {MAX_STAGES}", spec.stages.len()));
        }
        let stages = spec.stages.iter().map(|(name, value)| stage(name, value, registry));
        let mut unplaced = stages.collect::<Result<Vec<_>, _>>()?;
        for stage in &unplaced {
            check_inputs(&format!("stage `{}`", stage.name), &stage.spec.inputs, &spec)?;
        }
        check_inputs("`output`", &spec.output, &spec)?;

        let mut stages: Vec<Stage> = Vec::new();
        while !unplaced.is_empty() {
            let ready = |(at, stage): (usize, &Stage)| Some((at, resolve(&stage.spec.inputs, &stages)?));
            let (at, inputs) = unplaced.iter().enumerate().find_map(ready).ok_or_else(|| cycle(&unplaced))?;
            stages.push(Stage { inputs, ..unplaced.remove(at) });
        }
        let output = resolve(&spec.output, &stages).expect("every stage is placed");
        let plan = Self { name: name.to_owned(), spec, directory: PathBuf::new(), stages, output };
        if let Some(end) =
            (0..plan.stages.len()).find(|&at| plan.readers(Some(at)).next().is_none() && !plan.is_output(at))
        {
            let name = &plan.stages[end].name;
            return Err(format!(
                "stage `{name}` does not reach the output: list it in `output` or in another stage's `inputs`, or remove it"
            ));
        }
        for Stage { name, engine, spec, .. } in &plan.stages {
            build(engine, spec.config.clone()).map_err(|cause| format!("stage `{name}`: config: {cause}"))?;
        }
        Ok(plan)
    }

    /// Its stages as they were written, for callers to see. A program's arguments may hold secrets, and are left out.
    pub fn public_stages(&self) -> serde_json::Map<String, serde_json::Value> {
        let mut stages = self.spec.stages.clone();
        for stage in self.stages.iter().filter(|stage| stage.engine.runs_program) {
            stages[&stage.name].as_object_mut().map(|fields| fields.shift_remove("config"));
        }
        stages
    }

    /// The stages that read from `from`.
    pub(in crate::graph) fn readers(&self, from: Upstream) -> impl Iterator<Item = usize> {
        self.stages.iter().enumerate().filter(move |(_, stage)| stage.inputs.contains(&from)).map(|(at, _)| at)
    }

    pub(super) fn is_output(&self, stage: usize) -> bool {
        self.output.contains(&Some(stage))
    }

    /// Whether some path from `from` to the output meets no stage for which `is_barrier` holds.
    pub(super) fn reaches_output(&self, from: Upstream, is_barrier: impl Fn(usize) -> bool) -> bool {
        let mut reached = vec![from];
        for (at, stage) in self.stages.iter().enumerate() {
            if !is_barrier(at) && stage.inputs.iter().any(|input| reached.contains(input)) {
                reached.push(Some(at));
            }
        }
        self.output.iter().any(|end| reached.contains(end))
    }
}

fn stage(name: &str, value: &serde_json::Value, registry: &Registry) -> Result<Stage, String> {
    let checked = || {
        let spec = StageSpec::from_value(value.clone())?;
        let engine = registry.get(&spec.engine).ok_or_else(|| unknown_engine(&spec.engine, registry))?.clone();
        if name == INPUT || name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) {
            return Err(format!("a stage's name is letters, digits, `_`, `-` and `.`, and is not `{INPUT}`"));
        }
        for (key, value, most) in [("capacity", spec.capacity, MAX_CAPACITY), ("workers", spec.workers, MAX_WORKERS)] {
            if !(1..=most).contains(&value) {
                return Err(format!("`{key}` is {value}, and must be from 1 to {most}"));
            }
        }
        if spec.when.min_bytes.zip(spec.when.max_bytes).is_some_and(|(least, most)| least > most) {
            return Err("`when` picks nothing, since `minBytes` is above `maxBytes`".into());
        }
        Ok(Stage { name: name.to_owned(), spec, engine, inputs: Vec::new() })
    };
    checked().map_err(|cause| format!("stage `{name}`: {cause}"))
}

pub(super) fn unknown_engine(name: &str, registry: &Registry) -> String {
    format!("`{name}` is not an engine {}", suggest(name, registry.iter().map(|engine| engine.name)))
}

pub(super) fn only_in_files(engine: &Definition) -> String {
    format!("`{}` runs a program, so only a pipeline file can name it or set its options", engine.name)
}

fn check_inputs(reader: &str, inputs: &[String], spec: &Spec) -> Result<(), String> {
    if inputs.is_empty() {
        return Err(format!("{reader} reads from nothing, so it is unreachable: name a stage, or `{INPUT}`"));
    }
    for (at, input) in inputs.iter().enumerate() {
        if input != INPUT && !spec.stages.contains_key(input) {
            let hint = suggest(input, spec.stages.keys().map(String::as_str).chain([INPUT]));
            return Err(format!("{reader} reads from `{input}`, which is not a stage {hint}"));
        }
        if inputs[..at].contains(input) {
            return Err(format!("{reader} reads from `{input}` twice"));
        }
    }
    Ok(())
}

/// `None` while one of the names is not placed.
fn resolve(names: &[String], placed: &[Stage]) -> Option<Vec<Upstream>> {
    let position = |name: &String| placed.iter().position(|stage| stage.name == *name).map(Some);
    names.iter().map(|name| if name == INPUT { Some(None) } else { position(name) }).collect()
}

/// Each stage that cannot be placed reads from another such, so following them comes round.
fn cycle(stuck: &[Stage]) -> String {
    let mut path: Vec<&str> = Vec::new();
    let mut stage = &stuck[0];
    while !path.contains(&stage.name.as_str()) {
        path.push(&stage.name);
        stage = stuck.iter().find(|other| stage.spec.inputs.contains(&other.name)).expect("it waits for a stuck stage");
    }
    path.push(&stage.name);
    let chain: Vec<_> = path.into_iter().skip_while(|name| *name != stage.name).collect();
    let chain = chain.into_iter().rev().collect::<Vec<_>>().join(" → ");
    format!("stage `{}` is in a cycle: {chain}. Remove one of these inputs", stage.name)
}

/// The engine with these options, or `None` if they switch it off.
pub(super) fn build(
    engine: &Definition,
    mut options: serde_json::Map<String, serde_json::Value>,
) -> Result<Option<Engine>, String> {
    let enabled = match options.remove("enabled") {
        None => true,
        Some(serde_json::Value::Bool(enabled)) => enabled,
        Some(other) => return Err(format!("`enabled` is {other}, and must be true or false")),
    };
    Ok(Some(engine.build(options.into())?).filter(|_| enabled))
}
