//! Vector and matrix arithmetic for folding constants. A matrix is a list of columns, laid end to end.

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn length(a: &[f32]) -> f32 {
    dot(a, a).sqrt()
}

pub fn scaled(a: &[f32], factor: f32) -> Vec<f32> {
    a.iter().map(|a| a * factor).collect()
}

pub fn difference(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

pub fn cross(a: &[f32], b: &[f32]) -> Vec<f32> {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]).into()
}

pub fn refract(incident: &[f32], normal: &[f32], ratio: f32) -> Vec<f32> {
    let cosine = dot(normal, incident);
    let k = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
    if k < 0.0 {
        return vec![0.0; incident.len()];
    }
    difference(&scaled(incident, ratio), &scaled(normal, ratio * cosine + k.sqrt()))
}

/// The product of a matrix with `inner` columns and one with `inner` rows.
pub fn product(left: &[f32], right: &[f32], inner: usize) -> Vec<f32> {
    let rows = transpose(left, left.len() / inner);
    right.chunks(inner).flat_map(|column| rows.chunks(inner).map(|row| dot(row, column))).collect()
}

/// The transpose of a matrix that has `rows` rows.
pub fn transpose(matrix: &[f32], rows: usize) -> Vec<f32> {
    (0..rows).flat_map(|row| matrix.chunks(rows).map(move |column| column[row])).collect()
}

pub fn determinant(matrix: &[f32]) -> f32 {
    match matrix.len().isqrt() {
        0 => 1.0,
        side => (0..side).map(|row| matrix[row] * cofactor(matrix, 0, row)).sum(),
    }
}

pub fn inverse(matrix: &[f32]) -> Vec<f32> {
    let (side, determinant) = (matrix.len().isqrt(), determinant(matrix));
    (0..matrix.len()).map(|index| cofactor(matrix, index % side, index / side) / determinant).collect()
}

fn cofactor(matrix: &[f32], column: usize, row: usize) -> f32 {
    let side = matrix.len().isqrt();
    let kept = (0..matrix.len()).filter(|index| index / side != column && index % side != row);
    let minor = determinant(&kept.map(|index| matrix[index]).collect::<Vec<_>>());
    if (column + row).is_multiple_of(2) { minor } else { -minor }
}
