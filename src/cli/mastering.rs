//! What kind of file `render` writes, and the flags that apply to some kinds only.

use std::path::Path;

use bytesize::ByteSize;

use super::input::is_standard;
use super::pattern::Pattern;
use super::stamp;
use crate::capture::{Capture, Depth, StillFormat, VideoFormat};

const DEFAULT_QUALITY: u8 = 90;

/// How the output is encoded.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct Mastering {
    /// Bits a channel; with 16, a video gets the most that its format has [default: 8, or 16 for a .mov]
    #[arg(long, value_name = "8|16", value_parser = depth)]
    pub depth: Option<Depth>,
    /// The quality of a JPEG or a WebP, from 1 to 100; a WebP at 100 is lossless [default: 90]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=100))]
    quality: Option<u8>,
    /// A video's quality, where less is better: 0 to 51 for MP4 [default: 18], or 0 to 63 for WebM [default: 24]
    #[arg(long, value_name = "N")]
    pub crf: Option<u8>,
    /// The pixels to an inch that a PNG, a JPEG or an EXR is to be printed at
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    dpi: Option<u16>,
    /// Make a GIF or an APNG at most this large, as in `--fit 5MB`, with fewer colours or frames if need be
    #[arg(long, value_name = "SIZE")]
    fit: Option<ByteSize>,
}

fn depth(text: &str) -> Result<Depth, &'static str> {
    match text {
        "8" => Ok(Depth::Eight),
        "16" => Ok(Depth::Sixteen),
        _ => Err("expected 8 or 16; for floats, write an .exr"),
    }
}

/// What the output's name and the flags ask for.
pub enum OutputKind {
    Still(StillFormat),
    Wav,
    Clip(Format),
}

pub enum Format {
    Apng,
    Gif,
    Numbered(Pattern, StillFormat),
    Video(VideoFormat),
}

impl Mastering {
    /// What `path` names, or why it does not suit the flags.
    pub fn output_kind(&self, path: &Path, has_duration: bool) -> Result<OutputKind, String> {
        use OutputKind::{Clip, Still, Wav};

        let is_stream = is_standard(path) || path.exists() && !path.is_file();
        let extension = path.extension().map(|extension| extension.to_string_lossy().to_ascii_lowercase());
        let extension = extension.as_deref().or(is_stream.then_some("png"));
        let quality = self.quality.unwrap_or(DEFAULT_QUALITY);
        let one_still =
            |what, ending| Err(format!("{what} holds one still; record to f%04d.{ending} or a video"));
        let kind = match (extension.unwrap_or_default(), has_duration, Pattern::parse(path)) {
            ("png", false, None) => Still(StillFormat::Png),
            ("exr", false, None) => Still(StillFormat::Exr),
            ("jpg" | "jpeg", false, None) => Still(StillFormat::Jpeg { quality }),
            ("webp", false, None) => Still(StillFormat::WebP { quality }),
            ("png", _, Some(pattern)) => Clip(Format::Numbered(pattern, StillFormat::Png)),
            ("exr", _, Some(pattern)) => Clip(Format::Numbered(pattern, StillFormat::Exr)),
            ("exr", ..) => return one_still("an EXR", "exr"),
            ("jpg" | "jpeg", ..) => return one_still("a JPEG", "png"),
            ("webp", ..) => return one_still("a WebP", "png"),
            ("png" | "apng", ..) => Clip(Format::Apng),
            ("mp4", ..) => Clip(Format::Video(VideoFormat::Mp4)),
            ("webm", ..) => Clip(Format::Video(VideoFormat::WebM)),
            ("mov", ..) => Clip(Format::Video(VideoFormat::Mov)),
            ("gif", ..) => Clip(Format::Gif),
            ("wav", ..) => Wav,
            _ => {
                let endings = ".png, .jpg, .webp, .exr, .apng, .mp4, .webm, .mov, .gif or .wav";
                return Err(format!("the name must end in {endings}"));
            }
        };
        self.check(&kind).map(|()| kind)
    }

    /// Refuses a flag that would do nothing for that kind of output.
    fn check(&self, kind: &OutputKind) -> Result<(), String> {
        use StillFormat::{Exr, Jpeg, Png, WebP};

        let (still, clip) = match kind {
            OutputKind::Still(format) | OutputKind::Clip(Format::Numbered(_, format)) => {
                (Some(*format), None)
            }
            OutputKind::Clip(format) => (None, Some(format)),
            OutputKind::Wav => (None, None),
        };
        let crf_range = if let Some(Format::Video(video)) = clip { video.crf_range() } else { None };
        let has_depth = match self.depth {
            Some(Depth::Eight) => still != Some(Exr) && !matches!(kind, OutputKind::Wav),
            _ => still == Some(Png) || matches!(clip, Some(Format::Apng | Format::Video(_))),
        };
        let problem = if self.quality.is_some() && !matches!(still, Some(Jpeg { .. } | WebP { .. })) {
            "`--quality` is for a .jpg or a .webp; an .mp4 or a .webm takes `--crf`"
        } else if self.crf.is_some() && crf_range.is_none() {
            "`--crf` is for an .mp4 or a .webm"
        } else if self.dpi.is_some() && !matches!(still, Some(Png | Exr | Jpeg { .. })) {
            "`--dpi` is for a .png, a .jpg or an .exr that holds one picture"
        } else if self.fit.is_some() && !matches!(clip, Some(Format::Apng | Format::Gif)) {
            "`--fit` is for a .gif or an .apng"
        } else if self.depth.is_some() && still == Some(Exr) {
            "an EXR always holds 32-bit floats, so it takes no `--depth`"
        } else if self.depth.is_some() && !has_depth {
            "`--depth` is for a PNG or a video"
        } else if self.fit.is_some() && self.depth == Some(Depth::Sixteen) {
            "`--fit` gives up colours, so it cannot go with `--depth 16`"
        } else if let Some((crf, range)) = self.crf.zip(crf_range).filter(|(crf, range)| !range.contains(crf))
        {
            return Err(format!("`--crf {crf}` is outside this format's range of 0 to {}", range.end()));
        } else {
            return Ok(());
        };
        Err(problem.into())
    }

    /// The bytes that `--fit` leaves for the file before it is stamped.
    pub fn room(&self) -> Option<u64> {
        self.fit.map(|size| size.as_u64().saturating_sub(stamp::most_bytes()))
    }

    pub fn configure<'a>(&self, capture: Capture<'a>) -> Capture<'a> {
        let capture = self.depth.map_or(capture, |depth| capture.with_depth(depth));
        self.dpi.map_or(capture, |dpi| capture.with_dpi(dpi))
    }
}
