//! No command destroys what cannot be made again, and the usual loops need no flag and leave no litter.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use crate::support::*;

/// Holds `art.sjon`, and `theirs.png`, a piece that was packed somewhere else.
fn sandbox() -> Sandbox {
    let (sandbox, elsewhere) = (Sandbox::new(), Sandbox::new());
    elsewhere.write("art.sjon", shader("return vec4f(0.5);")).ok("pack art.sjon --poster none");
    sandbox.write("art.sjon", shader("return vec4f(1);")).write("theirs.png", elsewhere.read("art.png"));
    sandbox
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

/// The file in `folder` that holds `bytes`.
fn copy_of(bytes: &[u8], folder: &Path) -> Option<PathBuf> {
    files_in(folder).into_iter().find(|path| std::fs::read(path).unwrap() == bytes)
}

/// Runs ffmpeg, which must have nothing to warn of.
#[track_caller]
fn ffmpeg(sandbox: &Sandbox, arguments: &str) {
    let mut command = Command::new("ffmpeg");
    command.current_dir(sandbox.path("")).args(["-v", "warning", "-y"]).args(arguments.split(' '));
    let said = finish(&mut command, 0).stderr;
    // A plain WAV does not name its speakers.
    assert!(said.lines().all(|line| line.contains("Guessed Channel Layout")), "{arguments}: {said}");
}

#[track_caller]
fn assert_left_alone(sandbox: &Sandbox, arguments: &str, name: &str, reason: &str) {
    let before = sandbox.read(name);
    let message = sandbox.fails(1, arguments);
    assert!(message.contains(reason) && message.contains("--force"), "{arguments}: {message}");
    assert!(sandbox.read(name) == before, "{arguments}");
}

#[test]
fn editing_and_repeating_need_no_flag_and_leave_no_litter() {
    let sandbox = sandbox();
    for text in [shader("return vec4f(1);"), counting("f32(count), inputs.x, 0, 255")] {
        sandbox.write("art.sjon", text).write("other.sjon", shader("return vec4f(0.25);"));
        for arguments in [
            "pack art.sjon --poster none",
            "pack ./art.sjon --poster none -o named.png",
            "pack other.sjon --poster none -o named.png",
            "html art.sjon",
            "html art.png -o index.html",
            "unpack theirs.png -o copy.sjon",
        ] {
            assert_eq!(sandbox.ok(arguments).stderr, "", "{arguments}");
        }
        let piped = File::open(sandbox.path("art.sjon")).unwrap();
        finish(sandbox.command("pack - --poster none -o piped.png").stdin(piped), 0);
    }
    let expected = "art.html art.png art.sjon copy.sjon index.html named.png other.sjon piped.png theirs.png";
    assert_eq!(sandbox.list().join(" "), expected);
}

#[test]
fn a_piece_whose_document_has_gone_can_be_recovered_after_much_packing() {
    let sandbox = sandbox();
    let document = sandbox.read("art.sjon");
    sandbox.ok("pack art.sjon --poster none");
    let first = sandbox.read("art.png");
    std::fs::remove_file(sandbox.path("art.sjon")).unwrap();
    assert!(sandbox.ok("new art").stderr.contains("art.png holds another piece"));
    sandbox.ok("pack art.sjon --poster none");
    for draft in 0..30 {
        sandbox
            .write("art.sjon", shader(&format!("return vec4f({draft}.5);")))
            .ok("pack art.sjon --poster none");
    }
    assert_eq!(sandbox.list(), ["art.png", "art.sjon", "theirs.png"]);
    let copy = copy_of(&first, &sandbox.backups()).unwrap();
    assert!(copy.to_str().unwrap().ends_with("-art.png"));
    let recovered = finish(sandbox.command("unpack -o -").arg(copy), 0).stdout;
    assert_eq!(recovered.trim_ascii(), document);
}

#[test]
fn no_copy_is_kept_of_the_same_bytes_or_with_force() {
    let sandbox = sandbox();
    sandbox.ok("pack art.sjon --poster none");
    sandbox.ok("pack art.sjon --poster none");
    sandbox.ok("pack art.sjon --poster none -o theirs.png --force");
    assert!(files_in(&sandbox.backups()).is_empty());
}

#[test]
fn an_edited_page_is_kept() {
    let sandbox = sandbox();
    sandbox.ok("html art.sjon");
    let edited = [&sandbox.read("art.html")[..], b"<p>My words</p>"].concat();
    sandbox.write("art.html", &edited).ok("html art.sjon");
    assert!(copy_of(&edited, &sandbox.backups()).is_some() && sandbox.read("art.html") != edited);
}

#[test]
fn old_copies_are_pruned_and_nothing_else_is() {
    let sandbox = sandbox();
    let pack_and_wait = |level: u32, days: u64| {
        let replaced = sandbox.read("theirs.png");
        sandbox.write("art.sjon", shader(&format!("return vec4f({level});")));
        sandbox.ok("pack art.sjon --poster none -o theirs.png");
        let copy = copy_of(&replaced, &sandbox.backups()).unwrap();
        let then = SystemTime::now() - Duration::from_secs(days * 24 * 3600);
        File::options().write(true).open(&copy).unwrap().set_modified(then).unwrap();
        copy
    };
    let (recent, old) = (pack_and_wait(1, 89), pack_and_wait(2, 91));
    let notes = sandbox.backups().join("pngine-notes.txt");
    File::create(&notes).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    pack_and_wait(3, 0);
    assert_eq!([recent, old, notes].map(|path| path.exists()), [true, false, true]);
}

#[cfg(unix)]
#[test]
fn with_no_home_a_piece_is_kept_among_the_temporary_files_or_left_alone() {
    let (sandbox, temporary) = (sandbox(), tempfile::tempdir().unwrap());
    let theirs = sandbox.read("theirs.png");
    let pack = |temporary: &Path, code| {
        let mut command = sandbox.command("pack art.sjon --poster none -o theirs.png");
        // Not even root can make a folder inside a file.
        command.env_remove("XDG_STATE_HOME").env("HOME", sandbox.path("art.sjon")).env("TMPDIR", temporary);
        finish(&mut command, code).stderr
    };
    assert!(pack(&sandbox.path("art.sjon"), 1).contains("no copy of it can be kept"));
    assert!(sandbox.read("theirs.png") == theirs);

    let warning = pack(temporary.path(), 0);
    assert!(warning.contains(copy_of(&theirs, temporary.path()).unwrap().to_str().unwrap()), "{warning}");
    assert_eq!(sandbox.list(), ["art.sjon", "theirs.png"]);
}

#[test]
fn a_render_replaces_only_an_unchanged_render() {
    let sandbox = sandbox();
    let piece = |level: f32| {
        let sound = format!("vec2 mainSound(int s, float t) {{ return vec2({level:?}); }}");
        format!(
            "{} (audio :name a :duration 1 :glsl \"{sound}\")",
            shader(&format!("return vec4f({level});"))
        )
    };
    for (name, flags) in [
        ("a.png", ""),
        ("a.apng", "--duration 0.1"),
        ("a.gif", "--duration 0.1"),
        ("a.wav", "--duration 0.1"),
        ("a.mp4", "--duration 0.1"),
        ("a.webm", "--duration 0.1"),
    ] {
        let render = format!("render art.sjon -s 16x16 {flags} -o {name}");
        sandbox.write("art.sjon", piece(0.25)).ok(&render);
        let first = sandbox.read(name);
        assert_eq!(sandbox.write("art.sjon", piece(0.75)).ok(&render).stderr, "");
        let mut second = sandbox.read(name);
        assert!(second != first, "{name}");
        ffmpeg(&sandbox, &format!("-i {name} -f null -"));

        // An edit that keeps the stamp.
        let middle = second.len() / 2;
        second[middle] ^= 1;
        assert_left_alone(sandbox.write(name, second), &render, name, "has been edited");
        // Somebody's own file of that format.
        ffmpeg(
            &sandbox,
            &format!(
                "-f lavfi -i testsrc=size=16x16:rate=1:duration=1 -f lavfi -i sine=duration=1 -v error {name}"
            ),
        );
        assert_left_alone(&sandbox, &render, name, "may be your own work");
    }
    assert_left_alone(&sandbox, "pack art.sjon --poster none -o a.png", "a.png", "may be your own work");
    assert_left_alone(&sandbox, "diff theirs.png theirs.png -o a.png", "a.png", "may be your own work");
    assert!(files_in(&sandbox.backups()).is_empty());
}

#[test]
fn numbered_frames_are_rendered_again_but_not_over_a_photo() {
    let sandbox = sandbox();
    let render = "render art.sjon -s 2x2 --duration 0.1 -o f%d.png";
    sandbox.ok(render);
    sandbox.write("art.sjon", shader("return vec4f(0);")).ok(render);
    assert_eq!(sandbox.picture("f2.png")[(0, 0)].0, [0, 0, 0, 255]);
    RgbaImage::new(2, 2).save(sandbox.path("f2.png")).unwrap();
    assert_left_alone(&sandbox, render, "f2.png", "f2.png is in the way");
}

#[cfg(unix)]
#[test]
fn a_write_protected_file_is_left_alone_by_every_verb() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = sandbox();
    for (arguments, name, mode) in [
        ("pack art.sjon --poster none", "art.png", 0o444),
        ("html art.sjon", "art.html", 0o464),
        ("render art.sjon -s 2x2 -o still.png", "still.png", 0o400),
        ("diff theirs.png theirs.png -o diff.png", "diff.png", 0o444),
        ("unpack theirs.png", "theirs.sjon", 0o444),
        ("new fresh", "fresh.sjon", 0o444),
    ] {
        sandbox.ok(arguments);
        std::fs::set_permissions(sandbox.path(name), PermissionsExt::from_mode(mode)).unwrap();
        assert_left_alone(&sandbox, arguments, name, "is write-protected");
        sandbox.ok(&format!("{arguments} --force"));
    }
    symlink("art.png", sandbox.path("link.png")).unwrap();
    assert_left_alone(&sandbox, "pack art.sjon --poster none -o link.png", "art.png", "is write-protected");
}

#[cfg(unix)]
#[test]
fn a_piece_behind_a_link_is_kept_too() {
    let sandbox = sandbox();
    let theirs = sandbox.read("theirs.png");
    std::os::unix::fs::symlink("theirs.png", sandbox.path("link.png")).unwrap();
    sandbox.ok("pack art.sjon --poster none -o link.png");
    assert!(sandbox.path("link.png").is_symlink() && sandbox.read("theirs.png") != theirs);
    assert!(copy_of(&theirs, &sandbox.backups()).is_some());
}

#[test]
fn a_file_of_another_kind_is_refused_even_when_it_is_named() {
    let sandbox = sandbox();
    sandbox.write("b.sjon", "; mine").write("index.html", "<p>Mine</p>").write("notes.txt", "mine");
    sandbox.write("f0.png", sandbox.read("theirs.png")).ok("pack art.sjon --poster none -o mine.png");
    sandbox.ok("unpack theirs.png -o edited.sjon");
    sandbox.write("edited.sjon", [&sandbox.read("edited.sjon")[..], b"; edited"].concat());
    let everything = || sandbox.list().iter().map(|name| sandbox.read(name)).collect::<Vec<_>>();
    let before = everything();
    for arguments in [
        "pack art.sjon --poster none -o b.sjon",
        "pack art.sjon --poster none -o notes.txt",
        "pack art.sjon --poster none -o index.html",
        "html art.sjon -o index.html",
        "html art.sjon -o b.sjon",
        "html art.sjon -o theirs.png",
        "unpack theirs.png -o edited.sjon",
        "unpack theirs.png -o mine.png",
        "render art.sjon -o theirs.png",
        "render art.sjon -o mine.png",
        "render art.sjon --duration 1 -o theirs.png",
        "render art.sjon --duration 1 -o f%d.png",
        "diff mine.png mine.png -o theirs.png",
        "diff mine.png mine.png -o b.sjon",
    ] {
        let message = sandbox.fails(1, arguments);
        assert!(message.contains("is in the way") && message.contains("--force"), "{arguments}: {message}");
    }
    let redirected = File::open(sandbox.path("art.sjon")).unwrap();
    let ran = finish(sandbox.command("pack - --poster none --force -o art.sjon").stdin(redirected), 1);
    assert!(ran.stderr.contains("one of this command's inputs"), "{}", ran.stderr);
    assert!(everything() == before);
    sandbox.ok("render art.sjon -s 2x2 -o theirs.png --force");
}

#[test]
fn a_missing_folder_is_found_before_a_gpu_is_opened() {
    let sandbox = sandbox();
    for arguments in [
        "pack art.sjon -o gone/a.png",
        "render art.sjon -o gone/a.png",
        "render art.sjon --duration 1 -o gone/%d.png",
    ] {
        let ran = finish(sandbox.command(arguments).env("WGPU_ADAPTER_NAME", "no such"), 1);
        assert!(ran.stderr.contains("there is no folder gone"), "{arguments}: {}", ran.stderr);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_hangup_ends_a_job_cleanly_unless_it_is_under_nohup() {
    use std::process::Stdio;

    // The tests themselves may run under `nohup`, and a shell cannot undo that, so `env` sets up both cases.
    for (hangup, code) in [("--ignore-signal=HUP", 0), ("--default-signal=HUP", 130)] {
        let sandbox = sandbox();
        // The poster comes through a pipe, so the job waits there with its handlers set.
        let prelude = format!("exec env {hangup} \"$0\" pack art.sjon --poster - -o out.png");
        let mut job = sandbox.limited(&prelude, "");
        let mut job = job.stdin(Stdio::piped()).spawn().unwrap();
        let has_handlers = || {
            let status = std::fs::read_to_string(format!("/proc/{}/status", job.id())).unwrap();
            let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
            // SIGXFSZ, number 25, is the last to get a handler.
            u64::from_str_radix(mask.trim(), 16).unwrap() >> 24 & 1 == 1
        };
        while !has_handlers() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        finish(Command::new("sh").args(["-c", &format!("kill -HUP {}", job.id())]), 0);
        let mut pipe = job.stdin.take();
        if code == 0 {
            std::io::Write::write_all(&mut pipe.take().unwrap(), &sandbox.read("theirs.png")).unwrap();
        }
        assert_eq!(job.wait().unwrap().code(), Some(code), "{hangup}");
        assert_eq!(sandbox.path("out.png").exists(), code == 0);
    }
}

#[test]
fn a_name_that_promises_another_format_is_refused() {
    let sandbox = sandbox();
    sandbox.ok("render art.sjon -s 4x4 --duration 0.1 -o film.gif");
    let film = sandbox.read("film.gif");
    for (arguments, remedy) in [
        ("pack art.sjon --poster none -o film.gif", "end the name in .png, or use `pngine render`"),
        ("pack art.sjon --poster none -o photo.JPG", "end the name in .png"),
        ("html art.sjon -o film.gif", "end the name in .html"),
        ("unpack theirs.png -o film.gif", "end the name in .sjon"),
    ] {
        assert!(sandbox.fails(2, arguments).contains(remedy), "{arguments}");
    }
    assert!(sandbox.read("film.gif") == film);
    sandbox.ok("render art.sjon -s 4x4 -o still.png");
    assert_left_alone(&sandbox, "html art.sjon -o still.png", "still.png", "is not what this command writes");
}

#[test]
fn the_name_of_a_folder_that_does_not_exist_leaves_no_litter() {
    let sandbox = sandbox();
    let before = files_in(&sandbox.path("")).len();
    assert!(sandbox.fails(1, "unpack theirs.png -o out/").contains("it names a folder"));
    assert_eq!(files_in(&sandbox.path("")).len(), before);
}

#[test]
fn a_size_that_the_poster_overrules_gets_a_warning() {
    let sandbox = sandbox();
    sandbox.ok("render art.sjon -s 6x4 -o poster.png");
    assert_eq!(sandbox.ok("pack art.sjon --poster poster.png -s 6x4").stderr, "");
    assert!(sandbox.ok("pack art.sjon --poster poster.png -s 8x8").stderr.contains("its poster's size, 6x4"));
}
