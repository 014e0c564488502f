//! `unpack` gives back what the author wrote, with nothing private in it, and warns if it is not the program.

use pngine::packed::{SourceError, UnpackWarning};
use pngine::{Comments, Png, Program, Target};

use crate::support::*;

const WRITTEN: &str = r#"(meta :title "Waves")

(define :name SIDE :value (* 4 4))
(uniform :name speed :value [(/ 1 2)] :range [0 2])
(snippet :name common :code """fn wave(x: f32) -> f32 { return sin(x * params.speed); } // ; stays""")

(pass-graph :include [common]
  (pass :name main
    :size [SIDE SIDE]
    :code """
      @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f { return vec4f(wave(at.x)); }
    """))
"#;

fn text(sandbox: &Sandbox, arguments: &str) -> String {
    let ran = sandbox.ok(arguments);
    assert_eq!(ran.stderr, "", "{arguments}");
    String::from_utf8(ran.stdout).unwrap()
}

/// `file` with `data` in its `pnGs` chunk.
fn with_source(file: &[u8], data: &[u8]) -> Vec<u8> {
    with_data(file, b"pnGs", data)
}

/// `file` with `data` in its chunk of that type.
fn with_data(file: &[u8], kind: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let mut changed = file[..8].to_vec();
    for chunk in Png::parse(file).unwrap().chunks() {
        let body = [&chunk.kind[..], if chunk.kind == *kind { data } else { chunk.data }].concat();
        changed.extend((body.len() as u32 - 4).to_be_bytes());
        changed.extend([&body[..], &crc32fast::hash(&body).to_be_bytes()].concat());
    }
    changed
}

/// A chunk that holds `stream`, and refers to no primer.
fn chunk(stream: &[u8]) -> Vec<u8> {
    [&[1], &miniz_oxide::deflate::compress_to_vec(stream, 1)[..]].concat()
}

#[test]
fn the_document_comes_back_as_written_and_its_comments_only_on_request() {
    let commented = format!("; by Jane\n\n{WRITTEN}\n// a stray note\n")
        .replace("(define", "#| two\nlines |#\n(define")
        .replace("[SIDE SIDE]", "[SIDE #| wide |#SIDE] ; high")
        .replace("  (pass :name", "  ; the only pass\n  (pass :name");
    for ending in ["\n", "\r\n"] {
        let sandbox = Sandbox::new();
        sandbox.write("a.sjon", commented.replace('\n', ending)).ok("pack a.sjon --poster none");
        assert_eq!(text(&sandbox, "unpack a.png -o -").replace(ending, "\n").trim_end(), WRITTEN.trim_end());
        sandbox.ok("html a.sjon --comments");
        assert_eq!(text(&sandbox, "unpack a.html -o -"), commented.replace('\n', ending));

        sandbox.ok("pack a.sjon --poster none --minify -o small.png");
        for arguments in ["unpack a.png --expanded -o -", "unpack small.png -o -"] {
            let expanded = text(&sandbox, arguments);
            assert!(expanded.contains("(render-pipeline") && !expanded.contains("pass-graph"), "{expanded}");
        }
        assert!(Png::parse(&sandbox.read("small.png")).unwrap().chunks().all(|chunk| chunk.kind != *b"pnGs"));
    }
}

#[test]
fn every_file_comes_back_under_a_new_name() {
    let sandbox = Sandbox::new();
    for index in 0..2 {
        let path = sandbox.path(&format!("jane-{index}.png"));
        image::RgbImage::from_pixel(2, 2, image::Rgb([index; 3])).save(path).unwrap();
    }
    let document = r#"(snippet :name idle :include ["jane/never-read.wgsl"] :code "fn idle() {}")
        (snippet :name draft :code-file "jane/draft.wgsl")
        (data :name forgotten :file "jane/notes.txt")
        (repeat :index i :count 2
          (data :name file$i :file "jane-$i.png")
          (image-bitmap :name photo$i :data file$i))
        (pass-graph
          (pass :name toy :glsl-file "jane/toy.frag" (channel :index 0 :file "jane-0.png"))
          (pass :name main :include ["jane/lib.wgsl" "jane/lib.wgsl"] :code-file "jane/main.wgsl"))"#;
    let main = "@fragment fn fs() -> @location(0) vec4f { return load(toy) + load(photo0) + load(photo1); }";
    let toy = "#include /* tint */ \"parts/../parts/jane.h\"\n#if 0\n#include \"old.h\"\n#endif\n\
               // #include \"older.h\"\n\
               void mainImage(out vec4 c, vec2 p) { c = TINT * texture(iChannel0, p); }";
    sandbox
        .write("a.sjon", document)
        .write("jane/notes.txt", "jane's diary")
        .write("jane/draft.wgsl", "// jane's next piece")
        .write("jane/main.wgsl", main)
        .write("jane/lib.wgsl", "fn load(t: texture_2d<f32>) -> vec4f { return textureLoad(t, vec2u(), 0); }")
        .write("jane/toy.frag", toy)
        .write("jane/parts/jane.h", "#define TINT 0.5")
        .write("out/.keep", "")
        .ok("pack a.sjon --poster none");
    let unpacked = Program::from_png(&sandbox.read("a.png")).unwrap().unpack_as_written("b").unwrap();
    let names: Vec<_> = unpacked.assets.iter().map(|(name, _)| &**name).collect();
    assert_eq!(names.len(), 6, "{names:?}");
    for text in unpacked
        .assets
        .iter()
        .map(|(_, bytes)| String::from_utf8_lossy(bytes))
        .chain([unpacked.document.into()])
    {
        assert!(!text.contains("jane"), "{text}");
    }
    assert_eq!(sandbox.ok("unpack a.png -o out/b.sjon").stderr, "");
    let renamed = toy.replace("parts/../parts/jane.h", "b-toy-4.txt");
    assert_eq!(String::from_utf8(sandbox.read("out/b-toy.frag")).unwrap(), renamed);
    sandbox.ok("pack out/b.sjon --poster none");
    assert!(sandbox.read("out/b.png") == sandbox.read("a.png"));
}

#[test]
fn an_include_in_the_code_of_a_snippet_brings_its_file_and_not_its_path() {
    let sandbox = Sandbox::new();
    let document = r#"(snippet :name shared :code """
        #include "jane/level.glsl"
        float level() { return LEVEL; }""")
      (pass-graph (pass :name main :include [shared] :glsl "void main() { gl_FragColor = vec4(level()); }"))"#;
    let included = "const float LEVEL = .5;";
    sandbox.write("a.sjon", document).write("jane/level.glsl", included).ok("pack a.sjon --poster none");
    let unpacked = Program::from_png(&sandbox.read("a.png")).unwrap().unpack("b");
    assert_eq!(unpacked.document, document.replace("jane/level", "b-shared"));
    assert_eq!(unpacked.assets, [("b-shared.glsl".into(), included.into())]);
    assert_eq!(unpacked.warnings, []);
}

#[test]
fn a_file_in_a_language_that_no_pass_has_stays_home() {
    let sandbox = Sandbox::new();
    let document = WRITTEN.replace("[common]", r#"[common "jane.frag"]"#);
    sandbox.write("a.sjon", &document).write("jane.frag", "float f;").ok("pack a.sjon --poster none");
    assert_eq!(text(&sandbox, "unpack a.png -o -"), document.replace("jane.frag", "unused.glsl"));
}

#[test]
fn a_bare_shader_comes_back_inside_a_document() {
    let wgsl = "// \"\"\" \\\n@fragment fn fs() -> @location(0) vec4f { return vec4f(1); }";
    let glsl = "void mainImage(out vec4 color, vec2 at) { color = vec4(at, 0, 1); }\n";
    for (name, code, wanted) in [("jane.wgsl", wgsl, "@fragment fn fs()"), ("jane.glsl", glsl, glsl)] {
        let sandbox = Sandbox::new();
        sandbox.write(name, code).ok(&format!("pack {name} --poster none -o a.png"));
        let document = text(&sandbox, "unpack a.png -o -");
        assert!(
            document.starts_with("(pass-graph") && document.contains(wanted) && !document.contains("jane")
        );
    }
}

#[test]
fn values_that_were_set_are_written_into_the_document() {
    let sandbox = Sandbox::new();
    let code = "struct P { a: vec2f, b: f32, c: f32 } var<uniform> p: P; @fragment";
    let body = shader("return vec4f(p.a, p.b, p.c) * params.speed;").replace("@fragment", code);
    let uniforms = "(uniform :name a :value [1 2]) (uniform :name speed :value [1] :range [0 2]) (uniform :name b :value [3])";
    sandbox.write("a.sjon", body + uniforms).ok("pack a.sjon --poster none --set speed=1.5 --set a=5,6");
    sandbox.ok("pack a.png --poster none --set c=7 -o b.png");
    let document = text(&sandbox, "unpack b.png -o -");
    for wanted in
        ["(pass-graph", "speed :value [1.5] :range", "a :value [5 6]", "b :value [3]", "c :value [7]"]
    {
        assert!(document.contains(wanted), "{wanted} is not in {document}");
    }
}

#[test]
fn a_rate_and_controls_that_a_repeat_makes_are_written_into_the_document() {
    let sandbox = Sandbox::new();
    let body = shader("return vec4f(params.u0, params.u1, params.v, 1);");
    let document = "(uniform :name unread :value [1] :range [0 4])\n\
        (repeat :index i :count 2\n  (uniform :name u$i :value [1] :range [0 4])\n  (sampler :name s$i))\n\
        (uniform :name v :value [(/ 1 2)] :range [0 4])";
    sandbox.write("a.sjon", format!("{document}{body}")).ok("pack a.sjon --poster none --set u1=3 --fps 25");
    let wanted = "(uniform :name unread :value [1] :range [0 4])\n\
        (uniform :name u0 :value [1] :range [0 4])\n(uniform :name u1 :value [3] :range [0 4])\n\
        (repeat :index i :count 2\n  (sampler :name s$i))\n\
        (uniform :name v :value [(/ 1 2)] :range [0 4])";
    assert_eq!(text(&sandbox, "unpack a.png -o -"), format!("{wanted}{body}\n(timeline :fps 25)\n"));

    sandbox.write("b.sjon", format!("(timeline\n  :fps (* 2 5)){body}{document}"));
    sandbox.ok("pack b.sjon --poster none --fps 12.5");
    assert_eq!(text(&sandbox, "unpack b.png -o -"), format!("(timeline\n  :fps 12.5){body}{document}"));
}

#[test]
fn a_rate_travels_beside_the_bytecode_and_a_damaged_one_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", shader("return vec4f(1);")).ok("pack a.sjon --poster none");
    sandbox.ok("pack a.sjon --poster none --fps 25 -o slow.png");
    let load = |name| Program::from_png(&sandbox.read(name)).unwrap();
    assert!(load("slow.png").to_chunk().unwrap() == load("a.png").to_chunk().unwrap());
    assert_eq!([load("a.png").fps(), load("slow.png").fps()], [60.0, 25.0]);

    sandbox.ok("pack slow.png --poster none --minify -o small.png");
    assert_eq!(load("small.png").fps(), 25.0);
    assert!(text(&sandbox, "unpack small.png -o -").contains("(timeline :fps 25)"));
    sandbox.ok("pack a.sjon --poster slow.png -o borrowed.png");
    assert_eq!(load("borrowed.png").fps(), 60.0, "a poster's own rate stays behind");

    let slow = sandbox.read("slow.png");
    for data in [&0_f64.to_le_bytes()[..], &f64::NAN.to_le_bytes(), &1001_f64.to_le_bytes(), &[25]] {
        let error = Program::from_png(&with_data(&slow, b"pnGr", data)).unwrap_err();
        assert!(error.to_string().contains("rate"), "{error}");
    }
}

/// Packs `document` among six images, and checks that what comes back packs to the same file.
fn unpacked_among_tiles(document: &str) -> (String, Vec<String>) {
    let sandbox = Sandbox::new();
    for index in 0..6 {
        let path = sandbox.path(&format!("jane{index}.png"));
        image::RgbImage::from_pixel(2, 2, image::Rgb([index; 3])).save(path).unwrap();
    }
    sandbox.write("a.sjon", document).write("out/.keep", "").ok("pack a.sjon --poster none");
    assert_eq!(sandbox.ok("unpack a.png -o out/b.sjon").stderr, "");
    sandbox.ok("pack out/b.sjon --poster none");
    assert!(sandbox.read("out/b.png") == sandbox.read("a.png"));
    let unpacked = Program::from_png(&sandbox.read("a.png")).unwrap().unpack("b");
    (unpacked.document, unpacked.assets.into_iter().map(|(name, _)| name).collect())
}

const TWO_CHANNELS: &str = r#"(pass-graph (pass :name main
    :glsl "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p) * texture(iChannel1, p); }"
    CHANNELS))"#;

#[test]
fn a_repeat_that_reads_a_series_of_files_stays_a_repeat() {
    let channels = r#"(repeat :index i :count 2 :let [next (+ $i 1)]
      (channel :index $i :file "jane$i.png") (channel :index (+ $i 2) :file "jane$next.png"))"#;
    let document = TWO_CHANNELS.replace("CHANNELS", channels);
    let (unpacked, names) = unpacked_among_tiles(&document);
    assert_eq!(unpacked, document.replace("jane", "b-channel0-file."));
    assert_eq!(names, [0, 1, 2].map(|index| format!("b-channel0-file.{index}.png")));
}

#[test]
fn series_that_cannot_be_told_apart_are_written_out() {
    let sandbox = Sandbox::new();
    image::RgbImage::new(1, 1).save(sandbox.path("jane11.png")).unwrap();
    let channels = r#"(repeat :index i :from 11 :count 1 (channel :index 0 :file "jane$i.png"))
      (repeat :index i :from 1 :count 1 (channel :index 1 :file "jane$i$i.png"))"#;
    sandbox.write("a.sjon", TWO_CHANNELS.replace("CHANNELS", channels)).ok("pack a.sjon --poster none");
    let unpacked = Program::from_png(&sandbox.read("a.png")).unwrap().unpack("b");
    assert_eq!((unpacked.warnings, unpacked.assets.len()), (vec![], 1));
    assert!(!unpacked.document.contains("repeat") && unpacked.document.contains("void mainImage"));
}

#[test]
fn invisible_characters_come_back_with_a_warning() {
    for character in ['\u{202A}', '\u{1b}', '\u{85}', '\u{1A}'] {
        let (sandbox, document) = (Sandbox::new(), WRITTEN.replace("stays", &format!("pasted{character}")));
        sandbox.write("a.sjon", document.replace('\u{85}', "\u{85}//")).ok("pack a.sjon --poster none");
        let warned = sandbox.ok("unpack a.png -o b.sjon").stderr;
        assert!(warned.contains(&format!("U+{:04X}", u32::from(character))), "{warned}");
        assert_eq!(sandbox.read("b.sjon"), sandbox.read("a.sjon"));
    }
}

#[test]
fn a_source_that_is_too_large_to_travel_is_not_dropped_in_silence() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", format!("{WRITTEN}{}", " ".repeat(pngine::limits::SOURCE_BYTES)));
    assert!(sandbox.ok("pack a.sjon --poster none").stderr.contains("the source passes the limit of 16 MiB"));
    assert!(text(&sandbox, "unpack a.png -o -").contains("(render-pipeline"));
}

#[test]
fn a_source_that_cannot_be_read_gives_way_to_the_expanded_forms() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", WRITTEN).ok("pack a.sjon --poster none");
    let (file, expanded) = (sandbox.read("a.png"), text(&sandbox, "unpack a.png --expanded -o -"));
    let cases = [
        (chunk(&vec![b' '; pngine::limits::SOURCE_BYTES + 1]), "limit"),
        // Each hole steps back by 400 bytes, and copies them again.
        (chunk(&[&[0xF8, 0, 0x90, 3][..], &[0xF8, 0x9F, 6, 0x90, 3].repeat(200_000)].concat()), "limit"),
        (chunk(&[0xFA, 9, 0]), "damaged"),
        (chunk(&[0xF9, 0]), "damaged"),
        (chunk(b"\xFD\x00\x01$i\n/../x\n\xF9\x01\xFFa.wgsl\n"), "damaged"),
        (vec![1, 2, 3], "damaged"),
        (vec![4], "newer"),
    ];
    for (data, reason) in cases {
        let ran = sandbox.write("lie.png", with_source(&file, &data)).ok("unpack lie.png -o -");
        assert!(ran.stderr.contains(reason) && ran.stdout == expanded.as_bytes(), "{reason}: {}", ran.stderr);
        sandbox.ok("validate lie.png");
    }
    let planted = chunk(&[WRITTEN.as_bytes(), b"\xFF../run.sh\nrm -r ~"].concat());
    assert!(Program::from_png(&with_source(&file, &planted)).unwrap().unpack("a").assets.is_empty());
}

#[test]
fn a_source_that_is_not_the_program_comes_back_with_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", WRITTEN).ok("pack a.sjon --poster none");
    let cases = [
        (WRITTEN.replace("sin", "cos"), "does not compile to the very program"),
        (WRITTEN.replace("Waves", "Mine"), "the credit"),
        (format!("{WRITTEN}(data :name d :file \"a.sjon\")"), "has errors"),
    ];
    for (other, reason) in cases {
        sandbox.write("other.png", with_source(&sandbox.read("a.png"), &chunk(other.as_bytes())));
        let ran = sandbox.ok("unpack other.png -o -");
        assert!(ran.stderr.contains(reason) && ran.stdout == other.as_bytes(), "{reason}: {}", ran.stderr);
        assert_eq!(text(&sandbox, "unpack other.png --unchecked -o -"), other);
    }
    sandbox.ok("pack a.sjon --poster none --minify -o small.png");
    assert!(sandbox.fails(1, "unpack small.png --unchecked -o -").contains("holds no source"));
}

/// Version 0.2.0 made no setting of the declared value of a GLSL array, for example.
#[test]
fn a_setting_that_only_this_release_makes_changes_nothing_in_the_text() {
    let document = |form: &str, initialiser: &str| {
        format!(
            r#"{form} (uniform :name c :value [(/ 1 2)])
            (pass-graph (pass :name main :glsl "uniform float a = .5, b[2]{initialiser}, c;
              void main() {{ gl_FragColor = vec4(a, b[1], c, 1); }}"))"#
        )
    };
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", document("", "")).ok("pack a.sjon --poster none");
    for written in [document("", " = float[](1., 2.)"), document("(uniform :name b :value [1 2])", "")] {
        let file = with_source(&sandbox.read("a.png"), &chunk(written.as_bytes()));
        let unpacked = Program::from_png(&file).unwrap().unpack("a");
        assert_eq!((unpacked.document, unpacked.warnings), (written, vec![UnpackWarning::OtherProgram]));
    }
}

/// The compiler may come to expand these differently, but their text must stay valid.
#[test]
fn each_stored_source_comes_back_and_compiles() {
    let mut sources = 0;
    for path in ["fixtures/v1", "docs/pieces"].into_iter().flat_map(|folder| files(folder, "png")) {
        match Program::from_png(&std::fs::read(&path).unwrap()).unwrap().unpack_as_written("a") {
            Ok(unpacked) => {
                assert!(unpacked.warnings.iter().all(|it| *it == UnpackWarning::OtherProgram), "{path:?}");
                sources += 1;
            }
            Err(error) => assert_eq!(error, SourceError::Absent, "{path:?}"),
        }
    }
    assert!(sources >= 28, "{sources}");
}

#[test]
fn the_library_packs_what_the_command_does() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", WRITTEN).ok("pack a.sjon -s 4x4");
    let compiled =
        pngine::compile("other.sjon", WRITTEN.as_bytes(), &pngine::Folder::new("."), &Target::default())
            .unwrap();
    assert_eq!(compiled.program.unpack_as_written("a").unwrap_err(), SourceError::Absent);
    let file = sandbox.read("a.png");
    assert!(compiled.program.with_source(&compiled.source, Comments::Omit).embed(&file).unwrap() == file);
}

#[test]
fn an_uncompressed_file_holds_the_same_program() {
    let document =
        b"(data :name d (sphere :segments 100 :rings 100)) (buffer :name b :usage [vertex] :data d)";
    let compiled =
        pngine::compile("a", document, &pngine::Folder::new("."), &Target::default().without_frame())
            .unwrap()
            .program;
    let [small, quick] = [Program::embed, Program::embed_uncompressed]
        .map(|embed| embed(&compiled, &pngine::capture::blank()).unwrap());
    assert!(small.len() < quick.len());
    assert!(Program::from_png(&quick).unwrap().to_chunk().unwrap() == compiled.to_chunk().unwrap());
}

/// The chunk is deflated against an outline of the program, so this fails if that outline changes. Never make
/// the file again.
#[test]
fn a_stored_source_can_still_be_read() {
    for (name, part) in [("lit-cube", "(cube :format ["), ("series", ":code-file \"a-tints.$i.wgsl\"")] {
        let file = std::fs::read(repository(&format!("fixtures/source/{name}.png"))).unwrap();
        let unpacked = Program::from_png(&file).unwrap().unpack_as_written("a").unwrap();
        assert!(unpacked.document.contains(part), "{name}");
    }
}

#[test]
fn the_text_comes_back_though_the_compiler_now_gives_another_program() {
    let sandbox = Sandbox::new();
    let stored = |name| std::fs::read(repository("fixtures/earlier").join(name)).unwrap();
    let warned = sandbox.write("old.png", stored("remainders.png")).ok("unpack old.png").stderr;
    assert!(warned.contains("does not compile to the very program"), "{warned}");
    assert_eq!(sandbox.read("old.sjon"), stored("remainders.sjon"));
    sandbox.ok("render old.png -t 0 -o played.png");
    assert!(sandbox.picture("played.png") == sandbox.picture("old.png"));
}

#[test]
fn a_model_beside_the_image_of_a_channel_comes_back_as_the_same_program() {
    let sandbox = Sandbox::new();
    image::RgbImage::new(1, 1).save(sandbox.path("a.png")).unwrap();
    let model = "(data :name pot (teapot)) (buffer :name indices :usage [index] :index-of pot)
        (data :name part (mesh :file \"a.obj\")) (buffer :name vertices :usage [vertex] :data part)";
    let graph =
        TWO_CHANNELS.replace("CHANNELS", "(repeat :index i :count 2 (channel :index $i :file \"a.png\"))");
    sandbox.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").write("b.sjon", format!("{model}{graph}"));
    sandbox.ok("pack b.sjon --poster none");
    assert_eq!(Program::from_png(&sandbox.read("b.png")).unwrap().unpack("c").warnings, []);
}

#[test]
fn an_image_that_is_read_as_colours_and_as_data_comes_back_as_both() {
    let mut image = Vec::new();
    let mut encoder = png::Encoder::new(&mut image, 1, 1);
    encoder.set_source_gamma(png::ScaledFloat::new(1.0));
    encoder.write_header().unwrap().write_image_data(&[128]).unwrap();
    for (first, second) in [("none", "default"), ("default", "none")] {
        let channel = |index, conversion| {
            format!("(channel :index {index} :file \"a.png\" :color-space-conversion {conversion})")
        };
        let document = TWO_CHANNELS.replace("CHANNELS", &(channel(0, first) + &channel(1, second)));
        let sandbox = Sandbox::new();
        sandbox.write("a.png", &image).write("b.sjon", document).ok("pack b.sjon --poster none");
        assert_eq!(Program::from_png(&sandbox.read("b.png")).unwrap().unpack("c").warnings, []);

        let series = format!(
            r#"(repeat :index i :count 1
              (data :name first$i :file "a$i.png" :color-space-conversion {first})
              (data :name second$i :file "a$i.png" :color-space-conversion {second}))
            (image-bitmap :name one :data first0) (image-bitmap :name two :data second0)"#
        );
        let body = shader("return textureLoad(one, vec2u(), 0) - textureLoad(two, vec2u(), 0);");
        sandbox.write("a0.png", &image).write("b.sjon", series + &body).ok("pack b.sjon --poster none");
        assert_eq!(Program::from_png(&sandbox.read("b.png")).unwrap().unpack("c").warnings, []);
    }
}

#[test]
fn an_earlier_file_with_an_unused_module_keeps_its_text_when_it_is_packed_again() {
    let sandbox = Sandbox::new();
    let stored = |name| std::fs::read(repository("fixtures/source").join(name)).unwrap();
    sandbox.write("old.png", stored("unused-module.png")).ok("pack old.png --poster none -o new.png");
    sandbox.ok("unpack new.png");
    assert_eq!(sandbox.read("new.sjon"), stored("unused-module.sjon"));
}

#[test]
fn what_only_an_unused_module_includes_stays_home() {
    let sandbox = Sandbox::new();
    let document = r#"(snippet :name inner :code-file "inner.wgsl")
      (snippet :name outer :include [inner "named.wgsl"] :code "fn outer() {}")
      (snippet :name shared :code-file "shared.wgsl")
      (shader-module :name draft :file "draft.wgsl" :include [outer shared])
      (pass-graph (pass :name main :include [(repeat :index i :count 1 shared)]
        :code "@fragment fn fs() -> @location(0) vec4f { shared_part(); return vec4f(1); }"))"#;
    for name in ["inner", "named", "shared", "draft"] {
        sandbox.write(&format!("{name}.wgsl"), format!("fn {name}_part() {{}}"));
    }
    sandbox.write("a.sjon", document).ok("pack a.sjon --poster none");
    let unpacked = Program::from_png(&sandbox.read("a.png")).unwrap().unpack("b");
    assert_eq!(unpacked.assets, [("b-shared.wgsl".into(), "fn shared_part() {}".into())]);
    assert_eq!(unpacked.warnings, []);
}
