//! The machine's first camera, through ffmpeg's input device for this system.

use std::process::Command;

use super::decoder::Decoder;
use super::error::FootageError;
use super::picture::Picture;
use super::probe::Probe;
use super::stream::Stream;
use crate::ffmpeg::{self, Options};

/// What messages call it.
pub const NAME: &str = "the camera";

pub struct Camera {
    device: Device,
    pub stream: Stream,
}

struct Device {
    /// The options that choose ffmpeg's input device.
    options: &'static str,
    name: String,
}

impl Camera {
    pub fn open() -> Result<Self, FootageError> {
        let mut problem = "this machine has none".to_owned();
        for device in devices()? {
            let (probe, outcome) = Probe::run(NAME, false, |command| device.add_to(command))?;
            match Stream::choose(&probe) {
                Ok(stream) => return Ok(Self { device, stream }),
                Err(_) => problem = ffmpeg::cause(&outcome.messages).into(),
            }
        }
        Err(FootageError::NoCamera(problem))
    }

    /// Gives `deliver` each picture as it is taken, until that returns false.
    pub fn film(&self, mut deliver: impl FnMut(Picture) -> bool) -> Result<(), FootageError> {
        let input = |command: &mut Command| self.device.add_to(command.options("-fflags nobuffer"));
        let mut decoder = Decoder::start(NAME, &self.stream, None, input)?;
        while let Some((_, picture)) = decoder.next() {
            if !deliver(picture) {
                return Ok(());
            }
        }
        Err(FootageError::NoCamera(ffmpeg::cause(&decoder.finish().messages).into()))
    }
}

impl Device {
    fn add_to(&self, command: &mut Command) {
        command.options(self.options).arg("-i").arg(&self.name);
    }
}

/// The devices that may be cameras, in the system's order.
fn devices() -> Result<Vec<Device>, FootageError> {
    if cfg!(target_os = "macos") {
        // AVFoundation refuses ffmpeg's default rate, which is NTSC's.
        return Ok(vec![Device { options: "-f avfoundation -framerate 30", name: "default:none".into() }]);
    }
    if cfg!(windows) {
        let listing =
            ffmpeg::command("ffmpeg").options("-loglevel info -list_devices true -f dshow -i dummy").output();
        let listing = listing.map_err(FootageError::not_started("ffmpeg", NAME))?.stderr;
        let device = |name| Device { options: "-f dshow", name: format!("video={name}") };
        return Ok(directshow_cameras(&String::from_utf8_lossy(&listing)).map(device).collect());
    }
    let number = |entry: std::fs::DirEntry| entry.file_name().to_str()?.strip_prefix("video")?.parse().ok();
    let mut numbers: Vec<u32> =
        std::fs::read_dir("/dev").into_iter().flatten().flatten().filter_map(number).collect();
    numbers.sort_unstable();
    Ok(numbers
        .into_iter()
        .map(|number| Device { options: "-f v4l2", name: format!("/dev/video{number}") })
        .collect())
}

/// The cameras in ffmpeg's list of devices. Version 4 lists them before the microphones, and later ones mark each.
fn directshow_cameras(listing: &str) -> impl Iterator<Item = &str> {
    let lines = listing.lines().take_while(|line| !line.contains("DirectShow audio devices"));
    let lines =
        lines.filter(|line| !line.contains("Alternative name") && !line.trim_end().ends_with("(audio)"));
    lines.filter_map(|line| line.split('"').nth(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cameras_are_told_from_microphones_in_both_of_directshows_listings() {
        let old = "[dshow @ 0] DirectShow video devices\n[dshow @ 0]  \"Webcam\"\n\
                   [dshow @ 0]     Alternative name \"@device_pnp\"\n[dshow @ 0] DirectShow audio devices\n\
                   [dshow @ 0]  \"Microphone\"\n";
        let new = "[dshow @ 0] \"Microphone\" (audio)\r\n[dshow @ 0] \"Webcam\" (video)\r\n";
        for listing in [old, new] {
            assert_eq!(directshow_cameras(listing).collect::<Vec<_>>(), ["Webcam"]);
        }
    }
}
