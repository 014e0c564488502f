//! Writes calls of the author's functions and of built-in ones.

use super::Writer;
use super::assignments::Place;
use super::code::Code;
use super::helpers::inverse;
use crate::builtins::{Builtin, Wgsl};
use crate::channel::channel_names;
use crate::number::{Number, Operator};
use crate::options::Entry;
use crate::tree::{Direction, Expression, FunctionId, Operation, Storage};
use crate::types::{Scalar, Type};

/// A call that is ready to be made.
struct Call<'e> {
    code: Code,
    has_effects: bool,
    /// The copies that stand in for `out` arguments, and where each goes back to.
    copies: Vec<(Place<'e>, Code)>,
}

impl Writer<'_> {
    /// The value of a call. Unless it `is_last` in its statement, one that has effects is made at once.
    pub(super) fn call(&mut self, expression: &Expression, is_last: bool) -> Code {
        let Call { code, has_effects, copies } = self.prepare(expression);
        if !has_effects || is_last && copies.is_empty() {
            return code;
        }
        let result = self.keep(code);
        copies.into_iter().for_each(|(place, copy)| self.store(&place, copy));
        result
    }

    pub(super) fn call_for_effects(&mut self, expression: &Expression) {
        let Call { code, copies, .. } = self.prepare(expression);
        self.line(code.text);
        copies.into_iter().for_each(|(place, copy)| self.store(&place, copy));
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
        let (mut arguments, mut copies, mut lent) = (Vec::new(), Vec::new(), Vec::new());
        for (at, (operand, direction)) in call.operands.iter().zip(directions).enumerate() {
            let storage = match operand.operation {
                Operation::Variable(id) if at >= last_effect && !lent.contains(&id) => {
                    Some((id, self.shader.variables[id].storage))
                }
                _ => None,
            };
            arguments.push(match (direction, storage) {
                _ if !operand.ty.is_data() => continue,
                (Direction::In, _) => {
                    let code = self.value(operand);
                    if at < last_effect { self.keep(code) } else { code }
                }
                // GLSL copies in and out. A pointer does the same if the callee has no other way to it.
                (_, Some((id, storage @ (Storage::Local | Storage::Parameter(_))))) => {
                    lent.push(id);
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

    /// The name of a function as it is written for the samplers among `arguments`.
    fn instance(&mut self, id: FunctionId, arguments: &[Expression]) -> String {
        let samplers = arguments.iter().filter(|argument| !argument.ty.is_data());
        let instance = (id, samplers.map(|sampler| self.channel(sampler)).collect::<Vec<_>>());
        if let Some(name) = self.instances.get(&instance) {
            return name.clone();
        }
        let mut name = self.functions[id].clone();
        if !instance.1.is_empty() {
            instance.1.iter().for_each(|channel| name = format!("{name}_{}", channel_names(*channel)[0]));
            name = self.names.invent(&name);
        }
        self.pending.push(instance.clone());
        self.instances.insert(instance, name.clone());
        name
    }

    /// The name of the helper for `modf`.
    fn builtin_with_output(&mut self, call: &Expression) -> String {
        let Operation::Builtin(&Builtin { name, wgsl: Wgsl::Helper(body), .. }) = call.operation else {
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
        let any_pair = |first: usize, test: fn(&Number, &Number) -> bool| {
            let values = operands[first].value().zip(operands[first + 1].value());
            values.is_some_and(|(a, b)| a.iter().zip(b.iter()).any(|(a, b)| test(a, b)))
        };
        // WGSL refuses some constant arguments for which GLSL only leaves the result open.
        match builtin.name {
            "clamp" if any_pair(1, Number::gt) => {
                return Code::call("min", &[Code::call("max", &arguments[..2]), arguments[2].clone()]);
            }
            name if name == "smoothstep" && any_pair(0, Number::eq)
                || operands.iter().all(|each| each.value().is_some()) =>
            {
                arguments[0] = self.opaque(arguments[0].clone(), types[0]);
            }
            _ => {}
        }
        let (result, bits) =
            (self.type_name(ty), self.type_name(&Type::Vector(Scalar::Uint, ty.components())));
        let fill = |template: &str| template.replace("{R}", &result).replace("{U}", &bits);
        let mut helper =
            |body: &dyn Fn(&mut Self) -> String| self.helper(builtin.name, &types, ty, &arguments, body);
        match builtin.wgsl {
            Wgsl::Same => Code::call(builtin.name, &arguments),
            Wgsl::Call(name) => Code::call(&fill(name), &arguments),
            Wgsl::Infix(operator) => arguments[0].infix(operator, &arguments[1]),
            Wgsl::Helper(body) => helper(&|_| fill(body)),
            Wgsl::Columns(column) => helper(&|writer| writer.columns(column, ty)),
            Wgsl::Inverse => helper(&|_| inverse(ty).into()),
            Wgsl::Derivative(name) => self.derivative(name, &arguments[0]),
        }
    }

    fn derivative(&mut self, name: &str, argument: &Code) -> Code {
        // Sound has no neighbouring pixels.
        if self.options.entry == Entry::Sound {
            return argument.infix(Operator::Multiply, &Code::stable("0.0"));
        }
        self.uses_derivatives = true;
        let code = Code::call(name, std::slice::from_ref(argument));
        if name == "dpdy" && self.options.entry == Entry::Image { code.prefixed("-") } else { code }
    }
}
