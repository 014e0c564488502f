//! WGSL statements as a tree of lines, and their layout.

use std::fmt::Write;

#[derive(Clone)]
pub enum Line {
    /// A statement, without its `;`.
    Simple(String),
    /// What goes before the braces, and what goes between them.
    Block(String, Vec<Line>),
    If {
        condition: String,
        then: Vec<Line>,
        otherwise: Vec<Line>,
    },
}

impl Line {
    pub fn simple(text: impl Into<String>) -> Self {
        Self::Simple(text.into())
    }

    /// An `if` with no `else`.
    pub fn when(condition: impl Into<String>, then: Vec<Self>) -> Self {
        Self::If { condition: condition.into(), then, otherwise: Vec::new() }
    }
}

/// Whether every path through `lines` ends in a `return`. A loop or a `switch` is assumed not to.
pub fn returns(lines: &[Line]) -> bool {
    match lines.last() {
        Some(Line::Simple(text)) => text.starts_with("return "),
        Some(Line::Block(head, body)) => head.is_empty() && returns(body),
        Some(Line::If { then, otherwise, .. }) => returns(then) && returns(otherwise),
        None => false,
    }
}

/// How deeply `lines` nest, as browsers count: a level for each statement, each block and each `else if`.
pub fn levels(lines: &[Line]) -> usize {
    let each = lines.iter().map(|line| match line {
        Line::Simple(_) => 1,
        Line::Block(_, body) => 2 + levels(body),
        Line::If { then, otherwise, .. } => {
            let else_levels = if let [Line::If { .. }] = otherwise[..] { 1 } else { 2 };
            (2 + levels(then)).max(else_levels + levels(otherwise))
        }
    });
    each.max().unwrap_or(0)
}

pub fn print(lines: &[Line], indent: usize, out: &mut String) {
    for line in lines {
        out.extend(std::iter::repeat_n("  ", indent));
        print_one(line, indent, out);
        out.push('\n');
    }
}

fn print_one(line: &Line, indent: usize, out: &mut String) {
    match line {
        Line::Simple(text) => _ = write!(out, "{text};"),
        Line::Block(head, body) => braces(head, body, indent, out),
        Line::If { condition, then, otherwise } => {
            braces(&format!("if {condition}"), then, indent, out);
            match &otherwise[..] {
                [] => {}
                [next @ Line::If { .. }] => {
                    *out += " else ";
                    print_one(next, indent, out);
                }
                _ => braces(" else", otherwise, indent, out),
            }
        }
    }
}

fn braces(head: &str, body: &[Line], indent: usize, out: &mut String) {
    _ = write!(out, "{head}{}{{", if head.is_empty() { "" } else { " " });
    if !body.is_empty() {
        out.push('\n');
        print(body, indent + 1, out);
        out.extend(std::iter::repeat_n("  ", indent));
    }
    out.push('}');
}
