//! Runs the examples that filters carry.

use anyhow::Context as _;

use super::Catalogue;
use super::spec::{self, Example};
use super::verdicts::Worth;
use crate::block::{Block, Kind, Origin, Outcome};
use crate::document::Document;
use crate::engines::rtk::terminal::Rendered;

/// How one example went.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Trial {
    pub filter: String,
    /// Which of the filter's examples it is, from 1.
    pub number: usize,
    /// Whether the real tool printed the input.
    pub captured: bool,
    pub output: String,
    /// Empty if the example passed.
    pub faults: Vec<String>,
}

impl Catalogue {
    /// Runs the examples of one file through the whole catalogue, which should hold that file's filters.
    ///
    /// Examples are short, so here even a cut that is too small to pay for its note is made.
    ///
    /// # Errors
    /// If the YAML is not a valid filter file.
    pub fn test(&self, file: &str, yaml: &str) -> anyhow::Result<Vec<Trial>> {
        let filters = spec::File::parse(yaml).context(file.to_owned())?.filters;
        let trials = filters.iter().flat_map(|filter| {
            (1..).zip(&filter.examples).map(|(number, example)| self.trial(&filter.name, number, example))
        });
        Ok(trials.collect())
    }

    fn trial(&self, filter: &str, number: usize, example: &Example) -> Trial {
        let origin =
            example.tool.as_ref().map_or_else(|| Origin::shell(&example.command), |tool| Origin::call(tool, "{}"));
        let block = Block::new(origin.into(), Outcome::default(), &example.input);
        let is_raw = self.is_raw(&block);
        let rendered = Rendered::of_output(&block.body).filter(|_| !is_raw);
        let input = rendered.map_or_else(|| block.body.to_string(), |rendered| rendered.into_text(|_| false));
        let block = std::sync::Arc::new(Block { body: input.as_str().into(), ..block });
        let (mut document, mut faults) = (Document::new(block.clone()), Vec::new());
        let outcome = document.each_part(true, |part, block| match is_raw {
            true => Ok(()),
            false => self.propose(part, block, example.intensity, true, Worth::Always).apply(part),
        });
        faults.extend(outcome.err().map(|violation| violation.to_string()));
        let acted = document.take_techniques().contains(&format!("filter:{filter}"));
        let output = document.text().to_string();

        if example.keep.is_empty() && example.gone.is_empty() {
            faults.push("it checks nothing: give `keep` or `gone`".to_owned());
        }
        if !is_raw && self.entries.iter().any(|entry| entry.name == filter && entry.raw) {
            faults.push("the filter is `raw` and does not claim this output: check `commands` and `detect`".to_owned());
        }
        if !acted && !example.gone.is_empty() {
            faults.push(match block.kind {
                Kind::Log | Kind::Diff => "the filter changed nothing: check `commands`, `detect` and the rules".into(),
                kind => format!("the input is taken for {kind:?} text, which filters leave alone"),
            });
        }
        for text in example.keep.iter().filter(|text| !output.contains(*text)) {
            faults.push(format!("`{text}` should be kept, and is not in the output"));
        }
        for text in example.gone.iter() {
            if !input.contains(text) {
                faults.push(format!("`{text}` should be gone, but is not in the input"));
            } else if output.contains(text) {
                faults.push(format!("`{text}` should be gone, and is still there"));
            }
        }
        Trial { filter: filter.to_owned(), number, captured: example.captured, output, faults }
    }
}
