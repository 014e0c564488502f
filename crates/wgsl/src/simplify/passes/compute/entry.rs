//! The two new entry points: the compute stage that stores colours, and the fragment stage that draws them.

use super::Needs;
use crate::check::Checked;
use crate::cover::Plane;
use crate::interface::{Port, Slot, ports};
use crate::simplify::names::Names;
use crate::simplify::{Compute, Resolve};
use crate::syntax::{Item, ItemKind};
use crate::types::{Scalar, Type};
use crate::value::{Number, Value};

/// The bytes of each member of a stored pixel.
const MEMBER_BYTES: u32 = 16;

/// Finds an invocation's pixel in a tile of 8 by 8.
///
/// Drivers make a quad of each four consecutive invocations of a one-dimensional workgroup, and here those are two by
/// two pixels. A quad that is wholly outside the target repeats the last one inside. Returning instead would make the
/// control flow of the others non-uniform.
const PLACE: &str = "
    let $corner = vec2u($index & 1u, ($index >> 1u) & 1u);
    let $quad = $tile.xy * 8u + vec2u(($index >> 2u) & 3u, $index >> 4u) * 2u + vec2u(0u, $band.z);
    let $pixel = $quad + $corner;
    let $centre = vec2f(min($quad, ($band.xy - 1u) / 2u * 2u) + $corner) + 0.5f;
    let $share = $centre / vec2f($band.xy);";

/// A fragment entry point, as the new ones see it.
pub struct Entry<'a> {
    needs: Needs,
    group: u32,
    /// Its arguments, as WGSL.
    arguments: Vec<String>,
    /// Its outputs, each with its location.
    colors: Vec<(u32, Port<'a>)>,
}

impl<'a> Entry<'a> {
    /// `None` if it has no colour, or has an input or an output that only a fragment stage can have.
    pub fn new(
        checked: &Checked<'a>,
        item: &Item,
        request: Compute,
        needs: Needs,
        names: &Names,
    ) -> Option<Self> {
        let ItemKind::Function(function) = &item.kind else { return None };
        let info = checked.function(item.name?)?;
        let mut arguments = Vec::new();
        for (parameter, (_, ty)) in function.parameters.iter().zip(&info.parameters) {
            let ports = ports(checked, &parameter.attributes, ty)?;
            let inputs: Vec<_> = ports.iter().map(|port| input(port, request)).collect::<Option<_>>()?;
            arguments.push(format!("{}({})", names.type_name(ty), inputs.join(",")));
        }
        let color = |port: Port<'a>| match (port.slot, &port.ty) {
            (Slot::Location(location), Type::Numbers(..)) => Some((location, port)),
            _ => None,
        };
        let outputs = ports(checked, &function.result_attributes, info.result.as_ref()?)?;
        let colors = outputs.into_iter().map(color).collect::<Option<_>>()?;
        Some(Self { needs, group: request.group, arguments, colors })
    }

    /// The compute stage, in two parts, between which goes the name of the author's entry point.
    pub fn compute_stage(&self) -> (String, String) {
        let mut declarations = self.buffers(self.group, "read_write");
        let parameters = "@builtin(workgroup_id) $tile: vec3u, @builtin(local_invocation_index) $index: u32";
        let mut start = PLACE.to_owned();
        if self.needs.quads {
            declarations += "var<private> $lane: u32;";
            start += "$lane = $index;";
        }
        let mut stored = self.each_color(|_, port| match port.member {
            Some(member) => format!("$result.{member}"),
            None => "$result".into(),
        });
        if self.needs.discard {
            declarations += "var<private> $discarded: bool;";
            stored += "u32($discarded)";
        }
        let before = format!(
            "{declarations}\n@compute @workgroup_size(64) fn $main({parameters}) {{{start}\nlet $result ="
        );
        let after = format!(
            "({});
            if all($pixel < $band.xy) {{ $pixels[($pixel.y - $band.z) * $band.x + $pixel.x] = $Pixel({stored}); }}
            }}",
            self.arguments.join(",")
        );
        (before, after)
    }

    pub fn resolve(&self) -> Resolve {
        let has_halves = self.colors.iter().any(|(_, port)| port.ty.scalar() == Some(Scalar::F16));
        let directive = if has_halves { "enable f16;" } else { "" };
        let buffers = self.buffers(0, "read").replace('$', "");
        let members = self.each_color(|at, port| format!("@location({at}) color{at}: {}", port.ty));
        let discard = if self.needs.discard { "if pixel.discarded != 0 { discard; }" } else { "" };
        let colors = self.each_color(|at, _| format!("pixel.color{at}"));
        let code = format!(
            "{directive}{buffers}
            struct Colors {{ {members} }}
            @fragment fn fs(@builtin(position) at: vec4f) -> Colors {{
                let pixel = pixels[(u32(at.y) - band.z) * band.x + u32(at.x)];
                {discard}
                return Colors({colors});
            }}"
        );
        Resolve {
            code,
            pixel_bytes: MEMBER_BYTES * (self.colors.len() as u32 + u32::from(self.needs.discard)),
        }
    }

    /// The declarations of the two bindings.
    fn buffers(&self, group: u32, access: &str) -> String {
        let mut members = self.each_color(|at, port| format!("@size({MEMBER_BYTES}) color{at}: {}", port.ty));
        if self.needs.discard {
            members += &format!("@size({MEMBER_BYTES}) discarded: u32");
        }
        format!(
            "struct $Pixel {{ {members} }}
            @group({group}) @binding(0) var<uniform> $band: vec4u;
            @group({group}) @binding(1) var<storage, {access}> $pixels: array<$Pixel>;"
        )
    }

    /// A list with an element for each colour, and a comma after each.
    fn each_color(&self, element: impl Fn(u32, &Port) -> String) -> String {
        self.colors.iter().map(|(location, port)| element(*location, port) + ",").collect()
    }
}

/// What the rasterizer would give an input, as WGSL.
fn input(port: &Port, request: Compute) -> Option<String> {
    let Compute { triangle, is_front_facing, .. } = request;
    let &Type::Numbers(size, scalar) = &port.ty else { return None };
    match port.slot {
        Slot::Builtin("position") => Some(format!("vec4f($centre,{},1f)", interpolation(triangle.depth())?)),
        Slot::Builtin("front_facing") => Some(is_front_facing.to_string()),
        Slot::Builtin(_) => None,
        Slot::Location(location) if port.is_flat || !scalar.is_float() => {
            let value = triangle.flat(location).filter(|value| value.numbers().len() == size)?;
            Some(literal(value, &port.ty))
        }
        Slot::Location(location) => {
            let planes = triangle.interpolated(location).filter(|planes| planes.len() == size)?;
            let components: Vec<_> = planes.into_iter().map(interpolation).collect::<Option<_>>()?;
            Some(format!("{}({}({}))", port.ty, port.ty.with_scalar(Scalar::F32), components.join(",")))
        }
    }
}

/// The value of a plane at the pixel, as WGSL.
fn interpolation(Plane { origin, across, down }: Plane) -> Option<String> {
    let float =
        |number| Some(literal(&Number::rounded(number, Scalar::F32)?.into(), &Type::Numbers(1, Scalar::F32)));
    Some(format!("{} + {} * $share.x + {} * $share.y", float(origin)?, float(across)?, float(down)?))
}

fn literal(value: &Value, ty: &Type) -> String {
    let mut code = String::new();
    value.write(ty, &str::to_owned, &mut code);
    code
}
