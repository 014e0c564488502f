//! Constructors.

use super::access::swizzle;
use super::{Rules, converted, splat};
use crate::diagnostic::Diagnostic;
use crate::number::Number;
use crate::token::Origin;
use crate::tree::{Expression, Operation, values};
use crate::types::{Scalar, Type};

impl Rules {
    /// `ty(arguments)`
    pub fn construct(
        self,
        ty: Type,
        arguments: Vec<Expression>,
        at: Origin,
    ) -> Result<Expression, Diagnostic> {
        if !ty.is_storable() {
            return Err(at.error(format!("{} cannot be constructed", ty.with_article())));
        }
        if let Some(scalar) = ty.scalar() {
            return from_components(ty, scalar, arguments, at);
        }
        let needed = ty.element().map_or_else(|| ty.parts().len(), |(_, length)| length);
        if arguments.len() != needed {
            return Err(at.error(format!("`{ty}` takes {needed} values, and this gives {}", arguments.len())));
        }
        let coerce = |(argument, part)| self.coerce(argument, &part, || format!("`{ty}`"));
        let arguments = arguments.into_iter().zip(ty.parts()).map(coerce).collect::<Result<Vec<_>, _>>()?;
        Ok(match values(&arguments) {
            Some(values) => Expression::constant(values.concat(), ty, at),
            None => Expression::new(Operation::Construct, arguments, ty, at),
        })
    }
}

/// Makes a scalar, a vector or a matrix.
fn from_components(
    ty: Type,
    scalar: Scalar,
    mut arguments: Vec<Expression>,
    at: Origin,
) -> Result<Expression, Diagnostic> {
    let needed = ty.components();
    let mut given = 0;
    for argument in &arguments {
        if argument.ty.scalar().is_none() {
            return Err(argument.at.error(format!(
                "{} cannot be made from {}",
                ty.with_article(),
                argument.ty.with_article()
            )));
        }
        if given >= needed {
            return Err(argument
                .at
                .error(format!("this is one value too many: {} is full without it", ty.with_article())));
        }
        given += argument.ty.components();
    }
    // One scalar fills any type, and one matrix fills a matrix of any size.
    let fills =
        matches!(&arguments[..], [only] if only.ty.is_scalar() || only.ty.is_matrix() && ty.is_matrix());
    if given < needed && !fills {
        return Err(
            at.error(format!("{} has {needed} components, and this gives {given}", ty.with_article()))
        );
    }
    // The surplus components of the last argument are dropped.
    if let Some(last) = arguments.pop_if(|last| given > needed && !last.ty.is_matrix()) {
        let (kept, at) = (last.ty.components() - (given - needed), last.at);
        arguments.push(swizzle(last, (0..kept).collect(), at));
    }
    let mut arguments: Vec<_> = arguments.into_iter().map(|argument| converted(argument, scalar)).collect();
    if arguments.len() == 1 && (arguments[0].ty == ty || fills && !ty.is_matrix()) {
        return Ok(Expression { at, ..splat(arguments.remove(0), needed) });
    }
    let Some(values) = values(&arguments) else {
        return Ok(Expression::new(Operation::Construct, arguments, ty, at));
    };
    let given: Vec<_> = values.concat().into_iter().map(|number| number.convert(scalar)).collect();
    let types: Vec<_> = arguments.iter().map(|argument| &argument.ty).collect();
    let numbers = ty.constructed_components(&types, &given, [Number::Float(0.0), Number::Float(1.0)]);
    Ok(Expression::constant(numbers, ty, at))
}
