//! A `repeat` fills its index into every key that takes a path, and the author's text still comes back.

use crate::support::*;

/// Copy 1 and copy 2 of each kind of file. The number that each holds is in proportion to its index.
fn files() -> Sandbox {
    let sandbox = Sandbox::new();
    for i in 1..=2_u8 {
        let level = f32::from(i) / 5.0;
        let wgsl = format!("@fragment fn fs() -> @location(0) vec4f {{ return vec4f({level}); }}");
        let glsl = format!("void mainImage(out vec4 color, vec2 at) {{ color = vec4({level}); }}");
        sandbox.write(&format!("shader{i}.wgsl"), wgsl).write(&format!("shader{i}.glsl"), glsl);
        sandbox.write(&format!("level{i}.wgsl"), format!("const LEVEL = {level};"));
        sandbox.write(&format!("level{i}.glsl"), format!("const float LEVEL = {level};"));

        // Shadertoy's volume: a mark, three sizes, the number of channels, and then one texel.
        let header = [*b"BIN\0", [1, 0, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0]];
        sandbox.write(&format!("fog{i}.bin"), [header.as_flattened(), &[51 * i]].concat());
        for face in 0..6 {
            let image = RgbaImage::from_pixel(1, 1, image::Rgba([51 * i, face, 0, 255]));
            image.save(sandbox.path(&format!("sky{i}-{face}.png"))).unwrap();
        }
        let bytes: String = level.to_le_bytes().map(|byte| format!("\\{byte:02x}")).concat();
        let module = format!(
            r#"(module (memory (export "m") 1) (global (export "l") i32 (i32.const 4)) (data (i32.const 0) "{bytes}"))"#
        );
        sandbox.write(&format!("numbers{i}.wasm"), wat::parse_str(module).unwrap());
    }
    sandbox
}

/// `text` with nothing inside those of its strings that are paths with a variable.
fn without_paths(text: &str) -> String {
    let parts = text.split('"').enumerate();
    parts.map(|(at, part)| if at % 2 == 1 && part.contains("$i") { "\"\"" } else { part }).collect()
}

#[test]
fn each_copy_reads_its_own_file_and_unpacks_as_it_was_written() {
    let wgsl =
        |value| format!(":code \"@fragment fn fs() -> @location(0) vec4f {{ return vec4f({value}); }}\"");
    let glsl =
        |value| format!(":glsl \"void mainImage(out vec4 color, vec2 at) {{ color = vec4({value}); }}\"");
    let faces = r#":faces ["sky$i-0.png" (repeat :index j :from 1 :count 5 "sky$i-$j.png")]"#;
    for keys in [
        r#":code-file "shader$i.wgsl""#.to_owned(),
        r#":glsl-file "shader$i.glsl""#.to_owned(),
        wgsl("LEVEL") + r#" :include ["level$i.wgsl"]"#,
        glsl("LEVEL") + r#" :include ["level$i.glsl"]"#,
        wgsl("D0[0]") + r#" :file ["numbers$i.wasm"]"#,
        glsl("texture(iChannel0, vec2(0)).r") + r#" (channel :index 0 :file "sky$i-0.png")"#,
        glsl("texture(iChannel0, vec3(0)).r") + r#" (channel :index 0 :volume "fog$i.bin")"#,
        glsl("texture(iChannel0, vec3(0, -1, 0)).r") + &format!(" (channel :index 0 {faces})"),
    ] {
        let main = glsl("texture(iChannel0, vec2(0)).r, texture(iChannel1, vec2(0)).r, 0, 1");
        let document = format!(
            "(pass-graph\n  (repeat :index i :from 1 :count 2\n    (pass :name p$i {keys}))\n  \
             (pass :name main {main} (channel :index 0 :from p1) (channel :index 1 :from p2)))\n"
        );
        let sandbox = files();
        assert_eq!(sandbox.write("a.sjon", &document).ok("pack a.sjon -s 2x2").stderr, "", "{keys}");
        assert_near(sandbox.picture("a.png")[(0, 0)].0, [51, 102, 0, 255], 1);

        let elsewhere = Sandbox::new();
        assert_eq!(elsewhere.write("a.png", sandbox.read("a.png")).ok("unpack a.png").stderr, "", "{keys}");
        let unpacked = String::from_utf8(elsewhere.read("a.sjon")).unwrap();
        assert_eq!(without_paths(&unpacked), without_paths(&document));
        elsewhere.ok("pack a.sjon -s 2x2 -o again.png");
        assert!(elsewhere.read("again.png") == sandbox.read("a.png"), "{keys}");
    }
}

#[test]
fn snippets_modules_and_sounds_take_the_index_too() {
    let sandbox = files();
    for i in 1..=2 {
        let sound = format!("vec2 mainSound(int n, float t) {{ return vec2(0.{i}); }}");
        sandbox.write(&format!("tone{i}.glsl"), sound);
    }
    let document = r#"(repeat :index i :from 1 :count 2
  (snippet :name level$i :code-file "level$i.wgsl")
  (shader-module :name module$i :file "shader$i.wgsl" :include [level$i])
  (render-pipeline :name shading$i :layout auto (vertex :module cover) (fragment :module module$i (target :format rgba8unorm)))
  (audio :name tone$i :duration 1 :glsl-file "tone$i.glsl"))
(shader-module :name cover :code "@vertex fn vs() -> @builtin(position) vec4f { return vec4f(); }")
"#;
    let document = document.to_owned() + &shader("return vec4f(1);") + "\n";
    sandbox.write("a.sjon", &document).ok("pack a.sjon --poster none");
    assert_eq!(sandbox.ok("unpack a.png -o b.sjon").stderr, "");
    assert_eq!(without_paths(&String::from_utf8(sandbox.read("b.sjon")).unwrap()), without_paths(&document));
    sandbox.ok("pack b.sjon --poster none");
    assert!(sandbox.read("b.png") == sandbox.read("a.png"));
}
