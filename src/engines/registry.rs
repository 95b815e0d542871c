//! The engines by name. The graph knows them only through this.

use std::sync::Arc;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Engine, age, caveman, dedup, exec, headroom, offload, rtk};

type Build = dyn Fn(Value) -> Result<Engine, String> + Send + Sync;

/// An engine before its options are set.
pub struct Definition {
    pub name: &'static str,
    pub summary: &'static str,
    /// Its place in the `priority` pipeline, lowest first.
    pub stack_priority: u32,
    /// Whether `priority` includes it. An engine that rewrites history has to be asked for by name.
    pub stackable: bool,
    /// Its stage makes cuts retrievable, so the stages that it follows on every path may cut.
    pub stores_cuts: bool,
    /// It runs a program, so only a pipeline file may name it or set its options, and never a request.
    pub runs_program: bool,
    /// The options that only say how much to cut, and so do nothing where nothing may be cut.
    pub cut_options: &'static [&'static str],
    /// The JSON Schema of its options.
    pub schema: fn(SchemaSettings) -> Schema,
    build: Box<Build>,
}

impl Definition {
    /// An engine that `build` makes from options of type `O`.
    pub fn new<O: DeserializeOwned + JsonSchema>(
        name: &'static str,
        stack_priority: u32,
        summary: &'static str,
        build: impl Fn(O) -> Engine + Send + Sync + 'static,
    ) -> Self {
        let build = Box::new(move |options| crate::typed(options).map(&build));
        let schema = |settings: SchemaSettings| settings.into_generator().into_root_schema_for::<O>();
        Self {
            name,
            summary,
            stack_priority,
            stackable: true,
            stores_cuts: false,
            runs_program: false,
            cut_options: &[],
            schema,
            build,
        }
    }

    /// The engine with these options, or what is wrong with them.
    pub fn build(&self, options: Value) -> Result<Engine, String> {
        (self.build)(options)
    }
}

/// The engines that pipelines may name.
#[derive(Clone)]
pub struct Registry(Vec<Arc<Definition>>);

impl Default for Registry {
    fn default() -> Self {
        Self::new(rtk::Catalogue::builtin())
    }
}

impl Registry {
    /// The built-in engines, with these filters for RTK.
    pub fn new(catalogue: rtk::Catalogue) -> Self {
        let catalogue = Arc::new(catalogue);
        let definitions = [
            Definition::new("rtk", 10, "Removes the noise from tool output", move |options| {
                Engine::part(rtk::Rtk::new(options, catalogue.clone()))
            }),
            Definition {
                cut_options: &["sampleRows"],
                ..Definition::new(
                    "headroom",
                    15,
                    "Tabulates and samples JSON and tables",
                    Engine::part::<headroom::Headroom>,
                )
            },
            Definition::new("caveman", 20, "Drops filler from prose", Engine::part::<caveman::Caveman>),
            Definition::new(
                "dedup",
                30,
                "Refers to lines that are visible earlier",
                Engine::conversation::<dedup::Dedup>,
            ),
            Definition {
                stackable: false,
                ..Definition::new("age", 40, "Replaces old results with stubs, in batches", Engine::history::<age::Age>)
            },
            Definition {
                stores_cuts: true,
                ..Definition::new(
                    "ccr",
                    4,
                    "Makes cuts recoverable, and offloads enormous blocks",
                    Engine::conversation::<offload::Offload>,
                )
            },
            Definition {
                stackable: false,
                runs_program: true,
                ..Definition::new(
                    "exec",
                    50,
                    "Has a program of yours shorten each block",
                    Engine::external::<exec::Exec>,
                )
            },
        ];
        Self(definitions.map(Arc::new).into())
    }

    /// Adds an engine of your own, in place of any with its name.
    pub fn with(mut self, definition: Definition) -> Self {
        self.0.retain(|other| other.name != definition.name);
        self.0.push(Arc::new(definition));
        self
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Definition>> {
        self.0.iter().find(|definition| definition.name == name)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Definition> + Clone {
        self.0.iter().map(AsRef::as_ref)
    }
}
