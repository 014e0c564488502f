//! `pngine import`, on Shadertoy records that are written here.

use image::Rgba;
use serde_json::{Value, json};

use crate::support::{RgbaImage, Sandbox};

const RED_ONLY: &str = "0a40562300000000000000000000000000000000000000000000000000000000.png";

fn input(channel: u32, ctype: &str, id: u32, src: &str) -> Value {
    let sampler = json!({"filter": "nearest", "wrap": "clamp", "vflip": "true", "srgb": "false"});
    json!({"channel": channel, "ctype": ctype, "id": id, "src": src, "sampler": sampler})
}

fn tab(kind: &str, output: u32, code: &str, inputs: &[Value]) -> Value {
    let outputs = json!([{"id": output, "channel": 0}]);
    json!({"type": kind, "name": "", "code": code, "inputs": inputs, "outputs": outputs})
}

fn shader(id: &str, name: &str, tabs: &[Value]) -> Value {
    let info = json!({"id": id, "name": name, "username": "ada", "description": "One\r\ntwo"});
    json!({"info": info, "renderpass": tabs})
}

/// A shader whose image is listed first. After three draws it is (30, 60, 100).
fn with_buffers() -> Value {
    let image = "void mainImage(out vec4 c, vec2 p) {\r
        c = vec4(AT(0).r, AT(1).r, AT(2).r * 255. + AT(2).g, 0) / 255.; }";
    let inputs = [
        input(0, "buffer", 257, ""),
        input(1, "buffer", 258, ""),
        input(2, "texture", 8, &format!("/media/a/{RED_ONLY}")),
    ];
    let tabs = [
        tab("image", 37, image, &inputs),
        tab("buffer", 257, "void mainImage(out vec4 c, vec2 p) { c = AT(0) + 10.; }", &inputs[..1]),
        tab("common", 0, "// CC0\n#define AT(n) texelFetch(iChannel##n, ivec2(0), 0) // no line end", &[]),
        tab("buffer", 258, "void mainImage(out vec4 c, vec2 p) { c = AT(0) * 2.; }", &inputs[..1]),
    ];
    shader("abc123", "A \"toy\") (frame", &tabs)
}

fn save_media(sandbox: &Sandbox, folder: &str) {
    let picture = RgbaImage::from_fn(1, 2, |_, y| Rgba([50 + 50 * y as u8, 255, 0, 255]));
    std::fs::create_dir_all(sandbox.path(folder)).unwrap();
    picture.save(sandbox.path(folder).join(RED_ONLY)).unwrap();
}

fn first_pixel(sandbox: &Sandbox, document: &str) -> [u8; 4] {
    sandbox.ok(&format!("render {document} -s 2x2 -t 2 --fps 1 -o out.png --force"));
    sandbox.picture("out.png").get_pixel(0, 0).0
}

#[test]
fn a_record_becomes_a_short_document_with_its_tabs_untouched() {
    let (sandbox, toy) = (Sandbox::new(), with_buffers());
    save_media(sandbox.write("toy.json", json!({"Shader": toy}).to_string()), "stock");
    let said = sandbox.ok("import toy.json --media stock").stderr;
    assert!(said.contains("\"CC0 1.0\" is guessed") && said.lines().count() == 1, "{said}");
    let document = r#"(meta
  :title "A \"toy\") (frame"
  :author "ada"
  :url "https://www.shadertoy.com/view/abc123"
  :license "CC0 1.0"
  :description """One
two""")

(pass-graph
  (pass :name buffer-a :glsl-file "toy-buffer-a.glsl" :include ["toy-common.glsl"] :format rgba32float
    (channel :index 0 :filter nearest :from buffer-a))
  (pass :name buffer-b :glsl-file "toy-buffer-b.glsl" :include ["toy-common.glsl"] :format rgba32float
    (channel :index 0 :filter nearest :from buffer-a))
  (pass :name image :glsl-file "toy-image.glsl" :include ["toy-common.glsl"]
    (channel :index 0 :filter nearest :from buffer-a)
    (channel :index 1 :filter nearest :from buffer-b)
    (channel :index 2 :filter nearest :file "media-0a405623.png" :format r8unorm)))
"#;
    assert_eq!(String::from_utf8(sandbox.read("toy.sjon")).unwrap(), document);
    assert_eq!(sandbox.read("toy-image.glsl"), toy["renderpass"][0]["code"].as_str().unwrap().as_bytes());
    assert_eq!(first_pixel(&sandbox, "toy.sjon"), [30, 60, 100, 255]);

    sandbox.write("toy-image.glsl", "// my work");
    assert!(sandbox.fails(1, "import toy.json --media stock").contains("toy-image.glsl is in the way"));
    assert_eq!(sandbox.read("toy-image.glsl"), b"// my work");
}

#[test]
fn buffers_run_in_the_order_of_the_record() {
    let mut toy = with_buffers();
    toy["renderpass"].as_array_mut().unwrap().swap(1, 3);
    let sandbox = Sandbox::new();
    save_media(sandbox.write("toy.json", toy.to_string()), "");
    sandbox.ok("import toy.json");
    // Buffer B now doubles what Buffer A held a draw earlier.
    assert_eq!(first_pixel(&sandbox, "toy.sjon"), [30, 40, 100, 255]);
}

#[test]
fn a_records_numbers_may_have_a_point_or_quotes() {
    let text =
        with_buffers().to_string().replace(":257", ":257.0").replace("\"channel\":1", "\"channel\":1.0");
    let sandbox = Sandbox::new();
    save_media(sandbox.write("toy.json", text.replace("\"channel\":2", "\"channel\":\"2\"")), "");
    sandbox.ok("import toy.json");
    assert_eq!(first_pixel(&sandbox, "toy.sjon"), [30, 60, 100, 255]);
}

#[test]
fn a_channel_that_is_empty_on_the_site_gets_no_warning() {
    let code = "void mainImage(out vec4 c, vec2 p) { c = AT(1).argb + texture(iChannel2, p).rgar; }";
    let common = tab("common", 0, "#define AT(n) texelFetch(iChannel##n, ivec2(0), 0)", &[]);
    let image = tab("image", 37, code, &[input(2, "buffer", 260, "")]);
    let sandbox = Sandbox::new();
    sandbox.write("toy.json", shader("x", "", &[common, image]).to_string());
    assert_eq!(sandbox.ok("import toy.json").stderr, "");
    sandbox.ok("validate --strict toy.sjon");
    assert_eq!(first_pixel(&sandbox, "toy.sjon"), [255, 0, 255, 255]);
}

#[test]
fn only_a_public_shaders_address_travels() {
    let code = "// https://www.shadertoy.com/view/Ab3dEf\nvoid mainImage(out vec4 c, vec2 p) { c.g = 1.; }";
    for (published, is_public) in
        [(json!(0), false), (json!(null), false), (json!("2"), false), (json!(1), true), (json!(3), true)]
    {
        let mut toy = shader("Ab3dEf", "Fork of Ab3dEf", &[tab("image", 37, code, &[])]);
        toy["info"]["published"] = published;
        toy["info"]["description"] = "See shadertoy.com/view/Ab3dEf".into();
        let sandbox = Sandbox::new();
        sandbox.write("Ab3dEf.json", toy.to_string()).ok("import Ab3dEf.json");
        sandbox.ok("pack Ab3dEf.sjon -s 2x2 -o sent.png");
        assert_eq!(sandbox.picture("sent.png").get_pixel(0, 0).0, [0, 255, 0, 255]);

        let receiver = Sandbox::new();
        receiver.write("sent.png", sandbox.read("sent.png")).ok("unpack sent.png -o back.sjon");
        let names = receiver.list();
        let all: Vec<_> = names.iter().flat_map(|name| receiver.read(name)).collect();
        let all = names.concat() + &String::from_utf8_lossy(&all);
        assert!(all.contains("mainImage(out vec4 c"));
        assert_eq!(all.contains("Ab3dEf"), is_public, "{all}");
    }
}

#[test]
fn a_licence_that_is_only_mentioned_leaves_the_default_with_a_warning() {
    let mut toy = shader("x", "", &[tab("image", 37, "void mainImage(out vec4 c, vec2 p) {}", &[])]);
    toy["info"]["description"] = "The colours are from a public domain painting.".into();
    let sandbox = Sandbox::new();
    assert!(sandbox.write("toy.json", toy.to_string()).ok("import toy.json").stderr.contains("guessed"));
    assert!(String::from_utf8(sandbox.read("toy.sjon")).unwrap().contains(":license \"CC BY-NC-SA 3.0\""));
}

#[test]
fn a_description_of_a_million_sentences_is_read_quickly() {
    let mut toy = shader("x", "", &[tab("image", 37, "void mainImage(out vec4 c, vec2 p) {}", &[])]);
    toy["info"]["description"] = ".".repeat(1 << 20).into();
    let sandbox = Sandbox::new();
    sandbox.write("toy.json", toy.to_string());
    crate::support::finish(&mut sandbox.limited("ulimit -t 10", "import toy.json"), 0);
}

#[test]
fn the_sites_export_gives_a_document_for_each_shader() {
    let spelled =
        with_buffers().to_string().replace("\"ctype\"", "\"type\"").replace("\"src\"", "\"filepath\"");
    let spelled = spelled.replace(":257", ":\"4dXGR8\"").replace(":258", ":\"XsXGR8\"");
    let plain =
        shader("x", "../Plain", &[tab("image", 37, "void mainImage(out vec4 c, vec2 p) { c.b = 1.; }", &[])]);
    let sandbox = Sandbox::new();
    save_media(sandbox.write("all.json", format!("\u{FEFF}[{spelled}, {plain}, {plain}]")), "");
    sandbox.ok("import all.json -o pieces");
    assert_eq!(first_pixel(&sandbox, "pieces/a-toy-frame.sjon"), [30, 60, 100, 255]);
    assert_eq!(first_pixel(&sandbox, "pieces/plain.sjon"), [0, 0, 255, 255]);
    assert!(String::from_utf8(sandbox.read("pieces/3-plain.sjon")).unwrap().contains("CC BY-NC-SA 3.0"));
    sandbox.ok("import all.json --only abc123 -o one.sjon");
    assert_eq!(first_pixel(&sandbox, "one.sjon"), [30, 60, 100, 255]);
}

#[test]
fn missing_media_is_listed_and_nothing_is_written() {
    let inputs = [input(0, "texture", 1, "/media/a/wood.jpg"), input(1, "cubemap", 2, "/media/a/sky.png")];
    let sandbox = Sandbox::new();
    sandbox.write("toy.json", shader("x", "", &[tab("image", 37, "", &inputs)]).to_string());
    let message = sandbox.fails(1, "import toy.json");
    for file in ["wood.jpg", "sky.png", "sky_5.png"] {
        assert!(message.contains(&format!("https://www.shadertoy.com/media/a/{file}")), "{message}");
    }
    assert_eq!(sandbox.list(), ["toy.json"]);
}

#[test]
fn the_microphone_becomes_the_first_audio_and_is_silent() {
    let code = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel1, vec2(.75)).ggrg + texture(iChannel0, p).g; }";
    let inputs = [input(0, "music", 2, "/media/a/song.wav"), input(1, "mic", 3, ""), input(2, "mic", 3, "")];
    let sandbox = Sandbox::new();
    let song =
        "(audio :name a :duration 0.1 :code \"fn sound(s: u32, t: f32) -> vec2f { return vec2f(t); }\")";
    sandbox.write("song.sjon", song).ok("render song.sjon -o song.wav");
    sandbox.write("toy.json", shader("x", "", &[tab("image", 37, code, &inputs)]).to_string());
    assert_eq!(sandbox.ok("import toy.json").stderr.matches("`--audio mic`").count(), 1);
    let document = String::from_utf8(sandbox.read("toy.sjon")).unwrap();
    let sounds: Vec<_> = document.split("(audio").skip(1).collect();
    assert!(sounds.len() == 2 && sounds[0].contains(":name microphone"), "{document}");
    sandbox.ok("pack toy.sjon --minify -s 4x4 -o small.png");
    sandbox.ok("unpack small.png -o again.sjon");
    for piece in ["toy.sjon", "small.png", "again.sjon"] {
        assert_eq!(first_pixel(&sandbox, piece), [0, 0, 128, 255], "{piece}");
    }
}

#[test]
fn each_video_and_the_webcam_become_one_input_and_no_video_is_copied() {
    let code = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p) + texture(iChannel1, p); }";
    let clip = |channel| input(channel, "video", 1, "/media/a/x.webm");
    let tabs = [
        tab("buffer", 257, code, &[clip(0), input(1, "webcam", 2, "")]),
        tab("image", 37, code, &[input(0, "video", 3, "/media/a/y.ogv\n(frame"), clip(1)]),
    ];
    let sandbox = Sandbox::new();
    sandbox.write("x.webm", "a video").write("toy.json", shader("x", "", &tabs).to_string());
    let said = sandbox.ok("import toy.json").stderr;
    assert_eq!(said.matches("warning").count(), 3, "{said}");
    for advice in ["--input video=clip.mp4", "--input webcam=camera", "--input video-2=clip.mp4"] {
        assert!(said.contains(advice), "{said}");
    }
    let document = String::from_utf8(sandbox.read("toy.sjon")).unwrap();
    let inputs: Vec<_> = document.lines().filter(|line| line.starts_with("(input")).collect();
    let wanted = [
        r#"(input :name video :label "Video")"#,
        r#"(input :name webcam :label "Webcam")"#,
        r#"(input :name video-2 :label "Video 2")"#,
    ];
    assert_eq!(inputs, wanted);
    assert_eq!(document.matches(":from video)").count(), 2, "{document}");
    assert_eq!(sandbox.list(), ["toy-buffer-a.glsl", "toy-image.glsl", "toy.json", "toy.sjon", "x.webm"]);
    sandbox.ok("validate toy.sjon");
}

#[test]
fn a_videos_channel_keeps_its_sampler_and_has_the_inputs_size_and_the_time() {
    let video = |channel, key: &str, value: &str| {
        let mut video = input(channel, "video", 1, "/media/a/x.webm");
        video["sampler"][key] = value.into();
        video
    };
    let inputs = [video(0, "wrap", "repeat"), video(1, "vflip", "false"), video(2, "filter", "mipmap")];
    // The test card's second bar, which is yellow, is at the top.
    let code = "void mainImage(out vec4 c, vec2 p) {
        vec4 colors[] = vec4[](
            texture(iChannel0, vec2(1.2, .95)),
            texture(iChannel1, vec2(.2, .05)),
            vec4(iChannelResolution[0].xy / 10., iChannelTime[0], 0) / 255.,
            textureLod(iChannel2, vec2(.2, .95), 20.) - textureLod(iChannel2, vec2(.9, .05), 20.));
        c = colors[int(p.x)]; }";
    let sandbox = Sandbox::new();
    sandbox.write("toy.json", shader("x", "", &[tab("image", 37, code, &inputs)]).to_string());
    sandbox.ok("import toy.json");
    sandbox.ok("render toy.sjon -s 4x1 -t 2 --fps 1 -o out.png");
    let pixels: Vec<_> = sandbox.picture("out.png").pixels().map(|pixel| pixel.0).collect();
    assert_eq!(pixels, [[204, 204, 0, 255], [204, 204, 0, 255], [128, 72, 2, 255], [0, 0, 0, 255]]);
}

#[test]
fn each_music_file_gets_a_valid_name_of_its_own() {
    let header = b"RIFF\x28\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x44\xAC\0\0\x88\x58\x01\0\x02\0\x10\0";
    let wav = [&header[..], b"data\x04\0\0\0\0\0\0\0"].concat();
    let sandbox = Sandbox::new();
    let mut inputs = Vec::new();
    for (channel, file) in (0..).zip(["café.wav", "song.wav", "song.ogg", "song.wav"]) {
        sandbox.write(file, &wav);
        inputs.push(input(channel, "music", 1, &format!("/media/a/{file}")));
    }
    let image = tab("image", 37, "void mainImage(out vec4 c, vec2 p) {}", &inputs);
    sandbox.write("toy.json", shader("x", "", &[image]).to_string()).ok("import toy.json");
    assert_eq!(String::from_utf8(sandbox.read("toy.sjon")).unwrap().matches("(audio ").count(), 3);
    sandbox.ok("validate toy.sjon");
}

#[test]
fn a_colour_profile_does_not_change_a_textures_numbers() {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 1, 1);
    encoder.set_source_gamma(png::ScaledFloat::new(1.0));
    encoder.write_header().unwrap().write_image_data(&[100]).unwrap();
    let code = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p); }";
    let record = shader("x", "", &[tab("image", 37, code, &[input(0, "texture", 1, "/media/a/noise.png")])]);
    let sandbox = Sandbox::new();
    sandbox.write("noise.png", file).write("toy.json", record.to_string()).ok("import toy.json");
    assert_eq!(first_pixel(&sandbox, "toy.sjon"), [100, 100, 100, 255]);
}

#[test]
fn a_volume_of_three_channels_gains_an_alpha() {
    let header = [*b"BIN\n", [1, 0, 0, 0], [1, 0, 0, 0], [2, 0, 0, 0], [3, 0, 0, 0]];
    let code = "void mainImage(out vec4 c, vec2 p) { c = texelFetch(iChannel0, ivec3(0, 0, 1), 0).rbaa; }";
    let record = shader("x", "", &[tab("image", 37, code, &[input(0, "volume", 1, "/media/a/fog.bin")])]);
    let sandbox = Sandbox::new();
    sandbox.write("fog.bin", [header.as_flattened(), &[1, 2, 3, 4, 5, 6]].concat());
    sandbox.write("toy.json", record.to_string()).ok("import toy.json");
    assert_eq!(first_pixel(&sandbox, "toy.sjon"), [4, 6, 255, 255]);
}

#[test]
fn what_is_no_record_is_refused_by_its_cause() {
    let cases = [
        (r#"{"Error": "Shader not found"}"#, "Shader not found"),
        (r#"{"Shader": {"info": {"#, "line 1 column"),
        (r#"{"name": "package"}"#, "renderpass"),
        ("[]", "empty"),
        ("<!DOCTYPE html><title>Just a moment</title>", "web page"),
        (r#"{"renderpass": [{"type": "hologram", "code": ""}]}"#, "hologram"),
    ];
    let sandbox = Sandbox::new();
    for (text, cause) in cases {
        let message = sandbox.write("toy.json", text).fails(1, "import toy.json");
        assert!(message.contains(cause), "{message}");
    }
    assert!(sandbox.write("toy.json", b"\xFF\xFE[\0]\0").fails(1, "import toy.json").contains("UTF-16"));
}
