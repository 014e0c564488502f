//! Remembers the shaders that have been analysed, so that compiling again after an edit analyses only those that changed.

use std::collections::HashMap;
use std::sync::Arc;

use super::code::Code;
use crate::diagnostic::Diagnostic;
use crate::wgsl;

#[derive(Default)]
pub struct Analyses(HashMap<String, Known>);

/// What came of a shader that compiles.
struct Known {
    /// The text that is inserted into it, and where.
    zeros: Vec<(usize, String)>,
    module: Arc<wgsl::Module>,
    /// Whether it has been asked for since [`Analyses::forget_unused`].
    is_used: bool,
}

impl Analyses {
    /// Gives `code` its stated zeros, and checks it.
    pub fn analyze(&mut self, code: &mut Code) -> Result<Arc<wgsl::Module>, Vec<Diagnostic>> {
        if let Some(known) = self.0.get_mut(&code.text) {
            known.is_used = true;
            code.insert(known.zeros.iter().cloned());
            return Ok(Arc::clone(&known.module));
        }
        let (text, zeros) = (code.text.clone(), wgsl::stated_zeros(&code.text));
        code.insert(zeros.iter().cloned());
        let module = Arc::new(wgsl::analyze(&code.text)?);
        self.0.insert(text, Known { zeros, module: Arc::clone(&module), is_used: true });
        Ok(module)
    }

    /// Keeps only the shaders that have been asked for since the last call.
    pub fn forget_unused(&mut self) {
        self.0.retain(|_, known| std::mem::take(&mut known.is_used));
    }
}
