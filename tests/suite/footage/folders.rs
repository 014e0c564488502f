//! A folder of photos.

use super::*;

fn names_in(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path(folder)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn each_photo_is_done_at_its_own_size_from_a_fresh_state() {
    let sandbox = Sandbox::new();
    sandbox.write("sum.sjon", SUM).write("in/._0.png", "a resource fork").write("in/0.xmp", "<x/>");
    let size = |n: u8| (8 + u32::from(n / 2), 5);
    for n in 0..12 {
        let name = format!("in/{n}.{}", ["png", "PNG", "webp"][usize::from(n % 3)]);
        flat(size(n).0, size(n).1, [n * 5; 3]).save(sandbox.path(&name)).unwrap();
    }
    ffmpeg(&sandbox, "-i in/3.png in/12.bmp");
    let said = sandbox.ok("render sum.sjon --input in --fps 2 -o out/%s-fx.png").stderr;
    assert_eq!(said, "left out 1 file in in that is not named as an image\n");
    assert_eq!(names_in(&sandbox, "out").len(), 13);
    for (name, n) in (0..12).map(|n| (n, n)).chain([(12, 3)]) {
        let still = sandbox.picture(&format!("out/{name}-fx.png"));
        assert_eq!((still.dimensions(), still[(0, 0)][0]), (size(n), n * 15));
    }
}

#[test]
fn bad_files_and_shared_stems_are_named_and_the_rest_are_done() {
    let sandbox = studio();
    sandbox.write("in/empty.jpg", "");
    for (name, grey) in [("a.jpg", 50), ("a.png", 200), ("z.jpg", 90)] {
        flat(40, 30, [grey; 3]).save(sandbox.path(&format!("in/{name}"))).unwrap();
    }
    let whole = sandbox.read("in/z.jpg");
    let said = sandbox
        .write("in/cut.jpg", &whole[..whole.len() - 10])
        .fails(1, "render same.sjon --input in -o out/%s.jpg");
    for words in ["empty.jpg", "cut.jpg: the image is damaged", "a.png, since", "3 of the 5 images"] {
        assert!(said.contains(words), "{said}");
    }
    assert_eq!(names_in(&sandbox, "out"), ["a.jpg", "z.jpg"]);
    assert_near(sandbox.picture("out/a.jpg")[(0, 0)].0, [50, 50, 50, 255], 1);
}

#[test]
fn no_photo_is_replaced_and_each_needs_a_name() {
    let sandbox = studio();
    std::fs::create_dir(sandbox.path("in")).unwrap();
    assert!(sandbox.fails(1, "render same.sjon --input in -o %s.jpg").contains("no images"));
    flat(8, 8, [9; 3]).save(sandbox.path("in/a.jpg")).unwrap();
    let photo = sandbox.read("in/a.jpg");
    assert!(sandbox.fails(1, "render same.sjon --input in -o in/../in/%s.jpg --force").contains("inputs"));
    assert_eq!(sandbox.read("in/a.jpg"), photo);
    for output in ["a.jpg", "%s.mp4"] {
        assert!(sandbox.fails(2, &format!("render same.sjon --input in -o {output}")).contains("out/%s.jpg"));
    }
}
