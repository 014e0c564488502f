//! Recordings, as a second decoder sees them, and what is left when one fails.

use std::process::{Command, Stdio};
use std::time::Duration;

use pngine::Png;

use crate::stills::{counter, pngcheck, premultiplied};
use crate::support::*;

/// A square that crosses a gradient, and then rests.
const SLIDE: &str = "
    let is_inside = all(abs(at.xy - vec2f(8) - min(pngine.time, 0.3) * vec2f(120, 40)) < vec2f(5));
    return select(vec4f(at.xy / 200, 0, 0.5), vec4f(0.1, 0.2, 0.7, 0.8), is_inside);";

pub fn sandbox(document: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", document);
    sandbox
}

/// What ffmpeg or ffprobe prints, given those arguments and then a file.
pub fn tool(sandbox: &Sandbox, program: &str, before: &str, name: &str, after: &str) -> Vec<u8> {
    let mut command = Command::new(program);
    command.current_dir(sandbox.path("")).args(["-v", "error"]).args(before.split_whitespace());
    finish(command.arg("-i").arg(format!("file:{name}")).args(after.split_whitespace()), 0).stdout
}

/// Every frame's RGBA bytes, end to end.
pub fn decode(sandbox: &Sandbox, name: &str) -> Vec<u8> {
    let options = "-vsync passthrough -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgba -";
    tool(sandbox, "ffmpeg", "", name, options)
}

pub fn probe(sandbox: &Sandbox, name: &str, entries: &str) -> String {
    let options = format!("-count_frames -show_entries stream={entries} -of csv=p=0");
    String::from_utf8(tool(sandbox, "ffprobe", &options, name, "")).unwrap().trim().into()
}

/// Each frame's width, height, x, y and delay.
fn controls(file: &[u8]) -> Vec<[u32; 5]> {
    let controls = Png::parse(file).unwrap().chunks().filter(|chunk| chunk.kind == *b"fcTL");
    controls
        .map(|chunk| std::array::from_fn(|i| u32::from_be_bytes(chunk.data.as_chunks().0[i + 1])))
        .collect()
}

#[test]
fn each_frame_of_an_apng_is_the_still_at_its_time() {
    let trails = std::fs::read_to_string(repository("fixtures/trails.sjon")).unwrap();
    for document in [shader(SLIDE), premultiplied(SLIDE), trails] {
        let sandbox = sandbox(&document);
        sandbox.ok("render a.sjon -s 65x33 --duration 0.6 --fps 20 --every 2 -o a.apng");
        pngcheck(&sandbox, "a.apng");
        let frames = decode(&sandbox, "a.apng");
        assert_eq!(frames.len(), 6 * 65 * 33 * 4);
        for (index, frame) in frames.chunks(65 * 33 * 4).enumerate() {
            sandbox.ok(&format!("render a.sjon -s 65x33 --fps 20 -t 0.{index} -o still.png"));
            assert!(frame == sandbox.picture("still.png").as_raw(), "frame {index} of {document}");
        }
    }
}

#[test]
fn an_apng_stores_only_what_changed_with_an_exact_delay() {
    let sandbox = sandbox(&shader(SLIDE));
    for (flags, count, (top, bottom)) in
        [("", 30, (1, 30)), ("--fps 60", 60, (1, 60)), ("--fps 29.97", 30, (100, 2997))]
    {
        let frames =
            controls(&sandbox.ok(&format!("render a.sjon -s 64x32 --duration 1 {flags} -o -")).stdout);
        assert_eq!(frames.len(), count);
        assert!(frames.iter().all(|frame| frame[4] == top << 16 | bottom), "{flags}");
        assert_eq!(frames[0][..4], [64, 32, 0, 0]);
        assert!(frames[1..].iter().all(|frame| frame[0] <= 15 && frame[1] <= 12), "{frames:?}");
        assert_eq!(frames[count - 1][..2], [1, 1]);
    }
}

#[test]
fn a_split_job_gives_the_files_of_the_whole() {
    let (whole, parts) = (sandbox(&counter()), sandbox(&counter()));
    whole.ok("render a.sjon -s 3x2 --duration 1 -o f%03d.png");
    // One start falls between frames.
    for range in ["-t 0.71 --duration 0.3", "--duration 0.2", "-t 0.2 --duration 0.5"] {
        parts.ok(&format!("render a.sjon -s 3x2 {range} -o f%03d.png"));
    }
    assert_eq!(whole.list().len(), 31);
    assert_eq!(parts.list(), whole.list());
    for frame in 0..30 {
        let name = format!("f{frame:03}.png");
        assert_eq!(parts.read(&name), whole.read(&name));
        assert_eq!(parts.picture(&name)[(2, 1)].0[0], frame * 2 + 1);
    }
    pngcheck(&parts, "f029.png");
}

#[test]
fn an_animated_poster_is_also_a_program() {
    let sandbox = sandbox(&shader(SLIDE));
    sandbox.ok("pack a.sjon -s 40x20 --duration 0.2");
    pngcheck(&sandbox, "a.png");
    sandbox.ok("render a.png --duration 0.2 -o again.png");
    assert_eq!(controls(&sandbox.read("a.png")).len(), 6);
    let kinds: Vec<_> =
        Png::parse(&sandbox.read("a.png")).unwrap().chunks().map(|chunk| chunk.kind).collect();
    assert!(kinds.contains(b"sRGB") && kinds.ends_with(&[*b"fdAT", *b"pnGp", *b"pnGs", *b"IEND"]));
    assert!(decode(&sandbox, "a.png") == decode(&sandbox, "again.png"));
    assert!(!Png::parse(&sandbox.read("again.png")).unwrap().has_program());
}

#[test]
fn ffmpeg_finds_the_frames_of_a_poster_whose_program_is_large() {
    let sandbox = sandbox(&std::fs::read_to_string(repository("fixtures/night-bus.sjon")).unwrap());
    sandbox.ok("pack a.sjon -s 16x16 --duration 0.2");
    sandbox.ok("pack a.sjon -s 16x16 --duration 0.2 --fit 1MB -o fitted.png");
    sandbox.ok("pack a.sjon --poster a.png -o again.png");
    for name in ["a.png", "fitted.png", "again.png"] {
        let file = sandbox.read(name);
        assert!(pngine::Program::from_png(&file).unwrap().to_chunk().unwrap().len() > 2048);
        assert_eq!(probe(&sandbox, name, "codec_name,nb_read_frames"), "apng,6", "{name}");
    }
}

#[test]
fn an_apng_is_never_so_fast_that_browsers_slow_it_down() {
    let sandbox = sandbox(&counter());
    let [sixtieth, fortieth] = [60, 40].map(|rate| 1 << 16 | rate);
    for command in ["render a.sjon -o b.png", "pack a.sjon -o b.png", "pack a.sjon --fit 1MB -o b.png"] {
        // Of seven draws, the first, third and fifth are kept, and the last of those is shown for three.
        let said = sandbox.ok(&format!("{command} -s 1x1 --fps 120 --duration 0.058")).stderr;
        assert!(said.contains("60") && said.contains("frames a second"), "{command}: {said}");
        let delays: Vec<_> = controls(&sandbox.read("b.png")).iter().map(|frame| frame[4]).collect();
        assert_eq!(delays, [sixtieth, sixtieth, fortieth], "{command}");
        assert_eq!(decode(&sandbox, "b.png").into_iter().step_by(4).collect::<Vec<_>>(), [1, 3, 5]);
    }
    assert_eq!(sandbox.ok("render a.sjon -s 1x1 --fps 90 --duration 0.1 -o c.png").stderr, "");
    assert_eq!(controls(&sandbox.read("c.png")).len(), 9);
}

#[cfg(unix)]
#[test]
fn the_manuals_recipe_pipes_every_frame_into_ffmpeg() {
    let sandbox = Sandbox::new();
    sandbox.write("art.sjon", shader("return vec4f(0, 200, 0, 255) / 255;"));
    let run = |script: &str| {
        let script = format!("pngine() {{ \"$0\" \"$@\" -s 64x32; }}; {script}");
        let mut shell = Command::new("sh");
        finish(shell.current_dir(sandbox.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_pngine")]), 0)
    };
    let manual = std::fs::read_to_string(repository("docs/recording.md")).unwrap();
    let recipe = manual.split("```").find(|block| block.contains("| ffmpeg -r")).unwrap();
    run(recipe.strip_prefix("sh").unwrap());
    let entries = "codec_name,r_frame_rate,avg_frame_rate,nb_read_frames";
    assert_eq!(probe(&sandbox, "art.mkv", entries), "ffv1,30/1,30/1,300");
    assert_near(decode(&sandbox, "art.mkv").as_chunks().0[0], [0, 200, 0, 255], 2);

    run("pngine render art.sjon --fps 120 --duration 0.5 -o - | ffmpeg -i - -c:v ffv1 fast.mkv");
    assert_eq!(probe(&sandbox, "fast.mkv", "nb_read_frames"), "60");
    // Standard output that is a file gets an APNG that loops: three frames, and no count of plays.
    run("pngine render art.sjon --duration 0.1 -o - > a.png");
    let file = sandbox.read("a.png");
    let control = Png::parse(&file).unwrap().chunks().find(|chunk| chunk.kind == *b"acTL").unwrap();
    assert_eq!(control.data, [0, 0, 0, 3, 0, 0, 0, 0]);
}

#[test]
fn video_keeps_its_colours_and_says_when_it_is_padded() {
    let sandbox = sandbox(&shader("return vec4f(0, 200, 0, 255) / 255;"));
    for (name, width, stream) in [
        ("a.mp4", 102, "h264,102,76,bt709,iec61966-2-1,bt709,6"),
        ("a.webm", 101, "vp9,101,75,bt709,iec61966-2-1,bt709,6"),
        ("a.GIF", 101, "gif,101,75,unknown,unknown,unknown,6"),
    ] {
        let said = sandbox.ok(&format!("render a.sjon -s 101x75 --duration 0.2 -o {name}")).stderr;
        assert_eq!(said.contains("padded to 102x76"), name == "a.mp4", "{said}");
        let entries = "codec_name,width,height,color_space,color_transfer,color_primaries,nb_read_frames";
        assert_eq!(probe(&sandbox, name, entries), stream);
        assert_near(decode(&sandbox, name).as_chunks().0[30 * width + 50], [0, 200, 0, 255], 3);
    }
}

#[test]
fn mp4_keeps_each_column_in_its_place_when_it_is_smoothed() {
    let sandbox = sandbox(&shader(
        "return vec4f(at.x / pngine.width, 0.3, 0.1 + 0.2 * step(0.5, at.y / pngine.height), 1);",
    ));
    sandbox.ok("render a.sjon -s 70x32 --duration 0.1 --supersample 2 -o a.mp4");
    let frames = decode(&sandbox, "a.mp4");
    for (y, blue) in [(4, 26), (28, 77)] {
        for x in 0..70 {
            assert_near(
                frames.as_chunks().0[y * 70 + x],
                [((2 * x + 1) * 255 / 140) as u8, 77, blue, 255],
                8,
            );
        }
    }
}

/// Two seconds of sound, of which the first is silent.
fn write_sound(sandbox: &Sandbox, name: &str) {
    let mut command = Command::new("ffmpeg");
    command.args("-v error -f lavfi -i aevalsrc=gt(t\\,1)*sin(2000*t)/2:d=2 -f wav -".split(' '));
    sandbox.write(name, finish(&mut command, 0).stdout);
}

#[test]
fn sound_follows_the_range_and_lasts_as_long() {
    let sandbox = sandbox(&shader(SLIDE));
    write_sound(&sandbox, "s.wav");
    for (range, name, wanted) in [
        ("-t 0.5", "a.mp4", [false, true]),
        ("-t 1.5", "a.webm", [true, false]),
        ("-t 9", "a.mp4", [false, false]),
    ] {
        sandbox.ok(&format!("render a.sjon -s 16x16 {range} --duration 1 --audio s.wav -o {name}"));
        let samples = tool(&sandbox, "ffmpeg", "", name, "-ar 8000 -ac 1 -f s8 -");
        assert!(samples.len().abs_diff(8000) < 400, "{range}: {} samples", samples.len());
        let is_loud = |at: usize| samples[at..at + 400].iter().any(|sample| sample.cast_signed() > 20);
        assert_eq!([is_loud(2000), is_loud(6000)], wanted, "{range}");
        assert_eq!(decode(&sandbox, name).len(), 30 * 16 * 16 * 4);
    }
}

#[test]
fn a_compressed_sound_is_whole_from_the_first_moment_of_any_range() {
    let sandbox = sandbox(&shader(SLIDE));
    for sound in ["s.m4a", "s.mp3"] {
        crate::sound::ffmpeg(&sandbox, &format!("-f lavfi -i aevalsrc=sin(2*PI*500*t)/2:d=3 {sound}"));
        for start in [0.0, 0.5, 2.0] {
            sandbox.ok(&format!("render a.sjon -s 16x16 -t {start} --duration 0.2 --audio {sound} -o a.mp4"));
            let samples = tool(&sandbox, "ffmpeg", "", "a.mp4", "-ar 8000 -ac 1 -f s8 -");
            // A cycle has 16 samples, and its peak is the fifth.
            let peaks: Vec<_> = samples[4..400].iter().step_by(16).map(|it| it.cast_signed()).collect();
            assert!(peaks.iter().all(|peak| peak.abs_diff(64) < 12), "{sound} from {start}: {peaks:?}");
        }
    }
}

#[test]
fn the_tags_and_chapters_of_a_sound_stay_out_of_a_video() {
    let sandbox = sandbox(&shader(SLIDE));
    write_sound(&sandbox, "s.wav");
    let tags = ";FFMETADATA1\ntitle=Secret\nartist=Secret\nlocation=+48.8577+002.2950/\n\
                [CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=9\ntitle=Secret\n";
    sandbox.write("tags", tags);
    for sound in ["s.ogg", "s.m4a"] {
        let options = "-i tags -map_metadata 1 -metadata:s handler_name=Secret";
        tool(&sandbox, "ffmpeg", "", "s.wav", &format!("{options} {sound}"));
        let entries = "-show_entries format_tags:stream_tags -show_chapters";
        let tags_of = |name| String::from_utf8(tool(&sandbox, "ffprobe", entries, name, "")).unwrap();
        assert!(
            tags_of(sound).contains("Secret") && (sound == "s.ogg" || tags_of(sound).contains("CHAPTER"))
        );
        for video in ["a.mp4", "a.webm"] {
            sandbox.ok(&format!("render a.sjon -s 16x16 --duration 0.2 --audio {sound} -o {video}"));
            let found = tags_of(video);
            assert!(!["Secret", "CHAPTER", "48.8"].iter().any(|it| found.contains(it)), "{sound}: {found}");
            assert!(!sandbox.read(video).windows(6).any(|word| word == b"Secret"), "{sound} in {video}");
        }
    }
}

#[test]
fn surround_sound_goes_into_webm_and_a_silent_file_is_named() {
    let sandbox = sandbox(&shader(SLIDE));
    let mut command = Command::new("ffmpeg");
    command.args("-v error -f lavfi -i sine=d=1 -af aformat=channel_layouts=5.1(side) -f ac3 -".split(' '));
    sandbox.write("s.ac3", finish(&mut command, 0).stdout);
    sandbox.ok("render a.sjon -s 16x16 --duration 0.2 --audio s.ac3 -o a.webm");
    assert!(probe(&sandbox, "a.webm", "codec_name,channels").contains("opus,6"));

    sandbox.ok("render a.sjon -s 16x16 --duration 0.2 -o silent.mp4");
    let said = sandbox.fails(1, "render a.sjon -s 16x16 --duration 0.2 --audio silent.mp4 -o b.mp4");
    assert!(said.contains("silent.mp4 has no sound"), "{said}");
}

#[cfg(unix)]
#[test]
fn an_ffmpeg_without_the_encoder_is_the_machines_fault() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = sandbox(&shader(SLIDE));
    sandbox.write("bin/ffmpeg", "#!/bin/sh\necho \"Unknown encoder 'libx264'\" >&2; exit 1");
    std::fs::set_permissions(sandbox.path("bin/ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = sandbox.command("render a.sjon -s 8x8 --duration 1 -o a.mp4");
    assert!(finish(command.env("PATH", sandbox.path("bin")), 3).stderr.contains("without libx264"));
}

#[test]
fn inputs_are_never_replaced() {
    let sandbox = sandbox(&shader(SLIDE));
    sandbox.write("s.mp4", "sound").ok("pack a.sjon --poster none -o f5.png");
    assert!(sandbox.fails(1, "render a.sjon --duration 1 --audio s.mp4 -o s.mp4").contains("inputs"));
    assert!(sandbox.fails(1, "render f5.png --duration 1 -o f%d.png").contains("inputs"));
    assert_eq!(sandbox.list(), ["a.sjon", "f5.png", "s.mp4"]);
}

#[test]
fn senseless_requests_are_wrong_usage() {
    let sandbox = sandbox(&shader(SLIDE));
    for (arguments, words) in [
        ("render a.sjon -o a.bmp", ".webm"),
        ("render a.sjon --duration 1 -o a", ".webm"),
        ("render a.sjon -o a.mp4", "--duration"),
        ("render a.sjon -o f%04d.png", "--duration"),
        ("render a.sjon --every 2 -o a.png", "--duration"),
        ("render a.sjon --duration 1 --every 0 -o a.png", "--every"),
        ("render a.sjon --duration 0.001 -o a.png", "no frame"),
        ("render a.sjon --duration 1e8 -o a.png", "limit"),
        ("render a.sjon --duration 0.001 --fps 1e6 -o -", "cannot hold"),
        ("render a.sjon --duration 1 --audio a.sjon -o a.gif", "no sound"),
        ("pack a.sjon --duration 1 --poster none", "--poster"),
    ] {
        let said = sandbox.fails(2, arguments);
        assert!(said.contains(words), "{arguments}: {said}");
    }
    assert_eq!(sandbox.list(), ["a.sjon"]);
}

#[test]
fn a_missing_ffmpeg_is_the_machines_fault() {
    let sandbox = sandbox(&shader(SLIDE));
    let mut command = sandbox.command("render a.sjon --duration 1000 -o a.mp4");
    assert!(finish(command.env("PATH", sandbox.path("")), 3).stderr.contains("install ffmpeg"));
    assert_eq!(sandbox.list(), ["a.sjon"]);
}

#[cfg(unix)]
#[test]
fn a_name_is_neither_an_option_nor_a_protocol() {
    let sandbox = sandbox(&shader(SLIDE));
    for (sound, video) in [("-i", "-y.mp4"), ("pipe:0", "pipe:1.webm"), ("concat:a|b", "md5:x/%d $(y).mp4")] {
        write_sound(&sandbox, sound);
        sandbox.write(video, "old");
        let names = [format!("--audio={sound}"), format!("--output={video}")];
        finish(sandbox.command("render a.sjon -s 16x16 --duration 0.1 --force").args(names), 0);
        assert_eq!(decode(&sandbox, video).len(), 3 * 16 * 16 * 4);
    }
    assert_eq!(sandbox.list().len(), 7);
}

#[cfg(unix)]
#[test]
fn when_ffmpeg_fails_its_words_are_shown_safely_and_the_old_file_stays() {
    let sandbox = sandbox(&shader(SLIDE));
    sandbox.write("a.mp4", "old").write("\x1b[2J\u{202e}", "no sound");
    let said = sandbox.fails(1, "render a.sjon --duration 100 --audio \x1b[2J\u{202e} -o a.mp4 --force");
    assert!(said.contains("Invalid data") && !said.contains(['\x1b', '\u{202e}']), "{said}");
    assert_eq!((sandbox.list().len(), sandbox.read("a.mp4")), (3, b"old".into()));
}

/// Starts a recording of noise that would take hours, and waits until it has written something.
#[cfg(target_os = "linux")]
fn begin_recording(name: &str) -> (Sandbox, std::process::Child) {
    let sandbox = sandbox(&shader("return fract(sin(at.xyxy * at.yxxy + pngine.time) * 4375.85);"));
    let mut command = sandbox.command(&format!("render a.sjon -s 64x64 --duration 100000 -o {name}"));
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let has_begun =
        |name: &String| name != "a.sjon" && sandbox.path(name).metadata().is_ok_and(|it| it.len() > 0);
    while !sandbox.list().iter().any(has_begun) {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(10));
    }
    (sandbox, child)
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_leaves_no_partial_file() {
    // Lavapipe keeps its memory in a file, so the limit on their size is set once it has all that it needs.
    let (sandbox, child) = begin_recording("a.apng");
    finish(Command::new("prlimit").args(["--fsize=100", "--pid", &child.id().to_string()]), 0);
    let ended = child.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&ended.stderr).contains("cannot write a.apng"));
    assert_eq!(sandbox.list(), ["a.sjon"]);

    std::os::unix::fs::symlink("/dev/full", sandbox.path("f1.png")).unwrap();
    assert!(
        sandbox.fails(1, "render a.sjon -s 8x8 --duration 1 -o f%d.png").contains("f1.png: No space left")
    );
    assert_eq!(sandbox.list(), ["a.sjon", "f0.png", "f1.png"]);

    for name in ["full.apng", "full.mp4", "full.webm", "full.gif"] {
        std::os::unix::fs::symlink("/dev/full", sandbox.path(name)).unwrap();
        let said = sandbox.fails(1, &format!("render a.sjon -s 8x8 --duration 0.1 -o {name}"));
        assert!(said.contains("No space left"), "{name}: {said}");
    }
}

#[test]
fn a_closed_pipe_ends_a_recording_quietly() {
    let sandbox = sandbox(&shader(SLIDE));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = sandbox.command("render a.sjon -s 8x8 --duration 100000 -o -");
    assert_eq!(finish(command.stdout(writer), 0).stderr, "");
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupt_leaves_no_file_and_no_ffmpeg() {
    for (name, helpers) in [("a.apng", 0), ("a.mp4", 1)] {
        let (sandbox, child) = begin_recording(name);
        let id = child.id();
        let children =
            std::fs::read_dir("/proc").unwrap().map(|entry| entry.unwrap().path()).filter(|path| {
                std::fs::read_to_string(path.join("status"))
                    .is_ok_and(|it| it.contains(&format!("PPid:\t{id}\n")))
            });
        let children: Vec<_> = children.collect();
        assert_eq!(children.len(), helpers);

        finish(Command::new("sh").args(["-c", &format!("kill -INT {id}")]), 0);
        let ended = child.wait_with_output().unwrap();
        assert_eq!((ended.status.code(), ended.stderr), (Some(130), vec![]));
        assert_eq!(sandbox.list(), ["a.sjon"]);
        assert!(!children.iter().any(|path| path.exists()));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn long_work_has_a_progress_bar_on_a_terminal() {
    use std::io::Read;

    let sandbox = sandbox(&counter());
    let render =
        format!("echo $$ > id; exec '{}' render a.sjon -s 1x1 -t 1e6 -o a.png", env!("CARGO_BIN_EXE_pngine"));
    let mut script = Command::new("script");
    script
        .current_dir(sandbox.path(""))
        .args(["-qc", &render, "/dev/null"])
        .envs([("TERM", "xterm"), ("SHELL", "/bin/sh")]);
    let mut terminal = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut screen, mut shown) = (terminal.stdout.take().unwrap(), Vec::new());
    while !shown.ends_with(b" left") {
        let mut byte = [0];
        screen.read_exact(&mut byte).unwrap();
        shown.extend(byte);
    }
    finish(Command::new("sh").current_dir(sandbox.path("")).args(["-c", "kill $(cat id)"]), 0);
    terminal.wait().unwrap();
    assert!(String::from_utf8_lossy(&shown).contains("rendering ["));
}
