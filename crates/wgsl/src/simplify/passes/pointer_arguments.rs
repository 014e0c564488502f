//! Removes the pointer arguments that naga cannot pass.
//!
//! naga can pass only a pointer to a whole variable, and only of the `function` or `private` address space. For
//! any other, the call goes to a copy of the callee that is made for that path into that variable:
//!
//! ```wgsl
//! fn march(depth: ptr<function, f32>) { … }    fn copy(a: ptr<function, array<Ray, 4>>, b: u32) {
//!                                                let depth = &(*a)[b].depth; … }
//! march(&rays[i].depth);                       copy(&rays, u32(i));
//! ```

use std::collections::HashMap;

use crate::check::{Callee, FunctionInfo, has_pointer_types};
use crate::simplify::code::{Code, code};
use crate::simplify::names::FreshName;
use crate::simplify::unit::{Call, CopyId};
use crate::simplify::{Pass, Rewriter, Unit};
use crate::syntax::{Declaration, DeclarationKind, ExpressionId, ExpressionKind, Function, Role, Statement};
use crate::types::{AddressSpace, Length, Scalar, Type};

#[derive(Default)]
pub struct PointerArguments {
    /// Whether any function may take a pointer, once that has been looked up.
    has_pointer_types: Option<bool>,
    /// The name of each copy, by its function and by the shape of the path of each argument.
    names: HashMap<(usize, Vec<String>), FreshName>,
    /// The copies that have been asked for, and not yet made.
    pending: HashMap<CopyId, FunctionCopy>,
    /// In the present unit, the path of each pointer that a `let` holds, or a parameter of a copy.
    paths: HashMap<usize, Path>,
}

struct FunctionCopy {
    name: FreshName,
    /// For each argument that naga cannot pass, its path in the first caller.
    arguments: Vec<Option<Path>>,
}

/// The way from a whole variable to what a pointer points to.
#[derive(Clone)]
struct Path {
    start: Start,
    space: AddressSpace,
    /// The type of the whole variable.
    whole: Type,
    steps: Vec<Step>,
}

/// How new code reaches a whole variable.
#[derive(Clone)]
enum Start {
    /// By this name at module scope, from any function. The token tells it from other variables.
    Global(Code, usize),
    /// Through this pointer, from the present function.
    Pointer(Code),
    /// Not at all, since the indices on the way could not be saved.
    Lost,
}

#[derive(Clone)]
enum Step {
    /// A member, by the token of its name.
    Member(usize),
    /// An index that is written in the present expression.
    Index(ExpressionId),
    /// An index that was evaluated earlier, and is kept as a `u32` under this name.
    SavedIndex(FreshName),
}

impl Path {
    fn naga_can_pass(&self) -> bool {
        self.space.is_per_invocation() && self.steps.is_empty()
    }

    /// The type of a pointer to the whole variable.
    fn pointer_type(&self) -> Type {
        Type::Pointer(self.space, self.whole.clone().into())
    }

    /// What a copy depends on. That is the whole path, except for the values of its indices and the name of a
    /// local variable.
    fn shape(&self, unit: &Unit) -> String {
        let mut shape = match self.start {
            Start::Global(_, declaration) => declaration.to_string(),
            Start::Pointer(_) | Start::Lost => self.pointer_type().to_string(),
        };
        for step in &self.steps {
            match step {
                Step::Member(name) => shape.extend([".", unit.tree.text(*name)]),
                Step::Index(_) | Step::SavedIndex(_) => shape += "[]",
            }
        }
        shape
    }
}

impl Pass for PointerArguments {
    fn rewrite(&mut self, unit: &Unit, out: &mut Rewriter) {
        let Some((function, info)) = unit.function() else { return };
        if !*self.has_pointer_types.get_or_insert_with(|| has_pointer_types(unit.tree)) {
            return;
        }
        self.paths.clear();
        let copy = unit.copy.and_then(|id| self.pending.remove(&id));
        let is_replaced_by_copies = unit.copy.is_none() && has_forbidden_parameter(info);
        if let Some(copy) = copy {
            self.write_header(unit, function, info, copy, out);
        }
        for (statement, declaration) in unit.declarations() {
            self.save_path(unit, statement, declaration, out);
        }
        if is_replaced_by_copies {
            // The name stays, for naga to check.
            out.edits.replace(&unit.item.tokens, code!["fn ", Code::name(info.name), "(){}"]);
            if unit.target.is_check() {
                self.copy_for_checks(unit, info, out);
            }
            return;
        }
        for call in unit.calls() {
            if let Callee::Function(callee) = call.callee {
                self.redirect(unit, &call, callee, out);
            }
        }
    }
}

/// Whether a function takes a pointer of an address space that naga allows to no function.
fn has_forbidden_parameter(function: &FunctionInfo) -> bool {
    let is_forbidden = |ty: &Type| matches!(ty, Type::Pointer(space, _) if !space.is_per_invocation());
    !function.is_entry_point && function.parameters.iter().any(|(_, ty)| is_forbidden(ty))
}

impl PointerArguments {
    /// The path of an expression, if it is a pointer.
    fn pointer_path(&self, unit: &Unit, id: ExpressionId) -> Option<Path> {
        if matches!(unit[id].ty, Type::Pointer(..)) { self.path(unit, id) } else { None }
    }

    /// The path of a pointer or a reference.
    fn path(&self, unit: &Unit, id: ExpressionId) -> Option<Path> {
        let (base, step) = match unit.tree[id].kind {
            ExpressionKind::Parenthesized(inner) | ExpressionKind::Unary { operand: inner, .. } => {
                (inner, None)
            }
            ExpressionKind::Index { base, index } => (base, Some(Step::Index(index))),
            ExpressionKind::Member { base, name } => (base, Some(Step::Member(name))),
            _ => return self.path_of_name(unit, unit.tree.declaring_token(id)?),
        };
        let mut path = self.path(unit, base)?;
        path.steps.extend(step);
        Some(path)
    }

    fn path_of_name(&self, unit: &Unit, declaration: usize) -> Option<Path> {
        if let Some(path) = self.paths.get(&declaration) {
            return Some(path.clone());
        }
        let named = unit.checked.named_value(declaration)?;
        let name = Code::name(declaration);
        let (start, space, whole) = match (named.space, &named.ty) {
            (Some(space), ty) if unit.tree.roles[declaration] == Role::Global => {
                (Start::Global(name, declaration), space, ty)
            }
            (Some(space), ty) => (Start::Pointer(code!["&", name]), space, ty),
            (None, Type::Pointer(space, target)) if named.initializer.is_none() => {
                (Start::Pointer(name), *space, &**target)
            }
            _ => return None,
        };
        Some(Path { start, space, whole: whole.clone(), steps: Vec::new() })
    }

    /// If a `let` holds a pointer, saves its variable and its indices under new names, so that later calls can
    /// pass them as they are now. By then the indices may have changed, and the variable's name may be hidden.
    fn save_path(
        &mut self,
        unit: &Unit,
        statement: &Statement,
        declaration: &Declaration,
        out: &mut Rewriter,
    ) {
        let (DeclarationKind::Let, Some(value)) = (declaration.kind, declaration.value) else { return };
        let Some(mut path) = self.pointer_path(unit, value) else { return };
        if unit.is_in_header(statement) || matches!(path.start, Start::Lost) {
            self.paths.insert(declaration.name, Path { start: Start::Lost, ..path });
            return;
        }
        let mut saves = Code::default();
        if let Start::Pointer(pointer) = &mut path.start {
            let name = out.fresh_name(&statement.tokens);
            saves.push(code!["let ", name, "=", std::mem::replace(pointer, name.into()), ";"]);
        }
        // The `let` itself, with the new names for its indices, and where the rest of it starts.
        let mut original = Code::default();
        let mut rest = statement.tokens.start;
        for step in &mut path.steps {
            let Step::Index(index) = *step else { continue };
            let name = out.fresh_name(&statement.tokens);
            // The sum hides a constant from naga, as in the pass `disguises`.
            saves.push(code!["let ", name, "=u32(", index, ")+0;"]);
            original.push(code![rest..unit.tree[index].tokens.start, name]);
            rest = unit.tree[index].tokens.end;
            *step = Step::SavedIndex(name);
        }
        out.edits.replace(&statement.tokens, code![saves, original, rest..statement.tokens.end]);
        self.paths.insert(declaration.name, path);
    }

    /// Makes a call go to a copy of `callee`, if it has an argument that naga cannot pass.
    fn redirect(&mut self, unit: &Unit, call: &Call, callee: usize, out: &mut Rewriter) {
        let needs_copy =
            |&argument: &ExpressionId| self.pointer_path(unit, argument).filter(|path| !path.naga_can_pass());
        let paths: Vec<_> = call.arguments.iter().map(needs_copy).collect();
        if paths.iter().all(Option::is_none) || call.arguments.iter().any(|&id| unit[id].ty.is_unknown()) {
            return;
        }
        out.result.is_needed = true;
        let mut arguments = Code::default();
        for (&argument, path) in call.arguments.iter().zip(&paths) {
            let Some(path) = path else {
                arguments.push(code![argument, ","]);
                continue;
            };
            match &path.start {
                Start::Global(..) => {}
                Start::Pointer(pointer) => arguments.push(code![pointer.clone(), ","]),
                Start::Lost => {
                    let message = "the native compiler lacks passing on a pointer that the header of a `for` \
                                   declares, though browsers accept it";
                    return out.reporter.error(argument, message).hint("declare it before the loop");
                }
            }
            for step in &path.steps {
                match *step {
                    Step::Member(_) => {}
                    Step::Index(index) => arguments.push(code!["u32(", index, "),"]),
                    Step::SavedIndex(name) => arguments.push(code![name, ","]),
                }
            }
        }
        let shapes = paths.iter().map(|path| path.as_ref().map(|path| path.shape(unit)).unwrap_or_default());
        let name = *self.names.entry((callee, shapes.collect())).or_insert_with(|| {
            let name = out.fresh_name(call.id);
            self.pending.insert(out.copy_function(callee), FunctionCopy { name, arguments: paths });
            name
        });
        out.edits.replace(call.id, code![name, "(", arguments, ")"]);
    }

    /// Asks for a copy of a function that naga cannot have as it is, with new variables for what it points to. So
    /// naga checks its body even if nothing calls it.
    fn copy_for_checks(&mut self, unit: &Unit, function: &FunctionInfo, out: &mut Rewriter) {
        let has_no_spelling = |ty: &Type| match ty {
            Type::Pointer(_, target) => matches!(**target, Type::Array(_, Length::Override(_))),
            other => other.is_unknown(),
        };
        if function.parameters.iter().any(|(_, ty)| has_no_spelling(ty)) {
            return;
        }
        let stand_in = |&(parameter, ref ty): &(usize, Type)| {
            let &Type::Pointer(space, ref target) = ty else { return None };
            let keyword = match space {
                AddressSpace::Function | AddressSpace::Private => return None,
                AddressSpace::Workgroup => "var<workgroup> ",
                AddressSpace::Uniform | AddressSpace::Storage { .. } => {
                    "@group(0)@binding(0)var<storage,read_write> "
                }
            };
            let name = out.fresh_name(&unit.item.tokens);
            out.declare(code![keyword, name, ":", out.names.type_name(target), ";"], Some(parameter));
            let start = Start::Global(name.into(), parameter);
            Some(Path { start, space, whole: Type::clone(target), steps: Vec::new() })
        };
        let arguments = function.parameters.iter().map(stand_in).collect();
        let name = out.fresh_name(&unit.item.tokens);
        self.pending.insert(out.copy_function(function.name), FunctionCopy { name, arguments });
    }

    /// Gives a copy its name and its parameters, and starts its body with a `let` for each of the old parameters.
    /// All the new ones have fresh names, so that none hides a variable that a path starts from.
    fn write_header(
        &mut self,
        unit: &Unit,
        function: &Function,
        info: &FunctionInfo,
        copy: FunctionCopy,
        out: &mut Rewriter,
    ) {
        let mut header = Header { function: info.name, parameters: Code::default() };
        let mut pointers = Code::default();
        let mut old_names = Code::default();
        for (&(declaration, ref ty), path) in info.parameters.iter().zip(copy.arguments) {
            let value;
            if let Some(mut path) = path {
                let reference = header.add_path(unit, &mut path, out);
                value = out.fresh_name(info.name);
                pointers.push(code!["let ", value, "=&", reference, ";"]);
                self.paths.insert(declaration, path);
            } else {
                value = header.add_parameter(ty, out);
                if let Type::Pointer(space, target) = ty {
                    let start = Start::Pointer(value.into());
                    let path = Path { start, space: *space, whole: Type::clone(target), steps: Vec::new() };
                    self.paths.insert(declaration, path);
                }
            }
            if ty.is_handle() {
                // A browser may lack `let` for a texture or a sampler.
                out.edits.rename(declaration, value);
            } else {
                old_names.push(code!["let ", Code::name(declaration), "=", value, ";"]);
            }
        }
        let result =
            info.result.as_ref().map(|ty| format!("->{}", out.names.type_name(ty))).unwrap_or_default();
        out.edits.replace(
            unit.item.keyword..function.body.opening_brace() + 1,
            code!["fn ", copy.name, "(", header.parameters, ")", result, "{", pointers, old_names],
        );
    }
}

/// The parameters of a copy so far.
struct Header {
    /// The token that declares the function which is copied.
    function: usize,
    parameters: Code,
}

impl Header {
    fn add_parameter(&mut self, ty: &Type, out: &mut Rewriter) -> FreshName {
        let name = out.fresh_name(self.function);
        self.parameters.push(code![name, ":", out.names.type_name(ty), ","]);
        name
    }

    /// Adds the parameters that stand for a caller's path, and changes the path to use them. Returns the reference
    /// that the path leads to.
    fn add_path(&mut self, unit: &Unit, path: &mut Path, out: &mut Rewriter) -> Code {
        let mut reference = if let Start::Global(name, _) = &path.start {
            name.clone()
        } else {
            let pointer = self.add_parameter(&path.pointer_type(), out);
            path.start = Start::Pointer(pointer.into());
            code!["(*", pointer, ")"]
        };
        for step in &mut path.steps {
            if let Step::Member(name) = *step {
                reference.push(format!(".{}", unit.tree.text(name)));
            } else {
                let index = self.add_parameter(&Type::Numbers(1, Scalar::U32), out);
                reference.push(code!["[", index, "]"]);
                *step = Step::SavedIndex(index);
            }
        }
        reference
    }
}

#[cfg(test)]
mod tests {
    use super::PointerArguments;
    use crate::simplify::tests::{assert_check, assert_module, problems};

    #[test]
    fn a_pointer_to_a_whole_local_variable_is_passed_as_it_is() {
        let code = "fn g(p: ptr<function, f32>) {} fn f() { var x = 0.0; g(&x); }";
        assert!(!assert_module(PointerArguments::default(), code, code).is_needed);
    }

    #[test]
    fn calls_with_paths_of_one_shape_share_a_copy() {
        assert_module(
            PointerArguments::default(),
            "fn g(p: ptr<function, f32>, n: f32) { *p = n; }
             fn f(i: i32) { var a: array<f32, 4>; g(&a[i], 1); g(&a[0], 2); }",
            "fn g(p: ptr<function, f32>, n: f32) { *p = n; }
             fn f(i: i32) { var a: array<f32, 4>; pn0_1(&a, u32(i), 1,); pn0_1(&a, u32(0), 2,); }
             fn pn0_1(pn0_2: ptr<function, array<f32, 4>>, pn0_3: u32, pn0_5: f32,) {
                 let pn0_4 = &(*pn0_2)[pn0_3]; let p = pn0_4; let n = pn0_5; *p = n;
             }",
        );
    }

    #[test]
    fn a_let_saves_its_indices_for_later_calls() {
        assert_module(
            PointerArguments::default(),
            "var<workgroup> a: array<f32, 4>; fn g(p: ptr<workgroup, f32>) {}
             fn f() { var i = 0; let p = &a[i]; i++; g(p); }",
            "var<workgroup> a: array<f32, 4>; fn g() {}
             fn f() { var i = 0; let pn0_1 = u32(i) + 0; let p = &a[pn0_1]; i++; pn0_2(pn0_1,); }
             fn pn0_2(pn0_3: u32,) { let pn0_4 = &a[pn0_3]; let p = pn0_4; }",
        );
    }

    #[test]
    fn a_function_that_nothing_calls_is_still_checked() {
        assert_check(
            PointerArguments::default(),
            "fn g(p: ptr<workgroup, f32>) { *p = 1; }",
            "fn g() {} var<workgroup> pn0_1: f32; fn pn0_2() { let pn0_3 = &pn0_1; let p = pn0_3; *p = 1; }",
        );
    }

    #[test]
    fn the_header_of_a_for_has_no_room_to_save_indices() {
        let code = "fn g(p: ptr<function, f32>) {} fn f() { var a: array<f32, 4>; for (let p = &a[1]; ; ) { g(p); } }";
        let found = problems(PointerArguments::default(), code);
        assert!(found[0].message.contains("the header of a `for` declares"), "{found:?}");
    }
}
