//! Chooses the layout in which ffmpeg hands over a stream's frames, and the filters that bring them to it.
//!
//! Planar YUV that is upright and has square pixels passes through the filters untouched.

use super::picture::{Coding, Layout};
use super::probe::{Entries, Probe};
use super::yuv::{Gamut, Transfer, Yuv};
use crate::limits;
use crate::program::Size;

/// The filter that takes the levels 16 and 235 to black and white.
const STRETCH: &str =
    ",colorlevels=rimin=0.0628:gimin=0.0628:bimin=0.0628:rimax=0.9216:gimax=0.9216:bimax=0.9216";

/// A stream of video in a file or a device.
pub struct Stream {
    pub index: u32,
    pub layout: Layout,
    /// The option that chooses a decoder, if ffmpeg's own choice would lose the alpha.
    pub decoder: &'static str,
    pub filters: String,
}

impl Stream {
    /// The default stream of video that `probe` has found.
    pub fn choose(probe: &Probe) -> Result<Self, String> {
        let streams = probe.streams_of("video");
        let &(index, entries) = streams.first().ok_or("it has no picture")?;
        // WebM keeps alpha beside the frames, where only libvpx looks for it.
        let decoder = match (entries.text("codec_name"), entries.is_set("tags.alpha_mode")) {
            ("vp8", true) => "-c:v libvpx",
            ("vp9", true) => "-c:v libvpx-vp9",
            _ => "",
        };
        let unknown = || "it is damaged, or ffmpeg cannot decode it".to_owned();
        let source = probe.pixel_format(entries.text("pix_fmt")).ok_or_else(unknown)?;
        let stored = square_size(entries).ok_or_else(unknown)?;
        if stored.width.max(stored.height) > limits::IMAGE_SIDE {
            return Err(format!("at {stored} it passes the limit of {} pixels a side", limits::IMAGE_SIDE));
        }
        let (turn, is_sideways) = turn(entries);
        let bits = source.number("components.component.0.bit_depth").unwrap_or(8);
        let is_yuv = !source.is_set("flags.rgb") && source.number("nb_components") >= Some(3);
        let (coding, format) = if is_yuv {
            let has_alpha = source.is_set("flags.alpha") || !decoder.is_empty();
            let [across, down] = ["log2_chroma_w", "log2_chroma_h"].map(|key| source.is_set(key));
            // ffmpeg turns a picture only if its chroma is as dense one way as the other.
            let is_halved = [across && (down || !is_sideways), across && down];
            let (yuv, format) = planar(probe, entries, Yuv { bits, is_halved, has_alpha, ..colors(entries) });
            (Coding::Yuv(yuv), format)
        } else if bits > 8 {
            (Coding::Rgba16, "rgba64le".into())
        } else {
            (Coding::Rgba8, "rgba".into())
        };
        // ffmpeg takes grey to have the full range whatever its tag says, so a filter stretches it afterwards.
        let is_grey = !is_yuv && !source.is_set("flags.rgb") && !source.is_set("flags.palette");
        let stretch = if is_grey && entries.text("color_range") == "tv" { STRETCH } else { "" };
        let range = match coding {
            Coding::Yuv(Yuv { is_full_range: true, .. }) => ":in_range=pc:out_range=pc",
            Coding::Yuv(_) => ":in_range=tv:out_range=tv",
            _ if is_grey => ":in_range=pc",
            _ => "",
        };
        // The size is stated even if it is the stream's own, since that may change part of the way through.
        let Size { width, height } = stored;
        let filters = format!(
            "scale={width}:{height}:flags=bicubic+accurate_rnd{range},format={format}{stretch}{turn},format={format}"
        );
        let size = if is_sideways { Size::new(height, width) } else { stored };
        Ok(Self { index, layout: Layout { size, coding }, decoder, filters })
    }

    /// The name of its transfer function, if that is one of HDR's.
    pub fn hdr(&self) -> Option<&'static str> {
        match self.layout.coding {
            Coding::Yuv(Yuv { transfer: Transfer::Pq, .. }) => Some("PQ"),
            Coding::Yuv(Yuv { transfer: Transfer::Hlg, .. }) => Some("HLG"),
            _ => None,
        }
    }
}

/// The size of a frame that has been stretched sideways until its pixels are square.
fn square_size(stream: &Entries) -> Option<Size> {
    // From version 7.1, ffmpeg applies a container's crop.
    let side = |key: &str, margins: [&str; 2]| {
        let mut margins = margins.into_iter().filter_map(|margin| stream.side_data(margin)?.parse().ok());
        margins.try_fold(stream.number(key)?, u32::checked_sub).filter(|side| *side > 0)
    };
    let (width, height) =
        (side("width", ["crop_left", "crop_right"])?, side("height", ["crop_top", "crop_bottom"])?);
    let stretched = f64::from(width) * stream.ratio("sample_aspect_ratio").unwrap_or(1.0);
    let is_square = (stretched - f64::from(width)).abs() < 1.0;
    // An even width needs no padding in H.264.
    Some(Size::new(if is_square { width } else { ((stretched / 2.0).round().max(1.0) * 2.0) as u32 }, height))
}

/// The filters that apply a stream's display matrix, to the nearest quarter turn, and whether they swap its sides.
fn turn(stream: &Entries) -> (&'static str, bool) {
    // The matrix is printed as three rows, each after its offset. It takes (x, y) to (a·x + c·y, b·x + d·y).
    let words =
        stream.side_data("displaymatrix").unwrap_or_default().split("\\n").flat_map(str::split_whitespace);
    let numbers: Vec<i32> = words.filter_map(|word| word.parse().ok()).collect();
    let [a, b, _, c, d, ..] = numbers[..] else { return ("", false) };
    let is_sideways = b.unsigned_abs() > a.unsigned_abs();
    let filters = match if is_sideways { (true, c < 0, b < 0) } else { (false, a < 0, d < 0) } {
        (false, false, false) => "",
        (false, true, false) => ",hflip",
        (false, false, true) => ",vflip",
        (false, true, true) => ",hflip,vflip",
        (true, false, false) => ",transpose=cclock_flip",
        (true, true, false) => ",transpose=clock",
        (true, false, true) => ",transpose=cclock",
        (true, true, true) => ",transpose=clock_flip",
    };
    (filters, is_sideways)
}

/// The colour space that a stream's tags state, for 8 bits of 4:4:4.
fn colors(stream: &Entries) -> Yuv {
    let transfer = match stream.text("color_transfer") {
        "smpte2084" => Transfer::Pq,
        "arib-std-b67" => Transfer::Hlg,
        _ => Transfer::Standard,
    };
    let is_hd = stream.number("width") >= Some(1280) || stream.number("height") > Some(576);
    let matrix = match stream.text("color_space") {
        "bt709" => Yuv::BT709,
        "bt470bg" | "smpte170m" | "fcc" => Yuv::BT601,
        "bt2020nc" | "bt2020c" => Yuv::BT2020,
        "smpte240m" => Yuv::SMPTE240,
        // With no tag, players go by the kind of video.
        _ if transfer != Transfer::Standard => Yuv::BT2020,
        _ if is_hd => Yuv::BT709,
        _ => Yuv::BT601,
    };
    let gamut = match stream.text("color_primaries") {
        "bt2020" => Gamut::Bt2020,
        "smpte432" => Gamut::DisplayP3,
        "unknown" if transfer != Transfer::Standard => Gamut::Bt2020,
        _ => Gamut::Bt709,
    };
    let is_full_range = stream.text("color_range") == "pc" || stream.text("pix_fmt").starts_with("yuvj");
    Yuv { bits: 8, is_halved: [false; 2], has_alpha: false, is_full_range, matrix, transfer, gamut }
}

/// ffmpeg's planar format for `yuv`, which gets 16 bits if there is none of its own depth.
fn planar(probe: &Probe, stream: &Entries, yuv: Yuv) -> (Yuv, String) {
    let family = match yuv.has_alpha {
        true => "yuva",
        false if stream.text("pix_fmt").starts_with("yuvj") => "yuvj",
        false => "yuv",
    };
    let sampling = match yuv.is_halved {
        [true, true] => 420,
        [true, false] => 422,
        [false, _] => 444,
    };
    let deep = |bits| (Yuv { bits, ..yuv }, format!("{family}{sampling}p{bits}le"));
    match yuv.bits {
        ..=8 => (Yuv { bits: 8, ..yuv }, format!("{family}{sampling}p")),
        9..16 if probe.pixel_format(&deep(yuv.bits).1).is_some() => deep(yuv.bits),
        _ => deep(16),
    }
}
