//! A video's sound, and the metadata that must not come with it.

use super::*;

/// ffmpeg's input of two seconds of sound, which is silent but for a tone from 1 s to 1.2 s.
const BEEP: &str = "-f lavfi -i aevalsrc='between(t,1,1.2)*sin(2*PI*1000*t)/2':d=2:s=48000";

/// The left channel at 8,000 samples a second, from time 0.
fn samples(sandbox: &Sandbox, name: &str) -> Vec<f32> {
    let bytes =
        ffmpeg(sandbox, &format!("-i {name} -af aresample=8000:first_pts=0,pan=mono|c0=c0 -f f32le -"));
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}

#[track_caller]
fn assert_beeps_at(sandbox: &Sandbox, name: &str, wanted: f64) {
    let found = samples(sandbox, name).iter().position(|sample| *sample > 0.3).unwrap() as f64 / 8000.0;
    // Some versions of ffmpeg move a WebM by the 6.5 ms with which Opus starts.
    let tolerance = if name.ends_with(".webm") { 0.01 } else { 0.004 };
    assert!((found - wanted).abs() < tolerance, "{name} beeps at {found}, not {wanted}");
}

#[test]
fn whole_aac_is_copied_and_any_other_sound_stays_in_step() {
    let sandbox = studio();
    let video = counter("10", 20);
    ffmpeg(&sandbox, &format!("{video} {BEEP} {H264} a.mp4"));
    sandbox.ok("render same.sjon --input a.mp4 -o out.mp4");
    let packets = |name| ffmpeg(&sandbox, &format!("-i {name} -map 0:a -c copy -f adts -"));
    assert!(packets("out.mp4") == packets("a.mp4"));
    assert_beeps_at(&sandbox, "out.mp4", 1.0);

    ffmpeg(&sandbox, &format!("{video} {BEEP} {H264} -c:a aac a.ts"));
    ffmpeg(&sandbox, &format!("{video} -itsoffset 0.3 {BEEP} {H264} -c:a flac late.mkv"));
    ffmpeg(&sandbox, &format!("-itsoffset 0.4 {video} {BEEP} -vsync passthrough {H264} -c:a flac early.mkv"));
    for (flags, output, time) in [
        ("a.mp4", "out.webm", 1.0),
        ("a.mp4", "out.wav", 1.0),
        ("a.mp4 -t 0.5", "out.mp4", 0.5),
        ("a.ts", "out.mp4", 1.0),
        ("late.mkv", "out.mp4", 1.3),
        ("late.mkv -t 1.2", "out.mp4", 0.1),
        ("early.mkv", "out.mp4", 0.6),
    ] {
        assert_eq!(sandbox.ok(&format!("render same.sjon --input {flags} -o {output}")).stderr, "");
        assert_beeps_at(&sandbox, output, time);
    }
}

#[test]
fn silence_follows_the_end_of_the_video() {
    let sandbox = studio();
    ffmpeg(&sandbox, &format!("{} -f lavfi -i sine=d=3 {H264} a.mp4", counter("10", 10)));
    for (flags, heard) in [("--duration 2", 8000), ("-t 30 --duration 2", 0)] {
        sandbox.ok(&format!("render same.sjon --input a.mp4 {flags} -o out.mp4"));
        let samples = samples(&sandbox, "out.mp4");
        let last = samples.iter().rposition(|sample| sample.abs() > 0.05).unwrap_or(0);
        assert!(
            last.abs_diff(heard) < 40 && samples.len().abs_diff(16_000) < 200,
            "{last} of {}",
            samples.len()
        );
    }
}

#[test]
fn it_is_mixed_with_the_pieces_own_unless_a_flag_replaces_it() {
    let sandbox = studio();
    ffmpeg(&sandbox, &format!("{} {BEEP} {H264} -c:a flac a.mkv", counter("10", 20)));
    let hum =
        "(audio :name hum :code \"fn sound(sample: u32, time: f32) -> vec2f { return vec2f(0.125); }\")";
    sandbox.write("hum.sjon", effect("return c;") + hum).ok("render hum.sjon --input a.mkv -o out.wav");
    let mixed = samples(&sandbox, "out.wav");
    let peak = mixed[8400..9200].iter().copied().fold(0.0, f32::max);
    assert!(
        mixed.len() == 16_000 && (mixed[4000] - 0.125).abs() < 0.01 && (peak - 0.625).abs() < 0.01,
        "{peak}"
    );
    sandbox.ok("render hum.sjon --input a.mkv -o out.mp4");
    assert_beeps_at(&sandbox, "out.mp4", 1.0);

    ffmpeg(&sandbox, &format!("{BEEP} -ss 0.75 other.wav"));
    for document in ["same.sjon", "hum.sjon"] {
        sandbox.ok(&format!("render {document} --input a.mkv --audio other.wav --duration 1.2 -o out.mp4"));
        assert_beeps_at(&sandbox, "out.mp4", 0.25);
        assert!(samples(&sandbox, "out.mp4")[8000..].iter().all(|sample| sample.abs() < 0.05));
    }
}

#[test]
fn the_default_track_is_taken_and_no_metadata_or_cover_art_travels() {
    let sandbox = studio();
    flat(8, 8, [255, 0, 0]).save(sandbox.path("cover.png")).unwrap();
    sandbox
        .write("tags", ";FFMETADATA1\ntitle=SECRET\n[CHAPTER]\nTIMEBASE=1/1\nSTART=0\nEND=1\ntitle=SECRET\n");
    let inputs = format!("{} -f lavfi -i anullsrc=d=2 {BEEP} -i cover.png -i tags", counter("10", 20));
    let streams = "-map 0 -map 1 -map 2 -map 3 -c:v:0 libx264 -pix_fmt:v:0 yuv420p -c:v:1 png \
                   -disposition:v:1 attached_pic -disposition:a:0 0 -disposition:a:1 default";
    let tags = "-map_metadata 4 -metadata location=+48.8577+002.2950/ -metadata creation_time=2031-05-04T18:30:00 \
                -metadata:s handler_name=SECRET -metadata:s language=fin";
    ffmpeg(&sandbox, &format!("{inputs} {streams} {tags} a.mp4"));
    for name in ["out.mp4", "out.webm"] {
        let said = sandbox.ok(&format!("render same.sjon --input a.mp4 -o {name}")).stderr;
        assert!(said.contains("2 sound tracks"), "{said}");
        assert_beeps_at(&sandbox, name, 1.0);
        assert_eq!(numbers(&sandbox, name), Vec::from_iter(0..20));
        let all = run(&sandbox, "ffprobe", &format!("-show_format -show_streams -show_chapters {name}"));
        let all = String::from_utf8(all).unwrap();
        assert!(
            ["SECRET", "48.85", "2031", "=fin", "CHAPTER"].iter().all(|word| !all.contains(word)),
            "{all}"
        );
        assert!(all.contains("nb_streams=2"), "{all}");
    }
    ffmpeg(
        &sandbox,
        &format!("{BEEP} -i cover.png -map 0 -map 1 -c:v png -disposition:v attached_pic song.m4a"),
    );
    assert!(sandbox.fails(1, "render same.sjon --input song.m4a -o b.mp4").contains("no picture"));
}
