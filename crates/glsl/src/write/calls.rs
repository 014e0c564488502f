//! Writes calls of the author's functions and of built-in ones.

use super::Writer;
use super::assignments::Place;
use super::code::Code;
use super::helpers::inverse;
use crate::builtins::{Builtin, Lowering};
use crate::channel::channel_names;
use crate::number::{Number, Operator};
use crate::options::Entry;
use crate::tree::{Direction, Expression, FunctionId, Operation, Storage};
use crate::types::{Scalar, Type};

/// A call that is ready to be made.
struct Call<'e> {
    code: Code,
    has_effects: bool,
    /// Each `out` argument that is passed as a temporary, and that temporary, which is copied back after the
    /// call.
    copies: Vec<(Place<'e>, Code)>,
}

impl Writer<'_> {
    /// The value of a call. A call with side effects becomes a statement of its own, unless it `is_last` in
    /// its statement.
    pub(super) fn call(&mut self, expression: &Expression, is_last: bool) -> Code {
        let Call { code, has_effects, copies } = self.prepare(expression);
        if !has_effects || is_last && copies.is_empty() {
            return code;
        }
        let result = self.snapshot(code);
        for (place, copy) in copies {
            self.store(&place, copy);
        }
        result
    }

    pub(super) fn call_for_effects(&mut self, expression: &Expression) {
        let Call { code, copies, .. } = self.prepare(expression);
        self.line(code.text);
        for (place, copy) in copies {
            self.store(&place, copy);
        }
    }

    fn prepare<'e>(&mut self, call: &'e Expression) -> Call<'e> {
        let (name, directions, has_effects) = match call.operation {
            Operation::Call(id) => {
                let function = &self.shader.functions[id];
                (self.instance(id, &call.operands), &function.directions[..], function.has_effects)
            }
            _ => (self.builtin_with_output(call), &[Direction::In, Direction::Out][..], true),
        };
        let last_effect = call.operands.iter().rposition(|operand| operand.has_effects).unwrap_or(0);
        let mut arguments = Vec::new();
        let mut copies = Vec::new();
        // WGSL refuses two pointers to one variable in a call.
        let mut borrowed = Vec::new();
        for (position, (operand, direction)) in call.operands.iter().zip(directions).enumerate() {
            let storage = match operand.operation {
                Operation::Variable(id) if position >= last_effect && !borrowed.contains(&id) => {
                    Some((id, self.shader.variables[id].storage))
                }
                _ => None,
            };
            arguments.push(match (direction, storage) {
                _ if !operand.ty.is_storable() => continue,
                (Direction::In, _) => {
                    let code = self.value(operand);
                    if position < last_effect { self.snapshot(code) } else { code }
                }
                // GLSL copies in and out. A pointer is equivalent if the callee cannot reach the variable
                // otherwise.
                (_, Some((id, storage @ (Storage::Local | Storage::Parameter(_))))) => {
                    borrowed.push(id);
                    let is_pointer = matches!(storage, Storage::Parameter(Direction::Out | Direction::InOut));
                    Code::stable(&self.variables[id]).prefixed(if is_pointer { "" } else { "&" })
                }
                _ => {
                    let place = self.place(operand, true);
                    let copy = self.temporary("var", &place.read());
                    copies.push((place, copy.clone()));
                    copy.prefixed("&")
                }
            });
        }
        Call { code: Code::changing(Code::call(&name, &arguments).text), has_effects, copies }
    }

    /// The name of the instance of a function for the samplers among `arguments`. A new instance is queued.
    fn instance(&mut self, id: FunctionId, arguments: &[Expression]) -> String {
        let samplers = arguments.iter().filter(|argument| !argument.ty.is_storable());
        let instance = (id, samplers.map(|sampler| self.channel(sampler)).collect::<Vec<_>>());
        if let Some(name) = self.instances.get(&instance) {
            return name.clone();
        }
        let mut name = self.functions[id].clone();
        if !instance.1.is_empty() {
            for channel in &instance.1 {
                name = format!("{name}_{}", channel_names(*channel)[0]);
            }
            name = self.names.fresh(&name);
        }
        self.pending.push(instance.clone());
        self.instances.insert(instance, name.clone());
        name
    }

    /// The name of the helper for `modf`.
    fn builtin_with_output(&mut self, call: &Expression) -> String {
        let Operation::Builtin(&Builtin { name, lowering: Lowering::Helper(body), .. }) = call.operation
        else {
            return String::new();
        };
        let ty = self.type_name(&call.ty);
        self.helper_name(name, &[ty.clone(), format!("ptr<function, {ty}>")], &call.ty, |_| body.into())
    }

    /// A call of a built-in function that has no `out` parameter.
    pub(super) fn builtin(&mut self, builtin: &Builtin, call: &Expression) -> Code {
        let Expression { operands, ty, .. } = call;
        let mut arguments = self.values(operands);
        let types: Vec<_> = operands.iter().map(|operand| &operand.ty).collect();
        // Whether the operands at `first` and after it are constants, and some pair of their components
        // passes `test`.
        let any_pair = |first: usize, test: fn(&Number, &Number) -> bool| {
            let values = operands[first].value().zip(operands[first + 1].value());
            values.is_some_and(|(a, b)| a.iter().zip(b.iter()).any(|(a, b)| test(a, b)))
        };
        // WGSL refuses some constant arguments for which GLSL only leaves the result undefined.
        if builtin.name == "clamp" && any_pair(1, Number::gt) {
            return Code::call("min", &[Code::call("max", &arguments[..2]), arguments[2].clone()]);
        }
        let has_equal_edges = builtin.name == "smoothstep" && any_pair(0, Number::eq);
        if has_equal_edges || operands.iter().all(|operand| operand.value().is_some()) {
            arguments[0] = self.opaque(arguments[0].clone(), types[0]);
        }
        let result = self.type_name(ty);
        let bits = self.type_name(&Type::Vector(Scalar::Uint, ty.components()));
        let fill = |template: &str| template.replace("{R}", &result).replace("{U}", &bits);
        let mut helper =
            |body: &dyn Fn(&mut Self) -> String| self.helper(builtin.name, &types, ty, &arguments, body);
        match builtin.lowering {
            Lowering::Same => Code::call(builtin.name, &arguments),
            Lowering::Call(name) => Code::call(&fill(name), &arguments),
            Lowering::Infix(operator) => arguments[0].infix(operator, &arguments[1]),
            Lowering::Helper(body) => helper(&|_| fill(body)),
            Lowering::Columns(column) => helper(&|writer| writer.columns(column, ty)),
            Lowering::Inverse => helper(&|_| inverse(ty).into()),
            Lowering::Derivative(name) => self.derivative(name, &arguments[0]),
        }
    }

    fn derivative(&mut self, name: &str, argument: &Code) -> Code {
        // Sound has no neighbouring pixels.
        if self.options.entry == Entry::Sound {
            return argument.infix(Operator::Multiply, &Code::stable("0.0"));
        }
        self.uses_derivatives = true;
        let code = Code::call(name, std::slice::from_ref(argument));
        // GLSL's y axis points up, and that of an image stored top row first points down.
        if name == "dpdy" && self.options.entry == Entry::Image { code.prefixed("-") } else { code }
    }
}
