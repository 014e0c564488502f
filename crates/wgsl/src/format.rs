//! Lays minified WGSL out for reading. Only white space changes; comments are not kept.

use crate::syntax::{BinaryOperator, ExpressionKind, Item, ItemKind, StatementKind, Tree};
use crate::tokens::{Kind, Token};

/// Indentation stops growing here, so that the output stays linear in the input.
const DEEPEST_INDENT: usize = 32;

/// `code` with one statement or member on each line, indented and spaced in the usual way.
pub fn format(code: &str) -> String {
    let tree = Tree::parse(code);
    let is_infix = infix_operators(&tree);
    let endings = endings(&tree);
    let mut out = String::with_capacity(code.len() * 2);
    let mut braces = 0_usize;
    for (at, token) in tree.tokens.iter().enumerate() {
        if token.text == "}" {
            braces = braces.saturating_sub(1);
        }
        if out.ends_with('\n') {
            out.extend(std::iter::repeat_n("  ", braces.min(DEEPEST_INDENT)));
        } else if at > 0 && (is_infix[at] || is_infix[at - 1] || spaced(&tree.tokens[at - 1], token)) {
            out.push(' ');
        }
        out.push_str(token.text);
        if token.text == "{" {
            braces += 1;
        }
        out.push_str(match (token.text, tree.text(at + 1)) {
            (_, "") => "\n",
            ("}", "else" | ";") | ("{", "}") => "",
            _ if !endings[at].is_empty() => endings[at],
            ("{" | "}", _) | (_, "}") => "\n",
            _ => "",
        });
    }
    out
}

/// For each token, whether it is an operator that gets a space on each side.
fn infix_operators(tree: &Tree) -> Vec<bool> {
    let is_assignment = |text| matches!(text, "=" | "->") || BinaryOperator::of_assignment(text).is_some();
    let mut is_infix: Vec<_> = tree.tokens.iter().map(|token| is_assignment(token.text)).collect();
    for id in tree.expressions() {
        if let ExpressionKind::Binary { at, .. } = tree[id].kind {
            is_infix[at] = true;
        }
    }
    is_infix
}

/// For each token, the line breaks that follow it because it ends an item, a member or a statement.
fn endings(tree: &Tree) -> Vec<&'static str> {
    let has_braces = |item: &Item| matches!(item.kind, ItemKind::Function(_) | ItemKind::Struct(_));
    let mut endings = vec![""; tree.tokens.len()];
    for (index, item) in tree.items.iter().enumerate() {
        if let ItemKind::Struct(members) = &item.kind {
            let commas = members.iter().map(|member| member.tokens.end).filter(|&at| tree.text(at) == ",");
            commas.for_each(|comma| endings[comma] = "\n");
        }
        for statement in item.statements().filter(|statement| !matches!(statement.kind, StatementKind::Error))
        {
            // A statement in the header of a `for` has no semicolon of its own.
            let last = statement.tokens.end - 1;
            if tree.text(last) == ";" {
                endings[last] = "\n";
            }
        }
        let is_set_apart = has_braces(item) || tree.items.get(index + 1).is_some_and(has_braces);
        endings[item.tokens.end - 1] = if is_set_apart { "\n\n" } else { "\n" };
    }
    endings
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
