//! Each verb opens such a PNG, and none loses it.

use std::collections::HashMap;

use pngine::{LoadError, Program};

use super::encoder::png_with;
use super::pieces::{TEAL, teal};
use super::{assert_has, convert, rendered};
use crate::support::Sandbox;

fn with_old_png() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("old.png", png_with([6, 3], &[(b"pNGb", &teal().chunk())]));
    sandbox
}

#[test]
fn it_is_rendered_at_the_size_of_its_poster() {
    let sandbox = with_old_png();
    sandbox.ok("render old.png -o out.png");
    let picture = sandbox.picture("out.png");
    assert_eq!((picture.dimensions(), picture.get_pixel(5, 2).0), ((6, 3), TEAL));
}

#[test]
fn it_becomes_a_document_a_piece_and_a_page() {
    let sandbox = with_old_png();
    assert_eq!(sandbox.ok("validate old.png --strict").stderr, "");
    assert_has(&String::from_utf8_lossy(&sandbox.ok("inspect old.png").stdout), &["pNGb", "paint-pass"]);
    sandbox.ok("unpack old.png");
    sandbox.ok("import old.png -o imported.sjon");
    assert_eq!(sandbox.read("old.sjon"), sandbox.read("imported.sjon"));
    assert_eq!(sandbox.read("old.sjon"), sandbox.ok("unpack old.png -o -").stdout);

    sandbox.ok("pack old.png -o new.png");
    assert_eq!(sandbox.picture("new.png").get_pixel(0, 0).0, TEAL);
    assert!(Program::from_png(&sandbox.read("new.png")).is_ok());
    sandbox.ok("html old.png");
    let inside = pngine::page::extract(&sandbox.read("old.html")).unwrap();
    assert_eq!(pngine::Png::parse(&inside).unwrap().size(), pngine::Size::new(6, 3));
    for made in ["old.sjon", "old.html"] {
        assert_eq!(rendered(&sandbox, made), TEAL);
    }
}

#[test]
fn it_plays_as_a_layer_and_as_an_input() {
    let sandbox = with_old_png();
    let shown = |form: &str| {
        format!(
            r#"{form} (pass-graph (pass :name main
                :code "@fragment fn fs() -> @location(0) vec4f {{ return textureLoad(old, vec2(0), 0); }}"))"#
        )
    };
    sandbox.write("layer.sjon", shown(r#"(piece :name old :file "old.png")"#));
    sandbox.write("effect.sjon", shown("(input :name old)"));
    sandbox.ok("pack layer.sjon --poster none");
    sandbox.ok("unpack layer.png -o again.sjon");
    sandbox.ok("pack effect.sjon --input old.png --poster none");
    for arguments in ["layer.sjon", "again.sjon", "effect.sjon --input old.png", "effect.png"] {
        assert_eq!(rendered(&sandbox, arguments), TEAL, "{arguments}");
    }
}

#[test]
fn nothing_replaces_it_by_default() {
    let sandbox = with_old_png();
    sandbox.write("flat.png", png_with([1, 1], &[(b"pNGf", b"")]));
    let before = ["old.png", "flat.png"].map(|name| sandbox.read(name));
    sandbox.ok("unpack old.png");
    for command in ["pack old.png", "pack old.png --force", "render old.png -o old.png"] {
        sandbox.fails(1, command);
    }
    for command in ["pack old.sjon", "pack old.sjon -o flat.png", "render old.sjon -o old.png"] {
        assert_has(&sandbox.fails(1, command), &["was packed by the original pngine"]);
    }
    assert_eq!(["old.png", "flat.png"].map(|name| sandbox.read(name)), before);
}

#[test]
fn its_song_is_left_out_with_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("old.png", png_with([1, 1], &[(b"pNGb", &teal().chunk()), (b"pNGa", b"\x01\0not WASM")]));
    for command in ["validate old.png", "unpack old.png", "import old.png -o imported.sjon"] {
        assert_has(&sandbox.ok(command).stderr, &["warning", "song is left out"]);
    }
    assert_has(&String::from_utf8_lossy(&sandbox.read("old.sjon")), &["song is left out"]);
}

#[test]
fn a_payload_may_be_uncompressed_or_a_file_of_its_own() {
    let payload = teal().payload();
    let stored = png_with([1, 1], &[(b"pNGb", &[&[1, 0], &payload[..]].concat())]);
    assert_eq!(convert(&stored).unwrap().document, convert(&teal().png()).unwrap().document);
    assert_eq!(rendered(Sandbox::new().write("old.pngb", payload), "old.pngb"), TEAL);
}

#[test]
fn the_loader_says_how_to_convert_it() {
    let error = Program::from_png(&teal().png()).unwrap_err();
    assert!(matches!(error, LoadError::Original) && error.to_string().contains("pngine pack"));
}

#[test]
fn a_shared_layer_keeps_its_program_and_loses_its_metadata() {
    let file = png_with([1, 1], &[(b"pNGb", &teal().chunk()), (b"tEXt", b"Location\0Fern Lane")]);
    let document = br#"(piece :name old :file "old.png")"#;
    let mut files = HashMap::from([("old.png".into(), file.clone()), ("art.sjon".into(), document.into())]);
    pngine::authoring::strip_files(&mut files, None).unwrap();
    assert!(!String::from_utf8_lossy(&files["old.png"]).contains("Fern Lane"));
    assert_eq!(convert(&files["old.png"]).unwrap().document, convert(&file).unwrap().document);
}
