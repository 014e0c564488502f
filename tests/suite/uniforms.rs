//! Setting uniforms by name, in the three ways there are: the library, `--set`, and `(uniform …)`.

use pngine::{EngineError, Program};

use crate::rig::{Rig, compile};
use crate::support::*;

/// What the buffer holds where nothing has been set.
const OLD: u32 = 0xDEAD;

/// A program that reads a storage variable `it` of type `ty`, from 128 words of `OLD`.
fn document(ty: &str) -> String {
    format!(
        r#"(data :name old :uint32 [{}])
        (buffer :name values :data old :usage [storage copy-src])
        (shader-module :name kernel :code """
          struct Inner {{ first: f32, second: vec2i }}
          struct Outer {{ lead: f32, inner: Inner }}
          struct Wrapped {{ @size(16) value: u32 }}
          struct Tailed {{ count: atomic<u32>, rest: array<f32> }}
          @group(0) @binding(0) var<storage, read_write> it: {ty};
          @compute @workgroup_size(1) fn main() {{ _ = &it; }}""")
        (init :name touch :buffer values :module kernel :workgroups [1])
        (frame :name main :perform [touch])"#,
        format!("{OLD} ").repeat(128)
    )
}

fn floats(values: &[f32]) -> Vec<u32> {
    values.iter().map(|value| value.to_bits()).collect()
}

/// Sets `name` in each way. The buffer must then start with `wanted`, and be as it was after that.
#[track_caller]
fn check(ty: &str, name: &str, value: &[f64], mut wanted: Vec<u32>) {
    wanted.resize(128, OLD);
    let rig = Rig::new(&compile(&document(ty)));
    rig.engine.set_uniform(name, value).unwrap();
    assert_eq!(rig.words("values"), wanted, "{ty} by set_uniform");
    check_starting_value(ty, name, value, &wanted);
}

/// As [`check`], for a value that is too long: a starting value is cut short, and the library refuses it.
#[track_caller]
fn check_surplus(ty: &str, name: &str, value: &[f64], mut wanted: Vec<u32>) {
    let rig = Rig::new(&compile(&document(ty)));
    let error = rig.engine.set_uniform(name, value).unwrap_err();
    assert!(matches!(error, EngineError::TooManyNumbers { given, .. } if given == value.len()), "{error}");
    assert!(!error.is_machine_fault());
    assert_eq!(rig.words("values"), [OLD; 128], "{ty} is left as it was");
    wanted.resize(128, OLD);
    check_starting_value(ty, name, value, &wanted);
}

#[track_caller]
fn check_starting_value(ty: &str, name: &str, value: &[f64], wanted: &[u32]) {
    let source = document(ty);
    let texts: Vec<_> = value.iter().map(f64::to_string).collect();
    let stated = compile(&format!("{source} (uniform :name {name} :value [{}])", texts.join(" ")));
    assert_eq!(Rig::new(&stated).words("values"), wanted, "{ty} by (uniform …)");

    let sandbox = Sandbox::new();
    sandbox
        .write("a.sjon", source)
        .ok(&format!("pack a.sjon --poster none --set {name}={}", texts.join(",")));
    let packed = Program::from_png(&sandbox.read("a.png")).unwrap();
    assert_eq!(Rig::new(&packed).words("values"), wanted, "{ty} by --set");
}

fn counting(count: u8) -> Vec<f64> {
    (1..=count).map(f64::from).collect()
}

#[test]
fn scalars_and_vectors_take_the_numbers_that_fit() {
    check("f32", "it", &[0.1], floats(&[0.1]));
    check("vec4f", "it", &[1.0, -2.0], floats(&[1.0, -2.0]));
    check_surplus("vec3f", "it", &counting(4), floats(&[1.0, 2.0, 3.0]));
}

#[test]
fn integers_truncate_and_wrap() {
    check("vec3i", "it", &[-2.9, 2.9, 2_147_483_648.0], vec![-2_i32 as u32, 2, 1 << 31]);
    check("vec3u", "it", &[-1.0, 4_294_967_299.5, 16_777_217.0], vec![u32::MAX, 3, 16_777_217]);
    check("Tailed", "count", &[7.0], vec![7]);
}

#[test]
fn matrices_are_by_columns_but_for_3x3() {
    let mut padded = floats(&[1.0, 2.0, 3.0, 4.0, 5.0]);
    padded.resize(16, 0);
    check("mat4x4f", "it", &counting(5), padded);
    let columns = floats(&[1.0, 4.0, 7.0, 0.0, 2.0, 5.0, 8.0, 0.0, 3.0, 6.0, 9.0, 0.0]);
    check("mat3x3f", "it", &counting(9), columns);
    check("mat3x3f", "it", &counting(8), vec![0; 12]);
    check("mat2x2f", "it", &counting(4), floats(&[1.0, 2.0, 3.0, 4.0]));
}

#[test]
fn numbers_skip_the_padding_of_columns_and_of_wrapped_elements() {
    let columns = floats(&[1.0, 2.0, 3.0, 0.0, 4.0, 5.0, 6.0]);
    check("mat2x3f", "it", &counting(6), columns.clone());
    check("mat4x3f", "it", &counting(6), columns.clone());
    check("array<mat2x3f, 2>", "it.1", &counting(6), [vec![OLD; 8], columns.clone()].concat());
    let second = floats(&[0.0, 7.0, 8.0, 9.0, 0.0, 10.0, 11.0, 12.0, 0.0]);
    check("array<mat2x3f, 2>", "it", &counting(12), [columns.clone(), second.clone()].concat());
    check("array<array<vec3f, 2>, 2>", "it", &counting(12), [columns, second].concat());
    check("array<Wrapped, 2>", "it", &counting(2), vec![1, 0, 0, 0, 2, 0, 0, 0]);
}

#[test]
fn a_value_with_more_numbers_than_fit_has_its_own_padding() {
    let padded = [1.0, 2.0, 3.0, 0.0, 4.0, 5.0, 6.0, 0.0];
    check("mat2x3f", "it", &padded.map(f64::from), floats(&padded));
    check("array<Wrapped, 2>", "it", &[1.0, 0.0, 0.0, 0.0, 2.0], vec![1, 0, 0, 0, 2, 0, 0, 0]);
    // The 2 and the 3 land in the first element's padding, which has no type and so takes them as floats.
    let words = [vec![1], floats(&[2.0, 3.0]), vec![0; 5]].concat();
    check_surplus("array<Wrapped, 2>", "it", &counting(3), words);
}

#[test]
fn set_says_when_a_whole_number_is_not_kept() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.sjon", format!("(uniform :name seed :value [1]) {}", shader("return vec4f(params.seed);")));
    sandbox.ok("pack a.sjon --poster none");
    for input in ["a.sjon", "a.png"] {
        let messages = sandbox.ok(&format!("validate {input} --set seed=20270101")).stderr;
        assert!(messages.contains("`seed` is a 32-bit float, so 20270101 becomes 20270100"), "{messages}");
        sandbox.ok(&format!("validate {input} --strict --set seed=20270102"));
    }
}

#[test]
fn set_feeds_a_uniform_that_the_document_does_not() {
    let sandbox = Sandbox::new();
    let code = "struct Light { power: f32 } struct Look { light: Light } var<uniform> look: Look;
        @fragment fn fs() -> @location(0) vec4f { return vec4f(look.light.power); }";
    let messages = sandbox.write("a.wgsl", code).ok("validate a.wgsl").stderr;
    assert!(messages.contains("nothing gives the uniform `light.power` a value"), "{messages}");
    sandbox.ok("validate a.wgsl --strict --set light.power=1");
}

#[test]
fn setting_one_uniform_leaves_the_warning_for_another_with_the_same_member() {
    let sandbox = Sandbox::new();
    let code =
        "struct Light { power: f32 } struct Look { a: Light, @align(16) b: Light } var<uniform> look: Look;
        @fragment fn fs() -> @location(0) vec4f { return vec4f(look.a.power + look.b.power); }";
    for (set, unset) in [("a.power", "b.power"), ("b.power", "a.power")] {
        let said = sandbox.write("a.wgsl", code).ok(&format!("validate a.wgsl --set {set}=1")).stderr;
        assert!(said.contains(&format!("`{unset}`")) && !said.contains(&format!("`{set}`")), "{said}");
    }
    // In GLSL, a name that is a keyword of WGSL is set with a `_` after it.
    let code = "struct Lamp { float power; }; uniform Lamp lamp; uniform float power, loop;
        void main() { gl_FragColor = vec4(lamp.power, power, loop, 1); }";
    let said = sandbox.write("a.frag", code).ok("validate a.frag --set lamp.power=1 --set loop_=1").stderr;
    assert!(said.contains("`power`") && said.matches("nothing sets").count() == 1, "{said}");
}

#[test]
fn an_array_is_written_whole_unless_an_element_is_named() {
    check("array<u32, 4>", "it", &counting(2), vec![1, 2, 0, 0]);
    check("array<vec3u, 3>", "it", &counting(4), vec![1, 2, 3, 0, 4, 0, 0, 0, 0, 0, 0]);
    check_surplus("array<vec2u, 3>", "it.1", &counting(3), vec![OLD, OLD, 1, 2]);
    let second = [vec![OLD; 12], floats(&[1.0, 4.0, 7.0, 0.0, 2.0, 5.0, 8.0, 0.0, 3.0, 6.0, 9.0, 0.0])];
    check("array<mat3x3f, 2>", "it.1", &counting(9), second.concat());
}

#[test]
fn a_struct_offers_its_leaves_and_a_runtime_array_nothing() {
    check("Outer", "inner.second", &[-1.0, 5.0], vec![OLD, OLD, OLD, OLD, u32::MAX, 5]);
    for (ty, names) in
        [("Outer", &["inner.first", "inner.second", "lead"][..]), ("Tailed", &["count"]), ("array<f32>", &[])]
    {
        assert_eq!(
            compile(&document(ty)).uniforms().into_iter().map(|uniform| uniform.name).collect::<Vec<_>>(),
            names
        );
    }
}

#[test]
fn an_unknown_name_is_an_error_that_lists_the_known_ones() {
    let source = document("array<f32, 2>");
    let rig = Rig::new(&compile(&source));
    for name in ["other", "it.2", "it.x", ""] {
        let error = rig.engine.set_uniform(name, &[1.0]).unwrap_err();
        assert!(matches!(error, EngineError::UnknownUniform(_)) && error.to_string().contains("has `it`"));
    }
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", &source).write("b.sjon", source + "(uniform :name other :value [1])");
    for command in ["pack a.sjon --poster none --set other=1", "validate b.sjon"] {
        let output = sandbox.command(command).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && message.contains("`other`") && message.contains("`it`"),
            "{message}"
        );
    }
}

/// Red is `level`, which no frame writes; green is `shade`, which each draw sets to 0.2.
const PARTLY_WRITTEN: &str = r#"
    (buffer :name values :size 16 :usage [uniform copy-dst] :pool 2)
    (data :name fifth :float32 [0.2])
    (queue :name write (write-buffer :buffer values :offset 4 :data fifth))
    (shader-module :name shader :code """
      struct Look { level: f32, shade: f32 }
      @group(0) @binding(0) var<uniform> look: Look;
      @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
      }
      @fragment fn fs() -> @location(0) vec4f { return vec4f(look.level, look.shade, 0, 1); }""")
    (render-pipeline :name showing :layout auto (vertex :module shader)
      (fragment :module shader (target :format bgra8unorm)))
    (bind-group :name shown :layout showing :pool 2 (entry :binding 0 :buffer values :ping-pong 0))
    (render-pass :name show :pipeline showing :bind-groups [shown]
      (color-attachment :view context-current-texture :load-op clear :store-op store) (draw :vertex-count 3))
    (frame :name main :perform [write show])"#;

#[test]
fn a_setting_lasts_in_instance_0_unless_the_frame_overwrites_it() {
    let program = compile(PARTLY_WRITTEN);
    let overwritten =
        |name: &str| program.uniforms().iter().any(|uniform| uniform.name == name && uniform.overwritten);
    assert!(overwritten("shade") && !overwritten("level"));
    let mut rig = Rig::new(&program);
    rig.engine.set_uniform("level", &[1.0]).unwrap();
    rig.engine.set_uniform("shade", &[1.0]).unwrap();
    let seen = [0; 3].map(|_| rig.draw(0.0)[(0, 0)].0);
    assert_eq!(seen, [[255, 51, 0, 255], [0, 0, 0, 255], [255, 51, 0, 255]]);
}

#[test]
fn set_overrides_the_stored_value_and_unpack_prints_it() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", format!("{PARTLY_WRITTEN} (uniform :name level :value [0.2])"));
    let messages = sandbox.ok("pack a.sjon -s 2x2 -t 0 --minify --set level=0.6 --set shade=1").stderr;
    assert!(messages.contains("warning") && messages.contains("`shade`"), "{messages}");
    assert_eq!(sandbox.picture("a.png")[(0, 0)].0, [153, 51, 0, 255]);
    sandbox.ok("unpack a.png -o b.sjon");
    let document = String::from_utf8(sandbox.read("b.sjon")).unwrap();
    assert!(document.contains("(uniform :name level :value [0.6])"), "{document}");
    sandbox.ok("render a.png -t 0 --set level=1 -o b.png");
    assert_eq!(sandbox.picture("b.png")[(0, 0)].0, [255, 51, 0, 255]);
}

#[test]
fn a_buffer_on_an_explicit_layout_is_settable_too() {
    let source =
        PARTLY_WRITTEN.replace(":layout auto", ":layout whole").replace(":layout showing", ":layout part")
            + "(bind-group-layout :name part (entry :binding 0 :visibility [fragment] (buffer)))
           (pipeline-layout :name whole :bind-group-layouts [part])
           (uniform :name level :value [0.4])";
    assert_eq!(Rig::new(&compile(&source)).draw(0.0)[(0, 0)].0, [102, 51, 0, 255]);
}
