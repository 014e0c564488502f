//! Calls of built-in functions, but for those on textures.

use super::Walk;
use super::calls::Call;
use super::operand::{Operand, are_constant, shown};
use super::pointers::Access;
use super::textures::TEXTURE_FUNCTIONS;
use crate::simplify::evaluate::functions;
use crate::simplify::evaluate::signatures::{Signature, is_derivative};
use crate::simplify::types::{Length, Scalar, Space, Type};

/// How a built-in function is checked.
enum Family {
    Numbers(Signature),
    Barrier,
    /// It takes a pointer first, and this many arguments in all.
    Pointer(usize),
    Texture,
}

fn family(name: &str) -> Option<Family> {
    Some(match name {
        "workgroupBarrier" | "storageBarrier" | "textureBarrier" => Family::Barrier,
        "arrayLength" | "workgroupUniformLoad" | "atomicLoad" => Family::Pointer(1),
        "atomicStore" | "atomicAdd" | "atomicSub" | "atomicMax" | "atomicMin" | "atomicAnd" | "atomicOr"
        | "atomicXor" | "atomicExchange" => Family::Pointer(2),
        "atomicCompareExchangeWeak" => Family::Pointer(3),
        _ if TEXTURE_FUNCTIONS.contains(&name) => Family::Texture,
        _ => Family::Numbers(Signature::of(name)?),
    })
}

/// Whether `name` is a built-in function of core WGSL.
pub fn is_function(name: &str) -> bool {
    name == "bitcast" || family(name).is_some()
}

/// Whether the naga of Firefox 153, which is older than ours, cannot evaluate a constant call of `name`.
fn is_beyond_firefox(name: &str) -> bool {
    matches!(name, "determinant" | "faceForward" | "reflect" | "refract" | "quantizeToF16")
        || matches!(name, "frexp" | "ldexp" | "modf" | "extractBits" | "insertBits")
        || name.contains("pack")
}

impl Walk<'_> {
    pub(super) fn call_builtin(&mut self, call: Call) -> Option<Operand> {
        match family(call.name) {
            Some(Family::Numbers(signature)) => self.call_on_numbers(&signature, call),
            Some(Family::Pointer(count)) => self.call_on_pointer(call, count),
            Some(Family::Texture) => self.call_on_texture(call),
            Some(Family::Barrier) => {
                self.has_arguments(&call, 0..1);
                None
            }
            None => {
                self.undeclared(call.tokens.start);
                call.unknown()
            }
        }
    }

    fn call_on_numbers(&mut self, signature: &Signature, mut call: Call) -> Option<Operand> {
        let (name, count) = (call.name, signature.parameter_count());
        if !self.has_arguments(&call, count..count + 1) {
            return call.unknown();
        }
        let types: Vec<_> = call.arguments.iter().map(|argument| &argument.ty).collect();
        let overload = signature.overload(&types, are_constant(&call.arguments));
        for (index, parameter) in overload.parameters.iter().enumerate() {
            if !self.try_convert(&mut call.arguments[index], parameter) {
                self.refuse_argument(&call, index, parameter);
                return call.unknown();
            }
        }
        if is_derivative(name) {
            self.settle(&call.arguments[0]);
            return Some(Operand::runtime(call.tokens, overload.result));
        }
        self.out.is_needed |= are_constant(&call.arguments) && is_beyond_firefox(name);
        let is_sound = self.check_constant_arguments(&call, overload.scalar);
        let explain = |walk: &mut Self| match name {
            _ if !is_sound => {}
            "pow" if call.arguments[0].numbers().iter().any(|base| base.float() <= 0.0) => walk.out_of_range(
                call.callee(),
                "`pow` is not defined for a negative base, nor for 0 to the power of 0 or less",
                "to square `x`, write `x * x`",
            ),
            _ => walk.out_of_range(
                call.callee(),
                format!("`{name}` has no finite result for this constant"),
                "check its arguments",
            ),
        };
        let evaluate = |values: &[&_]| functions::call(name, &overload, values).filter(|_| is_sound);
        Some(self.apply(call.tokens.clone(), overload.result.clone(), &call.arguments, evaluate, explain))
    }

    fn refuse_argument(&mut self, call: &Call, index: usize, wanted: &Type) {
        let (name, first, argument) = (call.name, &call.arguments[0], &call.arguments[index]);
        // In `step(0.5, vector)`, it is the scalar that the author should change.
        if let (Type::Numbers(1, _), &Type::Numbers(size @ 2.., _)) = (&first.ty, &argument.ty)
            && index > 0
            && first.ty == *wanted
        {
            let message = format!("`{name}` does not take `{}` beside `{}`", first.ty, argument.ty);
            return self.refuse(first, &Type::Numbers(size, wanted.scalar().unwrap_or(Scalar::F32)), message);
        }
        let beside = if index > 0 && first.ty == *wanted { " beside the ones before it" } else { "" };
        let message = format!("`{name}` does not take `{}` as argument {}{beside}", argument.ty, index + 1);
        self.refuse(argument, wanted, message);
    }

    /// Some arguments must be in range if they are constant, whatever the others are.
    fn check_constant_arguments(&mut self, call: &Call, scalar: Scalar) -> bool {
        let arguments = &call.arguments;
        let pairs = |first: usize| arguments[first].numbers().iter().zip(arguments[first + 1].numbers());
        let quote = |index: usize| self.source.quote_tokens(arguments[index].tokens.clone());
        let found = match call.name {
            "clamp" => pairs(1).find(|(low, high)| low > high).map(|(low, high)| {
                let (low, high) = (shown(*low), shown(*high));
                let hint =
                    format!("the low bound comes first: `clamp({}, {}, {})`", quote(0), quote(2), quote(1));
                (1, format!("the low bound of `clamp`, {low}, is above its high bound, {high}"), hint)
            }),
            "smoothstep" => pairs(0).find(|(low, high)| low == high).map(|(edge, _)| {
                let hint = format!("for a hard edge, write `step({}, {})`", quote(0), quote(2));
                (
                    1,
                    format!("both edges of `smoothstep` are {}, so it would divide by zero", shown(*edge)),
                    hint,
                )
            }),
            "extractBits" | "insertBits" => {
                let first = arguments.len() - 2;
                let end = pairs(first)
                    .map(|(offset, count)| offset.integer() + count.integer())
                    .find(|&end| end > 32);
                end.map(|end| {
                    let hint = "the offset and the count may add up to 32".into();
                    (first + 1, format!("these bits end at {end}, and an integer has 32"), hint)
                })
            }
            "ldexp" => {
                let largest = match scalar {
                    Scalar::F16 => 16,
                    Scalar::F32 => 128,
                    _ => 1024,
                };
                arguments[1].numbers().iter().find(|exponent| exponent.integer() > largest).map(|exponent| {
                    let message = format!("an exponent of {} is too large for `{scalar}`", shown(*exponent));
                    (1, message, format!("the largest is {largest}"))
                })
            }
            "pack2x16float" | "quantizeToF16" => {
                let large =
                    arguments[0].numbers().iter().find(|it| it.convert(Scalar::F32, Scalar::F16).is_none());
                large.map(|number| {
                    (
                        0,
                        format!("{} does not fit in a 16-bit float", shown(*number)),
                        "the largest is 65504".into(),
                    )
                })
            }
            _ => None,
        };
        let Some((index, message, hint)) = found else { return true };
        self.out_of_range(arguments[index].tokens.clone(), message, hint);
        false
    }

    /// A function whose first argument is a pointer, and whose others are of the type of its result.
    fn call_on_pointer(&mut self, mut call: Call, count: usize) -> Option<Operand> {
        let name = call.name;
        let result =
            |call: &Call, ty| (name != "atomicStore").then(|| Operand::runtime(call.tokens.clone(), ty));
        if !self.has_arguments(&call, count..count + 1) {
            return result(&call, Type::Unknown);
        }
        let target = match &call.arguments[0].ty {
            Type::Pointer(space, target) => Some((*space, Type::clone(target))),
            _ => None,
        };
        let (ty, access) = match (name, target) {
            ("arrayLength", Some((_, Type::Array(_, Length::Runtime)))) => {
                (Type::Numbers(1, Scalar::U32), Access::NONE)
            }
            ("workgroupUniformLoad", Some((Space::Workgroup, ty))) if ty.is_constructible() => {
                (ty, Access::READ)
            }
            ("atomicLoad" | "workgroupUniformLoad", Some((_, Type::Atomic(scalar)))) => {
                (Type::Numbers(1, scalar), Access::READ)
            }
            (_, Some((_, Type::Atomic(scalar)))) if count > 1 => (Type::Numbers(1, scalar), Access::WRITE),
            _ => {
                let wanted = match name {
                    "arrayLength" => "an array of no fixed length",
                    "workgroupUniformLoad" => "a value in a `var<workgroup>`",
                    _ => "an `atomic`",
                };
                self.error(call.arguments[0].tokens.clone(), format!("`{name}` takes a pointer to {wanted}"))
                    .hint(format!("declare a variable as that, and write `{name}(&name…)`"));
                return result(&call, Type::Unknown);
            }
        };
        self.note_access(&call.arguments[0], access);
        call.arguments[1..].iter_mut().for_each(|argument| self.settle_as(argument, &ty));
        result(
            &call,
            if count == 3 {
                Type::result("exchange", [("old_value", ty), ("exchanged", Type::BOOL)])
            } else {
                ty
            },
        )
    }
}
