//! Proves that a draw of three vertices covers its viewport, by running the vertex stage.
//!
//! The checker and the interpreter recurse, so call [`Triangle::covering`] with a deep stack.

mod interpret;
#[cfg(test)]
mod tests;

use self::interpret::Interpreter;
use crate::check::{self, Checked};
use crate::interface::{Slot, ports};
use crate::syntax::{ItemKind, Tree};
use crate::types::Type;
use crate::value::{Number, Value};

/// The farthest that a vertex may be from the middle, in half viewports. Clipping loses precision on larger triangles.
const REACH: f64 = 64.0;

/// The corners of the viewport, in normalized device coordinates.
const CORNERS: [[f64; 2]; 4] = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]];

/// A triangle that covers every pixel of the viewport, with no perspective.
#[derive(Clone, Debug)]
pub struct Triangle {
    vertices: [Vertex; 3],
}

/// What the vertex stage returns.
#[derive(Clone, Debug)]
struct Vertex {
    point: [f64; 2],
    depth: f64,
    /// The value at each location.
    outputs: Vec<(u32, Value)>,
}

/// A number that varies linearly over the viewport.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plane {
    /// Its value at the top left corner.
    pub origin: f64,
    /// What it gains from the left edge to the right.
    pub across: f64,
    /// What it gains from the top edge to the bottom.
    pub down: f64,
}

impl Triangle {
    /// The triangle that the vertex stage `entry`, an index into [`Tree::items`], makes of the three vertices from
    /// `first_vertex` on. `constants` are the values of its overrides.
    ///
    /// `None` if that leaves a pixel uncovered, or cannot be known now: the stage may not read an attribute, mention
    /// a bound variable or run a loop.
    pub fn covering(
        tree: &Tree,
        entry: usize,
        constants: &[(&str, f64)],
        first_vertex: u32,
        instance: u32,
    ) -> Option<Self> {
        let checked = check::entry_point(tree, entry, constants);
        let mut values = checked.items.iter().filter_map(|it| checked.named_value(it.item.name?));
        if !checked.problems().is_empty() || values.any(|value| value.binding.is_some()) {
            return None;
        }
        let vertex = |offset| Vertex::run(&checked, entry, first_vertex.checked_add(offset)?, instance);
        let triangle = Self { vertices: [vertex(0)?, vertex(1)?, vertex(2)?] };
        // A corner may lie on an edge, since the centre of its pixel is then inside.
        let holds = |corner| triangle.weights(corner).iter().all(|weight| *weight >= 0.0);
        (triangle.area() != 0.0 && CORNERS.into_iter().all(holds)).then_some(triangle)
    }

    /// Whether its vertices run counter-clockwise, as WebGPU's `frontFace` means that.
    pub fn is_counter_clockwise(&self) -> bool {
        self.area() > 0.0
    }

    /// The `z` of a fragment's position.
    pub(crate) fn depth(&self) -> Plane {
        self.plane(self.vertices.each_ref().map(|vertex| vertex.depth))
    }

    /// The output at `location` of the first vertex, which is what a flat input gets.
    pub(crate) fn flat(&self, location: u32) -> Option<&Value> {
        self.vertices[0].output(location)
    }

    /// Each component of the output at `location`, interpolated.
    pub(crate) fn interpolated(&self, location: u32) -> Option<Vec<Plane>> {
        let [a, b, c] = self.vertices.each_ref().map(|vertex| vertex.output(location));
        let values = [a?, b?, c?];
        let plane = |index| self.plane(values.map(|value| value.component(index).float()));
        Some((0..values[0].numbers().len()).map(plane).collect())
    }

    fn area(&self) -> f64 {
        signed_area(self.vertices.each_ref().map(|vertex| vertex.point))
    }

    /// The barycentric coordinates of a point.
    fn weights(&self, point: [f64; 2]) -> [f64; 3] {
        let [a, b, c] = self.vertices.each_ref().map(|vertex| vertex.point);
        [[point, b, c], [a, point, c], [a, b, point]].map(|part| signed_area(part) / self.area())
    }

    /// The plane that has these values at the vertices.
    fn plane(&self, [a, b, c]: [f64; 3]) -> Plane {
        let at = |point| {
            let [_, to_b, to_c] = self.weights(point);
            a + (b - a) * to_b + (c - a) * to_c
        };
        let origin = at([-1.0, 1.0]);
        Plane { origin, across: at([1.0, 1.0]) - origin, down: at([-1.0, -1.0]) - origin }
    }
}

fn signed_area([a, b, c]: [[f64; 2]; 3]) -> f64 {
    ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2.0
}

impl Vertex {
    /// `None` if it cannot be computed, has perspective, or is clipped by its depth.
    fn run(checked: &Checked, entry: usize, index: u32, instance: u32) -> Option<Self> {
        let item = &checked.tree.items[entry];
        let ItemKind::Function(function) = &item.kind else { return None };
        let info = checked.function(item.name?)?;
        let input = |slot| match slot {
            Slot::Builtin("vertex_index") => Some(Value::from(Number::Integer(index.into()))),
            Slot::Builtin("instance_index") => Some(Value::from(Number::Integer(instance.into()))),
            _ => None,
        };
        let mut arguments = Vec::new();
        for (parameter, (_, ty)) in function.parameters.iter().zip(&info.parameters) {
            let inputs = ports(checked, &parameter.attributes, ty)?.into_iter().map(|port| input(port.slot));
            let mut inputs: Vec<_> = inputs.collect::<Option<_>>()?;
            arguments.push(if let Type::Struct(_) = ty {
                Value::Parts(inputs.into())
            } else {
                inputs.pop()?
            });
        }
        let result = Interpreter::new(checked).call(info.name, arguments)?;

        let ty = info.result.as_ref()?;
        let mut position = None;
        let mut outputs = Vec::new();
        for (index, port) in ports(checked, &function.result_attributes, ty)?.iter().enumerate() {
            let value = if port.member.is_some() { result.part(ty, index)? } else { result.clone() };
            match port.slot {
                Slot::Builtin("position") => position = Some(value),
                Slot::Builtin(_) => return None,
                Slot::Location(location) => outputs.push((location, value)),
            }
        }
        let position = position?;
        let [x, y, depth, w] = [0, 1, 2, 3].map(|index| position.component(index).float());
        let is_plain = w == 1.0 && (0.0..=1.0).contains(&depth) && x.abs().max(y.abs()) <= REACH;
        is_plain.then_some(Self { point: [x, y], depth, outputs })
    }

    fn output(&self, location: u32) -> Option<&Value> {
        self.outputs.iter().find(|(own, _)| *own == location).map(|(_, value)| value)
    }
}
