//! Removes `@diagnostic` from statements and blocks, where naga does not take it, and lists where it applied.

use crate::check::is_diagnostic_filter;
use crate::simplify::{Rewriter, Unit};
use crate::syntax::{Attribute, StatementKind};

pub fn rewrite(unit: &Unit, out: &mut Rewriter) {
    let Some((function, _)) = unit.function() else { return };
    // The attributes apply up to the token `end`.
    let mut remove = |attributes: &[Attribute], end: usize| {
        if let (Some(first), Some(last)) = (attributes.first(), attributes.last())
            && attributes.iter().all(|attribute| is_diagnostic_filter(unit.tree, attribute))
        {
            out.edits.remove(first.tokens.start..last.tokens.end);
            if unit.copy.is_none() {
                out.result.filtered.push(unit.tree.bytes(first.tokens.start..end));
            }
        }
    };
    remove(&function.body.attributes, function.body.tokens.end);
    for statement in &unit.statements {
        remove(&statement.attributes, statement.tokens.end);
        if let StatementKind::Switch { attributes, .. } = &statement.kind {
            remove(attributes, statement.tokens.end);
        }
        statement.blocks().into_iter().for_each(|block| remove(&block.attributes, block.tokens.end));
    }
}

#[cfg(test)]
mod tests {
    use crate::simplify::tests::assert_module;

    #[test]
    fn filters_go_from_statements_and_blocks_but_not_from_functions() {
        let code =
            "@diagnostic(off, a) fn f(b: bool) { @diagnostic(off, b) if b {} else @diagnostic(off, c) {} }";
        let result =
            assert_module(super::rewrite, code, "@diagnostic(off, a) fn f(b: bool) { if b {} else {} }");
        let filtered: Vec<_> = result.filtered.into_iter().map(|bytes| &code[bytes]).collect();
        assert_eq!(
            filtered,
            ["@diagnostic(off, b) if b {} else @diagnostic(off, c) {}", "@diagnostic(off, c) {}"]
        );
    }
}
