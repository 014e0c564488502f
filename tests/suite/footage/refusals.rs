//! Footage that is damaged, missing or not what it seems, and outputs that would replace it.

use super::*;

#[test]
fn damaged_footage_is_named_and_leaves_no_file() {
    let sandbox = studio();
    let source = "-f lavfi -i testsrc2=s=96x64:r=25:d=3 -pix_fmt yuv420p";
    for (name, options) in
        [("a.mp4", ""), ("fast.mp4", "-movflags +faststart"), ("a.mkv", ""), ("a.avi", ""), ("a.gif", "")]
    {
        ffmpeg(&sandbox, &format!("{source} {options} {name}"));
        let whole = sandbox.read(name);
        sandbox.write(&format!("cut-{name}"), &whole[..whole.len() * 2 / 3]);
    }
    let mut scratched = sandbox.read("fast.mp4");
    let middle = scratched.len() / 2;
    scratched[middle..middle + 3000].fill(0x55);
    sandbox.write("scratched.mp4", scratched).write("empty.mp4", "").write("words.mp4", "Not Found");
    let before = sandbox.list();
    for (name, words) in [
        ("cut-a.mp4", "cut short"),
        ("cut-fast.mp4", "cut short"),
        ("cut-a.mkv", "cut short"),
        ("cut-a.avi", "damaged"),
        ("cut-a.gif", "damaged"),
        ("scratched.mp4", "damaged"),
        ("empty.mp4", "empty"),
        ("words.mp4", "not an image or a video"),
        ("missing.mp4", "cannot read"),
        ("missing%03d.png", "no file"),
    ] {
        let said = sandbox.fails(1, &format!("render same.sjon --input {name} -o out.mp4"));
        assert!(said.contains(name) && said.contains(words), "{name}: {said}");
        assert_eq!(sandbox.list(), before);
    }
}

#[test]
fn a_name_is_only_a_name_and_a_playlist_is_not_followed() {
    let sandbox = studio();
    ffmpeg(&sandbox, &format!("{} {H264} a.ts", counter("10", 3)));
    for name in ["-i", "concat:b.ts", "pipe:0", "a[1];'b',%s.ts"]
        .into_iter()
        .filter(|it| cfg!(unix) || !it.contains(':'))
    {
        sandbox.write(name, sandbox.read("a.ts")).ok(&format!("render same.sjon --input {name} -o out.apng"));
        assert_eq!(numbers(&sandbox, "out.apng"), [0, 1, 2], "{name}");
    }
    sandbox.write("list.mp4", "ffconcat version 1.0\nfile a.ts\n");
    sandbox.write("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\na.ts\n#EXT-X-ENDLIST\n");
    for name in ["list.mp4", "list.m3u8"] {
        let said = sandbox.fails(1, &format!("render same.sjon --input {name} -o out.mp4"));
        assert!(said.contains("not an image or a video"), "{said}");
    }
}

#[test]
fn an_output_never_replaces_footage() {
    let sandbox = studio();
    ffmpeg(&sandbox, &format!("{0} {H264} a.mp4 f%d.png", counter("10", 3)));
    std::fs::hard_link(sandbox.path("a.mp4"), sandbox.path("link.mp4")).unwrap();
    let before = ["a.mp4", "f1.png", "f2.png"].map(|name| sandbox.read(name));
    for flags in ["a.mp4 -o a.mp4", "a.mp4 -o link.mp4", "f%d.png -o f%d.png", "f%d.png -o f2.png"] {
        assert!(
            sandbox.fails(1, &format!("render same.sjon --force --input {flags}")).contains("inputs"),
            "{flags}"
        );
    }
    assert!(
        ["a.mp4", "f1.png", "f2.png"].map(|name| sandbox.read(name)) == before
            && !sandbox.path("f0.png").exists()
    );
}

#[test]
fn no_ffmpeg_and_no_camera_are_the_machines_fault() {
    let sandbox = studio();
    ffmpeg(&sandbox, &format!("{} a.mp4", counter("10", 3)));
    // With no ffmpeg, a camera that the machine does have stays closed.
    let without_ffmpeg =
        |arguments| finish(sandbox.command(arguments).env("PATH", sandbox.path("")), 3).stderr;
    assert!(without_ffmpeg("render same.sjon --input a.mp4 -o a.png").contains("install ffmpeg"));
    assert!(without_ffmpeg("play same.sjon --input camera").contains("the camera"));
    assert!(sandbox.fails(2, "render same.sjon --input camera -o a.png").contains("pngine play"));
    assert_eq!(sandbox.list(), ["a.mp4", "same.sjon"]);
}
