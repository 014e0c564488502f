//! What hover and completion say of the names that the compiler gives to a pass's shader.

/// Each name that a WGSL pass may use without declaring it, with any signature, and its meaning.
pub const IN_PASS: [(&str, &str); 11] = [
    ("pngine", "The time, the size and the number of the draw, as in `pngine.time`."),
    ("pointer", "The mouse or finger. `pointer.x` and `pointer.y` run from 0 to 1, from the top left."),
    ("params", "The uniforms and controls of the document, as `params.NAME`."),
    ("key_down(key: u32) -> bool", "Whether that key is held."),
    (
        "key_pressed(key: u32) -> bool",
        "Whether that key went down since the last draw. A press shows in exactly one draw, however short it was.",
    ),
    ("key_toggled(key: u32) -> bool", "Whether that key has been pressed an odd number of times."),
    ("samp", "A sampler, by the pass's `:filter` and `:wrap`. If it is linear, it also blends mip levels."),
    ("screen", "A compute pass's own picture, a `texture_storage_2d` to write with `textureStore`."),
    ("postTex", "In `post`, the picture that `fs` drew."),
    ("D0", "The data of the first module in `:file`, an `array<f32>`."),
    ("D1", "The data of the second module in `:file`, an `array<f32>`."),
];

/// The meaning of an input of a GLSL pass.
pub fn glsl_input(name: &str) -> Option<&'static str> {
    Some(match name {
        "gl_FragCoord" => "The position of the pixel, from the bottom left.",
        "gl_FrontFacing" => "Always true, since a pass covers its picture.",
        "gl_PointCoord" => "Always zero, since a pass draws no points.",
        "iResolution" => "The size of the pass in pixels. `z` is 1.",
        "u_resolution" => "The size of the pass in pixels.",
        "iTime" | "u_time" => "Seconds since the start.",
        "iTimeDelta" | "u_delta" => "Seconds a draw.",
        "iFrameRate" => "Draws a second.",
        "iFrame" | "u_frame" => "The number of the draw, from 0.",
        "iMouse" => {
            "Pixels of the canvas, all 0 until a press. `xy` follows the pointer while the button is down. `zw` is \
             where it went down; `z` is negative once it is up, and `w` after the first draw."
        }
        "u_mouse" => "Where the pointer is, in pixels. Declared as a `vec4`, it is `iMouse`.",
        "iDate" | "u_date" => {
            "The year, the month from 0, the day from 1, and seconds since midnight. It is the real date in the \
             window and in a page. A still or a recording starts at a fixed date, which `--date` sets."
        }
        "iChannelResolution" => {
            "The width, height and depth of each channel. Only a volume is deeper than 1."
        }
        "iChannelTime" => {
            "`iTime` for a channel that reads a sound or an `input`, even once that has looped, and otherwise 0."
        }
        "iSampleRate" => "Samples a second, of all sound: 44100.",
        _ if name.starts_with("iChannel") => {
            "What the `channel` with this index reads. With nothing bound it reads (0, 0, 0, 1), with a warning."
        }
        _ if name.starts_with("u_tex") => "The width and height of the channel with this index.",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use crate::editor::Kind;
    use crate::editor::provided;
    use crate::editor::shader::Language;

    #[test]
    fn every_glsl_input_has_a_meaning() {
        let mut inputs = provided::language(Language::Glsl);
        inputs.retain(|word| word.kind == Kind::Variable);
        assert!(!inputs.is_empty());
        for input in inputs {
            assert!(!input.meaning.is_empty(), "{}", input.name);
        }
    }
}
