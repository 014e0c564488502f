//! What cannot be converted is named, and no file makes the reader panic.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::encoder::Operand::*;
use super::encoder::{CANVAS, Encoder, NONE, deflated, png_with};
use super::pieces::*;
use super::{assert_has, convert};
use crate::support::Sandbox;

#[track_caller]
fn assert_refused(file: &[u8], wanted: &str) {
    assert_has(&convert(file).unwrap_err().to_string(), &[wanted]);
}

#[test]
fn other_forms_and_releases_are_named_and_nothing_is_written() {
    let earlier = |after_depth: &[u8]| {
        let mut file = Encoder::default();
        file.define_pass(0).op(0x10, &[V(CANVAS), Raw(&[1, 0]), V(NONE), Raw(after_depth)]).end_pass();
        file.frame(0, "main").run(0).end_frame().png()
    };
    for (file, wanted) in [
        (png_with([1, 1], &[(b"pNGf", &[1, 0, 2])]), "the original pngine's flat form"),
        (earlier(&[]), "the original pngine before its release 3.0.0"),
        (earlier(&[9, 9, 9, 255, 0xC0, 0, 0xFF, 0xFF]), "the original pngine before its release 3.0.0"),
        (png_with([1, 1], &[(b"pNGb", b"other bytecode")]), "the original pngine is damaged"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("old.png", file);
        for verb in ["render old.png -o out.png", "unpack old.png", "import old.png", "html old.png"] {
            assert_has(&sandbox.fails(1, verb), &["old.png", wanted]);
        }
        assert_eq!(sandbox.list(), ["old.png"]);
    }
}

#[test]
fn a_fault_in_the_code_is_named() {
    let refused =
        |more: fn(&mut Encoder) -> &mut Encoder, wanted| assert_refused(&more(&mut teal()).png(), wanted);
    refused(|file| file.op(0x05, &[V(1), Raw(&[0])]), "instruction 0x05");
    refused(|file| file.frame(1, "b").numbers(0x2C, &[0, 0, 0]).end_frame(), "instruction 0x2c");
    refused(|file| file.frame(1, "b").run(9).end_frame(), "pass 9");
    refused(|file| file.frame(1, "b"), "cut short");
    refused(|file| file.buffer(5, 16, UNIFORM), "out of order");
    refused(|file| file.group(1, 0, &[Bound::Texture(0)]), "texture 0 is used before it is created");
    refused(|file| file.op(0x02, &[V(0), Data(&[1, 2, 7, 7, 0x0F, 8, 7, 4])]), "format 0x0f");
    refused(|file| file.render_pipeline(1, "fs", r#""tint":1"#), "unknown member `tint`");
    refused(|file| file.render_pipeline(1, "fs", r#""format":"bc1""#), r#"`format` is "bc1""#);
    refused(|file| file.limit("maxBufferSize", 1 << 40), "`maxBufferSize` of 1099511627776");
    refused(|file| file.timeline(None, 0, &[("lost", 0, 1)]), "the frame `lost`");
}

#[test]
fn a_pool_that_no_document_could_state_is_refused() {
    let mut alone = Encoder::default();
    alone.buffer(0, 16, VERTEX).buffer(1, 16, VERTEX).render_pass(0, CANVAS, [0.0; 4]);
    alone.numbers(0x41, &[0, 0, 2, 0]).numbers(0x14, &[1, 0]).end_pass();
    assert_refused(&alone.png(), "buffer 0 is used both in a pool and alone");

    let mut unequal = Encoder::default();
    unequal.buffer(0, 16, VERTEX).buffer(1, 32, VERTEX);
    unequal.render_pass(0, CANVAS, [0.0; 4]).numbers(0x41, &[0, 0, 2, 0]).end_pass();
    assert_refused(&unequal.png(), "not made of equal copies");

    assert_refused(
        &feedback().frame(1, "b").numbers(0x23, &[1, CANVAS]).end_frame().png(),
        "texture 1 is used both",
    );
}

#[test]
fn a_small_file_cannot_ask_for_much() {
    let bomb = deflated(&vec![0; (128 << 20) + 1]);
    assert_refused(&png_with([1, 1], &[(b"pNGb", &bomb)]), "limit of 128 MiB");

    let mut shaders = Encoder::default();
    shaders.shader(0, &" ".repeat(1 << 20));
    (1..200).for_each(|id| _ = shaders.numbers(0x04, &[id, 0]));
    assert_refused(&shaders.png(), "limit of 128 MiB of shaders and data");

    let mut layouts = Encoder::default();
    layouts.op(0x06, &[V(0), Data(format!("{{}}{}", " ".repeat(1 << 20)).as_bytes())]);
    (1..9).for_each(|id| _ = layouts.numbers(0x06, &[id, 0]));
    assert_refused(&layouts.png(), "limit of 8 MiB of instructions and descriptors");

    let mut modules = Encoder::default();
    (0..1 << 16).for_each(|id| _ = modules.op(0x26, &[V(id), Data(b"")]));
    assert_refused(&modules.png(), "limit of 65535 objects of one kind");

    assert_refused(&teal().timeline(None, 0, &[("main", 0, 1); 1025]).png(), "limit of 1024 scenes");
}

#[test]
fn no_name_in_the_file_can_add_a_form() {
    let name = "a) (data :name secret :file \"key\")\n(b";
    let mut file = teal();
    file.compute_pipeline(1, name).frame(1, name).end_frame();
    let document = convert(&file.png()).unwrap().document;
    assert!(pngine::authoring::paths(&document).is_empty(), "{document}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_payload_is_converted_or_refused(
        has_scenes: bool,
        changes in prop::collection::vec((any::<Index>(), prop_oneof![0..4_u8, any::<u8>()]), 1..4),
    ) {
        let mut file = feedback();
        if has_scenes {
            file.frame(1, "rest").numbers(0x35, &[0]).run(1).end_frame();
            file.timeline(Some(3000), 0, &[("rest", 0, 1000), ("main", 500, 2000)]);
        }
        let mut payload = file.payload();
        for (place, byte) in changes {
            *place.get_mut(&mut payload[4..]) = byte;
        }
        match convert(&payload) {
            Ok(imported) => prop_assert!(imported.document.starts_with("; Converted")),
            Err(error) => prop_assert!(error.to_string().contains("the original pngine"), "{error}"),
        }
    }
}
