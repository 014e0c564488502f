//! Images, videos and cameras that stand in for a program's inputs, in a recording or in a window.
//!
//! [`Footage`] describes a source, and costs little to clone. Whoever plays it decodes it on a thread of its own, a few
//! frames ahead of the draws. A video comes from the `ffmpeg` on the `PATH` in its own planes of YUV, which the GPU
//! converts.

// Some parts serve only a recording, and some only a window.
#![cfg_attr(not(all(feature = "capture", feature = "window")), allow(dead_code, unused_imports))]

mod camera;
mod decoder;
mod error;
mod feed;
mod mix;
mod pace;
mod picture;
mod probe;
mod reader;
mod stream;
mod track;
mod upload;
mod video;
mod yuv;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::camera::Camera;
pub use self::error::FootageError;
pub(crate) use self::feed::{Ending, Feeds};
pub(crate) use self::mix::Mix;
pub use self::pace::Pace;
use self::picture::Picture;
pub(crate) use self::track::Track;
use self::video::Video;
use crate::formats::Format;
use crate::program::Size;
use crate::{images, limits};

/// An image, a video or a camera. Two are equal if one is a clone of the other.
#[derive(Clone)]
pub struct Footage {
    name: Arc<str>,
    source: Arc<Source>,
    is_muted: bool,
}

enum Source {
    Still(Picture),
    Video(Video),
    /// An image file for each frame. The size is that of the first.
    Frames {
        files: Vec<PathBuf>,
        size: Size,
        pace: Pace,
    },
    Camera(Camera),
}

impl Footage {
    /// Opens an image or a video. A PNG, a JPEG, a WebP or a Radiance image needs no ffmpeg, unless it is an APNG.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FootageError> {
        let path = path.as_ref();
        let name = path.display().to_string();
        let mut start = Vec::new();
        let read = open_file(path).and_then(|file| file.take(512).read_to_end(&mut start));
        read.map_err(|error| FootageError::unusable(&name, error))?;
        let format = Format::of(&start);
        match format {
            Some(Format::PNG | Format::JPEG | Format::WEBP | Format::RADIANCE) => {
                let file = read_image(path)?;
                if !images::is_animated_png(&file) {
                    return Self::from_image(&name, &file);
                }
            }
            // ffmpeg would give one tile of such a photo, and no error.
            Some(format @ (Format::HEIC | Format::HEIF)) => {
                return Err(FootageError::unusable(
                    &name,
                    format!("this is {format}; convert it to JPEG or PNG"),
                ));
            }
            _ if start.is_empty() => return Err(FootageError::unusable(&name, "the file is empty")),
            _ => {}
        }
        let video = Video::open(path, &name, format)?;
        let source =
            if video.is_still { Source::Still(decoder::first_frame(&video)?) } else { Source::Video(video) };
        Ok(Self::new(&name, source))
    }

    /// Decodes a PNG, a JPEG, a WebP or a Radiance image, upright and in sRGB. Messages call it `name`.
    pub fn from_image(name: &str, file: &[u8]) -> Result<Self, FootageError> {
        Ok(Self::new(name, Source::Still(Picture::decode(name, file)?)))
    }

    /// Image files of those formats, as the frames of a video with `fps` frames a second.
    pub fn from_frames(files: Vec<PathBuf>, fps: f64) -> Result<Self, FootageError> {
        let first = files.first().ok_or_else(|| FootageError::unusable("the frames", "there are none"))?;
        let name = first.display().to_string();
        if !(fps > 0.0 && fps.is_finite()) {
            return Err(FootageError::unusable(&name, format!("it cannot have {fps} frames a second")));
        }
        let size = images::image_size(&read_image(first)?);
        let size = size.map_err(|problem| FootageError::unusable(&name, problem))?;
        Ok(Self::new(&name, Source::Frames { files, size, pace: fps.into() }))
    }

    /// Opens the machine's first camera. A draw sees its latest picture, whatever the draw's time.
    pub fn camera() -> Result<Self, FootageError> {
        Ok(Self::new(camera::NAME, Source::Camera(Camera::open()?)))
    }

    fn new(name: &str, source: Source) -> Self {
        Self { name: name.into(), source: Arc::new(source), is_muted: false }
    }

    /// The same pictures with no sound.
    pub fn muted(self) -> Self {
        Self { is_muted: true, ..self }
    }

    /// The size of its picture, once that is upright and has square pixels.
    pub fn size(&self) -> Size {
        match &*self.source {
            Source::Still(picture) => picture.layout.size,
            Source::Video(video) => video.stream.layout.size,
            Source::Frames { size, .. } => *size,
            Source::Camera(camera) => camera.stream.layout.size,
        }
    }

    /// When its frames start. `None` for an image or a camera.
    pub fn pace(&self) -> Option<&Pace> {
        self.frames().map(|(pace, _)| pace)
    }

    /// Its length in seconds. `None` for an image or a camera.
    pub fn duration(&self) -> Option<f64> {
        self.frames().map(|(pace, count)| pace.time_of(count))
    }

    /// Whether it has a sound track, and is not muted.
    pub fn has_sound(&self) -> bool {
        self.track().is_some()
    }

    /// What was converted or left out, as sentences for the user.
    pub fn warnings(&self) -> Vec<String> {
        let Source::Video(video) = &*self.source else { return Vec::new() };
        let hdr = video.stream.hdr().map(|kind| format!("is HDR ({kind}), and is tone-mapped to sRGB"));
        let tracks = self.track().filter(|track| track.among > 1);
        let tracks =
            tracks.map(|track| format!("has {} sound tracks, and only its default one is used", track.among));
        hdr.into_iter().chain(tracks).map(|fact| format!("{} {fact}", self.name)).collect()
    }

    /// Its pace, and how many frames it has.
    fn frames(&self) -> Option<(&Pace, u64)> {
        match &*self.source {
            Source::Video(video) => Some((&video.pace, video.frame_count)),
            Source::Frames { files, pace, .. } => Some((pace, files.len() as u64)),
            Source::Still(_) | Source::Camera(_) => None,
        }
    }

    pub(crate) fn track(&self) -> Option<&Track> {
        match &*self.source {
            Source::Video(video) if !self.is_muted => video.track.as_ref(),
            _ => None,
        }
    }
}

/// The first of `given` that has frames. It supplies the rate, the length and the sound.
pub(crate) fn leading(given: &[(String, Footage)]) -> Option<&Footage> {
    given.iter().map(|(_, footage)| footage).find(|footage| footage.pace().is_some())
}

impl PartialEq for Footage {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.is_muted == other.is_muted
    }
}

impl std::fmt::Debug for Footage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Footage").field(&self.name).finish()
    }
}

/// Opens a regular file. Footage is read more than once, and opening a pipe could wait for ever.
fn open_file(path: &Path) -> io::Result<File> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    File::open(path)
}

/// All the bytes of an image file.
pub(crate) fn read_image(path: &Path) -> Result<Vec<u8>, FootageError> {
    const MOST: u64 = limits::FOOTAGE_IMAGE_BYTES as u64;

    let read = || {
        let file = open_file(path)?;
        let length = file.metadata()?.len();
        if length > MOST {
            return Err(io::Error::other(format!("it passes the limit of {} MiB for an image", MOST >> 20)));
        }
        let mut bytes = Vec::with_capacity(length as usize);
        file.take(MOST).read_to_end(&mut bytes).map(|_| bytes)
    };
    read().map_err(|error| FootageError::unusable(&path.display().to_string(), error))
}
