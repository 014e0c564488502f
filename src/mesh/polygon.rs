//! Cuts a polygon, which may be concave, into triangles that keep its winding.

use super::face_normal;

/// The way that `polygon` faces. The signed areas of any fan of triangles add up to its own.
pub fn normal(polygon: &[[f64; 3]]) -> [f64; 3] {
    let parts = (2..polygon.len()).map(|last| face_normal([polygon[0], polygon[last - 1], polygon[last]]));
    parts.fold([0.0; 3], |sum, part| [0, 1, 2].map(|axis| sum[axis] + part[axis]))
}

/// The corners of each triangle, as positions in `polygon`.
pub fn triangulate(polygon: &[[f64; 3]]) -> Vec<[usize; 3]> {
    let fan: Vec<_> = (2..polygon.len()).map(|last| [0, last - 1, last]).collect();
    let facing = normal(polygon);
    let faces_back = |triangle: &[usize; 3]| {
        let own = face_normal(triangle.map(|corner| polygon[corner]));
        own.iter().zip(facing).map(|(a, b)| a * b).sum::<f64>() < 0.0
    };
    if !fan.iter().any(faces_back) {
        return fan;
    }

    // The ears are cut in the plane of the two axes that show the polygon largest.
    let dropped = (0..3).max_by(|a, b| facing[*a].abs().total_cmp(&facing[*b].abs())).unwrap_or(2);
    let flat = polygon.iter().flat_map(|corner| [1, 2].map(|step| corner[(dropped + step) % 3]));
    match earcutr::earcut(&flat.collect::<Vec<_>>(), &[], 2) {
        Ok(corners) if !corners.is_empty() => {
            let wound = |&[a, b, c]: &[usize; 3]| if faces_back(&[a, b, c]) { [a, c, b] } else { [a, b, c] };
            corners.as_chunks().0.iter().map(wound).collect()
        }
        _ => fan,
    }
}
