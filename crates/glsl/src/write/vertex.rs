//! Writes the entry point of a vertex shader, and passes its varyings to the fragment shader.
//!
//! WGSL passes only scalars and vectors between stages, and only 16 of them. So the numbers of all the varyings are
//! packed, four to a location.

use super::code::Code;
use super::lines::Line;
use super::{Declaration, Writer, structure};
use crate::diagnostic::Diagnostic;
use crate::options::Entry;
use crate::tree::Vertex;
use crate::types::Type;

const OUTPUT: &str = "glsl_Vertex";

impl Writer<'_> {
    /// The place of each number of the varyings. It is empty if there is no vertex shader.
    pub(super) fn varying_numbers(&mut self) -> Vec<Code> {
        let mut numbers = Vec::new();
        for &id in self.shader.vertex.iter().flat_map(|vertex| &vertex.varyings) {
            add_numbers(self.variable(id), &self.shader.variables[id].ty, &mut numbers);
        }
        numbers
    }

    /// The declarations of `vs` and of its result. `body` initializes the globals and calls `main`.
    pub(super) fn vertex_entry(
        &mut self,
        vertex: &Vertex,
        body: Vec<Line>,
    ) -> Result<[Declaration; 2], Diagnostic> {
        let numbers = self.varying_numbers();
        let (index, position) = (self.variable(vertex.index), self.variable(vertex.position));
        // Both stages set up the same inputs, and some of those are made from the fragment's position.
        let mut lines = vec![
            Line::simple("let glsl_position = vec4f()"),
            Line::simple(format!("{index} = i32(glsl_vertex)")),
        ];
        lines.extend(body);
        // OpenGL's depth runs from -w to w, and WebGPU's from 0 to w.
        let y = if self.options.entry == Entry::BottomUpImage { "-" } else { "" };
        let clip =
            format!("vec4f({position}.x, {y}{position}.y, ({position}.z + {position}.w) / 2, {position}.w)");
        lines.push(Line::simple(format!("var glsl_clip = {clip}")));
        lines.extend(self.fit_to_region("glsl_clip"));

        let mut members = vec![("@builtin(position) position".to_owned(), "vec4f".to_owned())];
        let mut values = vec![Code::stable("glsl_clip")];
        for (location, four) in numbers.chunks(4).enumerate() {
            members.push((format!("@location({location}) varying{location}"), "vec4f".into()));
            let mut four = four.to_vec();
            four.resize(4, Code::stable("0.0"));
            values.push(Code::call("vec4f", &four));
        }
        lines.push(Line::simple(format!("return {}", Code::call(OUTPUT, &values))));
        let head = format!("@vertex fn vs(@builtin(vertex_index) glsl_vertex: u32) -> {OUTPUT}");
        let output = Declaration { text: structure(OUTPUT, members.into_iter()), origin: None };
        Ok([output, self.finish(head, lines, vertex.main)?])
    }

    /// The parameters by which `fs` gets the varyings, each after a comma, and the statements that unpack them.
    pub(super) fn receive_varyings(&mut self) -> (String, Vec<Line>) {
        let numbers = self.varying_numbers();
        let parameter = |location| format!(", @location({location}) glsl_varying{location}: vec4f");
        let unpack = |(index, number): (usize, &Code)| {
            Line::simple(format!("{number} = glsl_varying{}[{}]", index / 4, index % 4))
        };
        (
            (0..numbers.len().div_ceil(4)).map(parameter).collect(),
            numbers.iter().enumerate().map(unpack).collect(),
        )
    }
}

/// Adds the place of each number of the `ty` at `place`.
fn add_numbers(place: Code, ty: &Type, numbers: &mut Vec<Code>) {
    match ty.element().filter(|_| !ty.is_scalar()) {
        Some((element, length)) => {
            for index in 0..length {
                add_numbers(place.element(&Code::stable(index.to_string())), &element, numbers);
            }
        }
        None => numbers.push(place),
    }
}
