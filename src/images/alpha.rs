//! Converts the canvas's premultiplied alpha to the straight alpha of image files.

/// A pixel of a canvas, in premultiplied BGRA, as RGBA with straight alpha.
///
/// A premultiplied colour may be brighter than its alpha, as a glow is, and straight alpha cannot hold that. Such a
/// pixel gets the least alpha that can hold it, so it keeps its hue and looks the same over black.
#[inline]
pub fn straighten([b, g, r, a]: [u8; 4]) -> [u8; 4] {
    let a = a.max(r).max(g).max(b);
    let divide = |value| ((u32::from(value) * 255 + u32::from(a) / 2) / u32::from(a)) as u8;
    match a {
        0 => [0; 4],
        255 => [r, g, b, a],
        _ => [divide(r), divide(g), divide(b), a],
    }
}
