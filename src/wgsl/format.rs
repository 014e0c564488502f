//! Lays minified WGSL out for reading. Only white space changes; comments are not kept.

use pngine_wgsl::depth::precedence;
use pngine_wgsl::tokens::{Kind, Token, tokenize};

/// Indentation stops growing here, so that the output stays linear in the input.
const DEEPEST_INDENT: usize = 32;

/// `code` with one statement or member on each line, indented and spaced in the usual way.
pub fn format(code: &str) -> String {
    let tokens = tokenize(code);
    let mut out = String::with_capacity(code.len() * 2);
    let (mut braces, mut brackets) = (0_usize, 0_usize);
    // The keyword of the module-scope declaration being written.
    let mut declaration = "";
    let mut follows_binary = false;
    for (at, token) in tokens.iter().enumerate() {
        let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
        let (previous, next) = (at.checked_sub(1).map(|at| &tokens[at]), text(at + 1));
        let is_binary = is_operator(token) && previous.is_some_and(ends_operand);
        braces = braces.saturating_sub(usize::from(token.text == "}"));
        if out.ends_with('\n') {
            out.extend(std::iter::repeat_n("  ", braces.min(DEEPEST_INDENT)));
        } else if previous.is_some_and(|previous| is_binary || follows_binary || spaced(previous, token)) {
            out.push(' ');
        }
        out.push_str(token.text);
        follows_binary = is_binary;
        match token.kind {
            Kind::Open if token.text == "{" => braces += 1,
            Kind::Open => brackets += 1,
            Kind::Close if token.text != "}" => brackets = brackets.saturating_sub(1),
            Kind::Word if braces == 0 && matches!(token.text, "fn" | "struct") => declaration = token.text,
            _ => {}
        }
        out.push_str(match token.text {
            _ if next.is_empty() => "\n",
            "}" if matches!(next, "else" | ";") => "",
            "}" if braces == 0 => "\n\n",
            ";" if braces == 0
                && matches!(
                    (next, text(at + 2)),
                    ("fn" | "struct", _) | ("@", "vertex" | "fragment" | "compute")
                ) =>
            {
                "\n\n"
            }
            "{" if next == "}" => "",
            "{" | "}" => "\n",
            ";" if brackets == 0 => "\n",
            "," if brackets == 0 && braces > 0 && declaration == "struct" => "\n",
            _ if next == "}" => "\n",
            _ => "",
        });
    }
    out
}

fn is_operator(token: &Token) -> bool {
    precedence(token).is_some()
        || token.kind == Kind::Symbol && (token.text.ends_with('=') || token.text == "->")
}

fn is_keyword(token: &Token) -> bool {
    matches!(token.text, "return" | "if" | "else" | "for" | "while" | "switch" | "case" | "const_assert")
}

fn ends_operand(token: &Token) -> bool {
    match token.kind {
        Kind::Word | Kind::Number => !is_keyword(token),
        Kind::Close => token.text != "}",
        Kind::Open | Kind::Symbol => false,
    }
}

/// Whether a space goes between two tokens, neither of which is a binary operator.
fn spaced(left: &Token, right: &Token) -> bool {
    match (left.text, right.text) {
        (_, ";" | "," | ":") | ("{", "}") => false,
        ("," | ":" | ";", _) | (_, "{") => true,
        _ if is_keyword(left) => true,
        _ if matches!(right.kind, Kind::Word | Kind::Number) || right.text == "@" => {
            ends_operand(left) || left.text == "}"
        }
        _ => left.fuses_with(right),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn minified_code_reads_as_if_written_by_hand() {
        let code = "struct A{@size(16)a:f32,b:array<u32,2>}@group(0)@binding(0)var<uniform>u:A;@fragment \
                    fn f(@builtin(position)p:vec4f)->@location(0)vec4f{var c=-p*-.5;for(var i=0;i<2;i++){\
                    if(c.x>1.){c+=u.a;}else{}}return-c;}";
        let expected = "\
struct A {
  @size(16) a: f32,
  b: array<u32, 2>
}

@group(0) @binding(0) var<uniform> u: A;

@fragment fn f(@builtin(position) p: vec4f) -> @location(0) vec4f {
  var c = -p * -.5;
  for (var i = 0; i < 2; i++) {
    if (c.x > 1.) {
      c += u.a;
    } else {}
  }
  return -c;
}
";
        assert_eq!(format(code), expected);
        assert_eq!(format(expected), expected);
    }
}
