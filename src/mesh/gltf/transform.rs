//! Affine transforms, in 64-bit floats so that a deep hierarchy loses nothing.

type Vector = [f64; 3];

/// The images of the three axes, then of the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform([Vector; 4]);

fn cross(a: Vector, b: Vector) -> Vector {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i])
}

/// The sum of `columns`, each times its weight.
fn combine(columns: &[Vector], weights: Vector) -> Vector {
    [0, 1, 2].map(|axis| columns.iter().zip(weights).map(|(column, weight)| column[axis] * weight).sum())
}

impl Transform {
    pub const IDENTITY: Self = Self([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]]);
    pub const ZERO: Self = Self([[0.0; 3]; 4]);

    /// From a 4×4 matrix, by columns.
    pub fn from_matrix(matrix: [f64; 16]) -> Self {
        Self([0, 4, 8, 12].map(|start| [0, 1, 2].map(|row| matrix[start + row])))
    }

    /// Scales, then turns by the quaternion `[x, y, z, w]`, then moves.
    pub fn from_parts(translation: Vector, [x, y, z, w]: [f64; 4], scale: Vector) -> Self {
        // Dividing by its squared length forgives a quaternion that was rounded or quantised.
        let s = Some(2.0 / (x * x + y * y + z * z + w * w)).filter(|s| s.is_finite()).unwrap_or(0.0);
        let axes = [
            [1.0 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)],
            [s * (x * y - z * w), 1.0 - s * (x * x + z * z), s * (y * z + x * w)],
            [s * (x * z + y * w), s * (y * z - x * w), 1.0 - s * (x * x + y * y)],
        ];
        let [a, b, c] = [0, 1, 2].map(|axis| axes[axis].map(|value| value * scale[axis]));
        Self([a, b, c, translation])
    }

    /// `inner` first, and then this.
    pub fn after(&self, inner: &Self) -> Self {
        let [a, b, c, origin] = inner.0;
        Self([self.direction(a), self.direction(b), self.direction(c), self.point(origin)])
    }

    /// This plus `weight` times `other`.
    pub fn plus(&self, weight: f64, other: &Self) -> Self {
        Self(
            [0, 1, 2, 3]
                .map(|column| [0, 1, 2].map(|row| self.0[column][row] + weight * other.0[column][row])),
        )
    }

    pub fn direction(&self, direction: Vector) -> Vector {
        combine(&self.0[..3], direction)
    }

    pub fn point(&self, point: Vector) -> Vector {
        let turned = self.direction(point);
        [0, 1, 2].map(|axis| turned[axis] + self.0[3][axis])
    }

    /// The direction, at some length, of a surface's normal once the surface has been transformed.
    pub fn normal(&self, normal: Vector) -> Vector {
        // The cofactors are the inverse transpose times the determinant, and exist even where that is zero.
        let [a, b, c, _] = self.0;
        combine(&[cross(b, c), cross(c, a), cross(a, b)], normal.map(|value| value * self.handedness()))
    }

    /// −1 if it mirrors, and otherwise 1.
    pub fn handedness(&self) -> f64 {
        let [a, b, c, _] = self.0;
        if cross(a, b).iter().zip(c).map(|(a, b)| a * b).sum::<f64>() < 0.0 { -1.0 } else { 1.0 }
    }
}
