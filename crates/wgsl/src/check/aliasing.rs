//! The specification's alias analysis: a function may not reach one variable in two ways, and write to it.

use std::collections::{HashMap, HashSet};

use super::arguments::Call;
use super::{Access, Checker, FunctionInfo, Place};
use crate::problem::ProblemKind;
use crate::syntax::{ExpressionId, ExpressionKind, Role, Tree, UnaryOperator};

/// Whether the module may have a function that takes a pointer.
pub fn has_pointer_types(tree: &Tree) -> bool {
    tree.tokens.iter().any(|token| token.text == "ptr")
}

/// The module-scope variables that `&` is applied to, whole or in part. `None` if no function takes a pointer.
pub fn addressed_variables(tree: &Tree) -> Option<HashSet<usize>> {
    if !has_pointer_types(tree) {
        return None;
    }
    let addressed = tree.expressions().filter_map(|id| match tree[id].kind {
        ExpressionKind::Unary { operator: UnaryOperator::AddressOf, operand } => {
            base_declaration(tree, operand)
        }
        _ => None,
    });
    Some(addressed.filter(|&declaration| tree.roles[declaration] == Role::Global).collect())
}

/// The declaration of the `a` in an expression such as `(a.b)[i]`.
fn base_declaration(tree: &Tree, mut id: ExpressionId) -> Option<usize> {
    while let ExpressionKind::Parenthesized(base)
    | ExpressionKind::Index { base, .. }
    | ExpressionKind::Member { base, .. } = tree[id].kind
    {
        id = base;
    }
    tree.declaring_token(id)
}

fn conflict(first: Access, second: Access) -> bool {
    first.min(second) != Access::None && first.max(second) == Access::Write
}

impl Checker<'_> {
    /// Records that the present function accesses `place`, if a pointer could lead there too.
    pub(super) fn note_access(&mut self, place: Option<Place>, access: Access) {
        let (Some(addressed), Some(Place { root, .. })) = (&self.addressed, place) else { return };
        if self.tree.roles[root] != Role::Global || addressed.contains(&root) {
            let noted = self.function.accesses.entry(root).or_default();
            *noted = access.max(*noted);
        }
    }

    /// Reports the pointer arguments of a call that are aliased, and adds the callee's accesses to the caller's.
    pub(super) fn check_aliasing(&mut self, callee: &FunctionInfo, call: &Call) {
        if self.addressed.is_none() || !self.out.reporter.spend(callee.accesses.len(), call.name_token) {
            return;
        }
        let access_to = |root: usize| callee.accesses.get(&root).copied().unwrap_or_default();
        let mut through_arguments = HashMap::new();
        for (&argument, &(parameter, _)) in call.arguments.iter().zip(&callee.parameters) {
            let Some(place) = self[argument].target() else { continue };
            let access = access_to(parameter);
            let earlier = through_arguments.entry(place.root).or_insert(Access::None);
            let other_way = if conflict(access, *earlier) {
                Some("through another argument")
            } else if conflict(access, access_to(place.root)) {
                Some("by its name")
            } else {
                None
            };
            if let Some(way) = other_way {
                let message = format!("`{}` also reaches this variable {way}, and writes to it", call.name);
                self.report(argument, ProblemKind::Tolerable, message)
                    .hint("copy the value into a `var` of its own, and pass a pointer to that");
            }
            *earlier = access.max(*earlier);
            self.note_access(Some(place), access);
        }
        for (&root, &access) in &callee.accesses {
            if self.tree.roles[root] == Role::Global {
                self.note_access(Some(Place::new(root)), access);
            }
        }
    }
}
