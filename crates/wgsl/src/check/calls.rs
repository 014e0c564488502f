//! Calls: tells constructors, built-in functions and the author's functions apart.

use super::arguments::{Call, Returned};
use super::builtins::is_builtin_function;
use super::type_names::is_predeclared_type;
use super::{Callee, Checker, ExpressionInfo, FunctionInfo, Symbol, plural};
use crate::problem::ProblemKind;
use crate::syntax::{ExpressionId, ExpressionKind};
use crate::types::Type;

impl<'a> Checker<'a> {
    /// Checks a call inside an expression.
    pub(super) fn call_for_value(
        &mut self,
        id: ExpressionId,
        callee: ExpressionId,
        arguments: &'a [ExpressionId],
    ) -> ExpressionInfo {
        let returned = self.call(id, callee, arguments);
        let info = returned.unwrap_or_else(|| {
            let name = self.tree.text(self.tree[callee].tokens.start);
            self.error(id, format!("`{name}` returns nothing")).hint("call it in a statement of its own");
            ExpressionInfo::unknown()
        });
        ExpressionInfo { callee: self[id].callee, ..info }
    }

    /// Checks a call that is a statement.
    pub(super) fn call_statement(&mut self, id: ExpressionId) {
        let ExpressionKind::Call { callee, ref arguments } = self.tree[id].kind else { return };
        let info = self.call(id, callee, arguments).unwrap_or_else(|| ExpressionInfo::runtime(Type::Unknown));
        let name_token = self.tree[callee].tokens.start;
        let name = self.tree.text(name_token);
        let must_use = match self.tree.declaring_token(callee) {
            Some(declaration) => self.out.function(declaration).is_none_or(|function| function.must_use),
            None => !name.starts_with("atomic"),
        };
        if must_use && !info.ty.is_unknown() {
            self.error(name_token, format!("the result of `{name}` is not used"))
                .hint(format!("keep it with `let result = {name}(…);`, or drop it with `_ = {name}(…);`"));
        }
        self.record(id, ExpressionInfo { callee: self[id].callee, ..info });
    }

    /// Checks a call. If the arguments fit the callee, the rule for that callee enters it in the table.
    fn call(&mut self, id: ExpressionId, callee: ExpressionId, arguments: &'a [ExpressionId]) -> Returned {
        let ExpressionKind::Name { name: name_token, ref template } = self.tree[callee].kind else {
            return Some(ExpressionInfo::unknown());
        };
        let call = Call { id, name: self.tree.text(name_token), name_token, arguments };
        let symbol = self.look_up(name_token);
        let is_constructor = match symbol {
            Some(ref symbol) => matches!(symbol, Symbol::Type(_)),
            None => is_predeclared_type(call.name),
        };
        if is_constructor {
            let ty = self.partial_type(callee);
            self.arguments(&call);
            return Some(self.construct(&call, ty));
        }
        if symbol.is_none() && call.name == "bitcast" {
            let types: Vec<_> = template.iter().map(|&ty| self.ty(ty)).collect();
            self.arguments(&call);
            return Some(self.bitcast(&call, &types));
        }
        // An unknown name is reported as that, whatever follows it.
        if !template.is_empty() && (symbol.is_some() || is_builtin_function(call.name)) {
            self.has_no_template(template);
        }
        self.arguments(&call);
        match symbol {
            None => self.call_builtin(&call),
            Some(Symbol::Function(function)) => self.call_function(&call, &function),
            Some(Symbol::Value(_)) => {
                self.error(name_token, format!("`{}` is not a function here", call.name))
                    .hint("a variable or parameter of that name hides it; rename that");
                Some(ExpressionInfo::unknown())
            }
            Some(Symbol::Type(_) | Symbol::Unknown) => Some(ExpressionInfo::unknown()),
        }
    }

    fn arguments(&mut self, call: &Call) {
        call.arguments.iter().for_each(|&argument| self.value(argument));
    }

    fn call_function(&mut self, call: &Call, function: &FunctionInfo) -> Returned {
        let returned = function.result.clone().map(ExpressionInfo::runtime);
        let needed = function.parameters.len();
        let given = call.arguments.len();
        if needed != given {
            let message =
                format!("`{}` takes {needed} argument{}, and is given {given}", call.name, plural(needed));
            self.report(call.id, ProblemKind::Call(self.tree.tokens[function.name].range()), message);
            return returned;
        }
        for (&argument, (_, ty)) in call.arguments.iter().zip(&function.parameters) {
            self.use_as(argument, ty);
        }
        self[call.id].callee = Some(Callee::Function(function.name));
        if !self.any_unknown(call.arguments) {
            self.inherit_samplings(function, call);
            self.check_aliasing(function, call);
        }
        returned
    }
}
