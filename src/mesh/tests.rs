//! The geometry of each generator, and OBJ files as exporters write them.

use super::*;

fn obj(bytes: &[u8]) -> Result<Mesh, String> {
    let model = Model::open(bytes, &mut |_| Err("no such file".into()))?;
    model.mesh(&Vec::from_iter(0..model.materials().len()), &Options::default())
}

const CONE: Cone = Cone {
    bottom_radius: 1.0,
    top_radius: 0.0,
    height: 1.0,
    radial: 24,
    vertical: 1,
    top_cap: true,
    bottom_cap: true,
    faceted: false,
};

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn shapes_enclose_their_volume_and_face_outwards() {
    use std::f32::consts::PI;
    for (mesh, count, volume) in [
        (cube(), 36, 8.0),
        (plane(), 6, 0.0),
        (sphere(2.0, 48, 24, false).unwrap(), 6912, 32.0 / 3.0 * PI),
        (torus(1.0, 0.25, 48, 24, false).unwrap(), 6912, PI * PI / 8.0),
        (cone(CONE).unwrap(), 432, PI / 3.0),
        (cone(Cone { top_radius: 1.0, vertical: 3, faceted: true, ..CONE }).unwrap(), 720, PI),
    ] {
        assert_eq!(mesh.vertices.len(), count);
        let mut enclosed = 0.0;
        for triangle in mesh.vertices.as_chunks::<3>().0 {
            let normal = face_normal(triangle.map(|vertex| vertex.position));
            assert!(triangle.iter().all(|vertex| dot(vertex.normal, normal) > -1e-6));
            enclosed += dot(triangle[0].position, normal) / 6.0;
        }
        assert!((enclosed - volume).abs() <= volume * 0.02, "{enclosed} is not {volume}");
    }
}

#[test]
fn poles_are_not_snapped() {
    let south = sphere(1.0, 4, 2, false).unwrap().vertices[8];
    assert_eq!((south.position, south.uv), ([-8.742278e-8, -1.0, 0.0], [0.0, 0.0]));
}

#[test]
fn each_cap_is_at_the_end_it_names() {
    let has_cap = |mesh: &Mesh, y| mesh.vertices.iter().any(|vertex| vertex.normal == [0.0, y, 0.0]);
    let open_below = cone(Cone { top_radius: 0.5, bottom_cap: false, ..CONE }).unwrap();
    assert!(has_cap(&open_below, 1.0) && !has_cap(&open_below, -1.0));
}

#[test]
fn large_shapes_are_refused() {
    assert_eq!(sphere(1.0, 4096, 4096, false), Err(TooManyVertices(6 << 24)));
    assert_eq!(cone(Cone { radial: u32::MAX, vertical: u32::MAX, ..CONE }), Err(TooManyVertices(u64::MAX)));
}

#[test]
fn the_teapot_is_whole() {
    let Mesh { vertices, indices, .. } = teapot();
    let indices = indices.unwrap();
    assert_eq!((vertices.len(), indices.len(), &indices[..6]), (792, 2976, &[0, 1, 2, 2, 3, 0][..]));
    assert!(vertices.iter().all(|vertex| (dot(vertex.normal, vertex.normal) - 1.0).abs() < 1e-5));
    assert!(vertices.iter().flat_map(|vertex| vertex.uv).all(|t| (0.0..=1.0).contains(&t)));
}

#[test]
fn obj_files_load_as_exporters_write_them() {
    let file =
        b"\xEF\xBB\xBFv 0 0 0 1\r\n# caf\xE9\r\nmtllib gone.mtl\r\nusemtl\r\ng C:\\\r\nv 2 0 0 1 0 0 1\r\n\
        v 2 4 0 # top\r\nv 0 4 0\r\nl 1 2\r\nf -4 -3 \\\r\n -2 -1";
    let Mesh { vertices, indices, .. } = obj(file).unwrap();
    assert_eq!(indices.unwrap(), [0, 1, 2, 0, 2, 3]);
    assert_eq!(vertices[2], Vertex::new([2.0, 4.0, 0.0], [0.0, 0.0, 1.0], [1.0; 2]));
}

#[test]
fn obj_faces_may_differ_in_their_attributes() {
    let file = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.25\nvn 1 0 0\nf 1 2 3\nf 1//1 2//1 3//1\nf 1/1 2/1 3/1";
    let Mesh { vertices, indices, .. } = obj(file).unwrap();
    assert!(indices.unwrap().into_iter().eq(0..9));
    let (smooth, given) = ([0.0, 0.0, 1.0], [1.0, 0.0, 0.0]);
    let seconds = [1, 4, 7].map(|index| (vertices[index].normal, vertices[index].uv));
    assert_eq!(seconds, [(smooth, [1.0, 0.0]), (given, [1.0, 0.0]), (smooth, [0.25, 1.0])]);
}

#[test]
fn smooth_normals_cross_texture_seams() {
    let file = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\nvt 1 1\nf 1/1 2/1 3/1\nf 1/2 4/2 2/2";
    let vertices = obj(file).unwrap().vertices;
    let half = std::f32::consts::FRAC_1_SQRT_2;
    assert_eq!([vertices[0].normal, vertices[3].normal], [[0.0, half, half]; 2]);
}

#[test]
fn obj_faces_with_no_normals_are_smooth_only_within_a_smoothing_group() {
    // Two squares meet at a right angle. Each statement goes before one of them.
    let normals_at_the_edge = |first: &str, second: &str| {
        let vertices = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nv 0 1 1\nvn 0 1 0";
        let Mesh { vertices, indices, .. } =
            obj(format!("{vertices}\n{first}\nf 1 2 3 4\n{second}\nf 1 4 6 5\nf 2//1 3//1 5//1").as_bytes())
                .unwrap();
        let normals = [0, 6, 12].map(|corner| vertices[indices.as_ref().unwrap()[corner] as usize].normal);
        assert_eq!(normals[2], [0.0, 1.0, 0.0], "a stated normal is kept");
        [normals[0], normals[1]]
    };
    for (first, second) in [("s off", ""), ("s 0", "g other"), ("s 1", "s 2"), ("s 1", "s OFF")] {
        assert_eq!(
            normals_at_the_edge(first, second),
            [[0.0, 0.0, 1.0], [1.0, 0.0, 0.0]],
            "{first}, {second}"
        );
    }
    let half = std::f32::consts::FRAC_1_SQRT_2;
    for (first, second) in [("", ""), ("s 1", "g other"), ("s 7", "s off\ns 7"), ("s on", "")] {
        assert_eq!(normals_at_the_edge(first, second), [[half, 0.0, half]; 2], "{first}, {second}");
    }
}

#[test]
fn a_hash_in_a_name_starts_no_comment() {
    // A search backwards from each `#` of this one would take minutes.
    let long = format!("usemtl a{}", "#1".repeat(1 << 20));
    for line in ["usemtl #ff0000", "usemtl Material #25", "usemtl a#b", "map_Kd #1.png", &long] {
        assert!(wavefront::without_comment_after_name(&format!(" {line} # red")) == line);
    }
    for (line, wanted) in [("usemtl # none", "usemtl"), ("map_Kd a.png#2", "map_Kd a.png"), ("#1 a", "")] {
        assert_eq!(wavefront::without_comment_after_name(line), wanted);
    }
}

#[test]
fn bad_obj_files_name_the_line() {
    for last in [
        "f 1 1 2",
        "f 0 1 1",
        "f 1/-9 1/1 1/1",
        "f 1//1 1//1 1//1",
        "f 1/1 1 1",
        "f a b c",
        "v 1 2",
        "v 1 2 x",
    ] {
        let error = obj(format!("v 0 0 0\nvt 0 0\n{last}").as_bytes()).unwrap_err();
        assert!(error.starts_with("line 3: "), "{last}: {error}");
    }
    assert!(obj(b"v 0 0 0").unwrap_err().contains("no faces"));
    assert_eq!(obj(b"").unwrap_err(), "the file is empty");
}

#[test]
fn an_obj_file_may_end_its_lines_in_any_way() {
    for end in ["\n", "\r\n", "\r"] {
        let text = ["# a triangle", "v 0 0 0", "v 1 0 0", "v 0 1 0", "f 1 2 3", ""].join(end);
        assert_eq!(obj(text.as_bytes()).unwrap().indices, Some(vec![0, 1, 2]));
    }
}

#[test]
fn a_concave_face_covers_just_its_area_whichever_way_it_faces() {
    const U: [[i8; 2]; 8] = [[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]];
    for (axis, sign, first) in [(0, 1.0, 0), (1, -1.0, 3), (2, 1.0, 4), (2, -1.0, 7)] {
        let mut file = String::new();
        for [a, b] in U.iter().cycle().skip(first).take(8).map(|corner| corner.map(f32::from)) {
            let mut position = [0.0, a, sign * b];
            position.rotate_right(axis);
            file += &format!("v {} {} {}\n", position[0], position[1], position[2]);
        }
        let Mesh { vertices, indices, .. } = obj((file + "f 1 2 3 4 5 6 7 8").as_bytes()).unwrap();
        let area = |triangle: &[u32; 3]| {
            face_normal(triangle.map(|at| vertices[at as usize].position))[axis] * sign / 2.0
        };
        let areas: Vec<_> = indices.unwrap().as_chunks().0.iter().map(area).collect();
        assert!(areas.iter().all(|area| *area >= 0.0) && areas.iter().sum::<f32>() == 7.0, "{areas:?}");
    }
}

#[test]
fn obj_colours_may_be_fractions_or_bytes_and_some_may_be_missing() {
    for (first, second) in [("1 0 0.2", "0 1 0 0.2"), ("255 0 51", "0 255 0 51")] {
        let vertices =
            obj(format!("v 0 0 0 {first}\nv 1 0 0 {second}\nv 0 1 0\nf 1 2 3").as_bytes()).unwrap().vertices;
        let colors: Vec<_> = vertices.iter().map(|vertex| (vertex.color, vertex.alpha)).collect();
        assert_eq!(colors, [([1.0, 0.0, 0.2], 1.0), ([0.0, 1.0, 0.0], 0.2), ([1.0; 3], 1.0)]);
    }
}

#[test]
fn a_vertex_on_the_fold_of_a_mirrored_texture_is_split() {
    let file = b"v 0 0 0\nv 0 1 0\nv 1 0 0\nv -1 0 0\nvt 0 0\nvt 0 1\nvt 1 0\nf 1/1 3/3 2/2\nf 1/1 2/2 4/3";
    let mut mesh = obj(file).unwrap();
    tangents::generate(&mut mesh);
    let found: Vec<_> = mesh.indices.unwrap().iter().map(|at| mesh.vertices[*at as usize].tangent).collect();
    assert_eq!((mesh.vertices.len(), &found[..3]), (6, &[[1.0, 0.0, 0.0, 1.0]; 3][..]));
    assert_eq!(found[3..], [[-1.0, 0.0, 0.0, -1.0]; 3]);
}

#[test]
fn a_number_that_is_not_finite_matters_only_in_a_position_that_a_face_uses() {
    let start = "v 0 0 0\nv 0,5 0 0\nv 0 1 0\nv nan 0 -1.#IND00\nvt -nan(ind) 0\nvn nan nan nan\n";
    let vertices = obj(format!("{start}f 1/1/1 2/1/1 3/1/1").as_bytes()).unwrap().vertices;
    assert_eq!(vertices[1], Vertex::new([0.5, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 1.0]));
    let error = obj(format!("{start}f 1 2 4").as_bytes()).unwrap_err();
    assert_eq!(error, "line 7: a face uses `v` number 4, which is not finite");
}

/// Given these in one piece, MikkTSpace takes time that grows with the square of their number.
#[test]
fn tangents_are_made_where_many_faces_meet_or_have_no_area() {
    const FACES: u32 = 20_000;
    let vertex = |x: f32, y: f32| Vertex::new([x, y, 0.0], [0.0, 0.0, 1.0], [x, -y]);
    let rim = (0..FACES).map(|step| (step as f32 / FACES as f32 * std::f32::consts::TAU).sin_cos());
    let vertices = rim.map(|(sin, cos)| vertex(cos, sin)).chain([vertex(0.0, 0.0)]).collect();
    let fan = (0..FACES).flat_map(|step| [FACES, step, (step + 1) % FACES]);
    let slivers = (0..FACES).flat_map(|step| [FACES, step, step]);
    let mut mesh = Mesh::new(vertices, Some(fan.chain(slivers).collect()));
    tangents::generate(&mut mesh);
    assert!(mesh.vertices.iter().all(|vertex| vertex.tangent[0] > 0.999 && vertex.tangent[3] == 1.0));
}
