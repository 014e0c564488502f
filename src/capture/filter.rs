//! PNG's row filters, written so that the compiler vectorises them.

/// What each byte is predicted from. The values are PNG's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Filter {
    None = 0,
    Sub = 1,
    Up = 2,
    Average = 3,
    Paeth = 4,
}

impl Filter {
    /// Appends the filter's type, and `row` less its prediction. A pixel takes `step` bytes.
    pub fn apply(self, row: &[u8], above: Option<&[u8]>, step: usize, out: &mut Vec<u8>) {
        // Above the first row are zeros, which predict nothing.
        let (filter, above) = match (self, above) {
            (_, Some(above)) => (self, above),
            (Self::None, None) => (self, row),
            (_, None) => (Self::Sub, row),
        };
        out.push(filter as u8);
        match filter {
            Self::None => out.extend_from_slice(row),
            Self::Sub => subtract(row, above, step, out, |left, _, _| left),
            Self::Up => subtract(row, above, step, out, |_, up, _| up),
            Self::Average => subtract(row, above, step, out, |left, up, _| left.midpoint(up)),
            Self::Paeth => subtract(row, above, step, out, paeth),
        }
    }
}

fn subtract(row: &[u8], above: &[u8], step: usize, out: &mut Vec<u8>, predict: impl Fn(u8, u8, u8) -> u8) {
    out.extend(row[..step].iter().zip(above).map(|(byte, up)| byte.wrapping_sub(predict(0, *up, 0))));
    let (here, over) = (row[step..].iter().zip(row), above[step..].iter().zip(above));
    let difference = |((byte, left), (up, corner)): ((&u8, &u8), (&u8, &u8))| {
        byte.wrapping_sub(predict(*left, *up, *corner))
    };
    out.extend(here.zip(over).map(difference));
}

/// Whichever neighbour is nearest to `left + up - corner`, worked out in bytes alone.
fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    let (to_left, to_up) = (up.abs_diff(corner), left.abs_diff(corner));
    // On one side of the corner the two distances add up, and so the corner cannot be the nearest.
    let to_corner = if (up < corner) == (left < corner) { u8::MAX } else { to_left.abs_diff(to_up) };
    let (nearer, distance) = if to_left <= to_up { (left, to_left) } else { (up, to_up) };
    if distance <= to_corner { nearer } else { corner }
}

#[cfg(test)]
mod tests {
    #[test]
    fn paeth_agrees_with_its_definition() {
        let values = || (0..=255).filter(|value| value % 5 == 0 || !(8..248).contains(value));
        for (left, up) in values().flat_map(|left| values().map(move |up| (left, up))) {
            for corner in values() {
                let estimate = i32::from(left) + i32::from(up) - i32::from(corner);
                let nearest = [left, up, corner].into_iter().min_by_key(|n| estimate.abs_diff((*n).into()));
                assert_eq!(Some(super::paeth(left, up, corner)), nearest);
            }
        }
    }
}
