//! What a video's pixels become: its matrix, range, depth, alpha, shape and rotation.

use super::*;

const PATCHES: [[u8; 4]; 4] = [[0, 200, 0, 255], [230, 40, 90, 255], [8, 8, 8, 255], [60, 120, 250, 255]];

/// Writes `patches.png`, with one of [`PATCHES`] in each quarter.
fn patches(sandbox: &Sandbox, width: u32, height: u32) {
    let patch = |x, y| image::Rgba(PATCHES[(x * 2 / width + y * 2 / height * 2) as usize]);
    RgbaImage::from_fn(width, height, patch).save(sandbox.path("patches.png")).unwrap();
}

/// The size of the still that `same.sjon` makes of a file, and the colour near each of its corners.
fn corners(sandbox: &Sandbox, name: &str) -> ((u32, u32), [[u8; 4]; 4]) {
    sandbox.ok(&format!("render same.sjon --input {name} -o still.png"));
    let still = sandbox.picture("still.png");
    let (right, bottom) = (still.width() - 4, still.height() - 4);
    (still.dimensions(), [(3, 3), (right, 3), (3, bottom), (right, bottom)].map(|at| still[at].0))
}

#[test]
fn every_matrix_range_depth_and_odd_size_gives_the_same_colours() {
    let sandbox = studio();
    for (size, matrix, range, format, tag) in [
        ((64, 48), "bt709", "tv", "yuv420p", "bt709"),
        ((65, 47), "bt709", "pc", "yuv420p", "bt709"),
        ((64, 48), "bt601", "pc", "yuv422p", "bt470bg"),
        ((1280, 16), "bt601", "tv", "yuv420p", "smpte170m"),
        ((64, 48), "bt601", "tv", "yuv411p", "unknown"),
        ((1280, 16), "bt709", "tv", "yuv420p", "unknown"),
        ((33, 31), "bt709", "tv", "yuv420p10le", "bt709"),
        ((64, 48), "bt2020", "pc", "yuv444p12le", "bt2020nc"),
    ] {
        patches(&sandbox, size.0, size.1);
        let scale = format!("scale=out_color_matrix={matrix}:out_range={range}:flags=accurate_rnd+neighbor");
        let options = format!(
            "-vf {scale},format={format},setparams=colorspace={tag} -color_range {range} -colorspace {tag}"
        );
        ffmpeg(&sandbox, &format!("-i patches.png {options} -c:v ffv1 a.mkv"));
        let (found, colors) = corners(&sandbox, "a.mkv");
        assert_eq!(found, size);
        println!("{options}");
        colors.into_iter().zip(PATCHES).for_each(|(found, wanted)| assert_near(found, wanted, 2));
    }
    for options in ["-c:v mjpeg -q:v 1 a.avi", "-c:v qtrle a.mov", "a.bmp", "a.tiff"] {
        ffmpeg(&sandbox, &format!("-i patches.png {options}"));
        let (_, colors) = corners(&sandbox, options.rsplit(' ').next().unwrap());
        colors.into_iter().zip(PATCHES).for_each(|(found, wanted)| assert_near(found, wanted, 2));
    }
}

#[test]
fn sharp_colours_come_back_from_mp4_to_mp4_with_only_the_encoders_loss() {
    let sandbox = studio();
    // Stripes of chroma one sample wide, which any blur would flatten.
    let stripes = "geq=lum=120:cb='110+36*mod(X,2)':cr='110+36*mod(Y,2)',setparams=colorspace=bt709";
    ffmpeg(
        &sandbox,
        &format!("-f lavfi -i nullsrc=s=64x64:d=0.2,format=yuv420p,{stripes} -colorspace bt709 -qp 0 in.mp4"),
    );
    ffmpeg(&sandbox, "-i in.mp4 -crf 18 plain.mp4");
    sandbox.ok("render same.sjon --input in.mp4 -o out.mp4");
    let planes = |name| ffmpeg(&sandbox, &format!("-i {name} -f rawvideo -"));
    let error = |name| planes(name).iter().zip(planes("in.mp4")).map(|(a, b)| a.abs_diff(b)).max().unwrap();
    assert!(error("out.mp4") <= error("plain.mp4") + 2, "{}", error("out.mp4"));
}

#[test]
fn ten_bits_reach_the_shader() {
    let sandbox = studio();
    ffmpeg(
        &sandbox,
        "-f lavfi -i nullsrc=s=8x2:d=0.1,format=yuv420p10le,geq=lum=64+X:cb=512:cr=512 -c:v ffv1 a.mkv",
    );
    sandbox
        .write("steps.sjon", effect("return c * 876 / 255;"))
        .ok("render steps.sjon --input a.mkv -o a.png");
    let still = sandbox.picture("a.png");
    assert_eq!(Vec::from_iter((0..8).map(|x| still[(x, 0)][1])), Vec::from_iter(0..8));
}

#[test]
fn alpha_arrives_straight() {
    let sandbox = studio();
    RgbaImage::from_pixel(16, 16, image::Rgba([200, 200, 200, 64])).save(sandbox.path("veil.png")).unwrap();
    sandbox.write("alpha.sjon", effect("return vec4f(c.rg, c.a, 1);"));
    for options in [
        "prores_ks -pix_fmt yuva444p10le a.mov",
        "libvpx-vp9 -lossless 1 -pix_fmt yuva420p a.webm",
        "png b.mov",
    ] {
        ffmpeg(&sandbox, &format!("-i veil.png -c:v {options}"));
        sandbox.ok(&format!("render alpha.sjon --input {} -o a.png", options.rsplit(' ').next().unwrap()));
        assert_near(sandbox.picture("a.png")[(8, 8)].0, [200, 200, 64, 255], 2);
    }
}

#[test]
fn a_display_matrix_is_applied_and_does_not_travel() {
    let sandbox = studio();
    patches(&sandbox, 64, 32);
    ffmpeg(&sandbox, "-i patches.png -qp 0 -pix_fmt yuv422p a.mp4");
    let mut file = sandbox.read("a.mp4");
    let matrix = file.windows(4).position(|kind| kind == b"tkhd").unwrap() + 44;
    for ([a, b, c, d], size, order) in [
        ([-1, 0, 0, -1], (64, 32), [3, 2, 1, 0]),
        ([-1, 0, 0, 1], (64, 32), [1, 0, 3, 2]),
        ([0, -1, 1, 0], (32, 64), [1, 3, 0, 2]),
        ([0, 1, 1, 0], (32, 64), [0, 2, 1, 3]),
        ([0, 1, -1, 0], (32, 64), [2, 0, 3, 1]),
    ] {
        file.splice(
            matrix..matrix + 20,
            [a, b, 0, c, d].into_iter().flat_map(|n: i32| (n << 16).to_be_bytes()),
        );
        let (found, colors) = corners(sandbox.write("turned.mp4", &file), "turned.mp4");
        assert_eq!(found, size);
        colors.into_iter().zip(order).for_each(|(found, patch)| assert_near(found, PATCHES[patch], 3));
    }
    sandbox.ok("render same.sjon --input turned.mp4 -o out.mp4");
    assert_eq!(probe(&sandbox, "out.mp4", "v", "stream=width,height"), ["32", "64"]);
    let streams = String::from_utf8(run(&sandbox, "ffprobe", "-show_streams out.mp4")).unwrap();
    assert!(!streams.contains("rotat"), "{streams}");
}

#[test]
fn pixels_are_made_square() {
    let sandbox = studio();
    patches(&sandbox, 48, 36);
    ffmpeg(&sandbox, "-i patches.png -vf setsar=4/3 -qp 0 -pix_fmt yuv420p a.mp4");
    let (size, colors) = corners(&sandbox, "a.mp4");
    assert_eq!(size, (64, 36));
    colors.into_iter().zip(PATCHES).for_each(|(found, wanted)| assert_near(found, wanted, 3));
}

#[test]
fn hdr_is_tone_mapped_and_named() {
    let sandbox = studio();
    // ITU-R BT.2408's levels for 18% grey, at 26 nits, and for diffuse white, at 203. Then comes the peak.
    for (transfer, name, levels) in [("smpte2084", "PQ", [0.38, 0.58]), ("arib-std-b67", "HLG", [0.38, 0.75])]
    {
        let [grey, white] = levels.map(|level: f64| (64.0 + 876.0 * level).round());
        let source = format!(
            "nullsrc=s=6x2:d=0.1,format=yuv444p10le,geq=lum='if(X,if(X-1,940,{white}),{grey})':cb=512:cr=512"
        );
        let tags = format!("setparams=color_trc={transfer}:color_primaries=bt2020:colorspace=bt2020nc");
        // Before version 7, an encoder does not take its tags from the frames.
        let options = format!("-color_trc {transfer} -color_primaries bt2020 -colorspace bt2020nc");
        ffmpeg(&sandbox, &format!("-f lavfi -i {source},{tags} {options} -c:v ffv1 a.mkv"));
        let said = sandbox.ok("render same.sjon --input a.mkv -o a.png").stderr;
        assert!(said.contains(&format!("a.mkv is HDR ({name})")), "{said}");
        for (x, value) in [(0, 100), (1, 225), (2, 255)] {
            assert_near(sandbox.picture("a.png")[(x, 0)].0, [value, value, value, 255], 2);
        }
    }
}

#[test]
fn grey_video_has_its_range_applied() {
    let sandbox = studio();
    for (range, wanted) in [("tv", [0, 128, 255]), ("pc", [16, 126, 235])] {
        sandbox.write("grey.raw", [16_u8, 126, 235]);
        let options = format!("-vf setparams=range={range} -color_range {range} -c:v ffv1");
        ffmpeg(&sandbox, &format!("-f rawvideo -pix_fmt gray -s 3x1 -i grey.raw {options} a.mkv"));
        sandbox.ok("render same.sjon --input a.mkv -o a.png");
        for (found, grey) in sandbox.picture("a.png").pixels().zip(wanted) {
            assert_near(found.0, [grey, grey, grey, 255], 1);
        }
    }
}
