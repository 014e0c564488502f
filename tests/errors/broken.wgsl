// A shader in its own file.
fn twice(x: f32) -> f32 {
    return x * tow;
}
const two = 2.0;
