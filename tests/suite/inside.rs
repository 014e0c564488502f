//! Looking inside a piece: `render --show`, `render --probe`, `inspect --run`, and the warning of a flat poster.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_near, repository, shader};

const MAGENTA: [u8; 4] = [255, 0, 255, 255];

/// `seed` has a NaN from draw 3 on, in its left column. `count` counts the draws, in a compute pass with feedback.
const GRAPH: &str = r#"(pass-graph
  (pass :name seed :format rgba32float :code """
    @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
      let nan = bitcast<f32>(0x7fc00000 | pngine.frame);
      return vec4f(select(at.x * 10, nan, pngine.frame >= 3 && at.x < 1), -2.5, 0.5, 1);
    }""")
  (pass :name count :format r32float :scale 0.5 :feedback true :code """
    @compute @workgroup_size(1) fn cs(@builtin(global_invocation_id) id: vec3u) {
      textureStore(screen, id.xy, textureLoad(prev_count, id.xy, 0) + 1);
    }""")
  (pass :name main :code """
    @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
      return textureLoad(seed, vec2u(at.xy), 0) + textureLoad(count, vec2u(), 0) / 8;
    }"""))"#;

fn printed(sandbox: &Sandbox, arguments: &str) -> String {
    String::from_utf8(sandbox.ok(arguments).stdout).unwrap().trim_end().into()
}

fn survey(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_slice(&sandbox.ok(&format!("inspect --run --json {arguments}")).stdout).unwrap()
}

fn graph() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", GRAPH);
    sandbox
}

#[test]
fn a_pass_is_shown_and_probed_in_stills_and_clips() {
    let sandbox = graph();
    assert_eq!(
        printed(&sandbox, "render a.sjon -s 4x4 -t 0.1 --show seed --probe 3,0 -o a.png"),
        "35 -2.5 0.5 1"
    );
    assert_eq!(sandbox.picture("a.png").get_pixel(0, 0).0, MAGENTA);
    assert_near(sandbox.picture("a.png").get_pixel(3, 0).0, [255, 0, 128, 255], 1);
    assert_eq!(printed(&sandbox, "render a.sjon -s 4x4 -t 0.1 --show count --probe 1,1"), "7");
    assert_eq!(
        printed(&sandbox, "render a.sjon -s 4x4 -t 0 --probe 1,1").split(' ').take(2).collect::<String>(),
        "10"
    );

    sandbox.ok("render a.sjon -s 4x4 --fps 10 --duration 0.4 --show seed -o f%d.png");
    let is_magenta = |frame| sandbox.picture(&format!("f{frame}.png")).get_pixel(0, 0).0 == MAGENTA;
    assert_eq!([0, 1, 2, 3].map(is_magenta), [false, false, false, true]);
}

#[test]
fn a_wrong_name_or_place_says_what_there_is() {
    let sandbox = graph();
    let said = sandbox.fails(1, "render a.sjon -s 4x4 --show sed -o a.png");
    assert!(said.contains("`sed`; this piece has `seed`, `main`, `count`"), "{said}");
    assert!(sandbox.fails(1, "render a.sjon -s 4x4 --show count --probe 2,0").contains("picture of 2x2"));
    assert!(sandbox.fails(2, "render a.sjon --show seed").contains("--output"));
    assert!(sandbox.fails(2, "inspect a.sjon -t 2").contains("--run"));
}

#[test]
fn a_survey_has_each_pass_s_values_time_and_first_nan() {
    let found = survey(&graph(), "a.sjon -s 4x4 -t 0.1");
    let passes = found["passes"].as_array().unwrap();
    let column = |key: &str| Value::from_iter(passes.iter().map(|pass| pass[key].clone()));
    assert_eq!(column("name"), json!(["seed", "count__c0", "main"]));
    assert_eq!(column("first_nan"), json!([3, null, 3]));
    assert_eq!(found["source_of_nan"], "seed");
    assert_eq!(
        passes[0]["range"],
        json!({"least": [15.0, -2.5, 0.5, 1.0], "greatest": [35.0, -2.5, 0.5, 1.0]})
    );
    assert_eq!(passes[1]["range"], json!({"least": [7.0], "greatest": [7.0]}));
    assert!(passes.iter().all(|pass| pass["milliseconds"].is_null() == found["milliseconds"].is_null()));
}

#[test]
fn a_nan_is_found_though_an_8_bit_picture_loses_it() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", shader("return vec4f(sqrt(0.04 - pngine.time));"));
    sandbox.write(
        "b.sjon",
        format!("(piece :name inner :file \"a.sjon\") {}", shader("return textureLoad(inner, vec2u(), 0);")),
    );
    let passes = &survey(&sandbox, "b.sjon -s 4x4 -t 0.1")["passes"];
    let row =
        |index: usize| json!([passes[index]["name"], passes[index]["first_nan"], passes[index]["loses_nan"]]);
    assert_eq!([row(0), row(1)], [json!(["inner.main", 3, true]), json!(["main", null, false])]);
}

#[test]
fn a_minified_layer_has_the_names_that_unpack_gives() {
    let sandbox = graph();
    let outer = shader("return textureLoad(inner, vec2u(), 0);");
    sandbox.write("b.sjon", format!("(piece :name inner :file \"a.sjon\") {outer}"));
    assert_eq!(printed(&sandbox, "render b.sjon -s 4x4 -t 0.1 --show inner.count --probe 0,0"), "7");
    assert_eq!(
        printed(&sandbox, "render b.sjon -s 4x4 -t 0 --show inner --probe 1,1").split(' ').next(),
        Some("1")
    );

    sandbox.ok("pack a.sjon --minify --poster none");
    sandbox.ok("pack b.sjon --minify --poster none");
    let source = survey(&sandbox, "a.png -s 4x4 -t 0.1")["source_of_nan"].as_str().unwrap().to_owned();
    assert!(printed(&sandbox, "unpack a.png -o -").contains(&format!(":name {source}")));
    assert_eq!(survey(&sandbox, "b.png -s 4x4 -t 0.1")["source_of_nan"], format!("inner.{source}"));
    let probed = printed(&sandbox, &format!("render b.png -s 4x4 -t 0.1 --show inner.{source} --probe 0,0"));
    assert_eq!(probed, "NaN -2.5 0.5 1");
}

#[test]
fn a_layer_s_pool_is_read_in_the_instance_of_its_own_draw() {
    let sandbox = Sandbox::new();
    let inner = "(texture :name pooled :size [2 2] :format r16float :pool 3 :usage [render-attachment])
        (render-pass :name a (color-attachment :view pooled :load-op clear :store-op store :clear-value [5 0 0 0]))
        (render-pass :name b (color-attachment :view context-current-texture :load-op clear :store-op store))
        (frame :name main :perform [a b])";
    let outer = shader("return textureLoad(late, vec2u(), 0);");
    sandbox
        .write("a.sjon", inner)
        .write("b.sjon", format!("(piece :name late :file \"a.sjon\" :during [0.1 5]) {outer}"));
    assert_eq!(printed(&sandbox, "render b.sjon -s 2x2 --fps 10 -t 0.1 --show late.pooled --probe 0,0"), "5");
}

#[test]
fn a_folder_cannot_be_probed() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.sjon", format!("(input :name photo) {}", shader("return textureLoad(photo, vec2u(), 0);")));
    sandbox.write("photos/a.png", "");
    assert!(sandbox.fails(2, "render a.sjon --input photos --probe 0,0").contains("one image"));
}

#[test]
fn every_kind_of_texture_is_read() {
    let color = |view: &str, more: &str| {
        format!("(color-attachment :view {view} :load-op clear :clear-value [-3 200 0 1] {more})")
    };
    let document = format!(
        "(texture :name whole :size [2 2] :format rg32sint :usage [render-attachment])
        (texture :name samples :size [2 2] :format rgba16float :sample-count 4 :usage [render-attachment])
        (texture :name volume :size [2 2 2] :dimension 3d :format r16float :usage [render-attachment])
        (texture :name stack :size [2 2 3] :format r8uint :usage [render-attachment])
        (texture-view :name top :texture stack :dimension 2d :array-layer-count 1)
        (texture :name row :size [2] :dimension 1d :format rgba8snorm :usage [copy-dst])
        (texture :name deep :size [2 2] :format depth24plus-stencil8 :usage [render-attachment])
        (render-pass :name a {}) (render-pass :name b {}) (render-pass :name c {})
        (render-pass :name d (color-attachment :view top :load-op clear :store-op store :clear-value [51 0 0 0]))
        (render-pass :name e (depth-stencil-attachment :view deep :depth-load-op clear :depth-store-op discard
          :depth-clear-value 1 :stencil-load-op clear :stencil-store-op discard))
        (render-pass :name f {})
        (render-pass :name g (color-attachment :view context-current-texture :load-op clear :store-op store))
        (frame :name main :perform [a b c d e f g])",
        color("whole", ":store-op store"),
        color("samples", ":store-op store"),
        color("volume", ":store-op store :depth-slice 0"),
        color("context-current-texture", ":store-op store"),
    );
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", document);
    for (name, numbers, shown) in [
        ("whole", "-3 200", [0, 200, 0]),
        ("samples", "-3 200 0 1", [0, 255, 0]),
        ("volume", "-3", [0; 3]),
        ("stack", "51", [51; 3]),
        ("row", "0 0 0 0", [0; 3]),
        ("deep", "1", [255; 3]),
        // A later pass clears the canvas again.
        ("f", "0 1 0 1", [0, 255, 0]),
    ] {
        assert_eq!(
            printed(&sandbox, &format!("render a.sjon -s 2x2 --show {name} --probe 1,0 -o a.png")),
            numbers
        );
        assert_eq!(sandbox.picture("a.png").get_pixel(0, 0).0[..3], shown, "{name}");
    }
    let passes = &survey(&sandbox, "a.sjon -s 2x2 -t 0")["passes"];
    assert_eq!(passes[0]["range"], json!({"least": [-3, 200], "greatest": [-3, 200]}));
    assert_eq!(passes[2]["range"], json!({"least": [-3.0], "greatest": [0.0]}));
    assert_eq!(passes[4]["range"], Value::Null);
}

#[test]
fn looking_changes_no_picture() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", std::fs::read(repository("fixtures/coral.sjon")).unwrap());
    sandbox.ok("render a.sjon -s 32x32 -t 0.1 -o plain.png");
    sandbox.ok("render a.sjon -s 32x32 -t 0.1 --show main -o shown.png");
    assert!(sandbox.picture("plain.png") == sandbox.picture("shown.png"));
}

#[test]
fn the_manual_leads_from_a_black_picture_to_its_nan() {
    let manual = std::fs::read_to_string(repository("docs/inside.md")).unwrap();
    let block = |language: &str| manual.split(&format!("```{language}\n")).nth(1)?.split("```").next();
    let sandbox = Sandbox::new();
    let said = sandbox.write("pond.sjon", block("sjon").unwrap()).ok("pack pond.sjon").stderr;
    assert!(
        said.contains("one flat colour, #000000") && said.contains("`pngine inspect --run pond.sjon`"),
        "{said}"
    );

    // A comment is a part of what the command above it prints.
    let mut output = String::new();
    for line in block("sh").unwrap().lines() {
        match line.strip_prefix("# ") {
            Some(wanted) => assert!(output.contains(wanted), "{output}"),
            None => output = printed(&sandbox, line.strip_prefix("pngine ").unwrap()),
        }
    }
    let light = sandbox.picture("light.png");
    assert!(light.get_pixel(0, 0).0 == MAGENTA && light.get_pixel(256, 256).0 != MAGENTA);
    assert_eq!(sandbox.ok("pack pond.sjon -t 0.2").stderr, "");
}

#[test]
fn a_film_is_run_to_its_end_and_the_advice_names_the_moment_of_its_nan() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", format!("(timeline :fps 1.5 :duration 3) {GRAPH}"));
    let table = printed(&sandbox, "inspect --run a.sjon -s 4x4");
    assert!(table.contains("(draw 4)") && table.contains("`pngine render --show seed -t 2`"), "{table}");
}
