//! Sound from files and shaders, in packed pictures and in recordings. ffmpeg makes the files, and is the second decoder.

use std::cell::Cell;
use std::process::Command;

use pngine::capture::Capture;
use pngine::engine::Soundtrack;
use pngine::{Engine, Gpu, Program, Size};

use crate::rig::{compile, compile_file, try_compile};
use crate::support::{Sandbox, finish, repository, shader};

pub const RATE: usize = Soundtrack::RATE as usize;
/// Two seconds of a rising tone, which is louder on the left. No part of it is like another.
pub const SWEEP: &str = "-f lavfi -i aevalsrc=0.4*sin(2*PI*(200+300*t)*t)|0.2*sin(2*PI*(200+300*t)*t):d=2";
pub const SECRET: &str = "Recorded at 12 Private Road";

pub fn ffmpeg(sandbox: &Sandbox, arguments: &str) -> Vec<u8> {
    let mut command = Command::new("ffmpeg");
    command.current_dir(sandbox.path("")).args(["-v", "error", "-y"]);
    finish(command.args(arguments.split_whitespace().map(|word| word.replace("SECRET", SECRET))), 0).stdout
}

pub fn decoded(sandbox: &Sandbox, name: &str) -> Vec<[f32; 2]> {
    let bytes = ffmpeg(sandbox, &format!("-i {name} -ar 44100 -ac 2 -f f32le -"));
    let numbers: Vec<_> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    numbers.as_chunks().0.to_vec()
}

pub fn of_file(file: &[u8]) -> Result<Program, String> {
    try_compile(
        &(r#"(audio :name song :file "song")"#.to_string() + &shader("return vec4f();")),
        &[("song", file)],
    )
}

pub fn soundtrack(program: &Program) -> Soundtrack {
    let gpu = Gpu::new(program).unwrap();
    Engine::new(&gpu.device, &gpu.queue, program, Size::new(1, 1)).unwrap().soundtrack().unwrap().unwrap()
}

pub fn read(soundtrack: &mut Soundtrack, first: usize, count: usize) -> Vec<[f32; 2]> {
    let mut samples = vec![[0.0; 2]; count];
    soundtrack.read(first as i64, &mut samples).unwrap();
    samples
}

/// The root of the mean square difference, from the sweep at that sample with these amplitudes.
fn distance(samples: &[[f32; 2]], first: usize, amplitudes: [f32; 2]) -> f32 {
    let squares = (first..).zip(samples).map(|(index, sample)| {
        let time = index as f64 / RATE as f64;
        let wave = (std::f64::consts::TAU * (200.0 + 300.0 * time) * time).sin() as f32;
        (0..2).map(|side| (sample[side] - wave * amplitudes[side]).powi(2)).sum::<f32>() / 2.0
    });
    (squares.sum::<f32>() / samples.len() as f32).sqrt()
}

#[test]
fn every_kind_of_file_plays_in_time_at_any_place_and_travels_without_its_tags() {
    let sandbox = Sandbox::new();
    ffmpeg(&sandbox, "-f lavfi -i testsrc=s=64x64 -frames 1 cover.jpg");
    let cover = "-i cover.jpg -map 0 -map 1 -c:v copy -disposition:v attached_pic";
    let (stereo, surround) = ([0.4, 0.2], "-af pan=5.1|FL=c1|FC=c1|LFE=c0|BR=c0");
    for (name, options, amplitudes) in [
        ("a.wav", "", stereo),
        ("b.wav", "-ar 8000 -c:a pcm_u8 -af pan=mono|c0=c0", [0.4; 2]),
        ("c.wav", "-ar 96000 -c:a pcm_s24le", stereo),
        ("d.wav", &format!("-ar 48000 -c:a pcm_f32le {surround}"), [0.3414, 0.4243]),
        ("a.flac", cover, stereo),
        ("b.flac", surround, [0.3414, 0.4243]),
        ("a.mp3", &format!("{cover} -q:a 2 -write_id3v1 1"), stereo),
        ("b.mp3", "-ar 22050 -q:a 2", stereo),
        ("a.ogg", "-q:a 6", stereo),
        ("b.ogg", &format!("-ar 48000 -q:a 6 {surround}"), [0.3414, 0.4243]),
        ("a.m4a", &format!("{cover} -ar 48000 -b:a 192k"), stereo),
    ] {
        ffmpeg(&sandbox, &format!("{SWEEP} {options} -metadata title=SECRET {name}"));
        let program = of_file(&sandbox.read(name)).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(
            (program.sound_duration().unwrap() - 2.0).abs() < 0.002,
            "{name}: {:?}",
            program.sound_duration()
        );

        // Back and forth, and in the second time round the loop.
        let (mut sound, length) =
            (soundtrack(&program), (program.sound_duration().unwrap() * 44_100.0).round());
        for (first, laps) in [(80_000, 0), (3000, 0), (50_000, 1)] {
            let samples = read(&mut sound, first + laps * length as usize, 2000);
            // A shift of one sample would give more than this.
            assert!(
                distance(&samples, first, amplitudes) < 0.012,
                "{name} at {first}: {}",
                distance(&samples, first, amplitudes)
            );
        }

        let assets = program.unpack("piece").assets;
        let [(stored_name, stored)] = &assets[..] else { panic!("{name} has {} assets", assets.len()) };
        let has = |part: &[u8]| stored.windows(part.len()).any(|window| window == part);
        assert!(!has(SECRET.as_bytes()) && !has(b"JFIF"), "{name}");
        assert!(of_file(stored).unwrap() == program, "{name} changes when it is packed again");
        sandbox.write(stored_name, stored);
        assert!(decoded(&sandbox, stored_name).len().abs_diff(2 * RATE) < 5000, "{stored_name}");
    }
}

#[test]
fn a_file_that_cannot_be_played_is_named() {
    let sandbox = Sandbox::new();
    let made = |name: &str| {
        ffmpeg(&sandbox, &format!("{} {name}", SWEEP.replace("d=2", "d=4")));
        sandbox.read(name)
    };
    let (mut endless, flac) = (made("a.wav"), made("a.flac"));
    let length = endless.windows(4).position(|word| word == b"data").unwrap() + 4;
    for at in [4, length] {
        endless[at..at + 4].copy_from_slice(&(2_000_000_000 - at as u32).to_le_bytes());
    }
    ffmpeg(&sandbox, "-f lavfi -i testsrc=s=16x16:d=0.1 silent.mp4");
    for (file, words) in [
        (made("a.opus"), "this is Opus"),
        (made("a.webm"), "WebM"),
        (sandbox.read("silent.mp4"), "has no sound"),
        (flac[..flac.len() / 3].to_vec(), "cut short: it claims 4.0 s"),
        (endless, "cut short"),
        (Vec::new(), "empty"),
        (b"<!doctype html>Not found".to_vec(), "web page"),
    ] {
        let error = of_file(&file).map(drop).unwrap_err();
        assert!(error.contains(words), "{words}: {error}");
    }
}

#[test]
fn shaders_are_mixed_looped_and_kept_within_bounds() {
    let audio = |keys: &str, value: &str| {
        format!("(audio {keys} :code \"fn sound(sample: u32, time: f32) -> vec2f {{ return {value}; }}\")")
    };
    let odd = "vec2f(bitcast<f32>(0x7fc00000 + sample), -1e30 * (time + 1))";
    let sounds = [
        audio(":name a :duration 0.5", "vec2f(time, 0)"),
        audio(":name b :duration 1 :loop false :volume 0.25", odd),
        shader("return vec4f();"),
    ];
    let mut sound = soundtrack(&compile(&sounds.concat()));
    for (first, wanted) in
        [(RATE / 4, [0.25, -0.25]), (RATE * 3 / 4, [0.25, -0.25]), (RATE * 100_000 + 4410, [0.1, 0.0])]
    {
        let [left, right] = read(&mut sound, first, 1)[0];
        assert!((left - wanted[0]).abs() < 1e-6 && right == wanted[1], "{first}: {left} {right}");
    }
}

/// A click at 1 s, and a picture that is white in the draw that starts there.
fn flash_and_click() -> String {
    let click = "vec2f(select(0, 0.9, time >= 1 && time < 1.002))";
    format!(
        "(audio :name click :duration 2 :code \"fn sound(sample: u32, time: f32) -> vec2f {{ return {click}; }}\")"
    ) + &shader("return vec4f(f32(abs(pngine.time - 1) < 0.001));")
}

#[test]
fn a_flash_and_a_click_stay_together_in_a_video_from_any_time() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", flash_and_click()).ok("pack a.sjon --poster none --minify");
    for (name, start) in [("a.mp4", 0.5), ("a.webm", 0.8)] {
        sandbox.ok(&format!("render a.png -s 16x16 -t {start} --duration 1 -o {name}"));
        let frames = ffmpeg(&sandbox, &format!("-i {name} -s 1x1 -f rawvideo -pix_fmt gray -"));
        let flash = frames.iter().position(|shade| *shade > 128).unwrap() as f64 / 30.0;
        let click =
            decoded(&sandbox, name).iter().position(|[left, _]| *left > 0.4).unwrap() as f64 / RATE as f64;
        assert!(
            (flash - (1.0 - start)).abs() < 0.001 && (click - flash).abs() < 0.008,
            "{name}: {flash} {click}"
        );
    }
    assert_eq!(sandbox.list(), ["a.mp4", "a.png", "a.sjon", "a.webm"]);
}

#[test]
fn wav_files_of_split_ranges_join_exactly_with_no_ffmpeg() {
    let sandbox = Sandbox::new();
    ffmpeg(&sandbox, &format!("{SWEEP} -ar 48000 a.mp3"));
    sandbox.write("a.sjon", r#"(audio :name song :file "a.mp3")"#);
    let samples = |range: &str| {
        let mut command = sandbox.command(&format!("render a.sjon {range} -o a.wav"));
        finish(command.env("PATH", sandbox.path("")), 0);
        // The header ends with the length of the samples.
        let file = sandbox.read("a.wav");
        let (header, rest) = file.split_at(44);
        rest[..u32::from_le_bytes(*header.last_chunk().unwrap()) as usize].to_vec()
    };
    let whole = samples("");
    assert_eq!(whole.len(), 2 * RATE * 4);
    assert!([samples("--duration 1.31"), samples("-t 1.31")].concat() == whole);
    sandbox.write("b.sjon", shader("return vec4f();"));
    assert!(sandbox.fails(1, "render b.sjon -o b.wav").contains("b.sjon has no sound"));
}

#[test]
fn another_file_stands_in_for_the_ear_and_for_the_picture() {
    let sandbox = Sandbox::new();
    ffmpeg(&sandbox, "-f lavfi -i aevalsrc=0.6:d=2 steady.flac");
    let wave = shader("return textureLoad(click, vec2u(511, 1), 0);");
    let document = flash_and_click().split("(pass-graph").next().unwrap().to_string() + &wave;
    sandbox.write("a.sjon", document).ok("pack a.sjon --poster none --minify");
    sandbox.ok("render a.png -s 1x1 -t 0.1 --audio steady.flac -o still.png");
    assert_eq!(sandbox.picture("still.png")[(0, 0)].0, [204, 0, 0, 255]);
    sandbox.ok("render a.png --duration 0.1 --audio steady.flac -o a.wav");
    assert!(decoded(&sandbox, "a.wav").as_flattened().iter().all(|sample| (sample - 0.6).abs() < 0.001));
}

#[test]
fn a_sound_that_no_shader_reads_costs_no_pass() {
    let sandbox = Sandbox::new();
    let summary = sandbox.write("a.sjon", flash_and_click()).ok("inspect a.sjon").stdout;
    let summary = String::from_utf8(summary).unwrap();
    assert!(
        summary.contains("2.0 s") && !summary.contains("compute-pass") && !summary.contains("state"),
        "{summary}"
    );
}

#[test]
fn a_late_still_takes_one_draw_unless_the_spectrum_is_smoothed() {
    let still = |smoothing: f32, time: f64| {
        let code = "fn sound(sample: u32, time: f32) -> vec2f { return vec2f(0.01 * sin(TAU * f32(sample * 3 % 128) / 128)); }";
        let audio = format!("(audio :name tone :smoothing {smoothing} :code \"{code}\")");
        let program = compile(&(audio + &shader("return textureLoad(tone, vec2u(48, 0), 0);")));
        let (gpu, draws) = (Gpu::new(&program).unwrap(), Cell::new(0));
        let count = |progress: pngine::capture::Progress| draws.set(progress.total);
        let picture = Capture::new(&gpu, &program, Size::new(1, 1)).with_progress(&count).still(time, 10.0);
        (picture.unwrap()[(0, 0)].0[0], draws.get())
    };
    // The manual gives 0.663 for this tone.
    assert_eq!(still(0.0, 3600.0), (169, 1));
    assert_eq!(still(0.5, 2.0), (169, 21));
}

#[test]
fn a_repeated_audio_that_is_read_keeps_its_texture_beside_those_that_are_not() {
    let code = "fn sound(sample: u32, time: f32) -> vec2f { return vec2f(0.6); }";
    let sounds = format!("(repeat :index i :count 3 (audio :name s$i :code \"{code}\"))");
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", sounds + &shader("return textureLoad(s1, vec2u(511, 1), 0);"));
    assert_eq!(sandbox.ok("render a.sjon -s 1x1 -t 0.1 -o a.png").stderr, "");
    assert_eq!(sandbox.picture("a.png")[(0, 0)].0, [204, 0, 0, 255]);
}

#[test]
fn sounds_past_the_limit_are_refused_once_and_never_read() {
    let sandbox = Sandbox::new();
    ffmpeg(&sandbox, &format!("{SWEEP} -t 0.1 a.wav"));
    sandbox.write("bad.wav", "no sound");
    for form in ["audio", "track"] {
        let sounds = (0..10_000).map(|index| {
            format!("({form} :name s{index} :file \"{}.wav\")\n", if index < 16 { "a" } else { "bad" })
        });
        sandbox.write("a.sjon", sounds.collect::<String>());
        let said = finish(&mut sandbox.limited("ulimit -t 10", "validate a.sjon"), 1).stderr;
        assert!(said.contains("limit of 16 sounds") && said.contains("a.sjon:17:"), "{said:.900}");
        assert_eq!(said.matches("a.sjon:").count(), 1, "{said:.900}");
    }
}

#[test]
fn the_night_bus_is_small_and_its_tune_never_clips() {
    let program = compile_file(&repository("fixtures/night-bus.sjon"));
    assert!(program.to_chunk().unwrap().len() < 4000);
    let samples = read(&mut soundtrack(&program), 15 * RATE, 2 * RATE);
    let loudest = samples.as_flattened().iter().fold(0.0, |loudest, sample| sample.abs().max(loudest));
    assert!((0.5..1.0).contains(&loudest), "{loudest}");
}
