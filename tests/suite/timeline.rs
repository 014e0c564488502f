//! Keys, spans and loops.

use pngine::engine::Soundtrack;
use pngine::{Comments, Program};

use crate::rig::{Rig, compile, try_compile};
use crate::support::*;

fn red(rig: &mut Rig, time: f64) -> u8 {
    rig.draw(time)[(0, 0)][0]
}

const KEYED: &str = "(timeline :bpm 30)
(uniform :name level :value [10] :range [0 255]
  (key :time 1 :value [110]) (key :beat 1 :value [210] :ease smooth) (key :time 3 :value [50] :ease hold))";

fn keyed() -> String {
    format!("{KEYED}\n{}", shader("return vec4f(params.level / 255, 0, 0, 1);"))
}

#[test]
fn keys_depend_on_the_clock_alone() {
    let program = compile(&keyed());
    let mut rig = Rig::new(&program);
    assert!(!rig.engine.is_stateful() && program.controls()[0].keyed);
    let seen = [9.0, 0.0, 0.5, 1.0, 1.25, 2.0, 2.999, 3.0, 0.1 * 3.0 * 10.0].map(|time| red(&mut rig, time));
    assert_eq!(seen, [50, 10, 60, 110, 126, 210, 210, 50, 50]);
    assert_eq!(program.keyed_value("level", 1.25), Some(vec![125.625]));
}

#[test]
fn setting_a_uniform_overrides_its_keys_until_it_is_released() {
    let mut rig = Rig::new(&compile(&keyed()));
    rig.engine.set_uniform("level", &[10.0]).unwrap();
    assert_eq!(red(&mut rig, 1.0), 10);
    rig.engine.follow_keys("level").unwrap();
    assert_eq!(red(&mut rig, 1.0), 110);

    let unkeyed = format!(
        "(uniform :name level :value [10] :range [0 255]) {}",
        shader("return vec4f(params.level / 255);")
    );
    rig.engine.reload(&compile(&unkeyed)).unwrap();
    assert_eq!(red(&mut rig, 1.0), 10);
}

#[test]
fn a_value_that_is_packed_with_set_replaces_the_keys_in_the_text_too() {
    let sandbox = Sandbox::new();
    let camera = "(camera :name eye (key :time 1 :position [1 0 5]))";
    let body = "return vec4f(params.level / 255, eye.position.x, params.other, 1);";
    sandbox.write("a.sjon", format!("{KEYED}\n(uniform :name other :value [0])\n{camera}\n{}", shader(body)));
    sandbox.ok("pack a.sjon -s 4x4 -t 1 --set level=10 --set other=1");
    assert_eq!(sandbox.picture("a.png")[(0, 0)].0, [10, 255, 255, 255]);
    let ran = sandbox.ok("unpack a.png -o -");
    let text = String::from_utf8(ran.stdout).unwrap();
    assert!(
        ran.stderr.is_empty() && text.matches("(key").count() == 1 && text.contains(camera),
        "{text}{}",
        ran.stderr
    );
}

#[test]
fn ten_thousand_keys_pack_unpack_and_play() {
    let document = format!(
        "(uniform :name level :value [0] (repeat :index i :count 10000 :from 1 (key :time (/ $i 100) :value [(mod $i 200)]))) {}",
        shader("return vec4f(params.level / 255);")
    );
    let compiled = pngine::compile(
        "a.sjon",
        document.as_bytes(),
        &std::collections::HashMap::new(),
        &Default::default(),
    )
    .unwrap();
    let program = compiled.program.with_source(&compiled.source, Comments::Omit);
    let program = Program::from_png(&program.embed(&pngine::capture::blank()).unwrap()).unwrap();
    assert_eq!(program.unpack("a").document, document);
    assert!(compile(&program.unpack_expanded("a").document) == program);
    assert_eq!(red(&mut Rig::new(&program), 98.77), 77);
}

#[test]
fn a_camera_knows_when_it_has_moved_and_otherwise_carries_no_state_without_an_orbit() {
    let moved = |keys: &str| {
        let program =
            compile(&format!("(camera :name eye {keys}) {}", shader("return vec4f(f32(eye.moved) / 255);")));
        let mut rig = Rig::new(&program);
        let unwatched =
            format!("(camera :name eye {keys}) {}", shader("/* eye.moved */ return eye.view[0];"));
        assert!(!Rig::new(&compile(&unwatched)).engine.is_stateful(), "{keys}");
        (0..10).map(|draw| red(&mut rig, f64::from(draw) / 60.0).to_string()).collect::<String>()
    };
    assert_eq!(moved(""), "1000000000");
    assert_eq!(moved(":spin 1"), "1111111111");
    let keys = "(key :time 0.04) (key :time 0.075 :position [1 0 5]) (key :time 0.125 :fov 20 :ease hold)";
    assert_eq!(moved(keys), "1001110010");
    assert!(
        Rig::new(&compile(&format!("(camera :name eye :orbit true) {}", shader("return eye.view[0];"))))
            .engine
            .is_stateful()
    );
}

#[test]
fn a_keyed_camera_is_where_a_fixed_one_would_be() {
    let body = "return vec4f(view_ray(eye.view, eye.projection, at.xy / 64) / 2 + 0.5, 1) * 0.5 + vec4f(eye.position / 20, 0);";
    for pose in [
        ":position [3 1 0] :target [0 1 0] :fov 70",
        ":position [0 4 0]",
        ":position [-1 -2 -3] :target [1 0 0]",
    ] {
        for orbit in ["", ":orbit true"] {
            let [fixed, keyed] = [pose.to_owned(), format!("(key :time 1 {pose})")].map(|keys| {
                Rig::new(&compile(&format!("(camera :name eye {orbit} {keys}) {}", shader(body)))).draw(2.0)
            });
            keyed.pixels().zip(fixed.pixels()).for_each(|(keyed, fixed)| assert_near(keyed.0, fixed.0, 1));
        }
    }
}

#[test]
fn a_cameras_members_do_not_take_the_names_of_uniforms() {
    let body = "return vec4f(params.position, eye.position.z / 255, 0, 1);";
    let program =
        compile(&format!("(uniform :name position :value [1]) (camera :name eye) {}", shader(body)));
    assert_eq!(Rig::new(&program).draw(0.0)[(0, 0)].0, [255, 5, 0, 255]);
}

/// A graph in which `main` shows the last level of `scene`, a pass with these keys and this code.
fn with_scene(keys: &str, code: &str) -> String {
    format!(
        "(pass-graph (pass :name scene :during [1 2] {keys} :code \"{code}\")
           (pass :name main :code \"@fragment fn fs() -> @location(0) vec4f {{
             return textureLoad(scene, vec2u(), textureNumLevels(scene) - 1); }}\"))"
    )
}

#[test]
fn a_pass_is_blank_outside_its_span_and_starts_afresh_inside_it() {
    let fragment = |value| format!("@fragment fn fs() -> @location(0) vec4f {{ return {value}; }}");
    let compute = |value| {
        format!(
            "@compute @workgroup_size(8, 8) fn cs(@builtin(global_invocation_id) id: vec3u) {{ textureStore(screen, id.xy, {value}); }}"
        )
    };
    let clock = "vec4f(pngine.time * 10 / 255)";
    let counter = "textureLoad(prev_scene, vec2u(), 0) + 5.0 / 255";
    let painted = format!(":feedback true :init \"{}\"", compute("vec4f(0.2)"));
    for (keys, code, is_stateful, wanted) in [
        ("", fragment(clock), false, [0, 10, 15, 0, 12]),
        (":mipmaps true :scale 0.5", fragment(clock), false, [0, 10, 15, 0, 12]),
        (":once true", fragment(clock), false, [0, 10, 10, 0, 12]),
        (":feedback true", fragment(counter), true, [0, 5, 10, 0, 5]),
        (":feedback true :repeat 2", fragment(counter), true, [0, 10, 20, 0, 10]),
        (":feedback true", compute(counter), true, [0, 5, 10, 0, 5]),
        (&painted, fragment(counter), true, [0, 56, 61, 0, 56]),
    ] {
        let mut rig = Rig::new(&compile(&with_scene(keys, &code)));
        assert_eq!([0.5, 1.0, 1.5, 2.0, 1.2].map(|time| red(&mut rig, time)), wanted, "{keys} {code}");
        assert_eq!(rig.engine.is_stateful(), is_stateful, "{keys} {code}");
    }
}

#[test]
fn a_shown_pass_leaves_the_canvas_blank_outside_its_span() {
    for keys in ["", ":scale 0.5"] {
        let document =
            shader("return vec4f(1);").replace(":name main", &format!(":name main :during [1 2] {keys}"));
        let mut rig = Rig::new(&compile(&document));
        assert_eq!([0.0, 1.0, 2.0].map(|time| red(&mut rig, time)), [0, 255, 0], "{keys}");
    }
}

#[test]
fn a_sequence_that_leaves_its_picture_behind_carries_state() {
    let document = |otherwise| {
        format!(
            "(texture :name flag :size [1 1] :format rgba8unorm :usage [texture-binding render-attachment])
             (render-pass :name fill (color-attachment :view flag :load-op clear :store-op store :clear-value [1 0 0 1]))
             (sequence :name timed :perform [fill] :during [1 2] {otherwise})
             {} (frame :name steps :perform [timed main])",
            shader("return textureLoad(flag, vec2u(), 0);")
        )
    };
    let is_stateful = |otherwise| Rig::new(&compile(&document(otherwise))).engine.is_stateful();
    assert_eq!(["", ":otherwise [fill]"].map(is_stateful), [true, false]);
}

#[test]
fn a_loop_starts_the_time_and_the_sound_again_and_a_layers_own_loop_does_too() {
    let ramp = "(audio :name ramp :duration 9 :code \"fn sound(sample: u32, time: f32) -> vec2f { return vec2f(0.1 + time / 10); }\")";
    let clock =
        shader("return vec4f(pngine.time * 100, pngine.progress * 100, f32(pngine.frame), 255) / 255;");
    let inner = format!("(timeline :duration 0.5 :loop true) {ramp} {clock}");
    let outer = "(timeline :duration 2 :loop true) (piece :name a :file \"inner.sjon\" :during [1 9])";
    let program = try_compile(outer, &[("inner.sjon", inner.as_bytes())]).unwrap();
    assert_eq!((program.duration(), program.loops(), program.time_after(4.5)), (Some(2.0), true, 0.5));

    let mut rig = Rig::new(&program);
    let seen = [1.1, 1.6, 2.1, 3.1].map(|time| rig.draw(time)[(0, 0)].0);
    assert_eq!(seen, [[10, 20, 6, 255], [10, 20, 6, 255], [0; 4], [10, 20, 6, 255]]);

    let mut samples = vec![[0.0; 2]; 4 * Soundtrack::RATE as usize];
    rig.engine.soundtrack().unwrap().unwrap().read(0, &mut samples).unwrap();
    let heard =
        [0.9, 1.1, 1.6, 2.1, 3.4].map(|time| (samples[(time * 44_100.0) as usize][0] * 1000.0).round());
    assert_eq!(heard, [0.0, 110.0, 110.0, 0.0, 140.0]);
}

#[test]
fn motion_blur_sees_keys_and_cuts_at_each_moment() {
    let sandbox = Sandbox::new();
    let scene = "@fragment fn fs() -> @location(0) vec4f { return vec4f(1); }";
    sandbox.write("a.sjon", format!("(timeline :fps 1) {}", with_scene("", scene)));
    sandbox.ok("render a.sjon -s 4x4 --duration 4 --motion-blur 4 -o f%d.png");
    let frames = [0, 1, 2, 3].map(|number| sandbox.picture(&format!("f{number}.png"))[(0, 0)][0]);
    assert_eq!(frames, [0, 255, 0, 0]);
}

#[test]
fn a_once_pass_with_a_span_runs_again_in_each_lap_of_a_recording() {
    let sandbox = Sandbox::new();
    let code = "@fragment fn fs() -> @location(0) vec4f { return vec4f(vec3f(f32(pngine.frame) / 255), 1); }";
    let graph = format!(
        "(pass-graph (pass :name scene :once true :during [0 1] :code \"{code}\") (pass :name main :code \"{}\"))",
        "@fragment fn fs() -> @location(0) vec4f { return textureLoad(scene, vec2u(), 0); }"
    );
    sandbox.write("laps.sjon", format!("(timeline :duration 2 :fps 4 :loop true) {graph}"));
    sandbox.ok("render laps.sjon -s 8x8 -t 2.5 -o late.png");
    assert_eq!(sandbox.picture("late.png")[(0, 0)][0], 8);
}

#[test]
fn setting_a_uniform_leaves_the_keys_of_a_layer_of_its_name() {
    let outer = format!(
        "(piece :name glow :file \"inner.sjon\") (uniform :name glow :value [0]) {}",
        shader("return textureLoad(glow, vec2u(), 0) * params.glow;")
    );
    let program = try_compile(&outer, &[("inner.sjon", keyed().as_bytes())]).unwrap();
    assert_eq!(red(&mut Rig::new(&program.with_uniform("glow", &[1.0]).unwrap()), 1.0), 110);
    let mut rig = Rig::new(&program);
    rig.engine.set_uniform("glow", &[1.0]).unwrap();
    assert_eq!(red(&mut rig, 1.0), 110);
}

#[test]
fn a_member_of_params_keeps_its_place_when_it_is_set() {
    let sandbox = Sandbox::new();
    let uniforms = "(uniform :name a :value [0] (key :time 1 :value [1])) (uniform :name b :value [0])";
    sandbox.write("a.sjon", format!("{uniforms} {}", shader("return vec4f(params.a, params.b, 0, 1);")));
    sandbox.ok("pack a.sjon -s 4x4 --set a=0.5");
    let ran = sandbox.ok("unpack a.png -o -");
    let text = String::from_utf8(ran.stdout).unwrap();
    assert!(
        ran.stderr.is_empty() && text.starts_with("(uniform :name a :value [0.5]"),
        "{text}{}",
        ran.stderr
    );
}

#[test]
fn a_second_form_cannot_drop_the_keys_of_a_layers_uniform() {
    let outer = "(piece :name a :file \"inner.sjon\")
        (uniform :name a.level :value [0] (key :time 1 :value [9])) (uniform :name a.level :value [5])";
    let errors = try_compile(outer, &[("inner.sjon", keyed().as_bytes())]).err().unwrap();
    assert!(errors.contains("the keyed uniform `a.level` is stated twice"), "{errors}");
}

#[test]
fn a_layer_runs_after_a_sequence_that_paints_its_feed_outside_its_span() {
    let inner = format!("(input :name given) {}", shader("return textureLoad(given, vec2u(), 0);"));
    let fill = |name, view| {
        format!(
            "(texture :name {view} :size [1 1] :format rgba8unorm :usage [texture-binding render-attachment])
             (render-pass :name {name} (color-attachment :view {view} :load-op clear :store-op store :clear-value [1 0 0 1]))"
        )
    };
    let outer = format!(
        "{} {} (sequence :name timed :perform [inside] :during [1 2] :otherwise [outside])
         (piece :name copy :file \"inner.sjon\" (feed :from flag)) {} (frame :name steps :perform [timed main])",
        fill("inside", "spare"),
        fill("outside", "flag"),
        shader("return textureLoad(copy, vec2u(), 0);")
    );
    let program = try_compile(&outer, &[("inner.sjon", inner.as_bytes())]).unwrap();
    assert_eq!(red(&mut Rig::new(&program), 0.0), 255);
}

#[test]
fn a_camera_has_moved_when_a_reload_gives_it_another_position() {
    let program = |z: u32| {
        let code = "@fragment fn fs() -> @location(0) vec4f { return vec4f(f32(eye.moved) / 255); }";
        let document = format!(
            "(camera :name eye :position [0 0 {z}]) (pass-graph (pass :name main :code-file \"a.wgsl\"))"
        );
        crate::rig::try_compile(&document, &[("a.wgsl", code.as_bytes())]).unwrap()
    };
    let mut rig = Rig::new(&program(5));
    assert_eq!([0.0, 0.1].map(|time| red(&mut rig, time)), [1, 0]);
    assert!(rig.engine.reload(&program(6)).unwrap());
    assert_eq!([0.2, 0.3].map(|time| red(&mut rig, time)), [1, 0]);
}

#[test]
fn a_camera_remembers_its_view_for_a_module_in_a_file_that_reads_moved() {
    let document = "(camera :name eye) (shader-module :name m :file \"m.wgsl\") (buffer :name out :size 4 :usage [storage])
        (compute-pipeline :name p :layout auto (compute :module m))
        (bind-group :name g :layout p (entry :binding 0 :buffer eye) (entry :binding 1 :buffer out))
        (compute-pass :name c :pipeline p :bind-groups [g] (dispatch :workgroups [1]))
        (frame :name f :perform [c])";
    let code = "struct Eye { view: mat4x4f, projection: mat4x4f, both: mat4x4f, position: vec3f, moved: u32 }
        @group(0) @binding(0) var<uniform> eye: Eye;
        @group(0) @binding(1) var<storage, read_write> out: u32;
        @compute @workgroup_size(1) fn main() { out = eye.moved; }";
    let program = crate::rig::try_compile(document, &[("m.wgsl", code.as_bytes())]).unwrap();
    assert!(program.unpack_expanded("a").document.contains("!= camera.view_projection"));
}
