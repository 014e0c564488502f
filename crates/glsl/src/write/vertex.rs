//! Writes the entry point of a vertex shader, and passes its varyings to the fragment shader.
//!
//! WGSL passes only scalars and vectors between stages, and only 16 of them. So the numbers of all the varyings are
//! packed, four to a location: the smooth ones as floats, and the flat ones as their bits.

use super::code::Code;
use super::lines::Line;
use super::{Declaration, Writer, structure};
use crate::diagnostic::Diagnostic;
use crate::options::Entry;
use crate::tree::{Varying, Vertex};
use crate::types::Type;

const OUTPUT: &str = "glsl_Vertex";

/// Up to four numbers of the varyings, each with its place and its type.
struct Location {
    numbers: Vec<(Code, Type)>,
    is_flat: bool,
}

impl Location {
    fn attributes(&self, index: usize) -> String {
        format!("@location({index}){}", if self.is_flat { " @interpolate(flat)" } else { "" })
    }

    fn type_name(&self) -> &'static str {
        if self.is_flat { "vec4u" } else { "vec4f" }
    }

    /// The vector that holds its numbers.
    fn pack(&self) -> Code {
        let pack = |(place, _): &(Code, Type)| {
            if self.is_flat { Code::call("bitcast<u32>", std::slice::from_ref(place)) } else { place.clone() }
        };
        let mut four: Vec<_> = self.numbers.iter().map(pack).collect();
        four.resize(4, Code::stable("0"));
        Code::call(self.type_name(), &four)
    }
}

impl Writer<'_> {
    /// It is empty if there is no vertex shader.
    fn locations(&mut self) -> Vec<Location> {
        let mut locations = Vec::new();
        for is_flat in [false, true] {
            let varyings = self.shader.vertex.iter().flat_map(|vertex| &vertex.varyings);
            let mut numbers = Vec::new();
            for &Varying { id, .. } in varyings.filter(|varying| varying.is_flat == is_flat) {
                add_numbers(self.variable(id), &self.shader.variables[id].ty, &mut numbers);
            }
            locations.extend(numbers.chunks(4).map(|four| Location { numbers: four.to_vec(), is_flat }));
        }
        locations
    }

    /// The declarations of `vs` and of its result. `body` initializes the globals and calls `main`.
    pub(super) fn vertex_entry(
        &mut self,
        vertex: &Vertex,
        body: Vec<Line>,
    ) -> Result<[Declaration; 2], Diagnostic> {
        let (index, position) = (self.variable(vertex.index), self.variable(vertex.position));
        // Both stages set up the same inputs, and some of those are made from the fragment's position.
        let mut lines = vec![
            Line::simple("let glsl_position = vec4f()"),
            // A flat varying comes from a triangle's last vertex in OpenGL, and from its first in WebGPU. So the
            // strip is drawn backwards.
            Line::simple(format!("{index} = 3 - i32(glsl_vertex)")),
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
        for (index, location) in self.locations().iter().enumerate() {
            members.push((
                format!("{} varying{index}", location.attributes(index)),
                location.type_name().into(),
            ));
            values.push(location.pack());
        }
        lines.push(Line::simple(format!("return {}", Code::call(OUTPUT, &values))));
        let head = format!("@vertex fn vs(@builtin(vertex_index) glsl_vertex: u32) -> {OUTPUT}");
        let output = Declaration { text: structure(OUTPUT, members.into_iter()), origin: None };
        Ok([output, self.finish(head, lines, vertex.main)?])
    }

    /// The parameters by which `fs` gets the varyings, each after a comma, and the statements that unpack them.
    pub(super) fn receive_varyings(&mut self) -> (String, Vec<Line>) {
        let (mut parameters, mut lines) = (String::new(), Vec::new());
        for (index, location) in self.locations().iter().enumerate() {
            parameters +=
                &format!(", {} glsl_varying{index}: {}", location.attributes(index), location.type_name());
            for (component, (place, ty)) in location.numbers.iter().enumerate() {
                let mut value = format!("glsl_varying{index}[{component}]");
                if location.is_flat {
                    value = format!("bitcast<{}>({value})", self.type_name(ty));
                }
                lines.push(Line::simple(format!("{place} = {value}")));
            }
        }
        (parameters, lines)
    }
}

/// Adds the place and the type of each number of the `ty` at `place`.
fn add_numbers(place: Code, ty: &Type, numbers: &mut Vec<(Code, Type)>) {
    match ty.element().filter(|_| !ty.is_scalar()) {
        Some((element, length)) => {
            for index in 0..length {
                add_numbers(place.element(&Code::stable(index.to_string())), &element, numbers);
            }
        }
        None => numbers.push((place, ty.clone())),
    }
}
