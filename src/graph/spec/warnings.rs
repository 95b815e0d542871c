//! What is valid in a pipeline, and yet can have no effect.

use std::sync::Arc;

use bytestring::ByteString;

use super::plan::Plan;
use super::settings::Settings;
use super::when::{When, included, name};
use crate::block::{Block, Evidence, Kind, Origin, Outcome, Role, SHELL};
use crate::engines::{Engine, Registry};

const ROLES: [Role; 4] = [Role::Tool, Role::User, Role::Assistant, Role::System];
const KINDS: [Kind; 9] = [
    Kind::Source,
    Kind::Diff,
    Kind::Search,
    Kind::Json,
    Kind::Table,
    Kind::Html,
    Kind::Snapshot,
    Kind::Prose,
    Kind::Log,
];
/// The size of the largest sample block: that of the largest request.
const SAMPLE_BYTES: usize = 64 << 20;
/// The size that is tried first, since few engines ask for more.
const USUAL_BYTES: usize = 1 << 18;

impl Plan {
    /// One line for each stage, condition or option that can have no effect, with the cause and the way out.
    pub fn warnings(&self, registry: &Registry) -> Vec<String> {
        let Ok(settings) = Settings::new(self, &Default::default(), registry) else { return Vec::new() };
        let storing: Vec<_> = registry.iter().filter(|it| it.stores_cuts).map(|it| format!("`{}`", it.name)).collect();
        let needs = format!("add a {} stage with no `when` after it, on every path", storing.join(" or "));
        let mut warnings = Vec::new();
        for (at, stage) in self.stages.iter().enumerate() {
            // A stage that is switched off says so itself.
            let Some(engine) = &settings.of(at).engine else { continue };
            let mut found = self.unmet_conditions(&settings, at, engine);
            if let Engine::External(engine) = engine {
                found.extend(engine.check(&self.directory).err().map(|error| format!("it cannot run: {error:#}")));
            }
            if settings.of(at).may_cut {
                if let (Engine::History(_), Some(first)) = (engine, settings.history_stage().filter(|&it| it != at)) {
                    found.push(format!(
                        "it has no effect, since only `{}` replaces old results",
                        self.stages[first].name
                    ));
                }
            } else if matches!(engine, Engine::History(_) | Engine::External(_)) {
                found.push(format!("it has no effect, since all that it does is a cut: {needs}"));
            } else {
                let options = stage.engine.cut_options.iter().filter(|&&option| stage.spec.config.contains_key(option));
                found.extend(
                    options.map(|option| format!("`{option}` has no effect where nothing may be cut: {needs}")),
                );
            }
            warnings.extend(found.into_iter().map(|warning| format!("stage `{}`: {warning}", stage.name)));
        }
        warnings
    }

    /// Engines say only whether they want a given block, so the stage is offered one of every sort.
    fn unmet_conditions(&self, settings: &Settings, at: usize, engine: &Engine) -> Vec<String> {
        let when = &self.stages[at].spec.when;
        if when.is_always() {
            return Vec::new();
        }
        let is_taken = |block: &Block| match engine {
            Engine::History(_) => {
                block.origin.role == Role::Tool && when.picks(&block.origin, block.kind, block.body.len())
            }
            _ => settings.picks(self, at, block),
        };
        let taken = [USUAL_BYTES, SAMPLE_BYTES].into_iter().find_map(|bytes| {
            Some(Vec::from_iter(samples(when, bytes).into_iter().filter(is_taken))).filter(|it| !it.is_empty())
        });
        let engine = self.stages[at].engine.name;
        let Some(taken) = taken else {
            return vec![format!("it has no effect, since `{engine}` takes none of the blocks that its `when` picks")];
        };
        let kinds = included(&when.kind).filter(|&&kind| taken.iter().all(|block| block.kind != kind));
        let roles = included(&when.role).filter(|&&role| taken.iter().all(|block| block.origin.role != role));
        let unmet = kinds.map(|kind| ("kind", name(kind))).chain(roles.map(|role| ("role", name(role))));
        let unmet = unmet
            .map(|(key, value)| format!("`{key}: {value}` has no effect, since `{engine}` takes no such block here"));
        let starred = when.tool.iter().map(|term| &term.value).filter(|tool| tool.trim_end_matches('*').contains('*'));
        unmet
            .chain(starred.map(|tool| format!("`tool: {tool}` matches no tool, since only a final `*` is a wildcard")))
            .collect()
    }
}

/// A block for each speaker, and one of each kind for each tool that `when` names. Their size is the nearest to `bytes`
/// that it allows.
fn samples(when: &When, bytes: usize) -> Vec<Block> {
    let bytes = bytes.clamp(when.min_bytes.unwrap_or(0), when.max_bytes.unwrap_or(usize::MAX)).min(SAMPLE_BYTES);
    let body = ByteString::from("x".repeat(bytes));
    let block = |origin, kind| Block {
        kind,
        evidence: Evidence::Call,
        body: body.clone(),
        ..Block::new(Arc::new(origin), Outcome::default(), "")
    };
    let tools = included(&when.tool).map(String::as_str).chain([SHELL, "any other"]);
    let results = tools.flat_map(|tool| KINDS.map(|kind| block(Origin::call(tool, ""), kind)));
    results.chain(ROLES[1..].iter().map(|&role| block(Origin::speaker(role), Kind::Prose))).collect()
}
