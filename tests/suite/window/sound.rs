//! What a sound server of the test's own receives from the player.

use std::fs::{File, Permissions, set_permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use super::desktop::{Desktop, Running, poll};
use super::panel::{click, open_panel};
use super::reloading::save_by_rename;
use super::timeline::{BAR_MIDDLE, BAR_START};
use crate::footage::{H264, counter, ffmpeg, studio};
use crate::support::{Sandbox, shader};

/// Its left channel is the time in hundreds of seconds, and its right is `level`. Red is the time in tenths.
fn document(level: f32) -> String {
    let code =
        format!("fn sound(sample: u32, time: f32) -> vec2f {{ return vec2f(time / 100, {level:?}); }}");
    format!("(audio :name clock :code \"{code}\")")
        + &shader("return vec4f(pngine.time * 10 / 255, 0, 1, 1);")
}

/// PulseAudio with a sink that plays to nothing, and a recorder of that, which writes floats to `heard`.
pub fn server(sandbox: &Sandbox) -> [Running; 2] {
    let start = |program: &str, arguments: &[&str], output: Stdio| {
        let mut command = Command::new(program);
        command.args(arguments).env_remove("PULSE_SERVER").stdout(output).stderr(Stdio::null());
        command.env("XDG_RUNTIME_DIR", sandbox.path("")).env("HOME", sandbox.path(""));
        Running(command.spawn().expect("this test needs PulseAudio"))
    };
    let sink = "module-null-sink sink_name=nowhere format=float32le rate=44100";
    let socket = "module-native-protocol-unix auth-anonymous=1";
    let server = start("pulseaudio", &["-n", "--exit-idle-time=-1", "-L", sink, "-L", socket], Stdio::null());
    poll(|| sandbox.path("pulse/native").exists(), |is_there| *is_there).expect("PulseAudio should start");
    let options = ["-d", "nowhere.monitor", "--format=float32le", "--rate=44100", "--latency-msec=20"];
    [start("parec", &options, File::create(sandbox.path("heard")).unwrap().into()), server]
}

pub fn heard(sandbox: &Sandbox) -> Vec<[f32; 2]> {
    let numbers: Vec<_> =
        sandbox.read("heard").as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    numbers.as_chunks().0.to_vec()
}

#[test]
fn the_sound_follows_a_pause_a_seek_a_save_and_a_restart() {
    let sandbox = Sandbox::new();
    let _server = server(&sandbox);
    let mut command = sandbox.write("a.sjon", document(0.5)).command("play a.sjon -s 8x8 --fps 10 -t 2");
    let desktop = Desktop::start(command.env_remove("PULSE_SERVER").env_remove("PULSE_RUNTIME_PATH"));
    // Waits for the latest sample to be at full strength and to lie within these seconds.
    let hears = |level: f32, seconds: std::ops::Range<f32>| {
        let latest = || heard(&sandbox).last().copied().unwrap_or_default();
        desktop.until("a sound", latest, |[time, right]| *right == level && seconds.contains(&(time * 100.0)))
            [0]
            * 100.0
    };
    hears(0.5, 2.0..50.0);
    desktop.press("p");
    hears(0.0, 0.0..0.001);
    desktop.press("r");
    desktop.is_titled("paused at 2.000 s");
    desktop.press("shift+Right shift+Right shift+Right shift+Right shift+Right");
    desktop.is_titled("paused at 52.000 s");
    desktop.press("p");
    let resumed = hears(0.5, 52.0..100.0);
    save_by_rename(&sandbox, "a.sjon", document(0.25));
    hears(0.25, resumed..100.0);
    desktop.press("r");
    hears(0.25, 2.0..50.0);
    assert_eq!(desktop.messages(), "loaded a.sjon\n");
}

#[test]
fn the_sound_follows_the_scrub_bar() {
    let sandbox = Sandbox::new();
    let _server = server(&sandbox);
    sandbox.write("a.sjon", document(0.5) + "(timeline :duration 100 :fps 10)");
    let mut command = sandbox.command("play a.sjon -s 320x240");
    let desktop = Desktop::start(command.env_remove("PULSE_SERVER").env_remove("PULSE_RUNTIME_PATH"));
    let hears = |seconds: std::ops::Range<f32>| {
        let latest = || heard(&sandbox).last().copied().unwrap_or_default();
        desktop.until("a sound", latest, |[time, right]| *right == 0.5 && seconds.contains(&(time * 100.0)));
    };
    hears(0.0..40.0);
    open_panel(&desktop);
    for (place, seconds) in [(BAR_MIDDLE, 49.0..90.0), (BAR_START, 0.0..40.0)] {
        click(&desktop, place);
        hears(seconds);
    }
}

#[test]
fn the_sound_starts_when_a_server_does_and_comes_back_when_it_restarts() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.write("a.sjon", document(0.5)).command("play a.sjon -s 8x8 --fps 10");
    let desktop = Desktop::start(command.env_remove("PULSE_SERVER").env_remove("PULSE_RUNTIME_PATH"));
    let mut earlier = 0.0;
    for outages in 1..=2 {
        desktop.until(
            "a warning",
            || desktop.messages().matches("no sound").count(),
            |count| *count == outages,
        );
        let _server = server(&sandbox);
        let latest = || heard(&sandbox).last().copied().unwrap_or_default();
        let [time, _] = desktop.until("a sound", latest, |[_, right]| *right == 0.5);
        assert!(time > earlier, "it went back from {earlier} to {time}");
        earlier = time;
    }
}

#[test]
fn with_no_sound_device_it_plays_and_says_so_once_unless_it_is_muted() {
    let sandbox = Sandbox::new();
    let play = |flags: &str| {
        let mut command =
            sandbox.write("a.sjon", document(0.5)).command(&format!("play a.sjon -s 8x8 {flags}"));
        Desktop::start(command.env_remove("PULSE_SERVER").env_remove("PULSE_RUNTIME_PATH"))
    };
    let desktop = play("");
    desktop.says("playing with no sound");
    save_by_rename(&sandbox, "a.sjon", document(0.25));
    desktop.says("loaded");
    desktop.until("time to run on", || desktop.pixel(0, 0), |[time, ..]| *time > 10);
    desktop.press("q");
    assert_eq!(desktop.exits(0).matches("no sound").count(), 1);
    assert_eq!(play("--mute --frames 10").exits(0), "");
}

/// Plays a video of so many `seconds`, whose left channel rises from 0 to 0.5 and whose right is 0.5. Each ffmpeg that
/// decodes its sound starts late, as on a busy machine.
fn play_video(seconds: u32) -> (Desktop, [Running; 2], Sandbox) {
    let sandbox = studio();
    let server = server(&sandbox);
    let ramp = format!("-f lavfi -i aevalsrc=t/2/{seconds}|0.5:d={seconds}:s=44100 -c:a pcm_f32le");
    ffmpeg(&sandbox, &format!("{} {ramp} {H264} a.mkv", counter("10", 10 * seconds)));
    let script = "#!/bin/sh\ncase \"$*\" in *f32le*) sleep 1.5;; esac\nPATH=${PATH#*:} exec ffmpeg \"$@\"\n";
    set_permissions(sandbox.write("late/ffmpeg", script).path("late/ffmpeg"), Permissions::from_mode(0o755))
        .unwrap();
    let mut command = sandbox.command("play same.sjon --input a.mkv");
    command.env("PATH", format!("{}:{}", sandbox.path("late").display(), std::env::var("PATH").unwrap()));
    (Desktop::start(command.env_remove("PULSE_SERVER").env_remove("PULSE_RUNTIME_PATH")), server, sandbox)
}

#[test]
fn a_videos_sound_is_heard_in_each_loop() {
    let (desktop, _server, sandbox) = &play_video(1);
    let is_loop = |pair: &[[f32; 2]]| pair[0][0] > 0.499 && pair[1][0] < 0.001 && pair[1][1] == 0.5;
    desktop.until(
        "two loops",
        || heard(sandbox).windows(2).filter(|pair| is_loop(pair)).count(),
        |count| *count >= 2,
    );
    assert_eq!(desktop.messages(), "");
}

#[test]
fn a_long_videos_sound_catches_up_after_a_slow_start() {
    let (desktop, _server, sandbox) = &play_video(60);
    let latest = || heard(sandbox).last().copied().unwrap_or_default();
    desktop.until("a sound", latest, |[time, right]| *right == 0.5 && time * 120.0 > 1.5);
    assert_eq!(desktop.messages(), "");
}
