//! Generated pieces that mix features, held to the four promises that cross them all:
//!
//! - the author's text comes back;
//! - the poster is what the file then plays;
//! - nothing travels that was not meant to;
//! - both players draw the same.
//!
//! Every new feature joins the generator, which starts in `piece`. [`seeds`] says how to make a long run.

mod graph;
mod imports;
mod media;
mod pictures;
mod piece;
mod resources;
mod timing;

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};

use pngine::Program;
use serde_json::json;

use self::piece::{HEIGHT, Piece, WIDTH, without_paths};
use crate::browser::BrowserScript;
use crate::privacy::{holds_secret, tells};
use crate::seeds::seeds;
use crate::support::{RgbaImage, Sandbox};

const QUICK_SEEDS: u64 = 24;

#[test]
fn generated_pieces_keep_the_four_promises() {
    let mut browser = BrowserScript::start("draw-stills.js");
    let (mut count, mut broken) = (0, Vec::new());
    for seed in seeds(QUICK_SEEDS) {
        let (piece, sandbox) = (Piece::generate(seed), Sandbox::new());
        let check = AssertUnwindSafe(|| {
            piece.save(&sandbox);
            sandbox.ok(&format!("pack art.sjon {}", piece.pack_flags()));
            assert_text_comes_back(&piece, &sandbox);
            assert_poster_is_what_plays(&piece, &sandbox);
            assert_nothing_private_travels(&piece, &sandbox);
            assert_browser_draws_the_poster(&piece, &sandbox, &mut browser);
        });
        if panic::catch_unwind(check).is_err() {
            println!("seed {seed}, `pack art.sjon {}`, in {:?}", piece.pack_flags(), sandbox.keep());
            broken.push(seed);
        }
        count += 1;
    }
    println!("{count} pieces, of which {} broke a promise", broken.len());
    assert_eq!(broken, [0; 0]);
}

#[test]
fn the_quick_seeds_use_every_feature_with_every_other() {
    let features = [
        "(repeat",
        ":glsl",
        ":code",
        "(snippet",
        "(audio",
        "(mesh",
        "(camera",
        ":range",
        ":widget button",
        "(image-bitmap",
        "prev_",
        "@compute",
        "(input",
        "(piece",
        "(feed",
        ":bpm",
        "(key",
        // Only the key of a camera has a target, and only a pass works out its span.
        ":target",
        ":during [(",
    ];
    let mut pairs = BTreeSet::new();
    for document in (0..QUICK_SEEDS).map(|seed| Piece::generate(seed).document()) {
        let used: Vec<_> = features.into_iter().filter(|feature| document.contains(feature)).collect();
        pairs.extend(used.iter().flat_map(|a| used.iter().map(move |b| (*a, *b))));
    }
    let every_pair = features.iter().flat_map(|a| features.iter().map(move |b| (*a, *b)));
    assert_eq!(Vec::from_iter(every_pair.filter(|pair| !pairs.contains(pair))), []);
}

/// Leaves the unpacked files in `again/`.
fn assert_text_comes_back(piece: &Piece, sandbox: &Sandbox) {
    sandbox.write("again/.keep", "");
    assert_eq!(sandbox.ok("unpack art.png -o again/again.sjon").stderr, "");
    let document = without_paths(&String::from_utf8(sandbox.read("again/again.sjon")).unwrap());
    let mut rest = document.as_str();
    for form in piece.forms_that_come_back() {
        rest = rest.split_once(&form).unwrap_or_else(|| panic!("this did not come back:\n{form}")).1;
    }

    let assets = Program::from_png(&sandbox.read("art.png")).unwrap().unpack("again").assets;
    let texts: Vec<_> =
        assets.iter().map(|(_, bytes)| without_paths(&String::from_utf8_lossy(bytes))).collect();
    for file in piece.files_that_come_back() {
        assert!(texts.contains(&file), "this did not come back:\n{file}");
    }

    // What was set is now in the document, so it needs no flags to give the same program.
    sandbox.ok("pack again/again.sjon --poster none");
    let [again, first] =
        ["again/again.png", "art.png"].map(|name| Program::from_png(&sandbox.read(name)).unwrap());
    assert!(again.to_chunk().unwrap() == first.to_chunk().unwrap(), "the unpacked text is another program");
    assert_eq!(again.fps(), first.fps());
}

/// Leaves the minified piece in `small.png`, and the page in `art.html`.
fn assert_poster_is_what_plays(piece: &Piece, sandbox: &Sandbox) {
    let (poster, time) = (sandbox.picture("art.png"), piece.time());
    sandbox.ok("html art.png");
    sandbox.ok("pack art.png --minify --poster art.png -o small.png");
    sandbox.write("expanded/.keep", "").ok("unpack art.png --expanded -o expanded/expanded.sjon");
    let size = format!("-s {WIDTH}x{HEIGHT}");
    // The minifier may reorder arithmetic.
    for (input, flags, tolerance) in [
        ("art.png", "", 0),
        ("art.html", "", 0),
        ("expanded/expanded.sjon", &size, 0),
        ("small.png", "", 2),
        ("small.png", "--shading compute", 2),
    ] {
        sandbox.ok(&format!("render {input} {flags} -t {time} -o played.png --force"));
        assert_eq!(
            differing(&poster, &sandbox.picture("played.png"), tolerance),
            0,
            "{input} {flags} is not its poster"
        );
    }
    let colors: BTreeSet<_> = poster.pixels().map(|pixel| pixel.0).collect();
    assert!(colors.len() > 2, "a flat poster would show no difference");
}

fn assert_nothing_private_travels(piece: &Piece, sandbox: &Sandbox) {
    let page = pngine::page::extract(&sandbox.read("art.html")).unwrap();
    for (name, packed) in
        [("PNG", sandbox.read("art.png")), ("small PNG", sandbox.read("small.png")), ("page", page)]
    {
        assert!(!tells(&packed), "the {name} holds the secret");
    }
    let mut outputs = vec!["art.html"];
    if let Some(song) = &piece.song {
        sandbox.ok(&format!("render art.sjon --audio {song} -s 16x16 --duration 0.5 --fps 4 -o film.mp4"));
        outputs.push("film.mp4");
    }
    for name in outputs {
        assert!(!holds_secret(&sandbox.read(name)), "{name} holds the secret");
    }
}

fn assert_browser_draws_the_poster(piece: &Piece, sandbox: &Sandbox, browser: &mut BrowserScript) {
    let poster = sandbox.picture("art.png");
    let still = json!({"width": WIDTH, "height": HEIGHT, "last": piece.last_draw, "fps": piece.fps()});
    for name in ["art.png", "small.png"] {
        let bytes = browser.ask(&json!({"path": sandbox.path(name), "still": still})).unwrap();
        let drawn = RgbaImage::from_raw(WIDTH, HEIGHT, serde_json::from_value(bytes).unwrap()).unwrap();
        drawn.save(sandbox.path("browser.png")).unwrap();
        // Drivers filter with different precision, and may disagree on the pixels at the edge of a model.
        let allowed = if piece.has_model { poster.pixels().len() / 50 } else { 0 };
        let found = differing(&poster, &drawn, 6);
        assert!(found <= allowed, "the browser draws {found} pixels of {name} otherwise");
    }
}

/// How many pixels differ by more than `tolerance` in a channel.
fn differing(a: &RgbaImage, b: &RgbaImage, tolerance: u8) -> usize {
    assert_eq!(a.dimensions(), b.dimensions());
    let differs =
        |(a, b): &(&image::Rgba<u8>, &image::Rgba<u8>)| (0..4).any(|c| a[c].abs_diff(b[c]) > tolerance);
    a.pixels().zip(b.pixels()).filter(differs).count()
}
