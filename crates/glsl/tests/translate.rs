//! The public interface. Each module that a test makes is also validated with naga.

use std::path::Path;
use std::sync::Mutex;
use std::{env, fs, io};

use naga::valid::{Capabilities, ValidationFlags, Validator};
use pngine_glsl::limits::GLSL_DEPTH;
use pngine_glsl::{
    Channel, DiagnosticKind, Dimension, Inputs, Module, Options, Resource, SetUniformError, translate,
};

/// Checks that the module is core WGSL, and that its list of bindings is just what `fs` uses.
#[track_caller]
fn validate(module: &Module) -> naga::Module {
    let wgsl = &module.wgsl;
    let ir =
        naga::front::wgsl::parse_str(wgsl).unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty())
        .validate(&ir)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));
    let names: Vec<_> = ir.entry_points.iter().map(|entry| &entry.name).collect();
    assert_eq!(names, ["fs", "vs"]);

    let used = ir.global_variables.iter().filter(|(handle, _)| !info.get_entry_point(0)[*handle].is_empty());
    let mut numbers: Vec<_> = used.filter_map(|(_, variable)| Some(variable.binding?.binding)).collect();
    numbers.sort_unstable();
    assert_eq!(numbers, module.bindings.iter().map(|binding| binding.number).collect::<Vec<_>>());
    ir
}

#[track_caller]
fn valid(source: &str, options: &Options<'_>) -> Module {
    let module = translate(source, options).unwrap();
    validate(&module);
    module
}

fn resources(module: &Module) -> Vec<Resource> {
    module.bindings.iter().map(|binding| binding.resource).collect()
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// The type of the variable at a binding.
fn bound_type(ir: &naga::Module, number: u32) -> naga::Handle<naga::Type> {
    let mut variables = ir.global_variables.iter().map(|(_, variable)| variable);
    variables.find(|variable| variable.binding.is_some_and(|at| at.binding == number)).unwrap().ty
}

/// The byte offset of each scalar in a `ty` that starts at `start`, as naga lays it out.
fn scalar_offsets(ir: &naga::Module, ty: naga::Handle<naga::Type>, start: usize) -> Vec<usize> {
    use naga::TypeInner::{Array, Matrix, Scalar, Struct, Vector};
    let vector = |start: usize, size: usize| (0..size).map(move |index| start + 4 * index);
    match ir.types[ty].inner {
        Scalar(_) => vec![start],
        Vector { size, .. } => vector(start, size as usize).collect(),
        Matrix { columns, rows, .. } => {
            let stride = 4 * (rows as usize).next_power_of_two();
            (0..columns as usize).flat_map(|column| vector(start + column * stride, rows as usize)).collect()
        }
        Array { base, size: naga::ArraySize::Constant(length), stride } => (0..length.get())
            .flat_map(|index| scalar_offsets(ir, base, start + (index * stride) as usize))
            .collect(),
        Struct { ref members, .. } => members
            .iter()
            .flat_map(|member| scalar_offsets(ir, member.ty, start + member.offset as usize))
            .collect(),
        ref other => panic!("a uniform buffer holds {other:?}"),
    }
}

/// Beside each `.frag` file is its module as `.wgsl`, or its errors as `.txt`. `BLESS=1` rewrites those.
#[test]
fn each_snapshot_is_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/snapshots");
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension() == Some("frag".as_ref()));
    assert!(!paths.is_empty());
    for path in paths {
        let options = Options { path: path.file_name().unwrap().to_str().unwrap(), ..Options::default() };
        let (snapshot, text) = match translate(&fs::read_to_string(&path).unwrap(), &options) {
            Ok(module) => {
                validate(&module);
                (path.with_extension("wgsl"), module.wgsl)
            }
            Err(report) => (path.with_extension("txt"), report.to_string()),
        };
        if env::var_os("BLESS").is_some() {
            fs::write(&snapshot, &text).unwrap();
        }
        let expected = fs::read_to_string(&snapshot).unwrap_or_default();
        assert!(text == expected, "{snapshot:?} differs; if that is meant, run again with BLESS=1\n{text}");
    }
}

#[test]
fn the_layout_of_uniforms_is_the_one_that_naga_finds() {
    let source = "
        struct Inner { float a; vec3 b; bool c; };
        struct Outer { vec2 a; Inner b; float c; mat2 d[2]; Inner e[2]; vec3 f; };
        uniform float a; uniform vec2 b; uniform vec3 c; uniform int d; uniform mat3 e; uniform uint f;
        uniform mat3x2 g; uniform bvec3 h[2]; uniform float i; uniform Outer j[2]; uniform vec2 k[2][3];
        uniform Block { mat2x3 l[2]; mat4x2 m[2]; float n; };
        void main() {}";
    let module = translate(source, &Options::default()).unwrap();
    let ir = validate(&module);
    let ty = bound_type(&ir, 1);
    let offsets: Vec<_> = module.uniforms.fields().iter().flat_map(|field| field.offsets.clone()).collect();
    assert_eq!(offsets, scalar_offsets(&ir, ty, 0));
    assert_eq!(module.uniforms.as_bytes().len(), ir.types[ty].inner.size(ir.to_ctx()) as usize);
}

#[test]
fn a_uniform_starts_at_its_declared_value_and_is_set_by_its_glsl_name() {
    let source = "struct Lamp { bool on; int level; };
        uniform float target = 2.0, targets; uniform Lamp lamps[2]; void main() {}";
    let mut uniforms = valid(source, &Options::default()).uniforms;
    let names: Vec<_> = uniforms.fields().iter().map(|field| &field.name).collect();
    assert_eq!(
        names,
        ["target", "targets", "lamps[0].on", "lamps[0].level", "lamps[1].on", "lamps[1].level"]
    );
    assert_eq!(words(uniforms.as_bytes()), [2_f32.to_bits(), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);

    uniforms.set("target", &[0.5]).unwrap();
    uniforms.set("lamps", &[7.0, 3.9, 0.0, 4.0]).unwrap();
    uniforms.set("lamps[1].level", &[-1.0]).unwrap();
    assert_eq!(uniforms.set("lamp", &[1.0]), Err(SetUniformError::Unknown("lamp".into())));
    let wrong_length = SetUniformError::WrongLength { name: "lamps[0]".into(), expected: 2, given: 3 };
    assert_eq!(uniforms.set("lamps[0]", &[0.0; 3]), Err(wrong_length));
    assert_eq!(words(uniforms.as_bytes()), [0.5_f32.to_bits(), 0, 0, 0, 1, 3, 0, 0, 0, u32::MAX, 0, 0]);
}

#[test]
fn each_input_is_where_its_member_is() {
    let ir = validate(&translate("void main() {}", &Options::default()).unwrap());
    let naga::TypeInner::Struct { members, span } = &ir.types[bound_type(&ir, 0)].inner else { panic!() };
    let inputs = Inputs {
        pointer: [3.0, 0.0],
        mouse: [4.0, 0.0, 0.0, 0.0],
        date: [5.0, 0.0, 0.0, 0.0],
        time: 6.0,
        time_delta: 7.0,
        frame: 8_f32.to_bits(),
        ..Inputs::new(2, 1)
    };
    let words = words(&inputs.to_bytes());
    let first_scalars: Vec<_> = members
        .iter()
        .map(|member| {
            format!("{} {}", member.name.as_ref().unwrap(), f32::from_bits(words[member.offset as usize / 4]))
        })
        .collect();
    assert_eq!(
        first_scalars,
        ["resolution 2", "pointer 3", "mouse 4", "date 5", "time 6", "time_delta 7", "frame 8"]
    );
    assert_eq!(*span as usize, inputs.to_bytes().len());
}

#[test]
fn a_channel_is_bound_if_it_is_read_or_described() {
    let source = "uniform sampler2D unread; uniform samplerCube sky;
        void main() { gl_FragColor = texture(sky, vec3(1)) + texture(iChannel2, vec3(1)); }";
    let mut options = Options::default();
    options.channels[2] = Some(Channel::new(Dimension::D3));
    options.channels[7] = Some(Channel::new(Dimension::D2));
    let mut expected = vec![Resource::Inputs];
    for (channel, dimension) in [(1, Dimension::Cube), (2, Dimension::D3), (7, Dimension::D2)] {
        expected.extend([Resource::Texture { channel, dimension }, Resource::Sampler { channel }]);
    }
    assert_eq!(resources(&valid(source, &options)), expected);
}

#[test]
fn one_channel_cannot_have_two_dimensions() {
    let source = "uniform samplerCube sky;
        void main() { gl_FragColor = texture(sky, vec3(1)) + texture(iChannel0, vec2(1)); }";
    let report = translate(source, &Options::default()).unwrap_err();
    assert!(report.to_string().contains("cannot take `(samplerCube, vec2)`"), "{report}");
}

#[test]
fn a_long_table_goes_into_a_buffer() {
    let numbers: Vec<u32> = (0..3000).collect();
    let list: Vec<_> = numbers.iter().map(u32::to_string).collect();
    let source =
        format!("int t[] = int[]({}); void main() {{ gl_FragColor = vec4(t[iFrame]); }}", list.join(","));
    let module = valid(&source, &Options::default());
    assert_eq!(resources(&module), [Resource::Inputs, Resource::Tables]);
    assert_eq!(words(&module.tables), numbers);
}

#[test]
fn each_included_file_is_read_once_from_its_includers_folder() {
    let asked = Mutex::new(Vec::new());
    let read_file = |path: &str| {
        asked.lock().unwrap().push(path.to_string());
        match path {
            "art/lib/a.glsl" => Ok("#include \"b.glsl\"".into()),
            "art/lib/b.glsl" => Ok("#pragma once\nvec4 read() { return texture(iChannel0, UV); }".into()),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    };
    let source = "#include \"lib/a.glsl\"\n#include \"./lib/b.glsl\"\nvoid main() { gl_FragColor = read(); }";
    let options = Options { path: "art/main.frag", read_file: Some(&read_file), ..Options::default() };
    valid(source, &Options { common: "#define UV vec2(0)", ..options });
    assert_eq!(*asked.lock().unwrap(), ["art/lib/a.glsl", "art/lib/b.glsl"]);

    let report = translate(source, &Options { common: "\n#define UV uv", ..options }).unwrap_err();
    let error = &report.diagnostics()[0];
    assert_eq!(error.kind, DiagnosticKind::UndeclaredVariable("uv".into()));
    let places = [error.span, error.labels[0].0].map(|span| report.locate(span));
    let places = places.map(|place| (place.path, place.line, place.column, place.bytes));
    assert_eq!(places, [("art/lib/b.glsl", 2, 41, 53..55), ("<common>", 2, 12, 12..14)]);

    for options in [options, Options::default()] {
        let report = translate("#include \"missing.glsl\"", &options).unwrap_err();
        assert_eq!(report.diagnostics()[0].kind, DiagnosticKind::Include);
    }
}

#[test]
fn a_warning_comes_with_the_module() {
    let module = valid("varying vec3 normal; void main() {}", &Options::default());
    assert!(module.warnings.to_string().starts_with("warning: no vertex shader gives `normal` a value"));
}

#[test]
fn a_report_prints_wherever_the_source_is_cut_off() {
    let source = "#define F(x) é\r\n/* \u{1b}[2J é */ float f(float a) {\r\n\treturn a * (1.0 + g(a)); }\n";
    let options = Options { common: "float g(float a) { return a", ..Options::default() };
    for (end, _) in source.char_indices() {
        for options in [options, Options::default()] {
            let text = translate(&source[..end], &options).unwrap_err().to_string();
            assert!(text.starts_with("error: ") && !text.contains('\u{1b}'), "{text}");
        }
    }
}

#[test]
fn the_deepest_nesting_does_not_overflow_a_small_stack() {
    let nested = |open: &str, inner: &str, close: &str, levels: usize| {
        format!("{}{inner}{}", open.repeat(levels), close.repeat(levels))
    };
    let shaders = |levels: usize| {
        [
            format!("void main() {{ gl_FragColor.x = {}; }}", nested("sin(", "iTime", ")", levels)),
            format!(
                "float f(float x) {{ return x; }} void main() {{ gl_FragColor.x = {}; }}",
                nested("f(", "iTime", ")", levels)
            ),
            format!("void main() {}", nested("{", "discard;", "}", levels)),
            format!("#define F(x) x\nvoid main() {{ {}; }}", nested("F(", "1", ")", levels)),
        ]
    };
    let work = || {
        for source in shaders(GLSL_DEPTH - 4) {
            translate(&source, &Options::default()).unwrap();
        }
        for source in shaders(GLSL_DEPTH + 4) {
            assert!(translate(&source, &Options::default()).unwrap_err().to_string().contains("limit"));
        }
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(256 << 10).spawn_scoped(scope, work).unwrap();
    });
}
