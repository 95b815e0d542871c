//! Gives an engine each part of a compound command's output as a block of its own.

use super::{BlockEngine, Context, Loss, Rewrite};
use crate::block::Block;

pub struct ByParts<E>(pub E);

impl<E: BlockEngine> BlockEngine for ByParts<E> {
    fn wants(&self, block: &Block) -> bool {
        self.0.wants(block) || block.is_compound()
    }

    fn prepare(&self) {
        self.0.prepare();
    }

    fn rewrite(&self, text: &str, context: &Context<'_>) -> anyhow::Result<Option<Rewrite>> {
        let Some(parts) = context.block.parts(text) else {
            return if self.0.wants(context.block) { self.0.rewrite(text, context) } else { Ok(None) };
        };
        let (mut whole, mut done, mut stored, mut is_cut) = (Rewrite::default(), 0, Vec::new(), false);
        for (place, block) in parts.iter().filter(|(_, block)| self.0.wants(block)) {
            let own = &text[place.clone()];
            let Some(part) = self.0.rewrite(own, &Context { block, ..*context })? else { continue };
            let line_end = if own.ends_with('\n') && !part.text.ends_with('\n') { "\n" } else { "" };
            whole.text.extend([&text[done..place.start], &part.text, line_end]);
            done = place.end;
            let is_new = |technique: &String| !whole.techniques.contains(technique);
            let techniques: Vec<_> = part.techniques.into_iter().filter(is_new).collect();
            whole.techniques.extend(techniques);
            match part.loss {
                Loss::None => {}
                Loss::Cut => is_cut = true,
                Loss::Parts(originals) => stored.extend(originals),
            }
        }
        whole.text.push_str(&text[done..]);
        if whole.techniques.is_empty() && context.block.wrapper.has_bookkeeping() && self.0.wants(context.block) {
            whole.techniques.push("wrapper".to_owned());
        }
        whole.loss = Loss::of(stored, is_cut, &mut whole.text, context);
        Ok((!whole.techniques.is_empty()).then_some(whole))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::block::{Kind, Origin, Outcome};
    use crate::engines::headroom::Headroom;
    use crate::engines::rtk::{Catalogue, Options, Rtk};
    use crate::testing::{assert_shows, lines, name};

    const CODE: &str = "def total(rows):\n    return sum(rows)\n";

    fn passes() -> String {
        let tests = lines(30, |n| format!("tests/test_till.py::test_{} PASSED [ 50%]", name(n)));
        format!("===== test session starts =====\ncollected 30 items\n\n{tests}===== 30 passed in 0.12s =====\n")
    }

    fn kinds(command: &str, output: &str, failed: bool) -> Option<Vec<Kind>> {
        let block = Block::new(Arc::new(Origin::shell(command)), Outcome { failed, exit_code: None }, output);
        block.parts(output).map(|parts| parts.iter().map(|(_, part)| part.kind).collect())
    }

    fn rewrite(engine: impl BlockEngine, command: &str, output: &str) -> Rewrite {
        let block = Block::from_shell(command, output);
        ByParts(engine).rewrite(output, &Context { block: &block, may_cut: true, principal: "local" }).unwrap().unwrap()
    }

    #[test]
    fn each_part_between_echoed_headings_has_its_own_kind() {
        let command = "cat a.py; echo '--- hits'; grep -rn sum .; echo -e '\\n== tests'; pytest -v";
        let output = format!("{CODE}--- hits\n./a.py:2:    return sum(rows)\n\n== tests\n{}", passes());
        assert_eq!(kinds(command, &output, true).unwrap(), [Kind::Source, Kind::Search, Kind::Log]);
    }

    #[test]
    fn a_tools_own_first_or_last_line_parts_it_from_a_file() {
        assert_eq!(
            kinds("cat a.py && pytest -v", &[CODE, &passes()].concat(), false).unwrap(),
            [Kind::Source, Kind::Log]
        );
        assert_eq!(
            kinds("pytest -v; cat a.py", &[&passes(), CODE].concat(), false).unwrap(),
            [Kind::Log, Kind::Source]
        );
        assert_eq!(kinds("cat old.txt && pytest -v", &passes().repeat(2), false), None);
    }

    #[test]
    fn in_doubt_nothing_is_parted() {
        let command = "cat a.yaml && echo --- && make";
        assert_eq!(kinds(command, "a: 1\n---\nb: 2\n---\nbuilt\n", false), None, "the file holds the heading");
        assert_eq!(kinds(command, "a: 1\n---\nb: 2\n", true), None, "the heading may never have been echoed");
        assert_eq!(kinds("for f in *.py; do cat $f; test -x $f && echo runs; make; done", "x\nruns\ny\n", false), None);
        assert_eq!(kinds("cat a; echo one; make; echo two; cat b", "two\nx\none\ny\n", false), None, "out of order");
    }

    #[test]
    fn a_file_beside_a_log_that_is_cut_keeps_every_line() {
        let rtk = Rtk::new(Options::default(), Arc::new(Catalogue::builtin()));
        let file = passes().replace("=====", "#");
        let shown =
            rewrite(rtk, "pytest -v; echo '== file'; sed -n 1,40p notes.md", &format!("{}== file\n{file}", passes()));
        assert_eq!(shown.loss, Loss::Cut);
        assert_shows(&shown.text, &["[… 30 passing tests]", &format!("\n== file\n{file}")]);
    }

    #[test]
    fn json_beside_a_file_is_tabulated() {
        let rows: Vec<_> = (0..300).map(|n| serde_json::json!({"id": n, "owner": name(n)})).collect();
        let output = format!("{}\n== file\n{CODE}", serde_json::json!(rows));
        let shown = rewrite(Headroom::default(), "gh api repos; echo '== file'; cat a.py", &output);
        assert!(matches!(shown.loss, Loss::Parts(_)) && shown.text.starts_with("[JSON, reformatted]"));
        assert!(shown.text.ends_with(&format!("]\n== file\n{CODE}")));
    }
}
