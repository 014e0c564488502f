//! What `import` makes of an OBJ file's colours, material libraries and textures.

use super::*;

const SQUARE_OBJ: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn nan nan nan\n\
                          usemtl a\nf 1/1 2/2 3/3 4/4";

fn png(pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    pngine::capture::encode(&image::RgbaImage::from_fn(64, 64, |x, y| image::Rgba(pixel(x, y))))
}

/// The middle pixel of a square whose material has those statements.
#[track_caller]
fn with(sandbox: &Sandbox, statements: &str) -> [u8; 4] {
    sandbox
        .write("m.obj", format!("mtllib m.mtl\n{SQUARE_OBJ}"))
        .write("m.mtl", format!("newmtl a\n{statements}"));
    imported(sandbox, "m.obj")
}

#[test]
fn an_obj_import_takes_its_materials_and_says_what_it_lacks() {
    let sandbox = Sandbox::new();
    image::RgbImage::from_pixel(2, 2, image::Rgb([0, 255, 0])).save(sandbox.path("leaf.png")).unwrap();
    sandbox.write("m.obj", "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nusemtl a b\nf 1 2 3 4");
    for (statements, channel) in
        [("Kd 1 0 0\nnorm gone.png", 0), ("Kd 1 0 0\nmap_Kd -s 1 1 1 C:\\jane\\leaf.png", 1)]
    {
        let pixel = imported(sandbox.write("m.mtl", format!("newmtl a b\r\n{statements}")), "m.obj");
        assert!(pixel[channel] > 200 && pixel[1 - channel] < 100 && pixel[2] < 100, "{pixel:?}");
    }
    std::fs::remove_file(sandbox.path("leaf.png")).unwrap();
    assert!(sandbox.ok("import m.obj").stderr.contains("leaf.png` is left out"));
    assert!(String::from_utf8(sandbox.read("m.sjon")).unwrap().contains("(mesh :file \"m.obj\""));
}

#[test]
fn the_colours_of_vertices_are_srgb() {
    let sandbox = Sandbox::new();
    let wanted = with(&sandbox, "Kd 0.216 0.051 0.578");
    for color in ["0.502 0.251 0.784", "128 64 200"] {
        let vertices = ["0 0", "1 0", "1 1", "0 1"].map(|xy| format!("v {xy} 0 {color}\n")).concat();
        assert_near(imported(sandbox.write("m.obj", vertices + "f 1 2 3 4"), "m.obj"), wanted, 1);
    }
}

#[test]
fn a_library_is_read_as_people_write_it() {
    let sandbox = Sandbox::new();
    let wanted = with(&sandbox, "Kd 0.8 0.1 0.1");
    sandbox.write("parts/Maps/Red Brick.PNG", png(|_, _| [231, 89, 89, 255]));
    sandbox.write("parts/Map #1.png", sandbox.read("parts/Maps/Red Brick.PNG"));
    for (library, statement) in [
        ("parts/m.mtl", "Kd 0,8 0,1 0,1"),
        ("parts/m.mtl # the materials", "KD 0.8 0.1 0.1#red"),
        ("parts\\M.MTL", "map_Kd Maps/Red Brick.PNG"),
        ("\"parts/m.mtl\"", "map_Kd maps\\red brick.png"),
        ("parts/m.mtl", "map_Kd -s 2 2 -clamp on \"Maps/Red Brick.PNG\" # bricks"),
        ("parts/m.mtl", "map_Kd parts/Maps/Red Brick.PNG #bricks"),
        ("parts/m.mtl", "map_Kd Maps/Red Brick.PNG -s 2 2 -clamp on"),
        ("parts/m.mtl", "map_Kd C:\\jane\\Map #1.png"),
    ] {
        sandbox.write(
            "m.obj",
            format!("mtllib {library}\n{}", SQUARE_OBJ.replace("usemtl a", "usemtl Material #2")),
        );
        sandbox
            .write("parts/m.mtl", format!("newmtl Material #2 # red\n{statement}\nnewmtl Material #3\nKd 0"));
        assert_near(imported(&sandbox, "m.obj"), wanted, 1);
    }
    let warnings = sandbox.write("parts/m.mtl", "newmtl other\nmap_Ks a.png").ok("import m.obj").stderr;
    assert!(warnings.contains("no material `Material #2`") && warnings.contains("`map_Ks`"), "{warnings}");
}

#[test]
fn a_texture_is_scaled_and_moved_by_its_options() {
    let sandbox = Sandbox::new();
    sandbox.write("corner.png", png(|x, y| if x < 32 && y < 32 { GREEN } else { [255, 0, 0, 255] }));
    let wanted = with(&sandbox, "Kd 0 1 0");
    assert_near(with(&sandbox, "map_Kd -s 0.1 0.1 1 -o 0.2 0.7 corner.png"), wanted, 1);
}

#[test]
fn a_bump_map_is_heights_or_normals_as_its_pixels_show() {
    let sandbox = Sandbox::new();
    let flat = with(&sandbox, "Kd 0.6");
    sandbox
        .write("grey.png", png(|_, _| [60, 60, 60, 255]))
        .write("blue.png", png(|_, _| [128, 128, 255, 255]));
    for statement in ["map_bump grey.png", "bump grey.png", "map_Bump -bm 1 blue.png"] {
        assert_near(with(&sandbox, statement), flat, 1);
    }
    // At this strength each ramp rises by 3 in 4, so its normal is 0.6 across and 0.8 out.
    let (right, up) = (png(|x, _| [4 * x as u8; 4]), png(|_, y| [252 - 4 * y as u8; 4]));
    for (heights, normal) in [(right, [51, 128, 230, 255]), (up, [128, 51, 230, 255])] {
        sandbox.write("heights.png", heights).write("normals.png", png(|_, _| normal));
        let tilted = with(&sandbox, "map_bump normals.png");
        assert!(tilted[0].abs_diff(flat[0]) > 8, "{tilted:?} is like {flat:?}");
        assert_near(with(&sandbox, "map_bump -bm 37.5 heights.png"), tilted, 3);
        assert_near(with(&sandbox, "bump heights.png -bm 37.5"), tilted, 3);
        assert_near(with(&sandbox, "norm normals.png\nbump -bm 0.01 grey.png"), tilted, 1);
        assert_near(with(&sandbox, "bump -bm 0 normals.png"), flat, 1);
    }
    assert!(String::from_utf8(sandbox.read("out/a.sjon")).unwrap().contains(":color-space-conversion none"));
}

#[test]
fn maps_with_too_many_pixels_are_refused_before_any_is_decoded() {
    let (sandbox, mut header) = (Sandbox::new(), Vec::new());
    let encoder = png::Encoder::new(&mut header, 16_384, 16_384);
    encoder.write_header().unwrap().write_chunk(png::chunk::IDAT, &[0x78, 1]).unwrap();
    sandbox.write("a.png", &header).write("b.png", &header).write("c.png", &header);
    sandbox.write("m.mtl", "newmtl a\nbump a.png\nmap_d b.png\nnewmtl b\nbump c.png");
    sandbox.write("m.obj", format!("mtllib m.mtl\n{SQUARE_OBJ}\nusemtl b\nf 1 2 3"));
    assert!(sandbox.fails(1, "import m.obj").contains("limit of 2048 MiB of texels"));
}

#[test]
fn an_opacity_map_may_be_grey_or_have_alpha() {
    let sandbox = Sandbox::new();
    let solid = with(&sandbox, "Kd 1 1 1");
    let half = [0, 1, 2, 3].map(|channel| solid[channel].midpoint(BACKGROUND[channel]));
    sandbox.write("white.png", png(|_, _| [255; 4]));
    for (texel, colors, wanted) in [
        ([0, 0, 0, 255], "white", BACKGROUND),
        ([255, 255, 255, 0], "white", BACKGROUND),
        ([255; 4], "white", solid),
        ([128, 128, 128, 255], "white", half),
        ([255, 255, 255, 128], "d", half),
    ] {
        sandbox.write("d.png", png(|_, _| texel));
        assert_near(with(&sandbox, &format!("map_Kd {colors}.png\nmap_d d.png")), wanted, 2);
    }
}

#[test]
fn an_exponent_counts_only_where_there_is_no_roughness() {
    let sandbox = Sandbox::new();
    let rough = with(&sandbox, "Pm 1\nPr 1");
    assert_ne!(with(&sandbox, "Pm 1\nNs 1000"), rough);
    assert_eq!(with(&sandbox, "Pm 1\nPr 1\nNs 1000"), rough);
}

#[test]
fn transparency_counts_only_where_there_is_no_dissolve() {
    let sandbox = Sandbox::new();
    let (solid, faint) = (with(&sandbox, "d 1"), with(&sandbox, "d 0.25"));
    assert_ne!(solid, faint);
    for (statements, wanted) in
        [("Tr 0.75", faint), ("Tr 1", solid), ("Tr 0.5\nd 1", solid), ("d 0.25\nTr 0.25", faint)]
    {
        assert_eq!(with(&sandbox, statements), wanted, "{statements}");
    }
}
