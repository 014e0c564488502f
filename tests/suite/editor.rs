//! The editor's features through the library. In each document, `‸` is the cursor.

use std::collections::HashMap;

use pngine::Folder;
use pngine::editor::{CannotRename, Excerpt, Kind, Lines, Position, Project, Symbol};

use crate::support::{counting, files, repository};

const NAME: &str = "art.sjon";

/// Runs `ask` on a document, with the offset of its cursor.
fn at<T>(marked: &str, ask: impl FnOnce(&Project<'_>, usize) -> T) -> T {
    let library = b"// Twice as much.\nfn twice(x: f32) -> f32 { return x * 2; }";
    let files = HashMap::from([("lib.wgsl".into(), library.to_vec())]);
    ask(&Project::new(NAME, &marked.replace('‸', ""), &files), marked.find('‸').unwrap())
}

fn labels(marked: &str) -> Vec<String> {
    at(marked, |project, cursor| {
        project.complete(NAME, cursor).items.into_iter().map(|item| item.label).collect()
    })
}

#[track_caller]
fn assert_offers(marked: &str, wanted: &str, unwanted: &str) {
    let labels = labels(marked);
    let has = |word: &str| labels.iter().any(|label| label == word);
    assert!(
        wanted.split_whitespace().all(has) && !unwanted.split_whitespace().any(has),
        "{marked}: {labels:?}"
    );
}

fn hover(marked: &str) -> String {
    at(marked, |project, cursor| project.hover(NAME, cursor).unwrap_or_else(|| panic!("{marked}")).markdown)
}

/// The text from the start of an excerpt to the end of its line.
fn rest_of_line(project: &Project<'_>, excerpt: &Excerpt) -> String {
    let (_, text) = project.texts().find(|(name, _)| *name == excerpt.file).unwrap();
    text[excerpt.bytes.start..].lines().next().unwrap().into()
}

fn renamed(marked: &str, name: &str) -> Result<String, CannotRename> {
    let mut text = marked.replace('‸', "");
    for (excerpt, new) in at(marked, |project, cursor| project.rename(NAME, cursor, name))?.into_iter().rev()
    {
        text.replace_range(excerpt.bytes, &new);
    }
    Ok(text)
}

/// A graph whose last pass has `code` before its entry point, and `body` inside that.
fn graph(code: &str, body: &str) -> String {
    format!(
        r#"(uniform :name speed :value [1] :range [0 2])
(pass-graph
  (pass :name sky :feedback true :code "@fragment fn fs() -> @location(0) vec4f {{\n return vec4f(1); }}")
  (pass :name main :include ["lib.wgsl"] :code """{code}
    @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{ {body} return at; }}"""))"#
    )
}

fn glsl(code: &str) -> String {
    format!("(pass-graph (pass :name main :glsl \"\"\"{code}\"\"\"))")
}

#[test]
fn forms_keys_and_members_are_offered_where_they_belong() {
    assert_offers("(‸", "buffer pass-graph define", "vertex pass");
    assert_offers("(render-pipeline :name p (fr‸))", "fragment vertex", "frame");
    assert_offers("(bind-group-layout :name l (entry :binding 0 (buffer ‸)))", ":type", ":usage");
    assert_offers("(buffer :name b :‸\n(frame :name f)", ":usage :size", ":name :perform");
    assert_offers("(bind-group :name g (entry :buffer b ‸))", ":binding", ":sampler");
    assert_offers("(buffer :name b :usage [vertex ‸", "index storage", "vertex texture-binding");
    assert_offers("(texture :name t :dimension 2‸)", "2d 3d", "cube");
    assert_offers("(define :name N :value 1) (buffer :size (let [a 1] (* ‸ 2)))", "a N", "");
    assert_offers("(render-pass (repeat :index i (‸)))", "draw repeat", "buffer");
    assert_offers("(queue :name q$i) (frame :perform [(repeat :index i ‸)])", "q$i", ":name");
    assert_offers("(buffer :size (‸))", "ceil lerp", "buffer");
    assert!(labels("(buffer :name b ; ‸\n)").is_empty() && labels("(data :name ‸)").is_empty());

    let completions = at("(buffer :name b :us‸)", |project, cursor| project.complete(NAME, cursor));
    assert_eq!((completions.bytes, completions.items[0].snippet.as_deref()), (16..19, Some(":usage [${1}]")));
}

#[test]
fn the_timeline_keys_and_spans_are_offered_and_explained() {
    assert_offers("(‸", "timeline", "key");
    assert_offers("(timeline ‸)", ":duration :fps :bpm :loop", ":time");
    assert_offers("(uniform :name a :value [0] (‸))", "key repeat", "");
    assert_offers("(uniform :name a :value [0] (key ‸))", ":time :beat :value :ease", ":position");
    assert_offers("(camera :name eye (key ‸))", ":time :beat :position :target :fov :ease", ":value");
    assert_offers("(camera :name eye (key :ease ‸))", "linear smooth hold", "");
    assert_offers("(pass-graph (pass :name a ‸))", ":during", "");
    assert_offers(&graph("", "pngine.‸"), "beat progress", "");
    for (marked, word) in [
        ("(timeline :b‸pm 90)", "minute"),
        ("(uniform :name a :value [0] (k‸ey :time 1 :value [1]))", "value"),
        ("(camera :name eye (key :be‸at 1))", "beats"),
        ("(pass-graph (pass :name a :dur‸ing [0 1]))", "zeros"),
    ] {
        assert!(hover(marked).contains(word), "{}", hover(marked));
    }
}

#[test]
fn only_names_of_the_right_kind_are_offered() {
    let after = |form: &str| counting("1") + "(define :name N :value 1)\n(init :name seed)\n" + form;
    assert_eq!(labels(&after("(render-pass :pipeline ‸)")), ["drawing"]);
    assert_eq!(labels(&after("(render-pass :vertex-buffers [‸")), ["count", "inputs"]);
    assert_eq!(labels(&after("(init :name i :module ‸)")), ["code"]);
    assert_eq!(labels(&after("(buffer :size ‸)")), ["N"]);
    assert_eq!(labels(&after("(render-pipeline (fragment :module code :entry ‸))")), ["fs"]);
    assert_offers(&after("(frame :name other :perform [‸])"), "tick add paint seed", "count drawing");
    assert_offers(&after("(queue (write-buffer :data ‸))"), "pngine-inputs", "count");
}

#[test]
fn a_shader_is_offered_what_is_in_its_scope() {
    let body = "for (var i = 0; i < 2; i++) { let gone = 1; } let near = 1; ‸ let later = 1;";
    let wanted = "near at twice sky prev_sky pngine samp key_down KEY_A noise2 textureLoad vec4f let";
    assert_offers(&graph("", body), wanted, "i gone later x main");
    assert_eq!(labels("(snippet :name s) (buffer :name b) (pass-graph :include [‸])"), ["s"]);
    assert_offers(&(graph("", "eye.‸") + "(camera :name eye)"), "view position", "time");
    assert_offers(&graph("", "pngine.‸"), "time frame", "x");
    assert_offers(&graph("", "pointer.cl‸"), "clickX", "_pad time");
    assert_eq!(labels(&graph("", "params.‸")), ["speed"]);
    let types = "struct Ray { from_: vec3f, hit: Hit } struct Hit { t: f32 } fn cast_() -> array<Ray, 2> {}";
    assert_eq!(labels(&graph(types, "let rays = cast_(); rays[1].hit.‸")), ["t"]);
    assert_offers("(shader-module :name s :code \"\"\"@‸", "vertex group", "fn");
    assert_offers("(shader-module :name s :code \"fn f() { ‸ }\")", "rand sin", "pngine");
    assert!(labels(&graph("// ‸\n", "")).is_empty());

    let code = "#define R iResolution\nstruct S { float a, b; };\nfloat f(S s) { float x, y = 1.; return ";
    assert_offers(&glsl(&format!("{code}‸; }}")), "x y s f R S iTime smoothstep vec3", "a pngine");
    assert_eq!(labels(&glsl(&format!("{code}s.‸; }}"))), ["a", "b"]);
}

#[test]
fn a_hover_gives_the_meaning_and_the_default() {
    for (marked, wanted) in [
        ("(render-pipeline (primitive :cull‸-mode back))", &["left out", "Default: `none`", "`front`"][..]),
        ("(sampler :max-‸anisotropy 4)", &["slanted", "from 1 to 16", "Default: `1`"]),
        ("(buffer ‸:usage [])", &["Required"]),
        ("(buf‸fer)", &["Memory on the GPU", "Needs `:name`, `:usage`"]),
        ("(bind-group-layout (entry (buf‸fer)))", &["binding holds"]),
        ("(buffer :size (cla‸mp 1 2 3))", &["*x lo hi*"]),
        ("(define :name N :value 64) (buffer :size N‸)", &["(define :name N :value 64)"]),
        (&graph("", "tw‸ice(1);"), &["fn twice(x: f32) -> f32\n", "Twice as much"]),
        (&graph("", "ra‸nd(vec2u());"), &["fn rand(seed: vec2u) -> f32", "random"]),
        (&graph("", "pngine.fr‸ame;"), &["u32"]),
        (&glsl("float f(vec2 p) { return 1.; } float g = f‸(x);"), &["float f(vec2 p)\n"]),
        (&graph("// ![a](https://example.com/a.png)\nconst a‸ = 1;", ""), &["\\!\\[a\\]"]),
    ] {
        let hover = hover(marked);
        assert!(wanted.iter().all(|part| hover.contains(part)), "{marked}: {hover}");
    }
}

#[test]
fn a_definition_is_found_across_languages_and_files() {
    let module = "(shader-module :name m :code \"override gain = 1; @compute fn go() {}\")";
    for (marked, wanted) in [
        ("(frame :perform [q‸]) (queue :name q)".into(), "q)"),
        (format!("{module} (compute-pipeline (compute :module m :entry g‸o))"), "go() {}"),
        (format!("{module} (compute-pipeline (compute :module m (constant :name ‸gain)))"), "gain = 1"),
        (graph("", "tw‸ice(1);"), "twice(x: f32)"),
        (graph("", "_ = pr‸ev_sky;"), "sky :feedback"),
        (graph("", "_ = params.sp‸eed;"), "speed :value"),
        (graph("", "").replace("lib.wgsl", "li‸b.wgsl"), "// Twice"),
        (glsl("float a; void f() { for (int a = 0;;) a++; a‸ = 1.; }"), "a; void"),
        (glsl("#define F(a) a‸ * b\nfloat a;"), "a) a * b"),
    ] {
        let found = at(&marked, |project, cursor| {
            Vec::from_iter(project.definitions(NAME, cursor).iter().map(|it| rest_of_line(project, it)))
        });
        assert!(found.len() == 1 && found[0].starts_with(wanted), "{marked}: {found:?}");
    }
}

#[test]
fn renaming_changes_each_mention_and_nothing_that_only_looks_like_one() {
    // `§` is the name that is renamed, from each of its mentions in turn.
    let look = "struct Look { §: f32 } struct Other { gain: f32 } var<uniform> look: Look;";
    for (pattern, old) in [
        (
            "(buffer :name § :size 4 :usage [vertex]) (queue :name q (write-buffer :buffer §)) ; vertex"
                .into(),
            "vertex",
        ),
        ("(define :name § :value 1) (define :name M :value (+ § (let [N §] N)))".into(), "N"),
        (
            counting("1")
                .replace("fn add()", "fn §()")
                .replace("(compute :module code)", "(compute :module code :entry §)"),
            "add",
        ),
        (graph("", "_ = §; _ = prev_§; { let sky = 1; }").replace(":name sky", ":name §"), "sky"),
        (graph(look, "_ = look.§ + Other().gain;").replace(":name speed", ":name §"), "gain"),
        (graph("var<storage> §: f32;", "_ = §;") + "(queue :name q (write-buffer :buffer §))", "shared_"),
        (graph("", "_ = params.§;").replace(":name speed", ":name §"), "speed"),
        (glsl("float §(float f); float §(float f) { return f; } void main() { §(1.); }"), "f"),
        (glsl("float k;\n#define ADD s += §\nvoid main() { float s, § = 1.; ADD; }"), "k"),
        (glsl("float §;\n#define ADD s += §\nvoid f() { float k; }\nvoid main() { float s; ADD; }"), "k"),
        (
            glsl("float §;\n#define K §\n#define L K\nfloat f(float §) { return L; }\nvoid main() { f(K); }"),
            "k",
        ),
        (glsl("#define TWICE(k) k + k\nvoid main() { float § = 1.; gl_FragColor.r = TWICE(§); }"), "k"),
        (
            glsl("void main() {\n#if 1\nfloat § = 1.;\n#else\nfloat § = 2.;\n#endif\ngl_FragColor.r = §; }"),
            "k",
        ),
    ] {
        for (cursor, _) in pattern.match_indices('§') {
            let marked = format!("{}‸{}", &pattern[..cursor], &pattern[cursor..]).replace('§', old);
            assert_eq!(renamed(&marked, "fresh"), Ok(pattern.replace('§', "fresh")), "{marked}");
        }
    }
}

#[test]
fn a_rename_that_would_change_the_program_is_refused() {
    let taken = |name: &str| Err(CannotRename::Taken(name.into()));
    let invalid = |name: &str| Err(CannotRename::Invalid(name.into()));
    assert_eq!(renamed("(buffer :name ‸a) (queue :name b)", "b"), taken("b"));
    assert_eq!(renamed("(buffer :name ‸a)", "auto"), invalid("auto"));
    assert_eq!(renamed("(buffer :name ‸a)", "a) (b"), invalid("a) (b"));
    assert_eq!(renamed("(define :name ‸a :value 1) (buffer :size (let [b 2] (* a b)))", "b"), taken("b"));
    assert_eq!(renamed(&graph("const b = 1;", "let ‸a = 2; _ = b;"), "b"), taken("b"));
    assert_eq!(renamed(&graph("", "let ‸a = 2;"), "a-b"), invalid("a-b"));
    assert_eq!(renamed(&graph("", "_ = ‸sin(1);"), "b"), Err(CannotRename::NotAName));
    let entry_point = graph("", "").replace("fn fs(@", "fn ‸fs(@");
    assert!(matches!(renamed(&entry_point, "paint"), Err(CannotRename::WouldBreak(_))));

    let changed = Err(CannotRename::WouldChange(NAME.into()));
    let pasted = "float k1;\n#define K(n) k##n\nvoid main() { float ‸k1 = 1.; gl_FragColor.r = K(1); }";
    assert_eq!(renamed(&glsl(pasted), "fresh"), changed);
    let input = "uniform float ‸u_time; void main() { gl_FragColor.r = u_time; }";
    assert_eq!(renamed(&glsl(input), "fresh"), changed);
}

#[test]
fn a_rename_is_not_refused_for_the_order_in_which_names_sort() {
    for file in ["pass-mixing.sjon", "pass-runs.sjon"] {
        let folder = repository("fixtures/language");
        let (text, files) = (std::fs::read_to_string(folder.join(file)).unwrap(), Folder::new(folder));
        let project = Project::new(file, &text, &files);
        let storage: Vec<_> = text.match_indices("read_write> ").collect();
        assert!(!storage.is_empty());
        for (at, before) in storage {
            for name in ["aardvark", "zebra"] {
                assert_eq!(project.rename(file, at + before.len(), name).err(), None, "{file}, byte {at}");
            }
        }
    }
}

#[test]
fn the_outline_nests_passes_declarations_and_members() {
    fn names(symbols: &[Symbol]) -> String {
        let name = |it: &Symbol| format!("{}({})", it.name, names(&it.children)).replace("()", "");
        symbols.iter().map(name).collect::<Vec<_>>().join(" ")
    }
    let (document, file) =
        at(&graph("‸struct S { a: f32 }", ""), |it, _| (it.outline(NAME), it.outline("lib.wgsl")));
    assert_eq!(
        (names(&document), names(&file)),
        ("speed pass-graph(sky(fs) main(S(a) fs))".into(), "twice".into())
    );
}

#[test]
fn highlights_reach_into_shaders() {
    let text = "‸(shader-module :name s ; é\n :code \"@id(1) fn f() -> f32; // x\") (data :file \"a;b\")";
    let found = at(text, |project, _| project.highlights(NAME));
    let found: Vec<_> =
        found.into_iter().map(|(bytes, kind)| (&text['‸'.len_utf8()..][bytes], kind)).collect();
    let wanted = [
        ("shader-module", Kind::Form),
        (":name", Kind::Key),
        ("s", Kind::Name),
        ("; é", Kind::Comment),
        (":code", Kind::Key),
        ("@", Kind::Attribute),
        ("id", Kind::Attribute),
        ("1", Kind::Number),
        ("fn", Kind::Keyword),
        ("f", Kind::Function),
        ("f32", Kind::Type),
        ("// x", Kind::Comment),
        ("data", Kind::Form),
        (":file", Kind::Key),
        ("\"a;b\"", Kind::String),
    ];
    assert_eq!(found, wanted);
}

#[test]
fn columns_count_utf16_and_any_line_end() {
    let lines = Lines::new("a🎨é\r\nb\rc\n");
    for (offset, line, column) in [(0, 0, 0), (5, 0, 3), (7, 0, 4), (9, 1, 0), (11, 2, 0), (13, 3, 0)] {
        assert_eq!(lines.position(offset), Position { line, column });
        assert_eq!(lines.offset(Position { line, column }), offset);
    }
    let offsets = [(0, 2), (0, 99), (99, 0)].map(|(line, column)| lines.offset(Position { line, column }));
    assert_eq!(offsets, [1, 7, 13]);
}

#[test]
fn every_feature_copes_with_a_document_that_is_cut_or_torn_anywhere() {
    let mut texts: Vec<_> =
        files("fixtures", "sjon").iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    texts.push(glsl(
        "#define F(a) a /* é */
        struct S { float[2] a, b; } s; float f(in S s) { for (int i;;) return s.a[0]; }",
    ));
    for text in texts {
        for cursor in (1..=12).map(|step| text.floor_char_boundary(text.len() * step / 13)) {
            let torn = text.ceil_char_boundary(cursor + 7);
            for marked in [format!("{}‸", &text[..cursor]), format!("{}‸{}", &text[..cursor], &text[torn..])]
            {
                at(&marked, |project, cursor| {
                    assert!(project.complete(NAME, cursor).bytes.end <= cursor);
                    assert!(project.hover(NAME, cursor).is_none_or(|hover| hover.bytes.start <= cursor));
                    assert!(
                        project
                            .references(NAME, cursor, true)
                            .iter()
                            .all(|it| !rest_of_line(project, it).is_empty())
                    );
                    assert!(project.outline(NAME).iter().all(|it| it.bytes.contains(&it.name_bytes.start)));
                    assert!(
                        project.highlights(NAME).windows(2).all(|pair| pair[0].0.end <= pair[1].0.start),
                        "{marked}"
                    );
                });
            }
        }
    }
}
