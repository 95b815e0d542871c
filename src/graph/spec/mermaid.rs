//! A pipeline as a Mermaid flowchart.

use std::fmt::Write;

use super::plan::{Plan, Upstream};

impl Plan {
    pub fn mermaid(&self) -> String {
        // Ids are numbers, since a stage may be named like a Mermaid keyword.
        let id = |from: Upstream| from.map_or("input".to_owned(), |at| format!("s{at}"));
        let mut chart = "flowchart LR\n  input([input])\n".to_owned();
        for (at, stage) in self.stages.iter().enumerate() {
            let mut label = vec![stage.name.clone()];
            if stage.name != stage.engine.name {
                label.push(format!("engine: {}", stage.engine.name));
            }
            if stage.spec.workers > 1 {
                label.push(format!("workers: {}", stage.spec.workers));
            }
            if !stage.spec.when.is_always() {
                label.push(format!(
                    "when {}",
                    serde_json::json!(stage.spec.when).to_string().replace(['"', '{', '}'], "")
                ));
            }
            let label: Vec<_> = label.iter().map(|line| escape(line)).collect();
            let _ = writeln!(chart, "  s{at}[\"{}\"]", label.join("<br>"));
            for &input in &stage.inputs {
                let _ = writeln!(chart, "  {} --> s{at}", id(input));
            }
        }
        chart.push_str("  output([output])\n");
        for &input in &self.output {
            let _ = writeln!(chart, "  {} --> output", id(input));
        }
        chart
    }
}

fn escape(text: &str) -> String {
    text.chars().map(|c| if "<>&#`".contains(c) { format!("#{};", c as u32) } else { c.into() }).collect()
}
