//! Values from standard input and from OSC, and sound from a recording device.

use std::io::{PipeWriter, Write};
use std::net::UdpSocket;
use std::process::{Command, Stdio};

use super::desktop::{Desktop, Running};
use super::panel::{self, SAVE, click, open_panel};
use super::sound::{heard, server};
use super::{BLUE, GREEN, RED, play};
use crate::support::*;

/// Red is a keyed control, which has left its starting value by the first second. Green is a uniform that is no
/// control.
fn keyed(blue: u8) -> String {
    "(uniform :name red :value [0] :range [0 255] (key :time 0.5 :value [90])) (uniform :name green :value [0])"
        .to_owned()
        + &shader(&format!("return vec4f(params.red, params.green, {blue}, 255) / 255;"))
}

/// Plays `document` with a pipe to its standard input.
fn listen(document: &str, flags: &str) -> (Sandbox, Desktop, PipeWriter) {
    let (sandbox, (reader, lines)) = (Sandbox::new(), std::io::pipe().unwrap());
    let mut command = sandbox.write("a.sjon", document).command(&format!("play a.sjon --listen - {flags}"));
    (sandbox, Desktop::start(command.stdin(reader)), lines)
}

#[test]
fn lines_override_keys_show_while_paused_and_outlive_a_save_and_their_pipe() {
    let (sandbox, desktop, mut lines) = listen(&keyed(10), "-s 8x8 -t 1 --fps 10");
    desktop.shows(0, 0, [90, 0, 10]);
    write!(lines, "\u{FEFF}red=0\r\n\r\ngreen=20\n").unwrap();
    desktop.shows(0, 0, [0, 20, 10]);
    sandbox.write("a.sjon", keyed(50));
    desktop.shows(0, 0, [0, 20, 50]);
    desktop.press("p");
    desktop.is_titled("paused");
    write!(lines, "{}green=40", "\x1b[2J\nblue=1\nred=1,2\ngreen=1e39\n".repeat(3)).unwrap();
    drop(lines);
    desktop.shows(0, 0, [0, 40, 50]);
    desktop.press("q");
    let said = desktop.exits(0);
    assert_eq!(said.matches("warning: ignored").count(), 4, "{said}");
    assert!(said.contains("no uniform is called `blue`") && !said.contains('\x1b'), "{said}");
}

#[test]
fn a_line_moves_the_panels_control_which_can_then_be_saved() {
    let (sandbox, desktop, mut lines) = listen(&panel::document("100", 0), "-s 320x240 --fps 10");
    desktop.shows(0, 0, [100, 0, 0]);
    open_panel(&desktop);
    let slider = || (66..294).step_by(12).map(|x| desktop.pixel(x, 96)).collect::<Vec<_>>();
    let before = slider();
    writeln!(lines, "level=999").unwrap();
    desktop.shows(0, 0, [200, 0, 0]);
    let is_moved =
        |now: &Vec<[u8; 3]>| now.iter().zip(&before).any(|(now, was)| now[2].abs_diff(was[2]) > 40);
    desktop.until("the slider to move", slider, is_moved);
    click(&desktop, SAVE);
    desktop.says("loaded a.sjon");
    assert_eq!(String::from_utf8(sandbox.read("a.sjon")).unwrap(), panel::document("200", 0));
}

#[test]
fn osc_reaches_a_layer_and_a_bad_packet_is_reported_once() {
    let sandbox = Sandbox::new();
    let outer = "(piece :name look :file \"look.sjon\")".to_owned()
        + &shader("return textureLoad(look, vec2u(at.xy), 0);");
    sandbox.write("look.sjon", keyed(10)).write("a.sjon", outer);
    let desktop = Desktop::play(&sandbox, "a.sjon -s 8x8 -t 1 --fps 10 --osc 0");
    desktop.shows(0, 0, [90, 0, 10]);
    let said = desktop.messages();
    let port = said.trim().strip_prefix("listening for OSC on 127.0.0.1:").expect(&said);
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.connect(format!("127.0.0.1:{port}")).unwrap();
    let send = |parts: &[&[u8]]| _ = socket.send(&parts.concat()).unwrap();

    send(&[b"/look/red\0\0\0,f\0\0", &30_f32.to_be_bytes()]);
    desktop.shows(0, 0, [30, 0, 10]);
    for _ in 0..3 {
        send(&[b"nonsense"]);
        send(&[b"/look/red\0\0\0,f\0\0", &f32::NAN.to_be_bytes()]);
        send(&[b"/\x1b\n\0,T\0\0"]);
    }
    // The arrays nest as deeply as a packet allows.
    send(&[b"/look/red\0\0\0,", &b"[".repeat(32_000), &b"]".repeat(32_000), b"N\0\0"]);
    send(&[b"#bundle\0\0\0\0\0\0\0\0\x01\0\0\0\x14/look.green\0,i\0\0", &70_i32.to_be_bytes()]);
    desktop.shows(0, 0, [30, 70, 10]);
    let said = desktop.messages();
    assert!(said.matches("warning: ignored").count() == 4 && said.lines().count() == 5, "{said}");
}

#[test]
fn a_flood_of_lines_ends_on_the_last() {
    let (_sandbox, desktop, mut lines) = listen(&keyed(10), "-s 8x8");
    let flood: String = (0..20_000).map(|index| format!("red={0}\ngreen={0}\n", index % 100)).collect();
    writeln!(lines, "{flood}red=200").unwrap();
    desktop.shows(0, 0, [200, 99, 10]);
    assert_eq!(desktop.messages(), "");
}

#[test]
fn flags_that_cannot_work_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", keyed(0));
    assert!(sandbox.fails(2, "play - --listen -").contains("must come from a file"));
    assert!(sandbox.fails(2, "play a.sjon --osc speed").contains("expected a port"));
    assert!(sandbox.fails(2, "render a.sjon --audio mic -o a.png").contains("only `pngine play`"));
    assert!(sandbox.fails(1, "play a.sjon --audio ./mic").contains("cannot read ./mic"));
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let said = sandbox.fails(3, &format!("play a.sjon --osc {}", taken.local_addr().unwrap()));
    assert!(said.contains("cannot listen for OSC"), "{said}");
    let said = finish(in_sandbox(&mut sandbox.command("play a.sjon --audio mic")), 3).stderr;
    assert!(said.contains("cannot open a recording device"), "{said}");
}

/// Keeps a command away from the sound server of whoever runs the tests.
fn in_sandbox(command: &mut Command) -> &mut Command {
    command.env_remove("PULSE_SERVER").env_remove("PULSE_RUNTIME_PATH")
}

/// Its own sound is a level of −0.5, which shows as red. Silence shows as blue, and a level of 0.5 as green.
fn meter() -> String {
    "(audio :name voice :code \"fn sound(sample: u32, time: f32) -> vec2f { return vec2f(-0.5); }\")"
        .to_owned()
        + &shader(
            "let level = textureLoad(voice, vec2u(511, 1), 0).r;
             return vec4f(f32(level == 0.25), f32(level == 0.75), f32(level == 0.5), 1);",
        )
}

/// Plays a level of 0.5 into the sandbox's sink, whose monitor is its only recording device.
fn hum(sandbox: &Sandbox) -> Running {
    sandbox.write("hum", 0.5_f32.to_le_bytes().repeat(44_100 * 120));
    let mut command = Command::new("pacat");
    command.stderr(Stdio::null());
    command.args(["--format=float32le", "--rate=44100", "--channels=1", "--latency-msec=100"]);
    in_sandbox(&mut command).arg(sandbox.path("hum"));
    Running(command.env("XDG_RUNTIME_DIR", sandbox.path("")).env("HOME", sandbox.path("")).spawn().unwrap())
}

#[test]
fn the_microphone_replaces_the_first_audio_unheard_and_comes_back_with_its_server() {
    let (_sandbox, without_flag) = play(&meter(), "-s 8x8 --fps 10 --mute");
    without_flag.shows(0, 0, RED);
    drop(without_flag);

    let sandbox = Sandbox::new();
    let first_server = server(&sandbox);
    let mut command = sandbox.write("a.sjon", meter()).command("play a.sjon -s 8x8 --fps 10 --audio mic");
    let desktop = Desktop::start(in_sandbox(&mut command));
    desktop.shows(0, 0, BLUE);
    sandbox.write("a.sjon", meter() + "; saved");
    desktop.says("loaded");
    let first_hum = hum(&sandbox);
    desktop.shows(0, 0, GREEN);
    desktop.until("the hum", || heard(&sandbox).last().copied(), |latest| *latest == Some([0.5; 2]));
    assert!(heard(&sandbox).as_flattened().iter().all(|level| (0.0..=0.5).contains(level)));

    drop((first_server, first_hum));
    desktop.says("the microphone is silent");
    desktop.shows(0, 0, BLUE);
    let _again = (server(&sandbox), hum(&sandbox));
    desktop.shows(0, 0, GREEN);
}
