//! No command destroys what cannot be made again, and the usual loops need no flag and leave no litter.

use std::fs::File;

use crate::support::*;

/// Holds `art.sjon`, and `theirs.png`, a piece that was packed somewhere else.
fn sandbox() -> Sandbox {
    let (sandbox, elsewhere) = (Sandbox::new(), Sandbox::new());
    elsewhere.write("art.sjon", shader("return vec4f(0.5);")).ok("pack art.sjon --poster none");
    sandbox.write("art.sjon", shader("return vec4f(1);")).write("theirs.png", elsewhere.read("art.png"));
    sandbox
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
            "unpack art.png -o copy.sjon",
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
fn another_piece_is_kept_beside_the_new_one() {
    let sandbox = sandbox();
    let theirs = sandbox.read("theirs.png");
    // The second time, it has taken the place of a file that this document did make.
    for _ in 0..2 {
        let ran = sandbox.write("art.png", &theirs).ok("pack art.sjon --poster none");
        assert!(ran.stderr.contains("kept as art.old.png"), "{}", ran.stderr);
        assert!(sandbox.read("art.old.png") == theirs && sandbox.read("art.png") != theirs);
    }
    sandbox.write("b.sjon", shader("return vec4f(0);")).ok("pack b.sjon --poster none -o art.png");
    assert!(sandbox.ok("pack art.sjon --poster none").stderr.contains("kept as art.old-2.png"));

    sandbox.ok("pack art.sjon --poster none -o theirs.png");
    assert_eq!(sandbox.read("theirs.old.png"), theirs);
    sandbox.write("forced.png", &theirs).ok("pack art.sjon --poster none -o forced.png --force");
    assert!(!sandbox.path("forced.old.png").exists());
}

#[test]
fn an_edited_page_is_kept() {
    let sandbox = sandbox();
    sandbox.ok("html art.sjon");
    let edited = [&sandbox.read("art.html")[..], b"<p>My words</p>"].concat();
    assert!(sandbox.write("art.html", &edited).ok("html art.sjon").stderr.contains("kept as art.old.html"));
    assert_eq!(sandbox.read("art.old.html"), edited);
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
    use std::process::{Command, Stdio};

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
