//! Expands a `camera`: a uniform buffer, and a compute pass that fills it at the start of every draw.
//!
//! The browser's player knows an orbit camera by its bind group, in the files of every release: see
//! `web/src/format/orbits.js`. So the buffers of that group, and what the shader does with the pointer, must not change.

mod keys;
mod watching;

use super::expansion::{Expansion, Offered, uncommented};
use crate::compile::messages::place::Place;
use crate::compile::read::Reader;
use crate::compile::read::top::Top;
use crate::compile::surface::Camera;
use crate::diagnostic::Diagnostic;
use crate::program::Source;
use crate::program::schema::Spelling;
use crate::sjon::build::{Text, form};
use crate::sjon::widen;

const TYPE: &str = "PngineCamera";
/// The name, the type and the meaning of each member of that struct.
pub const MEMBERS: [(&str, &str, &str); 5] = [
    ("view", "mat4x4f", "From the world to the camera, which looks along -z."),
    ("projection", "mat4x4f", "From the camera to clip space."),
    ("view_projection", "mat4x4f", "From the world to clip space."),
    ("position", "vec3f", "Where the camera is."),
    (
        "moved",
        "u32",
        "1 if its view has changed since the last draw, and in the first draw at each size, else 0.",
    ),
];
/// The size of a struct with those members.
const BYTES: u32 = 208;
/// The constants that are variables in a camera with keys.
const KEYED: [&str; 4] = ["YAW", "PITCH", "DISTANCE", "FOV"];
const FIXED_ENTRY: &str = "\n@compute @workgroup_size(1) fn main() {/*KEYS*/ place(vec3f(0)); }\n";

/// The part of a camera that keys can change.
#[derive(Clone, Copy, PartialEq)]
struct Pose {
    position: [f32; 3],
    target: [f32; 3],
    fov: f32,
}

impl Pose {
    fn of(&Camera { position, target, fov, .. }: &Camera) -> Self {
        Self { position, target, fov }
    }

    /// From the target to the camera.
    fn offset(self) -> [f32; 3] {
        [0, 1, 2].map(|axis| self.position[axis] - self.target[axis])
    }

    fn distance(self) -> f32 {
        let [x, y, z] = self.offset();
        (x * x + y * y + z * z).sqrt()
    }

    /// As `keys.wgsl` reads it.
    fn numbers(self) -> Vec<f64> {
        self.position.into_iter().chain([self.fov]).chain(self.target).map(widen).collect()
    }

    /// `at` is the camera or the key that has it.
    fn check(self, at: Place<'_>) -> Result<(), Diagnostic> {
        let distance = self.distance();
        if !distance.is_normal() {
            let problem =
                if distance.is_finite() { "is at its `:target`" } else { "is too far from its `:target`" };
            return Err(at.value("position").error(format!("this camera {problem}, so it looks nowhere")));
        }
        if !(0.01..180.0).contains(&self.fov) {
            return Err(at.value("fov").error("`:fov` is an angle in degrees, above 0 and below 180"));
        }
        Ok(())
    }
}

pub fn expand(at: Place<'_>, written: &[Top<'_>], reader: &mut Reader<'_>, out: &mut Expansion) {
    // Even a camera with an error is offered, so that the passes which read it report no further errors.
    if let Some(name) = at.value("name").0.symbol() {
        out.offer(name, Offered { buffer: name.into(), ty: TYPE.into(), declaration: declaration() });
    }
    let camera = reader.typed::<Camera>(at, Spelling::Plain);
    let is_watched =
        *out.is_moved_read.get_or_insert_with(|| watching::is_moved_read(written, &reader.assets));
    let code = camera
        .as_ref()
        .and_then(|camera| code(camera, is_watched, at).map_err(|error| reader.log.push(error)).ok());
    let keys = camera.as_ref().and_then(|camera| keys::read(camera, at, &reader.timeline(written), reader));
    let (Some(camera), Some(code), Some(keys)) = (camera, code, keys) else {
        at.value("name").0.symbol().inspect(|name| reader.names.poison(name, at.span()));
        return;
    };
    let name = &camera.name;
    let [module, state, pipeline, group, pass, first] =
        ["shader", "orbit", "pipe", "bg", "place", "first"].map(|part| format!("{name}__{part}"));
    let origin = at.span();
    let mut buffers = vec![name.clone(), out.input(origin, Source::Frame)];
    let mut usage = vec!["uniform", "storage"];
    if camera.orbit {
        out.add(origin, form("buffer").key("name", &state).key("size", 16).key("usage", ["storage"]));
        buffers.extend([out.input(origin, Source::Pointer), state]);
    } else if !is_watched {
        // No draw depends on the one before it, so players may skip draws. The compiler cannot tell that the shader
        // stores every member, and proves this only if the buffer is filled first.
        const ZEROS: &str = "__camera_zeros";
        if out.claim(ZEROS) {
            out.add(origin, form("data").key("name", ZEROS).key("uint32", vec![0; BYTES as usize / 4]));
        }
        out.write_each_draw(origin, form("write-buffer").key("buffer", name).key("data", ZEROS));
        usage.push("copy-dst");
    }
    let mut groups = vec![group.clone()];
    if !keys.is_empty() {
        groups.push(keys::add(&camera, &keys, &pipeline, at, out));
    }
    let entries =
        (0..).zip(buffers).map(|(binding, name)| form("entry").key("binding", binding).key("buffer", name));
    let place = || {
        let step = form("compute-pass").key("pipeline", &pipeline).key("bind-groups", groups.clone());
        step.child(form("dispatch").key("workgroups", [1]))
    };
    let forms = [
        form("buffer").key("name", at.value("name")).key("size", BYTES).key("usage", usage),
        form("shader-module").key("name", &module).key("code", Text(code)),
        form("compute-pipeline")
            .key("name", &pipeline)
            .key("layout", "auto")
            .child(form("compute").key("module", &module)),
        form("bind-group").key("name", &group).key("layout", &pipeline).children(entries),
        place().key("name", &pass),
    ];
    forms.into_iter().for_each(|form| out.add(origin, form));
    out.before_init(origin, &first, place());
    out.before_each_frame(pass);
}

/// The WGSL that declares a camera's struct.
fn declaration() -> String {
    let members = MEMBERS.map(|(name, ty, _)| format!("{name}: {ty}"));
    format!("struct {TYPE} {{ {} }}", members.join(", "))
}

/// The WGSL that places that camera. `is_watched` if a shader reads its `moved`.
fn code(camera: &Camera, is_watched: bool, at: Place<'_>) -> Result<String, Diagnostic> {
    let pose = Pose::of(camera);
    pose.check(at)?;
    let distance = pose.distance();
    let near = camera.near.unwrap_or(distance / 100.0);
    let far = camera.far.unwrap_or(distance * 1000.0);
    if !(0.0 < near && near < far) {
        let key = if at.has("near") { "near" } else { "far" };
        return Err(at
            .value(key)
            .error(format!("a camera needs 0 < `:near` < `:far`; these are {near} and {far}")));
    }
    // A camera that orbits looks at one thing, which should be whole on a canvas of any shape.
    let min_aspect = camera.min_aspect.unwrap_or(if camera.orbit { 1.0 } else { 0.0 });
    if !(0.0..=100.0).contains(&min_aspect) {
        return Err(at.value("min-aspect").error("`:min-aspect` is a width over a height, from 0 to 100"));
    }
    let [x, y, z] = pose.offset();
    let numbers = [
        ("YAW", libm::atan2f(x, z)),
        ("PITCH", libm::atan2f(y, libm::hypotf(x, z))),
        ("DISTANCE", distance),
        ("SPIN", camera.spin.to_radians()),
        ("FOV", camera.fov.to_radians()),
        ("MIN_ASPECT", min_aspect),
        ("NEAR", near),
        ("FAR", far),
    ];
    let is_keyed = !camera.keys.is_empty();
    let mut code = String::from("\n");
    if is_keyed {
        code += &include_str!("keys.wgsl").replace("PREFIX", &keys::prefix(camera));
    } else {
        let [x, y, z] = camera.target;
        code += &format!("const CENTRE = vec3f({x:?}, {y:?}, {z:?});\n");
    }
    let constants = numbers.iter().filter(|(name, _)| !(is_keyed && KEYED.contains(name)));
    code.extend(constants.map(|(name, value)| format!("const {name} = {value:?};\n")));
    code += &(declaration() + "\n");
    let sources = [Source::Frame].into_iter().chain(camera.orbit.then_some(Source::Pointer));
    code.extend(sources.filter_map(Source::input).map(|input| input.wgsl_struct() + "\n"));

    let (entry, moved) = match (camera.orbit, is_keyed) {
        (true, _) => (include_str!("orbit.wgsl"), include_str!("compare.wgsl")),
        (false, _) if is_watched => (FIXED_ENTRY, include_str!("compare.wgsl")),
        // A struct that is written by hand may give the member another name, so it still gets a value.
        (false, true) => {
            (FIXED_ENTRY, "  camera.moved = inputs.resized | u32(SPIN != 0 || keys_have_moved());\n")
        }
        (false, false) => (FIXED_ENTRY, "  camera.moved = inputs.resized | u32(SPIN != 0);\n"),
    };
    code += &include_str!("camera.wgsl").replace("/*MOVED*/", moved);
    code += &entry.replace("/*KEYS*/", if is_keyed { " follow_keys();" } else { "" });
    Ok(uncommented(&code))
}
