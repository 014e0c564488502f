//! Gives a shader its `audio` and `audioFFT` inputs. Each is a pass that converts the texture of an `audio` form.

use crate::import::builder::Builder;
use crate::import::shadertoy::microphone::SILENCE;
use crate::sjon::build::{Form, Text, form};

const ADVICE: &str = "is silent until you play it with `--audio song.mp3` or `--audio mic`";
/// The width of an `audio`'s texture.
const TEXELS: f64 = 512.0;

/// Adds the `audio` form that all such inputs read, and returns its name.
pub fn declare(builder: &mut Builder<'_>) -> String {
    let name = builder.names.unique("music").replace('-', "_");
    builder.warnings.push(format!("the shader reads the audio `{name}`, which {ADVICE}"));
    builder.document.comment(&format!("This {ADVICE}."));
    let audio = form("audio").key("name", &name).key("duration", 1).key("smoothing", 0);
    builder.document.add(audio.key("code", Text(SILENCE)));
    name
}

/// A pass whose picture is one grey row, of at most `width` texels. Each is the mean of some of those of `audio`.
pub fn pass(name: &str, audio: &str, is_spectrum: bool, width: Option<f64>) -> Form {
    let width = width.filter(|width| *width >= 1.0).map_or(TEXELS, |width| width.min(TEXELS)) as u32;
    let value = if is_spectrum {
        // The spectrum spans 70 dB, which is 3.5 powers of ten, and ISF's magnitudes are linear.
        format!("(pow(10, 3.5 * textureLoad({audio}, vec2(i, 0), 0).r) - 1) / (pow(10, 3.5) - 1)")
    } else {
        format!("textureLoad({audio}, vec2(i, 1), 0).r")
    };
    let code = format!(
        "
    @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{
      let ends = (u32(at.x) + vec2u(0, 1)) * {TEXELS} / u32(pngine.width);
      var sum = 0.0;
      for (var i = ends.x; i < ends.y; i++) {{
        sum += {value};
      }}
      return vec4f(vec3f(sum / f32(ends.y - ends.x)), 1);
    }}"
    );
    form("pass")
        .key("name", name)
        .key("size", [width, 1])
        .key("format", "rgba16float")
        .key("code", Text(code))
}
