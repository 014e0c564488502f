//! What the rules for every kind of call are given, and the check of the number of arguments.

use std::ops::RangeInclusive;

use super::{Checker, ExpressionInfo, plural};
use crate::syntax::ExpressionId;

/// A call whose arguments have been checked.
pub struct Call<'a> {
    pub id: ExpressionId,
    /// The name of the callee, and its token.
    pub name: &'a str,
    pub name_token: usize,
    pub arguments: &'a [ExpressionId],
}

/// The result of a call. `None` if the callee returns nothing.
pub type Returned = Option<ExpressionInfo>;

impl Checker<'_> {
    /// Whether a call has a number of arguments in `counts`, all of known types. A wrong number is reported.
    pub(super) fn has_arguments(&mut self, call: &Call, counts: RangeInclusive<usize>) -> bool {
        let given = call.arguments.len();
        if counts.contains(&given) {
            return !self.any_unknown(call.arguments);
        }
        let hint = match call.name {
            "atan" => "for two, write `atan2(y, x)`".into(),
            "textureSample" => "write `textureSample(texture, sampler, coordinates)`".into(),
            "textureLoad" => {
                "write `textureLoad(texture, texel, level)`; a storage texture takes no level".into()
            }
            _ => format!("it takes {}", counts.start()),
        };
        let message = format!("`{}` does not take {given} argument{}", call.name, plural(given));
        self.error(call.name_token, message).hint(hint);
        false
    }
}
