//! Chooses among overloads, for built-in functions and for the author's.

use super::{Rules, converted_to, splat, textures};
use crate::builtins::{Builtin, GLSL_4_BUILTINS, builtins};
use crate::diagnostic::Diagnostic;
use crate::token::Origin;
use crate::tree::{Expression, Operation, values};
use crate::types::{self, Scalar, Type};

/// The name of every built-in function, with repeats.
pub fn builtin_names() -> impl Iterator<Item = &'static str> {
    builtins().map(|builtin| builtin.name).chain(textures::names())
}

/// One overload of a built-in function.
struct Overload {
    builtin: &'static Builtin,
    /// Its parameter types, as the letters of [`Builtin::overloads`].
    letters: &'static [u8],
    parameters: Vec<Type>,
    result: Type,
}

impl Rules {
    /// The index of the overload that needs the fewest implicit conversions of `arguments`, and their number.
    pub fn best_overload<'a>(
        self,
        overloads: impl Iterator<Item = &'a [Type]>,
        arguments: &[Expression],
    ) -> Option<(usize, usize)> {
        let conversions = |(position, parameters): (usize, &[Type])| {
            let pairs = || arguments.iter().map(|argument| &argument.ty).zip(parameters);
            let fits =
                parameters.len() == arguments.len() && pairs().all(|(from, to)| self.accepts(from, to));
            fits.then(|| (position, pairs().filter(|(from, to)| from != to).count()))
        };
        overloads.enumerate().filter_map(conversions).min_by_key(|(_, conversions)| *conversions)
    }

    /// `arguments`, converted to the parameters of the overload that was chosen for them.
    pub fn convert_arguments(arguments: Vec<Expression>, parameters: &[Type]) -> Vec<Expression> {
        arguments.into_iter().zip(parameters).map(|(argument, ty)| converted_to(argument, ty)).collect()
    }

    /// Whether a built-in function called `name` takes `arguments` with no conversions. Those of GLSL 4 do not count,
    /// since a shader that defines one of them means its own.
    pub fn has_exact_builtin(name: &str, arguments: &[Expression]) -> bool {
        if GLSL_4_BUILTINS.iter().any(|builtin| builtin.name == name) {
            return false;
        }
        let is_exact =
            |parameters: &[Type]| parameters.iter().eq(arguments.iter().map(|argument| &argument.ty));
        overloads(name, arguments).iter().any(|overload| is_exact(&overload.parameters))
    }

    /// A call of the built-in function `name`.
    pub fn builtin(
        self,
        name: &str,
        arguments: Vec<Expression>,
        at: Origin,
    ) -> Result<Expression, Diagnostic> {
        if let Some(lookup) = textures::lookup(name) {
            return self.texture(name, lookup, arguments, at);
        }
        let mut overloads = overloads(name, &arguments);
        let best = self.best_overload(overloads.iter().map(|overload| &overload.parameters[..]), &arguments);
        let Some((position, _)) = best else {
            let overloads = overloads.iter().map(|overload| &overload.parameters[..]);
            return Err(Self::no_overload(name, overloads, &arguments, at));
        };
        let Overload { builtin, letters, parameters, result } = overloads.swap_remove(position);
        let widen = |(argument, letter): (Expression, &u8)| match letter {
            b's' => splat(argument, result.components()),
            _ => argument,
        };
        let arguments: Vec<_> =
            Self::convert_arguments(arguments, &parameters).into_iter().zip(letters).map(widen).collect();
        if let Some(value) = values(&arguments).and_then(|values| builtin.evaluate(&values, &result)) {
            return Ok(Expression::constant(value, result, at));
        }
        let mut call = Expression::new(Operation::Builtin(builtin), arguments, result, at);
        call.has_effects |= builtin.has_output();
        Ok(call)
    }

    /// The error for `arguments` that fit none of `overloads`.
    pub fn no_overload<'a>(
        name: &str,
        overloads: impl Iterator<Item = &'a [Type]>,
        arguments: &[Expression],
        at: Origin,
    ) -> Diagnostic {
        const MAX_SHOWN: usize = 4;
        let given = types::list(arguments.iter().take(16).map(|argument| &argument.ty));
        let error = at.error(format!("`{name}` cannot take `({given})`"));
        let mut overloads: Vec<_> = overloads.collect();
        // Those with the right number of parameters come first, and then those with the most right types.
        overloads.sort_by_key(|parameters| {
            let wrong =
                arguments.iter().zip(*parameters).filter(|(argument, ty)| argument.ty != **ty).count();
            (parameters.len().abs_diff(arguments.len()), wrong)
        });
        overloads.dedup();
        let shown: Vec<_> =
            overloads.iter().take(MAX_SHOWN).map(|each| format!("`({})`", types::list(*each))).collect();
        if shown.is_empty() { error } else { error.hint(format!("it takes {}", shown.join(" or "))) }
    }
}

/// The overloads of the built-in `name`, at the size that `arguments` suggest.
fn overloads(name: &str, arguments: &[Expression]) -> Vec<Overload> {
    let rows = builtins().filter(|builtin| builtin.name == name);
    let each = rows.flat_map(|builtin| builtin.overloads.split(' ').map(move |overload| (builtin, overload)));
    each.map(|(builtin, overload)| instantiate(builtin, overload.as_bytes(), arguments)).collect()
}

/// Turns the letters of an overload into types. The largest generic argument decides the size of the generic
/// ones.
fn instantiate(builtin: &'static Builtin, overload: &'static [u8], arguments: &[Expression]) -> Overload {
    let letters = &overload[2..];
    let generic = letters.iter().zip(arguments).filter(|(letter, _)| letter.is_ascii_uppercase());
    let largest =
        generic.map(|(_, argument)| &argument.ty).max_by_key(|ty| ty.components()).unwrap_or(&Type::FLOAT);
    let (columns, rows) = match *largest {
        Type::Matrix { columns, rows } => (columns, rows),
        _ => (3, 3),
    };
    let size = if let Type::Vector(_, size) = *largest { size } else { 1 };
    let vector_size =
        |position: usize| arguments.get(position).map_or(3, |given| given.ty.components().clamp(2, 4));
    let scalar = |letter: u8| match letter.to_ascii_uppercase() {
        b'I' => Scalar::Int,
        b'U' => Scalar::Uint,
        b'B' => Scalar::Bool,
        _ => Scalar::Float,
    };
    let ty = |letter: u8, position: Option<usize>| match (letter, position) {
        (b'2'..=b'4', _) => Type::floats(usize::from(letter - b'0')),
        (b's', _) => Type::Vector(scalar(overload[0]), 1),
        (b'V', Some(position)) => Type::floats(vector_size(position)),
        (b'V', None) => Type::Matrix { columns: vector_size(1), rows: vector_size(0) },
        (b'M', _) => Type::Matrix { columns, rows },
        (b'Q', _) => Type::Matrix { columns, rows: columns },
        (b'T', _) => Type::Matrix { columns: rows, rows: columns },
        _ => Type::Vector(scalar(letter), if letter.is_ascii_uppercase() { size } else { 1 }),
    };
    let parameters =
        letters.iter().enumerate().map(|(position, letter)| ty(*letter, Some(position))).collect();
    Overload { builtin, letters, parameters, result: ty(overload[0], None) }
}
