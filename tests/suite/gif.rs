//! GIFs, and posters that fit a size.

use pngine::Png;

use crate::recording::decode;
use crate::stills::{pngcheck, premultiplied};
use crate::support::{Sandbox, finish, shader};

/// Thousands of colours. The left half stands still, and the right half moves.
const COLOR: &str = "let t = select(0, pngine.time, at.x > 32);
    let color = 0.5 + 0.5 * sin(vec3f(at.x / 9, at.y / 7, (at.x + at.y) / 13) + t * vec3f(5, 7, 9));";

fn sandbox(document: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", document);
    sandbox
}

fn frames(sandbox: &Sandbox, name: &str) -> Vec<Vec<[u8; 4]>> {
    decode(sandbox, name).as_chunks::<4>().0.chunks(64 * 48).map(<[_]>::to_vec).collect()
}

fn mean_error(a: &[Vec<[u8; 4]>], b: &[Vec<[u8; 4]>]) -> f64 {
    let (a, b) = (a.concat().into_flattened(), b.concat().into_flattened());
    assert_eq!(a.len(), b.len());
    a.iter().zip(&b).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

fn left_half_is_still(frames: &[Vec<[u8; 4]>]) -> bool {
    frames.iter().all(|frame| (0..64 * 48).filter(|at| at % 64 < 32).all(|at| frame[at] == frames[0][at]))
}

#[test]
fn a_gif_needs_no_ffmpeg_and_its_still_areas_do_not_shimmer() {
    let sandbox = sandbox(&shader(&format!("{COLOR} return vec4f(color, 1);")));
    finish(sandbox.command("render a.sjon -s 64x48 --duration 1 --fps 10 -o a.gif").env("PATH", ""), 0);
    sandbox.ok("render a.sjon -s 64x48 --duration 1 --fps 10 -o a.apng");
    let gif = frames(&sandbox, "a.gif");
    assert!(left_half_is_still(&gif) && mean_error(&gif, &frames(&sandbox, "a.apng")) < 7.0);
}

#[test]
fn a_gifs_pixels_can_turn_transparent() {
    let hole = "f32(at.x < 32 || at.y > pngine.time * 48)";
    let sandbox = sandbox(&premultiplied(&format!("{COLOR} return vec4f(color, 1) * {hole};")));
    sandbox.ok("render a.sjon -s 64x48 --duration 1 --fps 10 -o a.gif");
    let gif = frames(&sandbox, "a.gif");
    assert!(left_half_is_still(&gif));
    assert_eq!([0, 4, 6, 9].map(|frame| gif[frame][24 * 64 + 50][3]), [255, 255, 0, 0]);
}

#[test]
fn a_gif_keeps_its_length_at_any_rate() {
    let sandbox = sandbox(&shader("return vec4f(fract(pngine.time), 0, 0, 1);"));
    for (rate, count, shortest) in [(30, 60, 3), (24, 48, 4), (60, 100, 2)] {
        sandbox.ok(&format!("render a.sjon -s 2x2 --duration 2 --fps {rate} -o a.gif"));
        let file = sandbox.read("a.gif");
        let frames = gif::Decoder::new(&file[..]).unwrap().into_iter();
        let delays: Vec<_> = frames.map(|frame| frame.unwrap().delay).collect();
        assert_eq!((delays.len(), delays.iter().sum(), delays.iter().min()), (count, 200, Some(&shortest)));
    }
}

#[test]
fn a_poster_gives_up_colours_to_fit_and_keeps_its_program() {
    let document = format!("{COLOR} return vec4f(color + rand3(vec2u(at.xy)) / 32, 1);");
    let sandbox = sandbox(&shader(&document));
    for (length, bytes) in [("", 5000), ("--duration 1 --fps 10", 16_000)] {
        let said = sandbox.ok(&format!("pack a.sjon -s 64x48 {length} -o whole.png --fit 1MB")).stderr;
        assert!(said.contains("whole.png") && said.contains(" kB") && !said.contains("colours"), "{said}");
        let said = sandbox.ok(&format!("pack a.sjon -s 64x48 {length} --fit {bytes}")).stderr;
        let file = sandbox.read("a.png");
        assert!(file.len() <= bytes && said.contains("colours"), "{said}");
        pngcheck(&sandbox, "a.png");
        assert!(Png::parse(&file).unwrap().program().is_ok());
        let fitted = frames(&sandbox, "a.png");
        assert!(left_half_is_still(&fitted) && mean_error(&fitted, &frames(&sandbox, "whole.png")) < 14.0);
    }
    assert!(sandbox.fails(1, "pack a.sjon -s 64x48 --duration 1 --fit 500").contains("500 B"));
}

#[test]
fn a_gradient_does_not_band_and_does_not_shimmer() {
    const WIDTH: usize = 256;

    let body = "return vec4f(at.xy / 256, select(0, pngine.time, at.y > 248), 1);";
    // A frame with alpha has fewer colours, since it leaves room in the palette for those of later frames.
    for (document, colors) in [(shader(body), 256.0_f64), (premultiplied(body), 160.0)] {
        // Each colour stands for a square of the picture. With no dither, red would be wrong by a quarter of that
        // square's side on average. The dither must halve that.
        let most = WIDTH as f64 / colors.sqrt() / 8.0;
        let sandbox = sandbox(&document);
        sandbox.ok("render a.sjon -s 256x256 --duration 0.3 --fps 10 -o a.gif");
        let pixels = decode(&sandbox, "a.gif");
        let frames: Vec<_> =
            pixels.as_chunks::<4>().0.chunks(WIDTH * WIDTH).map(|it| &it[..WIDTH * 240]).collect();
        assert!(frames.iter().all(|frame| *frame == frames[0]));
        let error = |at: usize| f64::from(frames[0][at][0]) - (at % WIDTH) as f64;
        let corners = (0..WIDTH * 238).filter(|at| (32..224).contains(&(at % WIDTH)));
        let errors: Vec<_> =
            corners.map(|at| [0, 1, WIDTH, WIDTH + 1].map(|step| error(at + step))).collect();
        let mean =
            errors.iter().map(|it| it.iter().sum::<f64>().abs() / 4.0).sum::<f64>() / errors.len() as f64;
        assert!(mean < most, "{mean}");
    }
}

#[test]
fn a_render_fits_and_keeps_its_length() {
    let sandbox = sandbox(&shader(&format!("{COLOR} return vec4f(color + rand3(vec2u(at.xy)) / 32, 1);")));
    // Eleven frames cannot be thinned evenly.
    let job = "render a.sjon -s 64x48 --duration 1.1 --fps 10";
    for name in ["a.apng", "a.gif"] {
        let said = sandbox.ok(&format!("{job} --fit 6kB -o {name}")).stderr;
        let bytes = sandbox.read(name).len();
        assert!(
            bytes <= 6000 && said.contains("frames a second") && frames(&sandbox, name).len() < 11,
            "{said}"
        );
        sandbox.ok(&format!("{job} --fit {} -o {name}", bytes - 1));
        assert!(sandbox.read(name).len() < bytes);
        assert!(sandbox.fails(1, &format!("{job} --fit 200 -o no-{name}")).contains("--size"));
    }
    let file = sandbox.read("a.gif");
    assert_eq!(
        gif::Decoder::new(&file[..]).unwrap().into_iter().map(|it| it.unwrap().delay).sum::<u16>(),
        110
    );
    assert_eq!(sandbox.list(), ["a.apng", "a.gif", "a.sjon"]);
}
