//! Tells whether a rename has left a program as it was.

use pngine_wgsl::syntax::{Role, Tree};

use crate::program::Program;
use crate::program::schema::{Schema, Value};

/// Whether two programs are the same but for what their forms, and the declarations in their shaders, are called.
pub fn differ_only_in_names(first: &Program, second: &Program) -> bool {
    let (old, new) = (&first.forms().shaders, &second.forms().shaders);
    without_texts(first) == without_texts(second)
        && old.len() == new.len()
        && old.iter().zip(new.iter()).all(|(first, second)| is_same_code(&first.source(), &second.source()))
}

/// The forms of a program with no name and no code. They refer to each other by position, so every reference survives.
fn without_texts(program: &Program) -> Value {
    let mut forms = program.forms().clone();
    // Shaders are compared separately. Their derived fields hold byte offsets, which a rename moves.
    forms.shaders = Default::default();
    // Uniforms are sorted by name, which a rename changes, and two shaders may have two names for the same bytes.
    forms.uniforms.sort_by_key(|uniform| (uniform.buffer.index(), uniform.offset));
    forms.uniforms.dedup_by_key(|uniform| (uniform.buffer, uniform.offset));
    let mut value = forms.to_value();
    clear_texts(&mut value);
    value
}

fn clear_texts(value: &mut Value) {
    match value {
        Value::Text(_) => *value = Value::Absent,
        Value::List(parts) | Value::Form(parts) => parts.iter_mut().for_each(clear_texts),
        Value::Choice(_, payload) => clear_texts(payload),
        _ => {}
    }
}

/// Whether two WGSL texts have the same tokens, but for names that refer to the same declaration in both. A member
/// may have any name, since one that was renamed in only some places is an error.
fn is_same_code(first: &str, second: &str) -> bool {
    let (first, second) = (Tree::parse(first), Tree::parse(second));
    let is_same =
        |at: usize| !matches!(first.roles[at], Role::None | Role::Free) || first.text(at) == second.text(at);
    first.roles == second.roles && (0..first.tokens.len()).all(is_same)
}
