//! Writes a GIF as a stream, with a palette for each frame.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use gif::{DisposalMethod, Encoder, EncodingError, Repeat};

use super::clip::Delays;
use super::dither::dither;
use super::palette::{self, CLEAR, Color, Histogram, MOST_COLORS, Palette};
use super::pipeline::{self, Frame};
use super::pixels::{Channels, Layout, Region, UnreadFrame};
use super::screen::{self, Screen};
use super::{CaptureError, Clip};

/// The most frames a second that a GIF keeps. Browsers show a frame that asks for less than a fiftieth of a second
/// for a tenth.
pub const GIF_RATE: f64 = 50.0;

/// What a GIF keeps of its clip.
#[derive(Clone, Copy)]
pub struct Quality {
    /// The most colours in a frame.
    pub colors: usize,
    pub dithers: bool,
    /// One frame in this many is kept.
    pub step: u32,
}

impl Quality {
    pub const BEST: Self = Self { colors: MOST_COLORS, dithers: true, step: 1 };

    /// The entry for each pixel of a frame that has changed, and which of them are dithered.
    fn quantize(
        self,
        layout: Layout,
        palette: &Palette,
        colors: &[Color],
        before: Option<&[Color]>,
    ) -> (Vec<u8>, Vec<bool>) {
        let mut indices = screen::quantize_changes(palette, colors, before);
        let width = layout.size.width as usize;
        let is_dithered =
            if self.dithers { dither(&mut indices, palette, colors, width) } else { Vec::new() };
        (indices, is_dithered)
    }
}

/// Writes `frames`, which are those of `clip` with four bytes to a pixel.
pub fn write(
    layout: Layout,
    clip: &Clip,
    quality: Quality,
    frames: impl Iterator<Item = Result<impl UnreadFrame, CaptureError>>,
    mut out: impl Write + Send,
) -> Result<(), CaptureError> {
    let timing = Timing::new(clip, quality.step)?;
    let (Ok(width), Ok(height)) = (layout.size.width.try_into(), layout.size.height.try_into()) else {
        return Err(CaptureError::Request(format!("a GIF cannot be as large as {}", layout.size)));
    };
    // The encoder makes many small writes, and would end the file even after a failure, so it has a buffer.
    let mut encoder = Encoder::new(Vec::new(), width, height, &[]).map_err(io::Error::other)?;
    encoder.set_repeat(Repeat::Infinite).map_err(io::Error::other)?;
    let (screen, shown) = (Screen::default(), Mutex::default());
    let encode = |(): &mut (), frame: Frame| {
        let mut image = match layout.channels {
            Channels::Rgba => transparent(layout, quality, &frame, &shown),
            _ => opaque(layout, quality, &frame, &screen),
        };
        image.make_lzw_pre_encoded();
        image
    };
    let kept = (0..).zip(frames).filter(|(index, frame)| frame.is_err() || timing.keeps(*index));
    pipeline::run(layout, kept.map(|(_, frame)| frame), encode, |index, image| {
        let image = gif::Frame { delay: timing.delay(index), ..image };
        encoder.write_lzw_pre_encoded_frame(&image).map_err(io::Error::other::<EncodingError>)?;
        out.write_all(&std::mem::take(encoder.get_mut()))
    })?;
    out.write_all(&encoder.into_inner().map_err(io::Error::other)?)?;
    Ok(out.flush()?)
}

/// A frame that lies over the one before it.
fn opaque(layout: Layout, quality: Quality, frame: &Frame, screen: &Screen) -> gif::Frame<'static> {
    let before = frame.previous();
    let (colors, before) = (frame.pixels.colors(), before.as_ref().map(|before| before.colors()));
    let mut histogram = Histogram::default();
    histogram.add(screen::changes(colors, before).flatten());
    let palette = Palette::new(&histogram, quality.colors);
    let (mut indices, is_dithered) = quality.quantize(layout, &palette, colors, before);
    screen.paint(&mut indices, &is_dithered, &palette, frame);
    image(layout, &indices, &palette.colors, DisposalMethod::Keep)
}

/// A frame that replaces the one before it, since painting over a pixel cannot make it transparent again.
///
/// `shown` is that earlier frame as a viewer shows it. A pixel that has not changed takes its colour from there, so
/// that it does not shimmer, and the changed pixels share what is left of the palette.
fn transparent(
    layout: Layout,
    quality: Quality,
    frame: &Frame,
    shown: &Mutex<Vec<Color>>,
) -> gif::Frame<'static> {
    /// If the unchanged pixels need more entries than this, the whole frame is quantised again.
    const MAX_UNCHANGED_COLORS: usize = 224;
    /// The most entries that one frame adds. The rest are left for later frames.
    const FRESH_COLORS: usize = 160;

    let (pixels, before) = (&frame.pixels, frame.previous());
    let all_or_nothing = |[r, g, b, a]: Color| if a < 128 { [0; 4] } else { [r, g, b, 255] };
    let wanted: Vec<_> = pixels.colors().iter().copied().map(all_or_nothing).collect();
    let (indices, colors) = frame.in_order(|| {
        let mut shown = shown.lock().unwrap_or_else(PoisonError::into_inner);
        shown.resize(pixels.colors().len(), [0; 4]);
        let changes = |before| screen::changes(pixels.colors(), before).map(|new| new.map(all_or_nothing));
        let mut before = before.as_ref().map(|before| before.colors());
        let mut unchanged = Histogram::default();
        unchanged
            .add(changes(before).zip(shown.iter()).filter(|(new, _)| new.is_none()).map(|(_, old)| *old));
        let mut kept = Palette::new(&unchanged, MOST_COLORS);
        if kept.colors.len() > MAX_UNCHANGED_COLORS {
            before = None;
            kept = Palette::new(&Histogram::default(), 0);
        }
        let mut changed = Histogram::default();
        changed.add(changes(before).flatten());
        let offset = kept.colors.len() - 1;
        let fresh = Palette::new(&changed, FRESH_COLORS.min(MOST_COLORS - offset).min(quality.colors));
        let colors = [&kept.colors, &fresh.colors[1..]].concat();
        let (entries, _) = quality.quantize(layout, &fresh, &wanted, None);
        let choose = |((new, entry), shown): ((Option<Color>, u8), &mut Color)| {
            let index = match new.map(|_| entry) {
                None => kept.index(*shown),
                Some(CLEAR) => CLEAR,
                Some(index) => index + offset as u8,
            };
            *shown = colors[usize::from(index)];
            index
        };
        (changes(before).zip(entries).zip(shown.iter_mut()).map(choose).collect::<Vec<_>>(), colors)
    });
    image(layout, &indices, &colors, DisposalMethod::Background)
}

/// A GIF frame of `indices`, cropped to the pixels that are not transparent.
fn image(layout: Layout, indices: &[u8], colors: &[Color], dispose: DisposalMethod) -> gif::Frame<'static> {
    let Region { columns, rows } = screen::painted(layout.size, indices);
    let lines = indices.chunks(layout.size.width as usize).take(rows.end).skip(rows.start);
    gif::Frame {
        buffer: lines.map(|line| &line[columns.clone()]).collect::<Vec<_>>().concat().into(),
        left: columns.start as u16,
        top: rows.start as u16,
        width: columns.len() as u16,
        height: rows.len() as u16,
        palette: Some(palette::rgb(colors)),
        transparent: Some(CLEAR),
        dispose,
        ..Default::default()
    }
}

/// Fits a clip's frames to GIF's clock, which counts in hundredths of a second.
struct Timing {
    clip_rate: f64,
    rate: f64,
    /// The clip's length in seconds, if its frames are thinned. The last one that is kept ends there.
    end: Option<f64>,
    /// These take the place of the rates if the clip's is variable.
    variable: Option<Delays>,
}

impl Timing {
    fn new(clip: &Clip, step: u32) -> Result<Self, CaptureError> {
        let rate = (clip.rate() / f64::from(step)).min(GIF_RATE);
        if 100.0 / rate > f64::from(u16::MAX) {
            return Err(clip.unsupported_rate());
        }
        Ok(Self {
            clip_rate: clip.rate(),
            rate,
            end: (step > 1).then(|| clip.frame_count() as f64 / clip.rate()),
            variable: Delays::of(clip, 100, (100.0 / clip.most_frames(step).min(GIF_RATE)) as u64),
        })
    }

    /// Whether the clip's frame is the first since the GIF's last one was due.
    fn keeps(&self, index: u64) -> bool {
        if let Some(delays) = &self.variable {
            return delays.keeps(index);
        }
        let due = |index: u64| (index as f64 * self.rate / self.clip_rate + 1e-6) as u64;
        index == 0 || due(index) > due(index - 1)
    }

    /// Each frame's start is rounded, rather than its length, so that no error builds up.
    fn delay(&self, index: u64) -> u16 {
        if let Some(delays) = &self.variable {
            return delays.ticks(index as usize);
        }
        let start = |index: u64| (index as f64 * 100.0 / self.rate).round();
        let end = self.end.map_or(f64::INFINITY, |seconds| (seconds * 100.0).round());
        (start(index + 1).min(end) - start(index)).max(100.0 / GIF_RATE) as u16
    }
}
