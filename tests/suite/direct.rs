//! Other tools' files, given in place of a document. Each importer's own tests say what such a file draws.

use std::collections::HashMap;

use pngine::editor::{CannotRename, Project, diagnose};
use pngine::{Compiler, Program};

use crate::privacy::{SECRET, tells};
use crate::support::Sandbox;

const ISF: &str = r#"/*{
  "CREDIT": "Ada",
  "INPUTS": [
    { "NAME": "level", "TYPE": "float", "DEFAULT": 0.2 },
    { "NAME": "flash", "TYPE": "event" }
  ]
}*/
// The vertex shader gives this.
varying float blue;
void main() { gl_FragColor = vec4(level, float(flash), blue + 0.0 * TIME, 1); }
"#;

const VERTEX: &str = "varying float blue;\nvoid main() { isf_vertShaderInit(); blue = 1.0; }\n";

const TOY: &str = "@compute @workgroup_size(8, 8) fn main_image(@builtin(global_invocation_id) id: vec3u) {
  textureStore(screen, id.xy, vec4f(custom.level, time.elapsed, 0, 1));
}";

const RECORD: &str = r#"{"body": {"uniforms": [{"name": "level", "value": 1}]}}"#;

fn neighbours() -> HashMap<String, Vec<u8>> {
    HashMap::from([("art.vs".into(), VERTEX.into()), ("art.json".into(), RECORD.into())])
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("art.fs", ISF).write("art.vs", VERTEX);
    sandbox
}

/// Each message's file, line and text.
fn messages(name: &str, text: &str) -> Vec<(String, usize, String)> {
    let messages = diagnose(&mut Compiler::new(), name, text, &neighbours());
    messages.into_iter().map(|message| (message.file, message.line, message.text)).collect()
}

#[test]
fn such_a_file_is_a_piece_a_layer_and_an_input() {
    let sandbox = sandbox();
    let show = "@fragment fn fs() -> @location(0) vec4f { return textureLoad(it, vec2u(0), 0); }";
    sandbox.write("effect.sjon", format!("(input :name it) (pass-graph (pass :name main :code \"{show}\"))"));
    sandbox.write("layer.sjon", "(piece :name it :file \"art.fs\")");
    for piece in
        ["art.fs --set flash=1", "layer.sjon --set it.flash=1", "effect.sjon --input art.fs --set it.flash=1"]
    {
        assert_eq!(sandbox.ok(&format!("render {piece} -s 8x8 -t 0 -o out.png --force")).stderr, "");
        assert_eq!(sandbox.picture("out.png")[(4, 4)].0, [51, 255, 255, 255], "{piece}");
    }
}

#[test]
fn its_text_comes_back_whole_and_its_name_does_not_travel() {
    let (sandbox, name) = (Sandbox::new(), str::from_utf8(SECRET).unwrap());
    let isf = ISF.replace('\n', "\r\n");
    sandbox.write(&format!("{name}.fs"), &isf).write(&format!("{name}.vs"), VERTEX);
    sandbox.ok(&format!("pack {name}.fs --poster none -o first.png"));
    assert!(!tells(&sandbox.read("first.png")));
    let unpacked = Program::from_png(&sandbox.read("first.png")).unwrap().unpack("again");
    let files: Vec<_> =
        unpacked.assets.iter().map(|(name, text)| (&name[name.len() - 3..], &text[..])).collect();
    assert_eq!(files, [(".fs", isf.as_bytes()), (".vs", VERTEX.as_bytes())]);

    assert_eq!(sandbox.ok("unpack first.png -o again.sjon").stderr, "");
    sandbox.ok("pack again.sjon --poster none");
    assert!(sandbox.read("first.png") == sandbox.read("again.png"));
}

#[test]
fn no_title_or_form_is_called_after_a_file_but_a_stated_title_stays() {
    let (sandbox, name) = (Sandbox::new(), "JanePrivate");
    let packed = |file: &str, text: &str| {
        sandbox.write(file, text).ok(&format!("pack {file} --poster none -o out.png --force"));
        Program::from_png(&sandbox.read("out.png")).unwrap()
    };
    let image = |color| format!("void mainImage(out vec4 c, vec2 p) {{ c = {color}; }}");
    sandbox.write(&format!("{name}.glsl"), image("vec4(1)"));
    let channels = format!("#iChannel0 \"file://{name}.glsl\"\n#iChannel1 \"file://{name}.mp4\"\n");
    let hidden = format!(".{name}");
    for (file, text) in [
        ("a.glsl", channels + &image("texture(iChannel0, p) + texture(iChannel1, p)")),
        (&hidden, "/*{ \"INPUTS\": [] }*/ void main() { gl_FragColor = vec4(TIME); }".into()),
    ] {
        let document = packed(file, &text).unpack_expanded("a").document;
        assert!(!document.contains(name), "{document}");
    }
    let sandbox_shader = "// Title: plasma\nuniform float time;\nvoid main() { gl_FragColor = vec4(time); }";
    assert_eq!(packed("plasma.frag", sandbox_shader).meta().title, "plasma");
}

#[test]
fn messages_point_into_the_author_s_file() {
    assert_eq!([messages("art.fs", ISF), messages("art.wgsl", TOY)], [[], []]);
    for (written, changed, line, words) in [
        ("vec4(level", "vec4(levle", 10, "`levle`"),
        ("\"float\",", "\"float\" @", 4, "JSON"),
        (
            "\"event\" }",
            "\"event\" },\n{ \"NAME\": \"photo\", \"TYPE\": \"image\" }",
            6,
            "nothing reads the input `photo`",
        ),
        ("\"event\" }", "\"event\" },\n{ \"NAME\": \"odd\", \"TYPE\": \"what\" }", 6, "`odd` is left out"),
        ("\"flash\"", "\"while\"", 5, "`while`"),
        ("\"CREDIT\": \"Ada\"", "\"IMPORTED\": {\"blue\": {\"PATH\": \"sky.png\"}}", 2, "no file `sky.png`"),
    ] {
        let found = messages("in/art.fs", &ISF.replace(written, changed));
        let is_right = |(file, at, text): &(String, _, String)| {
            (&**file, *at) == ("in/art.fs", line) && text.contains(words)
        };
        assert!(matches!(&found[..], [message] if is_right(message)), "{changed}: {found:?}");
    }
}

#[test]
fn a_bare_shader_s_error_is_its_own_though_an_importer_takes_its_extension() {
    let sandbox = sandbox();
    sandbox.write("plain.fs", "void main() { gl_FragColor = nothing; }");
    assert!(sandbox.fails(1, "validate plain.fs").contains("plain.fs:1:30"));
}

#[test]
fn the_editor_knows_what_the_other_tool_declares() {
    let files = neighbours();
    for (name, text, word, offered, explained) in [
        ("art.fs", ISF, "level, ", "level flash TIME IMG_PIXEL", "uniform float level"),
        ("art.fs", ISF, "TIME", "RENDERSIZE", "float TIME"),
        ("art.wgsl", TOY, "screen", "time mouse passLoad", "texture_storage_2d"),
        ("art.wgsl", TOY, "elapsed", "delta frame", "elapsed: f32"),
        ("art.wgsl", TOY, "level", "level", "level: f32"),
    ] {
        let (project, cursor) = (Project::new(name, text, &files), text.find(word).unwrap() + 1);
        let labels: Vec<_> =
            project.complete(name, cursor).items.into_iter().map(|item| item.label).collect();
        assert!(offered.split(' ').all(|word| labels.contains(&word.into())), "{word}: {labels:?}");
        assert!(project.hover(name, cursor).unwrap().markdown.contains(explained), "{word}");
        assert!(project.definitions(name, cursor).iter().all(|place| place.file == name), "{word}");
        assert_eq!(project.texts().next().unwrap().0, name);
    }
}

#[test]
fn an_input_is_renamed_in_the_header_too_and_the_other_tool_s_names_are_not_renamed() {
    let files = neighbours();
    let renamed = |name, text: &str, word: &str, new| {
        let edits = Project::new(name, text, &files).rename(name, text.find(word).unwrap(), new)?;
        let mut text = text.to_owned();
        for (place, new) in edits.into_iter().rev() {
            assert_eq!(place.file, name);
            text.replace_range(place.bytes, &new);
        }
        Ok(text)
    };
    assert_eq!(renamed("art.fs", ISF, "level, ", "amount"), Ok(ISF.replace("level", "amount")));
    let called = |name| ISF.replace("flash", name);
    assert_eq!(renamed("art.fs", &called("event"), "event), ", "hit"), Ok(called("hit")));
    assert_eq!(renamed("art.fs", ISF, "TIME", "now"), Err(CannotRename::NotAName));
    assert_eq!(renamed("art.wgsl", TOY, "level", "amount"), Err(CannotRename::NotAName));
    assert_eq!(renamed("art.wgsl", TOY, "id.xy", "at"), Ok(TOY.replace(" id", " at")));
}
