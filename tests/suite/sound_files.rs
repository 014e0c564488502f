//! Sound files as tools really write, cut and join them. Each must play as it does in ffmpeg, and only that may travel.

use crate::sound::{RATE, SECRET, SWEEP, decoded, ffmpeg, of_file, read, soundtrack};
use crate::support::{Sandbox, shader};

/// Checks that `file` plays as `wanted`, give or take `slack` samples at its end, and returns what of it travels.
#[track_caller]
fn assert_plays(name: &str, file: &[u8], wanted: &[[f32; 2]], slack: usize) -> Vec<u8> {
    let program = of_file(file).unwrap_or_else(|error| panic!("{name}: {error}"));
    let length = (program.sound_duration().unwrap() * RATE as f64).round() as usize;
    assert!(length.abs_diff(wanted.len()) <= slack, "{name} has {length} samples, not {}", wanted.len());

    // The second time round the loop, and each part on its own, so that a wrong start or end cannot hide.
    let samples = read(&mut soundtrack(&program), length, length.min(wanted.len()));
    for (index, (found, wanted)) in samples.chunks(1000).zip(wanted.chunks(1000)).enumerate() {
        let pairs = found.as_flattened().iter().zip(wanted.as_flattened());
        let error = (pairs.map(|(found, wanted)| (found - wanted).powi(2)).sum::<f32>() / 2000.0).sqrt();
        assert!(error < 0.006, "{name} is off by {error} from sample {}", index * 1000);
    }

    let [(_, stored)] = &program.unpack("piece").assets[..] else { panic!("{name} is not one asset") };
    assert!(of_file(stored).unwrap() == program, "{name} changes when it is packed again");
    assert!(!stored.windows(SECRET.len()).any(|window| window == SECRET.as_bytes()), "{name} keeps a tag");
    stored.to_vec()
}

/// Runs ffmpeg with those options, and returns the file that it wrote.
fn made(sandbox: &Sandbox, options: &str, name: &str) -> Vec<u8> {
    ffmpeg(sandbox, &format!("{options} -metadata title=SECRET {name}"));
    sandbox.read(name)
}

/// Where the first chunk or box with that name has its name.
fn find(file: &[u8], name: &[u8; 4]) -> usize {
    file.windows(4).position(|word| word == name).unwrap()
}

fn patched(file: &[u8], patches: &[(usize, [u8; 4])]) -> Vec<u8> {
    let mut file = file.to_vec();
    for (at, bytes) in patches {
        file[*at..][..4].copy_from_slice(bytes);
    }
    file
}

fn id3v1_tag() -> Vec<u8> {
    format!("TAG{SECRET:\0<125}").into()
}

#[test]
fn what_a_cut_hides_does_not_travel() {
    let sandbox = Sandbox::new();
    let long = SWEEP.replace("d=2", "d=10");
    for codec in ["aac -b:a 192k", "libmp3lame -q:a 2", "flac -strict -2"] {
        // With one key frame, a cut keeps every packet before it, and an edit list says where to start.
        made(&sandbox, &format!("{long} -f lavfi -i color=s=16x16:d=10 -g 1000 -c:a {codec}"), "whole.mp4");
        let cut = made(&sandbox, "-ss 9 -i whole.mp4 -c copy -strict -2", "cut.mp4");
        let whole = decoded(&sandbox, "whole.mp4");
        let stored = assert_plays(codec, &cut, &whole[9 * RATE..10 * RATE], 0);
        let travels = decoded(sandbox.write("stored", stored), "stored").len();
        assert!(travels < RATE + RATE / 4, "{codec}: {travels} samples travel");
    }
}

#[test]
fn what_lies_before_the_start_of_an_ogg_does_not_travel() {
    let sandbox = Sandbox::new();
    let long = SWEEP.replace("d=2", "d=6");
    for (name, video) in [("a.ogg", ""), ("a.ogv", "-f lavfi -i color=s=16x16:d=6 -g 1000")] {
        made(&sandbox, &format!("{long} {video} -q:a 6"), name);
        let cut = made(&sandbox, &format!("-ss 4.5 -i {name} -c copy"), &format!("cut-{name}"));
        // ffmpeg itself would play what it cut off. The sound starts with the packet that has time 0.
        let length = (of_file(&cut).unwrap().sound_duration().unwrap() * RATE as f64).round() as usize;
        assert!((RATE * 3 / 2..RATE * 3 / 2 + 1024).contains(&length), "{name}: {length}");
        let stored = assert_plays(name, &cut, &decoded(&sandbox, name)[6 * RATE - length..], 0);
        assert!(decoded(sandbox.write("stored", stored), "stored").len() < length + 1024);
    }
}

#[test]
fn an_edit_list_that_ends_early_ends_the_sound() {
    let sandbox = Sandbox::new();
    let whole = made(&sandbox, &format!("{SWEEP} -b:a 192k"), "a.m4a");
    // After the box's name come its flags, the number of edits, and the first one's length in milliseconds.
    let early = patched(&whole, &[(find(&whole, b"elst") + 12, 500_u32.to_be_bytes())]);
    let stored = assert_plays("early.m4a", &early, &decoded(&sandbox, "a.m4a")[..RATE / 2], 0);
    assert!(decoded(sandbox.write("stored", stored), "stored").len() < RATE / 2 + 4096);
}

#[test]
fn an_excerpt_that_was_copied_out_plays_from_its_start() {
    let sandbox = Sandbox::new();
    let long = SWEEP.replace("d=2", "d=6");
    for kind in ["flac", "mp3", "m4a", "aac", "wav"] {
        made(&sandbox, &format!("{long} -b:a 192k"), &format!("whole.{kind}"));
        for cut in ["-ss 3 -i FILE -t 1", "-i FILE -ss 3", "-i FILE -t 2"] {
            let name = format!("excerpt.{kind}");
            let file =
                made(&sandbox, &format!("{} -c copy", cut.replace("FILE", &format!("whole.{kind}"))), &name);
            // ffmpeg plays an M4A to the end of its last packet.
            let slack = if kind == "m4a" { 1024 } else { 0 };
            assert_plays(&format!("{cut} {name}"), &file, &decoded(&sandbox, &name), slack);
        }
    }
}

#[test]
fn flac_files_that_ffmpeg_joined_play_one_after_the_other() {
    let sandbox = Sandbox::new();
    made(&sandbox, SWEEP, "whole.flac");
    made(&sandbox, "-ss 1 -i whole.flac -t 0.5 -c copy", "excerpt.flac");
    sandbox.write("list", "file whole.flac\nfile excerpt.flac\nfile whole.flac\n");
    let joined = made(&sandbox, "-f concat -i list -c copy", "joined.flac");
    let wanted = ["whole.flac", "excerpt.flac", "whole.flac"].map(|name| decoded(&sandbox, name)).concat();
    let stored = assert_plays("joined.flac", &joined, &wanted, 0);
    assert!(decoded(sandbox.write("stored", stored), "stored") == wanted);
}

#[test]
fn a_wav_plays_whatever_its_header_says_of_its_length() {
    let sandbox = Sandbox::new();
    let wav = made(&sandbox, SWEEP, "a.wav");
    let (riff, data) = (4, find(&wav, b"data") + 4);
    let sox = [(riff, 0x7FFF_F024_u32.to_le_bytes()), (data, 0x7FFF_F000_u32.to_le_bytes())];
    let list = &wav[find(&wav, b"LIST")..find(&wav, b"data")];
    for (name, file) in [
        ("piped by ffmpeg", ffmpeg(&sandbox, "-i a.wav -f wav -")),
        ("piped by sox", patched(&wav, &sox)),
        ("piped, and then tagged", [patched(&wav, &sox), id3v1_tag()].concat()),
        ("piped, with its chunks of tags last", [&patched(&wav, &sox), list, list].concat()),
        ("never finished", patched(&wav, &[(riff, [0; 4]), (data, [0; 4])])),
        ("with a short RIFF length", patched(&wav, &[(riff, 36_u32.to_le_bytes())])),
        ("RF64", made(&sandbox, "-i a.wav -rf64 always", "rf64.wav")),
        ("RF64, piped", ffmpeg(&sandbox, "-i a.wav -rf64 always -f wav -")),
        ("AIFF, piped", ffmpeg(&sandbox, "-i a.wav -f aiff -")),
        ("FLAC, piped", ffmpeg(&sandbox, "-i a.wav -f flac -")),
    ] {
        assert_plays(name, &file, &decoded(&sandbox, "a.wav"), 0);
    }
}

#[test]
fn uncompressed_sound_plays_at_every_depth_and_in_either_byte_order() {
    let sandbox = Sandbox::new();
    for (name, codings) in [
        ("a.wav", &["u8", "s24le", "s32le", "f32le", "f64le", "alaw", "mulaw"][..]),
        ("a.mov", &["s16be", "s24le", "s24be", "s32be", "f32le", "f32be", "f64be"]),
        ("a.aiff", &["s8", "u8", "s16be", "s16le", "s24be", "s32be", "f32be", "f64be", "alaw", "mulaw"]),
    ] {
        for coding in codings {
            let file = made(&sandbox, &format!("{SWEEP} -t 0.1 -c:a pcm_{coding}"), name);
            assert_plays(&format!("{name} of {coding}"), &file, &decoded(&sandbox, name), 0);
        }
    }
}

#[test]
fn the_subwoofer_of_2_1_is_not_taken_for_a_centre() {
    let sandbox = Sandbox::new();
    made(&sandbox, SWEEP, "stereo.wav");
    for name in ["a.wav", "a.aiff", "a.flac"] {
        let file = made(&sandbox, "-i stereo.wav -af pan=2.1|FL=c0|FR=c1|LFE=c0", name);
        assert_plays(name, &file, &decoded(&sandbox, "stereo.wav"), 0);
    }
}

#[test]
fn tags_around_a_file_are_neither_played_nor_kept() {
    let sandbox = Sandbox::new();
    let id3v2 = [b"ID3\x04\0\0\0\0\0", &[SECRET.len() as u8][..], SECRET.as_bytes()].concat();
    for name in ["a.flac", "a.mp3", "a.aac", "a.ogg", "a.wav"] {
        let file = made(&sandbox, SWEEP, name);
        assert_plays(name, &[id3v2.clone(), file, id3v1_tag()].concat(), &decoded(&sandbox, name), 0);
    }
}

#[test]
fn joined_files_play_one_after_the_other() {
    let sandbox = Sandbox::new();
    let mp3 = |options: &str, name| made(&sandbox, &format!("{SWEEP} -t 0.5 -q:a 2 {options}"), name);
    let joined = [mp3("-write_id3v1 1", "first.mp3"), mp3("", "second.mp3")].concat();
    // Each file has its encoder's silence at both ends, of which only the outer two are dropped.
    let both = read(&mut soundtrack(&of_file(&joined).unwrap()), 0, RATE + 4 * 1152);
    let half = decoded(&sandbox, "first.mp3");
    let length = (of_file(&joined).unwrap().sound_duration().unwrap() * RATE as f64).round() as usize;
    assert!((RATE..RATE + 4 * 1152).contains(&length), "{length}");
    let wanted = [&half[..], &both[half.len()..length - half.len()], &half].concat();
    assert_plays("joined.mp3", &joined, &wanted, 0);

    // A file that was unpacked states its own length, which must not end what follows it.
    let unpacked = assert_plays("first.mp3", &sandbox.read("first.mp3"), &half, 0);
    let seconds = of_file(&unpacked.repeat(2)).unwrap().sound_duration().unwrap();
    assert!((1.0..1.15).contains(&seconds), "{seconds}");

    // Bare streams have no such silence to drop, and may change their format.
    for (options, kind) in [("-ac 1", "mp3"), ("-ar 48000", "mp3"), ("-ar 32000", "aac")] {
        let part = |options: &str| {
            let name = format!("part.{kind}");
            let file = made(&sandbox, &format!("{SWEEP} -t 0.5 -b:a 128k -write_xing 0 {options}"), &name);
            // ffmpeg would play mono 3 dB lower on each side.
            let gain = if options == "-ac 1" { std::f32::consts::SQRT_2 } else { 1.0 };
            (file, decoded(&sandbox, &name).iter().map(|frame| frame.map(|it| it * gain)).collect::<Vec<_>>())
        };
        let [(first, first_sound), (second, second_sound)] = ["", options].map(part);
        assert_plays(options, &[first, second].concat(), &[first_sound, second_sound].concat(), 2);
    }
}

#[test]
fn a_sound_that_another_stands_in_for_does_not_travel() {
    let sandbox = Sandbox::new();
    let (long, short) = (made(&sandbox, SWEEP, "a.mp3"), made(&sandbox, &format!("{SWEEP} -t 0.1"), "b.mp3"));
    let replaced = of_file(&long).unwrap().with_audio(&short).unwrap();
    assert!(replaced.to_chunk().unwrap() == of_file(&short).unwrap().to_chunk().unwrap());
}

#[test]
fn sound_that_is_lost_to_damage_gets_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", format!("(audio :name song :file \"song\") {}", shader("return vec4f();")));
    for (name, options) in [("a.flac", ""), ("a.mp3", ""), ("a.aac", ""), ("a.ogg", "-page_duration 200000")]
    {
        let mut file = made(&sandbox, &format!("{SWEEP} {options}"), name);
        sandbox.write("song", &file).ok("validate --strict a.sjon");
        let middle = file.len() * 2 / 3;
        file[middle..][..600].fill(0x55);
        let said = sandbox.write("song", &file).ok("validate a.sjon").stderr;
        assert!(said.contains("a part of its sound is lost"), "{name}: {said}");
    }
}

#[test]
fn what_follows_a_damaged_packet_of_flac_keeps_its_time() {
    const PACKET: usize = 4096;

    let sandbox = Sandbox::new();
    for options in ["-sample_fmt s16 -ch_mode mid_side", "-sample_fmt s32 -ch_mode indep"] {
        let mut file = made(&sandbox, &format!("{SWEEP} -frame_size {PACKET} {options}"), "a.flac");
        let middle = file.len() / 2;
        file[middle] ^= 0xFF;
        let mut wanted = decoded(&sandbox, "a.flac");
        let found = read(&mut soundtrack(&of_file(&file).unwrap()), 0, wanted.len());
        let lost = found.chunks(PACKET).position(|packet| packet == [[0.0; 2]; PACKET]).unwrap();
        wanted[lost * PACKET..][..PACKET].fill([0.0; 2]);
        let stored = assert_plays(options, &file, &wanted, 0);
        assert!(decoded(sandbox.write("stored", stored), "stored") == wanted, "{options}");
    }
}

#[test]
fn what_cannot_be_played_is_named() {
    let sandbox = Sandbox::new();
    let short = format!("{SWEEP} -t 0.5");
    let twice = |name| made(&sandbox, &short, name).repeat(2);
    for (file, words) in [
        (made(&sandbox, &format!("{short} -c:a alac"), "a.m4a"), "Apple Lossless"),
        (made(&sandbox, &format!("{short} -c:a adpcm_ms"), "a.wav"), "ADPCM"),
        (made(&sandbox, &format!("{short} -c:a adpcm_ima_qt"), "a.aiff"), "`ima4`"),
        (made(&sandbox, &short, "a.caf"), "CAF"),
        (made(&sandbox, &short, "a.wma"), "Windows Media"),
        (made(&sandbox, &short, "a.mp2"), "MP2"),
        (made(&sandbox, &format!("{short} -c:a mp2"), "a.mp4"), "MP2"),
        (made(&sandbox, &format!("{short} -c:a adpcm_ima_qt"), "a.mov"), "a coding that cannot be read"),
        (made(&sandbox, &short, "a.ac3"), "AC-3"),
        (made(&sandbox, &format!("{short} -ar 16000"), "a.spx"), "Speex"),
        (twice("a.flac"), "several sounds"),
        (twice("a.ogg"), "several sounds"),
    ] {
        let error = of_file(&file).map(drop).expect_err(words);
        assert!(error.contains(words), "{words}: {error}");
    }
}
