//! The passes that make what a host would supply: its analysis of a sound, and its stock textures.

use pngine_glsl::setup::Feed;

use crate::sjon::build::{Form, Text, form};

/// A pass that makes one feed.
pub struct StandIn {
    pub name: String,
    /// What it is, for a comment.
    pub purpose: &'static str,
    /// The sampler through which it reads another feed, and that feed. `None` stands for the sound.
    pub source: Option<(&'static str, Option<Feed>)>,
    kind: Kind,
    /// The statements of its `main`.
    lines: Vec<String>,
}

#[derive(PartialEq)]
enum Kind {
    /// A row of so many texels, made in every draw.
    Row(u32),
    /// The same, which reads its own last row as `last`.
    RunningRow(u32),
    /// A picture that is made once.
    Still,
    /// The same, which calls [`CLOUD`].
    Clouds,
}

/// The spectrum of an `audio` is in decibels, from −100 to −30, after a window that keeps 0.21 of a sine's amplitude.
const SPECTRUM: [&str; 2] = [
    "float level = texelFetch(sound, ivec2(gl_FragCoord.x, 0), 0).r;",
    "gl_FragColor.r = sign(level) * 2.0 / 0.21 * pow(10.0, (70.0 * level - 100.0) / 20.0);",
];
const NOW_AND_BEFORE: [&str; 2] = [
    "ivec2 at = ivec2(gl_FragCoord);",
    "float now = texelFetch(source, at, 0).r, before = texelFetch(last, at, 0).r;",
];

/// Five octaves of value noise, which tiles in a picture of 256 by 256. It is squared, as the host's textures are
/// decoded from sRGB.
pub const CLOUD: &str = "
  float cloud(float seed) {
    float sum = 0.0;
    for (float cells = 4.0; cells < 128.0; cells *= 2.0) {
      vec2 at = gl_FragCoord.xy / 256.0 * cells, near = smoothstep(0.0, 1.0, fract(at));
      uvec4 corner = uvec4(mod(floor(at).xyxy + vec4(0, 0, 1, 1), cells) + cells + 256.0 * seed);
      uvec4 hash = (corner.xzxz * 2654435761u ^ corner.yyww * 40503u) * 2246822519u;
      vec4 value = vec4((hash ^ hash >> 15) * 3266489917u >> 24) / 255.0;
      sum += mix(mix(value.x, value.y, near.x), mix(value.z, value.w, near.x), near.y) * 2.0 / cells;
    }
    return sum * sum;
  }";

impl StandIn {
    /// `None` for a feed that no pass makes.
    pub fn of(feed: &Feed) -> Option<Self> {
        let new = |name: &str, purpose, source, kind, lines: &[&[&str]]| Self {
            name: name.into(),
            purpose,
            source,
            kind,
            lines: lines.concat().into_iter().map(String::from).collect(),
        };
        let (sound, spectrum) = (Some(("sound", None)), Some(("source", Some(Feed::Spectrum))));
        Some(match feed {
            Feed::Loudness => {
                let mean = "for (int i = 0; i < 512; i++) gl_FragColor.r += texelFetch(sound, ivec2(i, 0), 0).r / 512.0;";
                new("loudness", "The mean level of the sound.", sound, Kind::Row(1), &[&[mean]])
            }
            Feed::Spectrum => {
                new("fft", "The spectrum, as magnitudes.", sound, Kind::Row(1024), &[&SPECTRUM])
            }
            Feed::SmoothedSpectrum => {
                let blend = "gl_FragColor.r = mix(now, before, pow(0.9, 60.0 * iTimeDelta));";
                new(
                    "fft-smoothed",
                    "The spectrum, smoothed.",
                    spectrum,
                    Kind::RunningRow(1024),
                    &[&NOW_AND_BEFORE, &[blend]],
                )
            }
            Feed::IntegratedSpectrum => {
                let add = "gl_FragColor.r = mod(before + now * 60.0 * iTimeDelta, 1024.0);";
                new(
                    "fft-integrated",
                    "The spectrum, summed.",
                    spectrum,
                    Kind::RunningRow(1024),
                    &[&NOW_AND_BEFORE, &[add]],
                )
            }
            Feed::ReleasedKeys => {
                let keys = Some(("source", Some(Feed::Keyboard)));
                let both = "gl_FragColor.rg = vec2(now, before > now);";
                new(
                    "released",
                    "The keys that are down, and those that have come up.",
                    keys,
                    Kind::RunningRow(256),
                    &[&NOW_AND_BEFORE, &[both]],
                )
            }
            Feed::Checker => {
                let squares = [
                    "ivec2 square = ivec2(gl_FragCoord) / 32;",
                    "gl_FragColor = vec4(vec3((square.x + square.y) % 2), 1);",
                ];
                new("checker", "A stand-in for the host's chequerboard.", None, Kind::Still, &[&squares])
            }
            Feed::Noise => {
                let grey = "gl_FragColor = vec4(vec3(cloud(0.0)), 1);";
                new("noise", "A stand-in for the host's noise.", None, Kind::Clouds, &[&[grey]])
            }
            Feed::Surface(n) => {
                let tinted = format!(
                    "gl_FragColor = vec4(cloud({n}.0) * (1.0 + 0.4 * sin({n}.0 + vec3(0, 1, 2))), 1);"
                );
                new(
                    &format!("surface{n}"),
                    "A stand-in for one of the host's photographs.",
                    None,
                    Kind::Clouds,
                    &[&[&tinted]],
                )
            }
            _ => return None,
        })
    }

    /// Whether it must include [`CLOUD`].
    pub fn has_clouds(&self) -> bool {
        self.kind == Kind::Clouds
    }

    /// Its `pass`, under the name `name`, with no channel for its source. `snippet` is what it includes.
    pub fn form(&self, name: &str, snippet: Option<String>) -> Form {
        let pass = form("pass").key("name", name).maybe("include", snippet.map(|name| [name]));
        let pass = match self.kind {
            Kind::Row(width) | Kind::RunningRow(width) => {
                pass.key("size", [width, 1]).key("format", "rg32float")
            }
            Kind::Still | Kind::Clouds => pass.key("size", [256, 256]).key("once", true),
        };
        let body: String = self.lines.iter().map(|line| format!("\n      {line}")).collect();
        let pass = pass.key("glsl", Text(format!("\n    void main() {{{body}\n    }}")));
        match self.kind {
            Kind::RunningRow(_) => pass.child(form("channel").key("name", "last").key("from", name)),
            _ => pass,
        }
    }
}
