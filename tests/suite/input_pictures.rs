//! A host replaces an input with a texture of its own.

use pngine::wgpu::{TextureFormat, TextureUsages, TextureView};
use pngine::{CANVAS_FORMAT, Size, wgpu};

use crate::rig::{Rig, compile, target, try_compile};
use crate::support::*;

/// Paints the first texel of the last level of `footage`, with its width in place of blue.
fn effect(keys: &str) -> String {
    let body = "let texel = textureLoad(footage, vec2u(), textureNumLevels(footage) - 1);
        return vec4f(texel.rg, f32(textureDimensions(footage).x) / 255, 1);";
    format!("(input :name footage {keys}) {}", shader(body))
}

/// A texture of one row, with that many texels.
fn row(rig: &Rig, width: u32) -> TextureView {
    let texture = rig.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: Size::new(width, 1).into(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: TextureFormat::Rgba8Unorm,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}

fn fill(rig: &Rig, view: &TextureView, texels: &[[u8; 4]]) {
    let texture = view.texture();
    rig.queue.write_texture(
        texture.as_image_copy(),
        texels.as_flattened(),
        Default::default(),
        texture.size(),
    );
}

fn first_pixel(rig: &mut Rig) -> [u8; 4] {
    rig.draw(0.0)[(0, 0)].0
}

#[test]
fn the_hosts_texture_is_read_in_place_through_resizes_and_reloads_until_it_is_reset() {
    let program = compile(&effect(":label \"Clip\""));
    let inputs = program.inputs();
    assert_eq!((&*inputs[0].name, &*inputs[0].label, inputs.len()), ("footage", "Clip", 1));
    let mut rig = Rig::new(&program);
    let view = row(&rig, 2);
    fill(&rig, &view, &[[10, 20, 0, 255]; 2]);
    rig.engine.set_input("footage", &view).unwrap();
    assert_eq!(first_pixel(&mut rig), [10, 20, 2, 255]);

    fill(&rig, &view, &[[30, 40, 0, 255]; 2]);
    rig.retarget(9, 7, CANVAS_FORMAT);
    assert_eq!(first_pixel(&mut rig), [30, 40, 2, 255]);
    rig.engine.reload(&compile(&effect("").replace("texel.rg", "texel.gr"))).unwrap();
    assert_eq!(first_pixel(&mut rig), [40, 30, 2, 255]);

    rig.engine.reset_input("footage").unwrap();
    assert_eq!(first_pixel(&mut rig), [204, 204, 255, 255], "the test card's first bar");
}

#[test]
fn mipmaps_follow_a_moving_texture_and_are_made_once_for_a_still_one() {
    let mut rig = Rig::new(&compile(&effect(":mipmaps true")));
    let view = row(&rig, 2);
    rig.engine.set_input("footage", &view).unwrap();
    for red in [100, 200] {
        fill(&rig, &view, &[[0, 40, 0, 255], [red, 0, 0, 255]]);
        assert_eq!(first_pixel(&mut rig), [red / 2, 20, 2, 255]);
    }
    rig.engine.set_still_input("footage", &view).unwrap();
    first_pixel(&mut rig);
    fill(&rig, &view, &[[8, 8, 0, 255]; 2]);
    assert_eq!(first_pixel(&mut rig), [100, 20, 2, 255]);
    rig.engine.set_still_input("footage", &view).unwrap();
    assert_eq!(first_pixel(&mut rig), [8, 8, 2, 255]);
}

#[test]
fn it_reaches_a_layer_that_it_feeds_and_stops_a_piece_that_was_its_default() {
    let inner = effect(":mipmaps true");
    let default = counting("f32(count), inputs.x, 0, 255");
    let files = [("effect.sjon", inner.as_bytes()), ("default.sjon", default.as_bytes())];
    let document = "(input :name clip :file \"default.sjon\") (piece :name look :file \"effect.sjon\" (feed :from clip))";
    let mut rig = Rig::new(&try_compile(document, &files).unwrap());
    assert_eq!(first_pixel(&mut rig), [1, 0, 64, 255]);
    let view = row(&rig, 2);
    fill(&rig, &view, &[[0, 40, 0, 255], [100, 0, 0, 255]]);
    rig.engine.set_input("clip", &view).unwrap();
    assert_eq!(first_pixel(&mut rig), [50, 20, 2, 255]);
    rig.engine.reset_input("clip").unwrap();
    assert_eq!(first_pixel(&mut rig), [2, 0, 64, 255]);
}

#[test]
fn a_dispatch_and_a_write_take_the_size_of_the_hosts_texture() {
    let mut rig = Rig::new(&compile(
        r#"(input :name footage)
        (buffer :name size :size 16 :usage [uniform copy-dst])
        (buffer :name seen :size 8 :usage [storage copy-src])
        (queue :name measure (write-buffer :buffer size :data pngine-inputs :size-of footage))
        (shader-module :name code :code """
          @group(0) @binding(0) var<uniform> size: vec4f;
          @group(0) @binding(1) var<storage, read_write> seen: array<u32, 2>;
          @compute @workgroup_size(4) fn cs(@builtin(num_workgroups) count: vec3u) { seen = array(count.x, u32(size.y)); }""")
        (compute-pipeline :name pipe :layout auto (compute :module code))
        (bind-group :name group :layout pipe (entry :binding 0 :buffer size) (entry :binding 1 :buffer seen))
        (compute-pass :name cover :pipeline pipe :bind-groups [group] (dispatch :workgroups footage))
        (frame :name main :perform [measure cover])"#,
    ));
    rig.engine.set_input("footage", &row(&rig, 9)).unwrap();
    rig.draw(0.0);
    assert_eq!(rig.words("seen"), [3, 9]);
}

#[test]
fn a_wrong_name_or_texture_is_refused_and_changes_nothing() {
    let mut rig = Rig::new(&compile(&effect("")));
    let unreadable = target(&rig.device, Size::new(2, 2), CANVAS_FORMAT);
    let [name, usage] =
        ["clip", "footage"].map(|name| rig.engine.set_input(name, &unreadable).unwrap_err().to_string());
    assert_eq!(name, "no input is called `clip`; this piece has `footage`");
    assert_eq!(usage, "the input `footage` cannot take this texture: it lacks the usage `TEXTURE_BINDING`");
    assert_eq!(first_pixel(&mut rig), [204, 204, 255, 255]);
}

#[test]
fn a_deep_default_keeps_its_precision_and_one_that_nothing_reads_does_not_travel() {
    let height = std::fs::read(repository("fixtures/language/assets/height.png")).unwrap();
    let files = [("height.png", &height[..])];
    let body = "return vec4f((textureLoad(footage, vec2u(7), 0).r - 0.5) * 100, 0, 0, 1);";
    let deep =
        try_compile(&format!("(input :name footage :file \"height.png\") {}", shader(body)), &files).unwrap();
    // Its last sample is 32,964 of 65,535. With 8 bits this would be 50.
    assert_near(first_pixel(&mut Rig::new(&deep)), [76, 0, 0, 255], 7);

    let unread = format!("(input :name footage :file \"height.png\") {}", shader("return vec4f(1);"));
    assert_eq!(try_compile(&unread, &files).unwrap().unpack_expanded("x").assets, []);
}

#[test]
fn glsl_reads_an_input_the_right_way_up() {
    let glsl = "void mainImage(out vec4 c, vec2 at) { c = texture(iChannel0, at / iResolution.xy); }";
    let channel = format!(
        "(input :name footage) (pass-graph (pass :name main :glsl \"{glsl}\" (channel :index 0 :from footage)))"
    );
    let wgsl =
        format!("(input :name footage) {}", shader("return textureSample(footage, samp, at.xy / 64);"));
    let [found, wanted] = [channel, wgsl].map(|document| Rig::new(&compile(&document)).draw(0.0));
    assert_eq!(wanted[(10, 2)].0, [204, 204, 0, 255]);
    found.pixels().zip(wanted.pixels()).for_each(|(found, wanted)| assert_near(found.0, wanted.0, 2));
}

#[test]
fn pack_stores_a_given_image_as_if_it_were_the_file_of_the_input() {
    let sandbox = Sandbox::new();
    sandbox.write("old.wgsl", "@fragment fn fs() -> @location(0) vec4f { return vec4f(1); }");
    sandbox
        .write("green.sjon", shader("return vec4f(0, 0.6, 0, 1);"))
        .ok("render green.sjon -s 40x10 -o photo.png");
    sandbox.write("art.sjon", format!("; A note.\n{}", effect(":file \"old.wgsl\"")));
    sandbox.write("edited.sjon", format!("; A note.\n{}", effect(":file \"photo.png\"")));
    sandbox.ok("pack edited.sjon -s 40x10 --comments");
    assert_eq!(sandbox.picture("edited.png")[(0, 0)].0, [0, 153, 40, 255]);

    sandbox.ok("pack art.sjon --input photo.png --comments -o from-document.png");
    sandbox.ok("pack art.sjon --comments");
    sandbox.ok("pack art.png --input footage=photo.png -o from-png.png");
    for name in ["from-document.png", "from-png.png"] {
        assert!(sandbox.read(name) == sandbox.read("edited.png"), "{name}");
    }

    sandbox.ok("pack art.sjon --minify -o small.png");
    sandbox.ok("pack small.png --input photo.png -o again.png");
    let program = pngine::Program::from_png(&sandbox.read("again.png")).unwrap();
    assert!(program.unpack_as_written("a").is_err());
    assert!(sandbox.picture("again.png") == sandbox.picture("edited.png"));
}

#[test]
fn pack_stores_a_given_piece_and_refuses_footage_and_to_replace_what_it_is_given() {
    let sandbox = Sandbox::new();
    sandbox
        .write("art.sjon", effect(""))
        .write("lib/green.sjon", shader("return vec4f(0, pngine.time, 0, 1);"));
    sandbox.ok("pack art.sjon --input lib/green.sjon -s 8x8");
    sandbox.ok("render art.png -t 0.4 -o still.png");
    assert_eq!(sandbox.picture("still.png")[(0, 0)].0, [0, 102, 8, 255]);

    sandbox.write("clip.mp4", b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom");
    for footage in ["clip.mp4", "lib", "camera"] {
        assert!(sandbox.fails(2, &format!("pack art.sjon --input {footage}")).contains("never footage"));
    }
    let still = sandbox.read("still.png");
    sandbox.fails(1, "pack art.sjon --input still.png -o still.png --force");
    assert!(sandbox.read("still.png") == still);
}
