//! Accepts the declarations of desktop GLSL's images, and refuses their use.
//!
//! Some hosts start every shader from a template that declares images, and has functions that use them. Few shaders call
//! those, so the use of an image is an error only in a function that the entry point reaches.

use super::{Parser, Symbol};
use crate::diagnostic::{Diagnostic, DiagnosticKind};
use crate::token::{Token, TokenKind};

/// What follows `image` in the names of the functions of images.
const OPERATIONS: [&str; 5] = ["Load", "Store", "Atomic", "Size", "Samples"];

impl Parser<'_> {
    /// Whether the next token is a type such as `image2D` or `uimage3D`.
    pub(super) fn is_image_type(&self) -> bool {
        let word = &self.peek().text;
        let shape = ["image", "iimage", "uimage"].into_iter().find_map(|start| word.strip_prefix(start));
        let shapes = ["1D", "2D", "3D", "Cube", "Buffer"];
        self.lookup(word).is_none()
            && shape.is_some_and(|shape| shapes.iter().any(|start| shape.starts_with(start)))
    }

    /// Reads a declaration of images from its type on, and declares their names.
    pub(super) fn image_declaration(&mut self) -> Result<(), Diagnostic> {
        self.advance();
        self.skip_lengths();
        loop {
            let name = self.name()?;
            self.declare(&name, Symbol::Image(name.at))?;
            self.skip_lengths();
            if !self.eat(",") {
                return self.expect(";").map(drop);
            }
        }
    }

    fn skip_lengths(&mut self) {
        while self.eat("[") {
            while !self.eat("]") && self.advance().kind != TokenKind::End {}
        }
    }

    /// Refuses `name` if it is an image, or one of the built-in functions of images.
    pub(super) fn refuse_image(&self, name: &Token) -> Result<(), Diagnostic> {
        let is_function = |rest: &str| OPERATIONS.iter().any(|operation| rest.starts_with(operation));
        let what = match self.lookup(&name.text) {
            Some(Symbol::Image(_)) => "is an image",
            None if self.peek().is("(") && name.text.strip_prefix("image").is_some_and(is_function) => {
                "uses an image"
            }
            _ => return Ok(()),
        };
        let message = format!("`{}` {what}, and image loads and stores are not supported", name.text);
        let hint =
            "a compute pass in WGSL can write to any pixel, and GLSL can read its picture through a channel";
        Err(name.at.error(message).hint(hint).kind(DiagnosticKind::Image))
    }
}
