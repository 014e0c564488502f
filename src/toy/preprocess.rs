//! Obeys the directives of a shader, line by line, and records where each part of the result was written.
//!
//! The site replaces `SCREEN_WIDTH` and `SCREEN_HEIGHT` by numbers. Here they stay as names, and so does each
//! `#calcdefine` that depends on them, so that [`size`](super::size) can find their uses.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::calculate::{Number, calculate};
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::limits::{INCLUDE_DEPTH, REPEATS, TOY_EXPRESSION_BYTES, TOY_WORK, WGSL_BYTES};
use crate::program::Size;

/// What ends the name of a constant's run-time counterpart.
pub const AT_RUN_TIME: &str = "_at_run_time";

/// The characters that a `String` holds.
const STRING_LENGTH: usize = 20;
const OLD_COMPUTE: &str = "@stage(compute)";
const DIRECTIVES: &str = "the directives are `#define`, `#calcdefine`, `#if`, `#ifdef`, `#ifndef`, `#else`, `#endif`, \
                          `#include`, `#storage`, `#workgroup_count`, `#dispatch_count` and `#dispatch_once`";

/// The text of a file, and the offset that spans give its first byte.
#[derive(Clone)]
pub struct Text {
    pub text: Rc<str>,
    pub start: usize,
}

/// A shader whose directives have been obeyed.
#[derive(Default)]
pub struct Preprocessed {
    /// Its WGSL, in order.
    pub pieces: Vec<Piece>,
    /// The constants that depend on the screen's size, by name. The WGSL uses them, but does not declare them.
    pub sizes: BTreeMap<String, Number>,
    /// What the directives say of each entry point, by name.
    pub schedules: BTreeMap<String, Schedule>,
    /// How many `#storage` lines it has.
    pub buffers: u32,
}

/// A stretch of the WGSL.
pub struct Piece {
    pub text: String,
    /// What it was made from.
    pub origin: Span,
    /// Whether it is a copy of that.
    pub is_copy: bool,
}

/// When and how an entry point is dispatched.
#[derive(Clone, Default)]
pub struct Schedule {
    /// Where a directive names it.
    pub span: Span,
    pub workgroups: Option<[Count; 3]>,
    /// How many times it runs in a frame, on the largest screen.
    pub repeats: Option<u32>,
    /// If that depends on the screen's size, WGSL that gives it as a [`Count::Varying`] does.
    pub repeats_at_run_time: Option<String>,
    pub once: bool,
}

/// A number of workgroups along one axis.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Count {
    Fixed(u32),
    /// WGSL that gives it as a `u32`, with the [run-time functions](super::run_time_functions) of the screen's size.
    Varying(String),
}

impl Preprocessed {
    pub fn text(&self) -> String {
        self.pieces.iter().map(|piece| piece.text.as_str()).collect()
    }
}

/// Gives the text that an `#include` at some place names. `<NAME>` has the path `std/NAME`.
type Includes<'a> = &'a mut dyn FnMut(&str, Span) -> Result<Text, Diagnostic>;

/// Preprocesses `file` for a screen of at most `max_size`. It stops at the first error.
pub fn preprocess(file: &Text, max_size: Size, includes: Includes<'_>) -> Result<Preprocessed, Diagnostic> {
    let side = |name: &str, axis, value: u32| {
        let at_run_time = Some(format!("f32(toy_size.{axis})"));
        (name.into(), Number { value: value.into(), is_float: false, at_run_time })
    };
    let sizes = [side("SCREEN_WIDTH", 'x', max_size.width), side("SCREEN_HEIGHT", 'y', max_size.height)];
    let mut preprocessor = Preprocessor {
        includes,
        macros: HashMap::from([("STRING_MAX_LEN".into(), STRING_LENGTH.to_string())]),
        conditions: Vec::new(),
        has_strings: false,
        work: 0,
        written: 0,
        enables: Vec::new(),
        out: Preprocessed { sizes: sizes.into(), ..Preprocessed::default() },
    };
    preprocessor.file(file, 0).map_err(|error| error.or_code(ErrorCode::Wgsl))?;
    let Preprocessor { conditions, enables, mut out, .. } = preprocessor;
    if let Some(open) = conditions.last() {
        return Err(Diagnostic::error(open.span, "this has no `#endif`").code(ErrorCode::Wgsl));
    }
    out.pieces.splice(..0, enables);
    Ok(out)
}

/// The integer that `word` starts with, as JavaScript's `parseInt` reads it.
pub fn leading_integer(word: &str) -> Option<u32> {
    let (digits, radix) = word.strip_prefix("0x").map_or((word, 10), |digits| (digits, 16));
    u32::from_str_radix(digits.split(|c: char| !c.is_digit(radix)).next()?, radix).ok()
}

fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn leading_word(text: &str) -> &str {
    text.split(|c| !is_word_part(c)).next().unwrap_or_default()
}

/// A part of a line, and its offset.
#[derive(Clone, Copy)]
struct Part<'t> {
    text: &'t str,
    start: usize,
}

impl Part<'_> {
    fn span(self) -> Span {
        (self.start..self.start + self.text.len()).into()
    }

    fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span(), message)
    }

    fn split_at(self, at: usize) -> (Self, Self) {
        (Self { text: &self.text[..at], ..self }, Self { text: &self.text[at..], start: self.start + at })
    }

    fn trim(self) -> Self {
        Self { text: self.text.trim(), start: self.start + self.text.len() - self.text.trim_start().len() }
    }

    /// The text up to the first space, and the rest. Both are trimmed.
    fn split_word(self) -> (Self, Self) {
        let trimmed = self.trim();
        let (word, rest) =
            trimmed.split_at(trimmed.text.find(char::is_whitespace).unwrap_or(trimmed.text.len()));
        (word, rest.trim())
    }

    fn copied(self) -> Piece {
        Piece { text: self.text.into(), origin: self.span(), is_copy: true }
    }

    fn replaced(self, text: impl Into<String>) -> Piece {
        Piece { text: text.into(), origin: self.span(), is_copy: false }
    }
}

/// An `#if` whose `#endif` is still to come.
struct Condition {
    span: Span,
    is_true: bool,
    /// Whether the code around it is shown.
    is_reached: bool,
    has_else: bool,
}

struct Preprocessor<'a> {
    includes: Includes<'a>,
    macros: HashMap<String, String>,
    conditions: Vec<Condition>,
    /// Whether `<string>` has been included.
    has_strings: bool,
    /// The bytes of lines and of macros that have been read, each as often as it was.
    work: usize,
    /// The bytes of WGSL so far.
    written: usize,
    enables: Vec<Piece>,
    out: Preprocessed,
}

impl Preprocessor<'_> {
    fn file(&mut self, file: &Text, depth: usize) -> Result<(), Diagnostic> {
        let mut start = file.start;
        for text in file.text.split_inclusive('\n') {
            let line = Part { text, start };
            self.spend(text.len(), line)?;
            let (first, rest) = line.split_word();
            if first.text.starts_with('#') || first.text == "enable" && !rest.text.is_empty() {
                self.directive(Part { text: &without_comments(text), start }.trim(), depth)?;
            } else if self.is_shown() {
                self.code(line)?;
            }
            start += text.len();
        }
        Ok(())
    }

    fn spend(&mut self, bytes: usize, at: Part<'_>) -> Result<(), Diagnostic> {
        self.work += bytes;
        if self.work <= TOY_WORK {
            return Ok(());
        }
        let message = format!("the shader's macros and includes pass the limit of {} MiB", TOY_WORK >> 20);
        Err(at.trim().error(message).code(ErrorCode::Limit))
    }

    fn is_shown(&self) -> bool {
        self.conditions.last().is_none_or(|condition| condition.is_reached && condition.is_true)
    }

    fn write(&mut self, pieces: impl IntoIterator<Item = Piece>) -> Result<(), Diagnostic> {
        for piece in pieces {
            self.written += piece.text.len();
            if self.written > WGSL_BYTES {
                let message = format!("this takes the shader past the limit of {} MiB", WGSL_BYTES >> 20);
                return Err(Diagnostic::error(piece.origin, message).code(ErrorCode::Limit));
            }
            match self.out.pieces.last_mut() {
                Some(last) if last.is_copy && piece.is_copy && last.origin.end == piece.origin.start => {
                    last.text += &piece.text;
                    last.origin.end = piece.origin.end;
                }
                _ => self.out.pieces.push(piece),
            }
        }
        Ok(())
    }

    fn code(&mut self, mut line: Part<'_>) -> Result<(), Diagnostic> {
        for (old, new) in [("type ", "alias "), ("let ", "const ")] {
            if line.text.starts_with(old) {
                let (keyword, rest) = line.split_at(old.len());
                self.write([keyword.replaced(new)])?;
                line = rest;
                break;
            }
        }
        let pieces = self.substitute(line)?;
        self.write(pieces)
    }

    /// `part` with its macros, strings and old attributes replaced.
    fn substitute(&mut self, part: Part<'_>) -> Result<Vec<Piece>, Diagnostic> {
        let last_comment_end = part.text.rfind("*/");
        let mut pieces = Vec::new();
        let mut rest = part;
        let mut at = 0;
        while let Some(first) = rest.text[at..].chars().next() {
            let ahead = &rest.text[at..];
            let (length, replacement) = match first {
                // A line comment is left alone, unless the slashes may be inside a block comment.
                '/' if ahead.starts_with("//") && last_comment_end < Some(part.text.len() - ahead.len()) => {
                    break;
                }
                '@' if ahead.starts_with(OLD_COMPUTE) => (OLD_COMPUTE.len(), Some("@compute".into())),
                '"' if self.has_strings => string(ahead).map_or((1, None), |(length, it)| (length, Some(it))),
                _ if is_word_part(first) => self.word(ahead),
                _ => (first.len_utf8(), None),
            };
            let Some(replacement) = replacement else {
                at += length;
                continue;
            };
            let (before, from_word) = rest.split_at(at);
            let (word, after) = from_word.split_at(length);
            self.spend(replacement.len(), word)?;
            pieces.extend([before.copied(), word.replaced(replacement)]);
            (rest, at) = (after, 0);
        }
        pieces.push(rest.copied());
        pieces.retain(|piece| !piece.text.is_empty());
        Ok(pieces)
    }

    /// The length of the word that `text` starts with, and what replaces it.
    fn word(&self, text: &str) -> (usize, Option<String>) {
        let word = leading_word(text);
        let replacement = self.macros.get(word);
        let name = replacement.map_or(word, String::as_str);
        // On the site a size is a number, so `SCREEN_WIDTH.0` is a float.
        match text[word.len()..].strip_prefix('.').map(leading_word) {
            Some(fraction) if self.out.sizes.contains_key(name) => {
                (word.len() + 1 + fraction.len(), Some(format!("({name} + 0.{fraction})")))
            }
            _ => (word.len(), replacement.cloned()),
        }
    }

    fn substituted_text(&mut self, part: Part<'_>) -> Result<String, Diagnostic> {
        Ok(self.substitute(part)?.into_iter().map(|piece| piece.text).collect())
    }

    /// Obeys a directive, even if an `#if` hides the code around it.
    fn directive(&mut self, line: Part<'_>, depth: usize) -> Result<(), Diagnostic> {
        let (directive, arguments) = line.split_word();
        let (name, rest) = arguments.split_word();
        match directive.text {
            "#else" | "#endif" => self.close_branch(directive),
            "enable" => {
                self.enables.extend([line.copied(), line.replaced("\n")]);
                Ok(())
            }
            "#define" => self.define(name, rest),
            "#calcdefine" => self.calcdefine(name, rest),
            "#if" | "#ifdef" | "#ifndef" => {
                let is_true = match directive.text {
                    "#if" => self.calculate(arguments)?.value != 0.0,
                    other => self.is_defined(name.text) == (other == "#ifdef"),
                };
                let is_reached = self.is_shown();
                self.conditions.push(Condition { span: line.span(), is_true, is_reached, has_else: false });
                Ok(())
            }
            "#include" => self.include(arguments, depth),
            "#storage" => self.storage(directive, name, rest),
            "#workgroup_count" | "#dispatch_count" | "#dispatch_once" => self.schedule(directive, name, rest),
            other => {
                Err(directive.error(format!("the directive `{other}` is not supported")).hint(DIRECTIVES))
            }
        }
    }

    fn close_branch(&mut self, directive: Part<'_>) -> Result<(), Diagnostic> {
        match self.conditions.pop() {
            Some(_) if directive.text == "#endif" => {}
            Some(open) if !open.has_else => {
                self.conditions.push(Condition { is_true: !open.is_true, has_else: true, ..open });
            }
            _ => return Err(directive.error(format!("this `{}` has no `#if`", directive.text))),
        }
        Ok(())
    }

    fn is_defined(&self, name: &str) -> bool {
        self.macros.contains_key(name) || self.out.sizes.contains_key(name)
    }

    fn define(&mut self, name: Part<'_>, text: Part<'_>) -> Result<(), Diagnostic> {
        if self.is_defined(name.text) {
            let error = name.error(format!("`{}` is already defined", name.text));
            return Err(
                error.hint("an `#if` does not hide a directive; only `#calcdefine` may redefine a name")
            );
        }
        let text = self.substituted_text(text)?;
        self.macros.insert(name.text.into(), text);
        Ok(())
    }

    fn calcdefine(&mut self, name: Part<'_>, expression: Part<'_>) -> Result<(), Diagnostic> {
        if leading_word(name.text) != name.text {
            return Err(name.error("the name of a macro has only letters, digits and `_`"));
        }
        let number = self.calculate(expression)?;
        let mut text = number.literal();
        if let Some(code) = &number.at_run_time {
            self.spend(code.len(), expression)?;
            text = format!("toy{}_{}", self.out.sizes.len(), name.text);
            self.out.sizes.insert(text.clone(), number);
        }
        self.macros.insert(name.text.into(), text);
        Ok(())
    }

    fn calculate(&mut self, expression: Part<'_>) -> Result<Number, Diagnostic> {
        let text = self.substituted_text(expression)?;
        if text.len() > TOY_EXPRESSION_BYTES {
            let message = format!("this expression passes the limit of {TOY_EXPRESSION_BYTES} bytes");
            return Err(expression.error(message).code(ErrorCode::Limit));
        }
        let named = |name: &str| {
            let &Number { value, is_float, .. } = self.out.sizes.get(name)?;
            Some(Number { value, is_float, at_run_time: Some(format!("f32({name}{AT_RUN_TIME}())")) })
        };
        calculate(&text, named).map_err(|problem| expression.error(problem))
    }

    fn include(&mut self, argument: Part<'_>, depth: usize) -> Result<(), Diagnostic> {
        let between = |open, close| argument.text.strip_prefix(open)?.split_once(close).map(|(path, _)| path);
        let path =
            between('"', '"').map(String::from).or(between('<', '>').map(|name| format!("std/{name}")));
        let path = path.ok_or_else(|| argument.error("expected `\"PATH\"` or `<NAME>`"))?;
        if depth == INCLUDE_DEPTH {
            let message = format!("files include each other more than {INCLUDE_DEPTH} deep");
            return Err(argument.error(message).code(ErrorCode::Limit));
        }
        let file = (self.includes)(&path, argument.span())?;
        self.file(&file, depth + 1)?;
        self.has_strings |= path == "std/string";
        // The file may end in a comment, with no line break.
        self.write([argument.replaced("\n")])
    }

    fn storage(&mut self, directive: Part<'_>, name: Part<'_>, ty: Part<'_>) -> Result<(), Diagnostic> {
        let ty = Part { text: ty.text.trim_end_matches(';'), ..ty };
        if ty.text.is_empty() {
            return Err(
                name.error("`#storage` needs a name and a type, as in `#storage cells array<u32, 64>`")
            );
        }
        if self.out.buffers == 2 {
            let error = directive.error("a shader has only two storage buffers");
            return Err(error.hint("make one of them a struct, with a member for each array"));
        }
        let binding = format!("@group(0) @binding({}) var<storage, read_write> ", self.out.buffers);
        self.out.buffers += 1;
        let mut pieces = vec![directive.replaced(binding)];
        pieces.extend(self.substitute(name)?);
        pieces.push(name.replaced(": "));
        pieces.extend(self.substitute(ty)?);
        pieces.push(ty.replaced(";\n"));
        self.write(pieces)
    }

    fn schedule(
        &mut self,
        directive: Part<'_>,
        entry: Part<'_>,
        numbers: Part<'_>,
    ) -> Result<(), Diagnostic> {
        let name = self.substituted_text(entry)?;
        let text = self.substituted_text(numbers)?;
        let mut words = text.split_whitespace();
        let mut schedule = self.out.schedules.remove(&name).unwrap_or_default();
        schedule.span = entry.span();
        match directive.text {
            "#workgroup_count" => {
                let mut axis = || Ok::<_, Diagnostic>(self.count(words.next(), numbers)?.0);
                schedule.workgroups = Some([axis()?, axis()?, axis()?]);
            }
            "#dispatch_count" => match self.count(words.next(), numbers)? {
                (_, 0) => schedule.once = true,
                (count, repeats @ 1..=REPEATS) => {
                    schedule.repeats = Some(repeats);
                    schedule.repeats_at_run_time =
                        if let Count::Varying(code) = count { Some(code) } else { None };
                }
                _ => {
                    let error = numbers.error(format!("this passes the limit of {REPEATS} dispatches"));
                    return Err(error.code(ErrorCode::Limit));
                }
            },
            _ => schedule.once = true,
        }
        self.out.schedules.insert(name, schedule);
        Ok(())
    }

    /// The count that a word gives, and its value on the largest screen. With no word it is 1.
    fn count(&self, word: Option<&str>, at: Part<'_>) -> Result<(Count, u32), Diagnostic> {
        let word = word.unwrap_or("1");
        if let Some((name, size)) = self.out.sizes.get_key_value(leading_word(word)) {
            return Ok((Count::Varying(format!("u32({name}{AT_RUN_TIME}())")), size.value as u32));
        }
        let count = leading_integer(word).ok_or_else(|| {
            let error = at.error(format!("a count must start with a whole number, but this is `{word}`"));
            error.hint("work it out with `#calcdefine`, and use that macro here")
        })?;
        Ok((Count::Fixed(count), count))
    }
}

/// A directive's line with spaces in place of its block comments, and cut at its line comment.
fn without_comments(line: &str) -> String {
    let mut kept = String::new();
    let mut rest = line;
    while let Some((before, from_slash)) = rest.find('/').map(|at| rest.split_at(at)) {
        kept += before;
        let length = match from_slash.as_bytes().get(1) {
            Some(b'/') => return kept,
            Some(b'*') => from_slash[2..].find("*/").map_or(from_slash.len(), |end| end + 4),
            _ => 1,
        };
        kept += &if length == 1 { "/".into() } else { " ".repeat(length) };
        rest = &from_slash[length..];
    }
    kept + rest
}

/// The length of the quoted text that `text` starts with, and its WGSL. `None` if a `String` cannot hold it.
fn string(text: &str) -> Option<(usize, String)> {
    let mut codes = Vec::new();
    let mut characters = text.char_indices().skip(1);
    while codes.len() <= STRING_LENGTH {
        let character = match characters.next()? {
            (end, '"') => {
                let length = codes.len();
                codes.resize(STRING_LENGTH, "0".to_owned());
                return Some((
                    end + 1,
                    format!("String({length}, array<u32,{STRING_LENGTH}>({}))", codes.join(",")),
                ));
            }
            (_, '\\') => match characters.next()?.1 {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            },
            (_, other) => other,
        };
        codes.push(u32::from(character).to_string());
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The words of the result, or the error and the text that it points at. Every include has the text `included`.
    fn run(text: &str, included: &str) -> Result<String, (String, String)> {
        let mut includes = |_: &str, _| Ok(Text { text: included.into(), start: text.len() });
        match preprocess(&Text { text: text.into(), start: 0 }, Size::new(64, 32), &mut includes) {
            Ok(shader) => Ok(shader.text().split_whitespace().collect::<Vec<_>>().join(" ")),
            Err(error) => Err((error.message, [text, included].concat()[error.span.range()].into())),
        }
    }

    #[test]
    fn directives_are_obeyed() {
        for (text, expected) in [
            ("A\n#define A 1 // one\r\n#define B A/* two */+A\nB AB a.A // A", "A 1 +1 AB a.1 // A"),
            ("#calcdefine A 7/2\n#calcdefine A A*2\nA", "6"),
            ("#if 0\na\n#if 1\nb\n#else\nc\n#endif\n#define D 4\n#else\nD\n#endif", "4"),
            ("#ifdef SCREEN_WIDTH\na\n#endif\n#ifndef X\nb\n#endif", "a b"),
            (
                "let a\n let b\ntype c\n@stage(compute)\nenable f16;",
                "enable f16; const a let b alias c @compute",
            ),
            (
                "#storage a array<f32, 2>; // b",
                "@group(0) @binding(0) var<storage, read_write> a: array<f32, 2>;",
            ),
            (
                "\"a\"\n#include <string>\n\"a\\\"\"",
                "\"a\" x String(2, array<u32,20>(97,34,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0))",
            ),
        ] {
            assert_eq!(run(text, "x").as_deref(), Ok(expected), "{text}");
        }
    }

    #[test]
    fn errors_point_at_their_cause() {
        for (text, place) in [
            ("#define A 1\n#define A 2", "A"),
            ("#if 1\na", "#if 1"),
            ("#if 1\n#else\n#else", "#else"),
            ("#calcdefine A 1 / B", "1 / B"),
            ("#data a u32 1", "#data"),
            ("#storage a u32\n#storage b u32\n#storage c u32", "#storage"),
            ("#workgroup_count main (4) 1 1", "(4) 1 1"),
            ("#include nothing", "nothing"),
        ] {
            assert_eq!(run(text, "").unwrap_err().1, place, "{text}");
        }
    }

    #[test]
    fn macros_includes_and_expressions_have_limits() {
        let doubling: String =
            (0..64).map(|level| format!("#define M{} M{level} M{level}\n", level + 1)).collect();
        let wide = "#include <a>\n".repeat(4096);
        for (text, included, expected) in [
            (doubling.as_str(), "", "macros and includes pass the limit"),
            (&wide, &"#dispatch_once a\n".repeat(4096), "macros and includes pass the limit"),
            (&wide, &"a".repeat(4096), "takes the shader past the limit"),
            ("#include <a>", "#include <a>", "more than 64 deep"),
            (&format!("#if {}", "(".repeat(5000)), "", "expression passes the limit"),
        ] {
            let (message, _) = run(text, included).unwrap_err();
            assert!(message.contains(expected), "{message}");
        }
    }
}
