//! Reads Shadertoy's `iCh0` to `iCh3`, which each hold the sampler, size and time of one channel.
//!
//! They are structs that hold a sampler, so a shader can do nothing with one but select a member. Each member
//! is read as the equivalent input, such as `iChannelResolution[0]`.

use super::{Parser, Symbol};
use crate::channel::channel_names;
use crate::check;
use crate::diagnostic::Diagnostic;
use crate::inputs::SHADERTOY_CHANNELS;
use crate::number::Number;
use crate::token::{Origin, Token};
use crate::tree::Expression;

/// The channel that `word` stands for, if it is one of those names.
pub fn channel_struct(word: &str) -> Option<usize> {
    let number = word.strip_prefix("iCh")?;
    (0..SHADERTOY_CHANNELS).find(|index| index.to_string() == number)
}

impl Parser<'_> {
    /// Reads the `.` and the member that follow `name`, the struct of the channel `index`.
    pub(super) fn channel_member(&mut self, name: &Token, index: usize) -> Result<Expression, Diagnostic> {
        self.expect(".")?;
        let member = self.advance();
        let at = name.at.to(member.at);
        let position = Expression::number(Number::Int(index as i32), at);
        match &*member.text {
            "sampler" => self.input(&channel_names(index)[0], at),
            "size" => check::index(self.input("iChannelResolution", at)?, position, at),
            "time" => check::index(self.input("iChannelTime", at)?, position, at),
            "loaded" => {
                Ok(Expression::number(Number::Int(self.options.channels[index].is_some().into()), at))
            }
            _ => Err(at.error(format!("`{}` has only `sampler`, `size`, `time` and `loaded`", name.text))),
        }
    }

    /// A built-in variable, even if the shader has shadowed it.
    fn input(&self, name: &str, at: Origin) -> Result<Expression, Diagnostic> {
        match self.scopes[0].get(name) {
            Some(&Symbol::Variable(id)) => Ok(self.variable_expression(id, at)),
            _ => Err(at.error(format!("this kind of shader has no `{name}`"))),
        }
    }
}
