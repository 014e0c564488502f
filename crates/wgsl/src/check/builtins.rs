//! Calls of built-in functions, except those on textures.

use super::arguments::{Call, Returned};
use super::textures::TEXTURE_FUNCTIONS;
use super::{Access, Callee, Checker, ExpressionInfo};
use crate::evaluate::functions;
use crate::evaluate::signatures::{Signature, is_derivative};
use crate::syntax::ExpressionId;
use crate::types::{AddressSpace, Length, Scalar, Type};
use crate::value::Value;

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

/// Whether `name` is a built-in function of core WGSL that takes no template list.
pub fn is_builtin_function(name: &str) -> bool {
    family(name).is_some()
}

/// A constant argument that is out of its function's range.
struct BadArgument {
    argument: ExpressionId,
    message: String,
    hint: String,
}

impl Checker<'_> {
    pub(super) fn call_builtin(&mut self, call: &Call) -> Returned {
        match family(call.name) {
            Some(Family::Numbers(signature)) => Some(self.call_on_numbers(call, &signature)),
            Some(Family::Pointer(count)) => {
                let result = self.call_on_pointer(call, count).unwrap_or(Type::Unknown);
                (call.name != "atomicStore").then(|| ExpressionInfo::runtime(result))
            }
            Some(Family::Texture) => {
                let result =
                    self.call_on_texture(call).map_or_else(ExpressionInfo::unknown, ExpressionInfo::runtime);
                (call.name != "textureStore").then_some(result)
            }
            Some(Family::Barrier) => {
                if self.has_arguments(call, 0..=0) {
                    self[call.id].callee = Some(Callee::Builtin);
                }
                None
            }
            None => {
                self.undeclared(call.name_token);
                Some(ExpressionInfo::unknown())
            }
        }
    }

    fn call_on_numbers(&mut self, call: &Call, signature: &Signature) -> ExpressionInfo {
        let Call { name, arguments, .. } = *call;
        let count = signature.parameter_count();
        if !self.has_arguments(call, count..=count) {
            return ExpressionInfo::unknown();
        }
        let types: Vec<_> = arguments.iter().map(|&argument| &self[argument].ty).collect();
        let overload = signature.overload(&types, self.are_constant(arguments));
        for (index, parameter) in overload.parameters.iter().enumerate() {
            if !self.try_convert(arguments[index], parameter) {
                self.report_argument(call, index, parameter);
                return ExpressionInfo::unknown();
            }
        }
        self[call.id].callee = Some(Callee::Builtin);
        if is_derivative(name) {
            self.materialize(arguments[0]);
            return ExpressionInfo::runtime(overload.result);
        }
        if let Some(BadArgument { argument, message, hint }) = self.bad_argument(call, overload.scalar) {
            self.out_of_range(argument, message, hint);
            return self.apply(overload.result, arguments, |_| None, |_| {});
        }
        let report = |checker: &mut Self| {
            if name == "pow" && checker[arguments[0]].numbers().iter().any(|base| base.float() <= 0.0) {
                let message = "`pow` is not defined for a negative base, nor for 0 to the power of 0 or less";
                checker.out_of_range(call.name_token, message, "to square `x`, write `x * x`");
            } else {
                let message = format!("`{name}` has no finite result for this constant");
                checker.out_of_range(call.name_token, message, "check its arguments");
            }
        };
        let evaluate = |values: &[&Value]| functions::call(name, &overload, values);
        self.apply(overload.result.clone(), arguments, evaluate, report)
    }

    /// Reports that the argument at `index` does not convert to the type `wanted`.
    fn report_argument(&mut self, call: &Call, index: usize, wanted: &Type) {
        let Call { name, arguments, .. } = *call;
        let first = &self[arguments[0]].ty;
        let found = &self[arguments[index]].ty;
        let must_match_first = index > 0 && first == wanted;
        if must_match_first && let (&Type::Numbers(1, scalar), &Type::Numbers(size @ 2.., _)) = (first, found)
        {
            // In `step(0.5, vector)`, it is the scalar that the author should change.
            let message = format!("`{name}` does not take `{first}` beside `{found}`");
            self.explain_mismatch(arguments[0], &Type::Numbers(size, scalar), message);
        } else {
            let beside = if must_match_first { " beside the ones before it" } else { "" };
            let message = format!("`{name}` does not take `{found}` as argument {}{beside}", index + 1);
            self.explain_mismatch(arguments[index], wanted, message);
        }
    }

    /// Some arguments must be in range if they are constant, whatever the others are.
    fn bad_argument(&self, call: &Call, scalar: Scalar) -> Option<BadArgument> {
        let numbers = |index: usize| self[call.arguments[index]].numbers().iter();
        let quote = |index: usize| self.quote(call.arguments[index]);
        let bad = |index: usize, message: String, hint: String| {
            Some(BadArgument { argument: call.arguments[index], message, hint })
        };
        match call.name {
            "clamp" => {
                let (low, high) = numbers(1).zip(numbers(2)).find(|(low, high)| low > high)?;
                let [low, high] = [low, high].map(|bound| bound.shown());
                let message = format!("the low bound of `clamp`, {low}, is above its high bound, {high}");
                bad(
                    1,
                    message,
                    format!("the low bound comes first: `clamp({}, {}, {})`", quote(0), quote(2), quote(1)),
                )
            }
            "smoothstep" => {
                let (edge, _) = numbers(0).zip(numbers(1)).find(|(low, high)| low == high)?;
                let message =
                    format!("both edges of `smoothstep` are {}, so it would divide by zero", edge.shown());
                bad(1, message, format!("for a hard edge, write `step({}, {})`", quote(0), quote(2)))
            }
            "extractBits" | "insertBits" => {
                let last = call.arguments.len() - 1;
                let end = numbers(last - 1).next()?.integer() + numbers(last).next()?.integer();
                if end <= 32 {
                    return None;
                }
                let message = format!("these bits end at {end}, and an integer has 32");
                bad(last, message, "the offset and the count may add up to 32".into())
            }
            "ldexp" => {
                let largest = match scalar {
                    Scalar::F16 => 16,
                    Scalar::F32 => 128,
                    _ => 1024,
                };
                let exponent = numbers(1).find(|exponent| exponent.integer() > largest)?;
                let message = format!("an exponent of {} is too large for `{scalar}`", exponent.shown());
                bad(1, message, format!("the largest is {largest}"))
            }
            "pack2x16float" | "quantizeToF16" => {
                let large = numbers(0).find(|number| number.convert(Scalar::F32, Scalar::F16).is_none())?;
                bad(
                    0,
                    format!("{} does not fit in a 16-bit float", large.shown()),
                    "the largest is 65504".into(),
                )
            }
            _ => None,
        }
    }

    /// Checks a call of a function that takes a pointer, and then values of the type that it points to. Returns
    /// the type of the result, unless the call is wrong.
    fn call_on_pointer(&mut self, call: &Call, count: usize) -> Option<Type> {
        if !self.has_arguments(call, count..=count) {
            return None;
        }
        let name = call.name;
        let (&pointer, values) = call.arguments.split_first()?;
        let target = match &self[pointer].ty {
            Type::Pointer(space, target) => Some((*space, Type::clone(target))),
            _ => None,
        };
        let (ty, access) = match (name, target) {
            ("arrayLength", Some((_, Type::Array(_, Length::Runtime)))) => {
                (Type::Numbers(1, Scalar::U32), Access::None)
            }
            ("workgroupUniformLoad", Some((AddressSpace::Workgroup, ty))) if ty.is_constructible() => {
                (ty, Access::Read)
            }
            ("atomicLoad" | "workgroupUniformLoad", Some((_, Type::Atomic(scalar)))) => {
                (Type::Numbers(1, scalar), Access::Read)
            }
            (_, Some((_, Type::Atomic(scalar)))) if count > 1 => (Type::Numbers(1, scalar), Access::Write),
            _ => {
                let wanted = match name {
                    "arrayLength" => "an array of no fixed length",
                    "workgroupUniformLoad" => "a value in a `var<workgroup>`",
                    _ => "an `atomic`",
                };
                self.error(pointer, format!("`{name}` takes a pointer to {wanted}"))
                    .hint(format!("declare a variable as that, and write `{name}(&name…)`"));
                return None;
            }
        };
        self.note_access(self[pointer].place, access);
        values.iter().for_each(|&value| self.use_as(value, &ty));
        self[call.id].callee = Some(Callee::Builtin);
        if name == "atomicCompareExchangeWeak" {
            return Some(Type::result("exchange", [("old_value", ty), ("exchanged", Type::BOOL)]));
        }
        Some(ty)
    }
}
