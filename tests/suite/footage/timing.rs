//! Which frame each draw sees, and when each frame of the output is shown.

use super::*;

/// The second at which each frame starts, counted from the first.
fn times(sandbox: &Sandbox, name: &str) -> Vec<f64> {
    let starts = probe(sandbox, name, "v", "frame=best_effort_timestamp_time");
    let times: Vec<f64> = starts.iter().map(|time| time.parse().unwrap()).collect();
    times.iter().map(|time| time - times[0]).collect()
}

#[track_caller]
fn assert_times(found: &[f64], wanted: &[f64], tolerance: f64) {
    let is_near = found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() <= tolerance);
    assert!(found.len() == wanted.len() && is_near, "found {found:?}, wanted {wanted:?}");
}

/// Writes `vfr.mp4`, which has only some frames of 30 a second, and returns their numbers.
fn variable(sandbox: &Sandbox) -> Vec<u32> {
    let select = "select='not(between(n,3,4)+eq(n,9)+between(n,14,29))'";
    ffmpeg(sandbox, &format!("{},{select} -vsync passthrough {H264} vfr.mp4", counter("30", 36)));
    (0..36).filter(|n| !matches!(n, 3..=4 | 9 | 14..=29)).collect()
}

#[test]
fn every_frame_comes_back_once_at_the_exact_rate_from_any_container() {
    let sandbox = studio();
    for (name, options) in [
        ("a.mp4", H264),
        ("a.mkv", H264),
        ("a.ts", H264),
        ("a.avi", H264),
        ("a.h264", H264),
        ("late.mov", &format!("{H264} -output_ts_offset 7.5")),
        ("a.y4m", "-pix_fmt yuv420p"),
        ("a.apng", ""),
    ] {
        ffmpeg(&sandbox, &format!("{} {options} {name}", counter("30000/1001", 40)));
        assert_eq!(sandbox.ok(&format!("render same.sjon --input {name} -o out.mp4")).stderr, "", "{name}");
        assert_eq!(numbers(&sandbox, "out.mp4"), Vec::from_iter(0..40), "{name}");
        let stream = probe(&sandbox, "out.mp4", "v", "stream=width,height,r_frame_rate,avg_frame_rate");
        assert_eq!(stream, ["32", "16", "30000/1001", "30000/1001"], "{name}");
    }
}

#[test]
fn a_variable_rate_keeps_each_frame_at_its_own_time() {
    let sandbox = studio();
    let kept = variable(&sandbox);
    let wanted: Vec<_> = kept.iter().map(|n| f64::from(*n) / 30.0).collect();
    for (name, tolerance) in [("a.mp4", 2e-5), ("a.webm", 1e-3), ("a.apng", 1e-3), ("a.gif", 6e-3)] {
        assert_eq!(sandbox.ok(&format!("render same.sjon --input vfr.mp4 -o {name}")).stderr, "");
        assert_eq!(numbers(&sandbox, name), kept, "{name}");
        assert_times(&times(&sandbox, name), &wanted, tolerance);
    }
    // A GIF of pngine's ends with a comment, which is no frame.
    sandbox.ok("render same.sjon --input a.gif -o again.apng");
    assert_eq!(numbers(&sandbox, "again.apng"), kept);
    let length: f64 = probe(&sandbox, "a.mp4", "v", "format=duration")[0].parse().unwrap();
    assert!((length - 1.2).abs() < 2e-3, "{length}");

    sandbox.write("clock.sjon", effect("return vec4f(vec3f(pngine.time * 180 / 255), 1);"));
    sandbox.ok("render clock.sjon --input vfr.mp4 -o clock.apng");
    assert_eq!(numbers(&sandbox, "clock.apng"), kept);
}

#[test]
fn at_another_rate_a_draw_sees_the_frame_that_is_showing() {
    let sandbox = studio();
    let kept = variable(&sandbox);
    sandbox.ok("render same.sjon --input vfr.mp4 --fps 20 -o a.apng");
    let showing = |draw: u32| *kept.iter().rfind(|n| 2 * **n <= 3 * draw).unwrap();
    assert_eq!(numbers(&sandbox, "a.apng"), Vec::from_iter((0..24).map(showing)));
    sandbox.ok("render same.sjon --input vfr.mp4 -t 0.9 -o a.png");
    assert_eq!(number_of(sandbox.picture("a.png")[(0, 0)][0]), 13);
}

#[test]
fn a_clip_may_start_anywhere_and_holds_the_last_frame() {
    let sandbox = studio();
    for name in ["a.mp4", "a.mkv", "a.ts", "a.avi", "a.h264"] {
        ffmpeg(&sandbox, &format!("{} {H264} {name}", counter("2", 40)));
        sandbox.ok(&format!("render same.sjon --input {name} -t 17.5 --duration 4 -o a.apng"));
        assert_eq!(numbers(&sandbox, "a.apng"), [35, 36, 37, 38, 39, 39, 39, 39], "{name}");
    }
    sandbox.ok("render same.sjon --input a.mp4 -t 14 --every 4 -o f%02d.png");
    let frames = ["f07.png", "f08.png", "f09.png"].map(|name| number_of(sandbox.picture(name)[(0, 0)][0]));
    assert_eq!(frames, [28, 32, 36]);
    sandbox.ok("render same.sjon --input a.mp4 -t 99 -s 7x5 --supersample 2 --motion-blur 3 -o a.png");
    let still = sandbox.picture("a.png");
    assert_eq!((still.dimensions(), number_of(still[(3, 3)][0])), ((7, 5), 39));
    assert!(sandbox.fails(2, "render same.sjon --input a.mp4 -t 99 -o b.mp4").contains("ends at 20.000 s"));
}

#[test]
fn frames_that_an_edit_list_hides_stay_hidden() {
    let sandbox = studio();
    ffmpeg(&sandbox, &format!("{} {H264} whole.mp4", counter("10", 30)));
    ffmpeg(&sandbox, "-ss 1.1 -i whole.mp4 -c copy cut.mp4");
    sandbox.ok("render same.sjon --input cut.mp4 -o a.apng");
    assert_eq!(numbers(&sandbox, "a.apng"), Vec::from_iter(11..30));
}

#[test]
fn a_video_that_was_cut_between_key_frames_is_not_taken_for_damaged() {
    let sandbox = studio();
    let open_groups = "-x264-params open-gop=1:scenecut=0:b-adapt=0:repeat-headers=1";
    ffmpeg(&sandbox, &format!("{} {H264} {open_groups} whole.ts", counter("10", 40)));
    ffmpeg(&sandbox, "-i whole.ts -c copy whole.mp4");
    ffmpeg(&sandbox, "-ss 1 -i whole.mp4 -c copy cut.mkv");
    let whole = sandbox.read("whole.ts");
    sandbox.write("cut.ts", &whole[whole.len() / 188 / 4 * 188..]);
    for name in ["cut.mkv", "cut.ts"] {
        sandbox.ok(&format!("render same.sjon --input {name} -o a.apng"));
        let found = numbers(&sandbox, "a.apng");
        assert!([8, 16].contains(&found[0]) && found == Vec::from_iter(found[0]..40), "{name}: {found:?}");
    }
}

#[test]
fn a_piece_with_state_sees_every_frame_before_its_still() {
    let sandbox = studio();
    ffmpeg(&sandbox, &format!("{} -c:v ffv1 a.mkv", counter("10", 12)));
    sandbox.write("sum.sjon", SUM).ok("render sum.sjon --input a.mkv -t 0.8 -o a.png");
    assert_near(sandbox.picture("a.png")[(0, 0)].0, [216, 216, 216, 255], 1);
}

#[test]
fn a_gif_and_numbered_images_play_as_videos() {
    let sandbox = studio();
    ffmpeg(&sandbox, &format!("{} -start_number 7 in%03d.png", counter("25", 12)));
    ffmpeg(&sandbox, &format!("{},split[a][b];[a]palettegen[p];[b][p]paletteuse in.gif", counter("25", 12)));
    for (flags, rate) in [("in.gif", "25/1"), ("in%03d.png", "30/1"), ("in%03d.png --fps 12", "12/1")] {
        sandbox.ok(&format!("render same.sjon --input {flags} -o a.mp4"));
        assert_eq!(numbers(&sandbox, "a.mp4"), Vec::from_iter(0..12), "{flags}");
        assert_eq!(probe(&sandbox, "a.mp4", "v", "stream=r_frame_rate"), [rate]);
    }
    std::fs::remove_file(sandbox.path("in010.png")).unwrap();
    assert!(
        sandbox.fails(1, "render same.sjon --input in%03d.png -o b.mp4").contains("in010.png is missing")
    );
}

#[test]
fn a_last_frame_that_is_held_keeps_its_length() {
    let sandbox = studio();
    if !String::from_utf8_lossy(&ffmpeg(&sandbox, "-h long")).contains("\n-fps_mode") {
        return;
    }
    let palette = "split[a][b];[a]palettegen[p];[b][p]paletteuse";
    ffmpeg(&sandbox, &format!("{},{palette} -final_delay 300 in.gif", counter("4", 6)));
    for name in ["a.mp4", "a.webm"] {
        assert_eq!(sandbox.ok(&format!("render same.sjon --input in.gif -o {name}")).stderr, "");
        assert_eq!(numbers(&sandbox, name), Vec::from_iter(0..6), "{name}");
        assert_eq!(probe(&sandbox, name, "v", "format=duration"), ["4.250000"], "{name}");
    }
}

#[test]
fn the_frames_that_an_avi_has_dropped_leave_their_gaps() {
    let sandbox = studio();
    let select = "select='not(between(n,3,4)+between(n,9,15))'";
    ffmpeg(&sandbox, &format!("{},{select} -vsync passthrough {H264} -bf 0 a.avi", counter("10", 20)));
    sandbox.ok("render same.sjon --input a.avi -o a.mp4");
    let kept = [0, 1, 2, 5, 6, 7, 8, 16, 17, 18, 19];
    assert_eq!(numbers(&sandbox, "a.mp4"), kept);
    assert_times(&times(&sandbox, "a.mp4"), &kept.map(|n| f64::from(n) / 10.0), 2e-5);
}

#[test]
fn streams_that_were_joined_are_refused_until_their_clock_is_mended() {
    let sandbox = studio();
    ffmpeg(&sandbox, &format!("{0} {H264} a.ts {H264} -output_ts_offset 3600 late.ts", counter("10", 12)));
    for second in ["a.ts", "late.ts"] {
        sandbox.write("two.ts", [sandbox.read("a.ts"), sandbox.read(second)].concat());
        let said = sandbox.fails(1, "render same.sjon --input two.ts -o a.apng");
        assert!(said.contains("clock jumps after 1.1 s"), "{said}");
        ffmpeg(&sandbox, "-i two.ts -c copy whole.mkv");
        sandbox.ok("render same.sjon --input whole.mkv -o a.apng");
        assert_eq!(numbers(&sandbox, "a.apng"), Vec::from_iter((0..12).chain(0..12)));
    }
}

#[test]
fn no_frame_is_doubled_at_the_end_or_where_two_parts_meet() {
    let sandbox = studio();
    ffmpeg(&sandbox, &format!("{} {H264} a.mp4", counter("25", 16)));
    sandbox.ok("render same.sjon --input a.mp4 -t 0.5 -o a.apng");
    assert_eq!(numbers(&sandbox, "a.apng"), [13, 14, 15]);

    let kept = variable(&sandbox);
    let part = |flags: &str| {
        sandbox.ok(&format!("render same.sjon --input vfr.mp4 --every 2 {flags} -o a.apng"));
        numbers(&sandbox, "a.apng")
    };
    assert_eq!(
        [part("--duration 0.3"), part("-t 0.3")].concat(),
        Vec::from_iter(kept.into_iter().step_by(2))
    );
}
