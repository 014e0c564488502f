//! Reads the extension's directives.
//!
//! ```text
//! #iChannel0 "file://wall.png"
//! #iChannel0::WrapMode "Mirror"
//! #iUniform float gain = 1.0 in { 0.0, 5.0 } step 0.2
//! #iKeyboard
//! ```

use crate::channel::{CHANNELS, Dimension, channel_names};
use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::setup::{Control, Filter, Wrap};
use crate::reserved::setting_name;
use crate::token::{Token, TokenKind};

/// The types of an `#iUniform`, each with GLSL's name for it and its size.
const TYPES: [(&str, &str, usize); 9] = [
    ("float", "float", 1),
    ("vec2", "vec2", 2),
    ("vec3", "vec3", 3),
    ("vec4", "vec4", 4),
    ("int", "int", 1),
    ("ivec2", "ivec2", 2),
    ("ivec3", "ivec3", 3),
    ("ivec4", "ivec4", 4),
    ("color3", "vec3", 3),
];

pub enum Directive<'a> {
    /// What the sampler `name` reads. The span is that of the path.
    Channel {
        name: &'a str,
        path: &'a str,
        span: Span,
    },
    Setting {
        name: &'a str,
        setting: Setting,
    },
    Uniform {
        ty: &'static str,
        name: &'a str,
        control: Control,
    },
    /// One that needs nothing done. For instance, a shader can read the keys without `#iKeyboard`.
    Other,
}

pub enum Setting {
    Filter(Filter),
    Wrap(Wrap),
    Type(Dimension),
    /// The default filter, which must not undo what the other of the two filters says.
    Linear,
}

/// `line` starts with the word after the `#`. `None` if that is not one of the extension's.
pub fn parse(line: &[Token]) -> Result<Option<Directive<'_>>, Diagnostic> {
    let Some((name, rest)) = line.split_first() else { return Ok(None) };
    let mut reader = Reader { rest, last: name };
    Ok(Some(match &*name.text {
        "iUniform" => reader.uniform()?,
        "iKeyboard" | "StrictCompatibility" => Directive::Other,
        word if word.starts_with("iChannel") => reader.channel(name)?,
        _ => return Ok(None),
    }))
}

struct Reader<'a> {
    rest: &'a [Token],
    /// The token that was read last.
    last: &'a Token,
}

impl<'a> Reader<'a> {
    fn take_if(&mut self, fits: impl Fn(&Token) -> bool) -> Option<&'a Token> {
        let (token, rest) = self.rest.split_first().filter(|(token, _)| fits(token))?;
        self.rest = rest;
        self.last = token;
        Some(token)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.take_if(|token| token.is(text)).is_some()
    }

    fn expect(&mut self, text: &str) -> Result<(), Diagnostic> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn take(&mut self, kind: TokenKind, what: &str) -> Result<&'a Token, Diagnostic> {
        self.take_if(|token| token.kind == kind).ok_or_else(|| self.expected(what))
    }

    fn expected(&self, what: &str) -> Diagnostic {
        match self.rest.first() {
            Some(found) => {
                found.at.error(format!("expected {what}, but found `{}`", found.text.escape_debug()))
            }
            None => self.last.at.error(format!("expected {what} after this")),
        }
    }

    /// A text in quotes, without them.
    fn quoted(&mut self, what: &str) -> Result<&'a str, Diagnostic> {
        let text = &self.take(TokenKind::Path, what)?.text;
        Ok(&text[1..text.len() - 1])
    }

    fn channel(&mut self, word: &'a Token) -> Result<Directive<'a>, Diagnostic> {
        let name = &*word.text;
        if (0..CHANNELS).all(|index| channel_names(index)[0] != name) {
            return Err(word.at.error(format!("the channels are `iChannel0` to `iChannel{}`", CHANNELS - 1)));
        }
        if !self.eat(":") {
            let path = self.quoted("`\"self\"` or a path in quotes")?;
            return Ok(Directive::Channel { name, path, span: self.last.at.span });
        }
        self.expect(":")?;
        let key = self.take(TokenKind::Word, "the name of a setting")?;
        let setting = match (&*key.text, self.quoted("a value in quotes")?) {
            ("MinFilter" | "MagFilter", "Nearest") => Setting::Filter(Filter::Nearest),
            ("MinFilter" | "MagFilter", "Linear") => Setting::Linear,
            ("MinFilter", value) if value.contains("MipMap") => Setting::Filter(Filter::Mipmap),
            ("WrapMode", "Repeat") => Setting::Wrap(Wrap::Repeat),
            ("WrapMode", "Clamp") => Setting::Wrap(Wrap::Clamp),
            ("WrapMode", "Mirror") => Setting::Wrap(Wrap::Mirror),
            ("Type", "Texture2D") => Setting::Type(Dimension::D2),
            ("Type", "CubeMap") => Setting::Type(Dimension::Cube),
            _ => {
                let hint = "`WrapMode` is \"Repeat\", \"Clamp\" or \"Mirror\"; `MinFilter` and `MagFilter` are \
                            \"Nearest\" or \"Linear\"; `Type` is \"Texture2D\" or \"CubeMap\"";
                return Err(key.at.to(self.last.at).error("a channel has no such setting").hint(hint));
            }
        };
        Ok(Directive::Setting { name, setting })
    }

    fn uniform(&mut self) -> Result<Directive<'a>, Diagnostic> {
        let Some((written, ty, size)) = TYPES.into_iter().find(|(written, ..)| self.eat(written)) else {
            return Err(self.expected("`float`, `int`, a vector of those, or `color3`"));
        };
        let name = &*self.take(TokenKind::Word, "a name")?.text;
        let value = if self.eat("=") { Some(self.numbers(size)?) } else { None };
        let range = if self.eat("in") { Some(self.range(size)?) } else { None };
        let step = if self.eat("step") { Some(self.numbers(size)?[0]) } else { None };
        self.eat(";");
        if !self.rest.is_empty() {
            return Err(self.expected("the end of the line"));
        }
        let value = value.unwrap_or_else(|| vec![range.map_or(0.0, |[low, _]| low); size]);
        let control = Control { name: setting_name(name), value, range, step, is_color: written == "color3" };
        Ok(Directive::Uniform { ty, name, control })
    }

    /// `{ low, high }`. If those are vectors, the range holds all their numbers.
    fn range(&mut self, size: usize) -> Result<[f64; 2], Diagnostic> {
        self.expect("{")?;
        let low = self.numbers(size)?.into_iter().fold(f64::INFINITY, f64::min);
        self.expect(",")?;
        let high = self.numbers(size)?.into_iter().fold(f64::NEG_INFINITY, f64::max);
        self.expect("}")?;
        Ok([low, high])
    }

    /// `size` numbers, from a number or from a constructor such as `vec2(1, 2)`. One number stands for them all.
    fn numbers(&mut self, size: usize) -> Result<Vec<f64>, Diagnostic> {
        let Some(ty) = self.take_if(|token| TYPES.iter().any(|(written, ..)| token.is(written))) else {
            return Ok(vec![self.number()?; size]);
        };
        self.expect("(")?;
        let mut numbers = vec![self.number()?];
        while self.eat(",") {
            numbers.push(self.number()?);
        }
        self.expect(")")?;
        match numbers[..] {
            [only] => Ok(vec![only; size]),
            _ if numbers.len() == size => Ok(numbers),
            _ => Err(ty
                .at
                .to(self.last.at)
                .error(format!("this has {} numbers, and needs {size}", numbers.len()))),
        }
    }

    fn number(&mut self) -> Result<f64, Diagnostic> {
        let sign = self.take_if(|token| token.is("-") || token.is("+"));
        let token = self.take(TokenKind::Number, "a number")?;
        match token.text.trim_end_matches('f').parse::<f64>() {
            Ok(number) if number > f32::MAX.into() => {
                Err(token.at.error("this number is too large for a `float`"))
            }
            Ok(number) => Ok(if sign.is_some_and(|sign| sign.is("-")) { -number } else { number }),
            Err(_) => Err(token.at.error("expected a decimal number")),
        }
    }
}
