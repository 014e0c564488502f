//! The arguments of attributes. Where each attribute may stand is not checked.

use super::conversions::is_concrete_integer;
use super::{Checker, Phase};
use crate::problem::ProblemKind;
use crate::syntax::{Attribute, ExpressionId, Tree};

/// What a list of attributes says.
#[derive(Default)]
pub struct Attributes {
    pub group: Option<u32>,
    pub binding: Option<u32>,
    pub size: Option<u32>,
    pub align: Option<u32>,
    pub workgroup_size: Option<[u32; 3]>,
    pub must_use: bool,
    pub is_entry_point: bool,
}

/// Whether this is a `@diagnostic` with a severity, the only attribute that a statement or a block can have.
pub fn is_diagnostic_filter(tree: &Tree, attribute: &Attribute) -> bool {
    let severity = attribute.arguments.first().and_then(|&argument| tree.bare_name(argument));
    tree.text(attribute.name) == "diagnostic"
        && severity.is_some_and(|word| matches!(tree.text(word), "off" | "info" | "warning" | "error"))
}

impl Checker<'_> {
    /// Checks the attributes of a declaration, a member, a parameter or a result.
    pub(super) fn attributes(&mut self, attributes: &[Attribute]) -> Attributes {
        let mut found = Attributes::default();
        for attribute in attributes {
            match self.tree.text(attribute.name) {
                "group" => found.group = self.integer_argument(attribute),
                "binding" => found.binding = self.integer_argument(attribute),
                "size" => found.size = self.integer_argument(attribute),
                "align" => found.align = self.integer_argument(attribute),
                "location" | "id" | "blend_src" => _ = self.integer_argument(attribute),
                "workgroup_size" => found.workgroup_size = self.workgroup_size(&attribute.arguments),
                "must_use" => found.must_use = true,
                "vertex" | "fragment" | "compute" => found.is_entry_point = true,
                _ => {}
            }
        }
        found
    }

    /// Checks the attributes of a statement or a block.
    pub(super) fn statement_attributes(&mut self, attributes: &[Attribute]) {
        if let Some(wrong) = attributes.iter().find(|attribute| !is_diagnostic_filter(self.tree, attribute)) {
            self.unexpected(&wrong.tokens);
        }
    }

    /// The value of an attribute's only argument, unless it is negative.
    fn integer_argument(&mut self, attribute: &Attribute) -> Option<u32> {
        let [argument] = attribute.arguments[..] else {
            self.unexpected(&attribute.tokens);
            return None;
        };
        self.value(argument);
        self.require_phase(argument, Phase::Constant);
        self.make_integer(argument);
        self.materialize(argument);
        self[argument].integer()?.try_into().ok()
    }

    fn workgroup_size(&mut self, sizes: &[ExpressionId]) -> Option<[u32; 3]> {
        sizes.iter().for_each(|&size| self.value(size));
        let ty = self.common_integer_type(sizes);
        let mut values = [Some(1); 3];
        for (&size, value) in sizes.iter().zip(&mut values) {
            self.require_phase(size, Phase::Override);
            let own = &self[size].ty;
            if is_concrete_integer(own) && *own != ty {
                let message =
                    format!("the sizes of a workgroup have one type, and this is `{own}` beside `{ty}`");
                self.report(size, ProblemKind::Tolerable, message).hint(format!("convert it with `{ty}(…)`"));
            } else {
                self.convert(size, &ty);
            }
            self.materialize(size);
            *value = self[size].integer().map(|integer| integer.max(0) as u32);
            if *value == Some(0) {
                self.error(size, "each `@workgroup_size` must be at least 1");
            }
        }
        let [x, y, z] = values;
        Some([x?, y?, z?])
    }
}
