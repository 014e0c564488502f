//! Asks ffprobe what a file or a device holds. It decodes next to nothing.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::process::Command;
use std::str::FromStr;
use std::thread;

use super::error::FootageError;
use crate::ffmpeg::{self, Options, Outcome, Producer};
use crate::limits;

/// What ffprobe says of one stream or one pixel format.
#[derive(Default)]
pub struct Entries(BTreeMap<String, String>);

impl Entries {
    /// The value of a key in lower case, such as `disposition.default`. It is empty if there is none.
    pub fn text(&self, key: &str) -> &str {
        self.0.get(key).map_or("", String::as_str)
    }

    pub fn number<T: FromStr>(&self, key: &str) -> Option<T> {
        self.text(key).parse().ok()
    }

    pub fn is_set(&self, key: &str) -> bool {
        self.text(key) == "1"
    }

    /// A positive ratio, which is written as `30000/1001` or `4:3`.
    pub fn ratio(&self, key: &str) -> Option<f64> {
        let (top, bottom) = self.text(key).split_once(['/', ':'])?;
        let (top, bottom): (u32, u32) = (top.parse().ok()?, bottom.parse().ok()?);
        (top > 0 && bottom > 0).then(|| f64::from(top) / f64::from(bottom))
    }

    /// The value of that key in any of a stream's side data.
    pub fn side_data(&self, key: &str) -> Option<&str> {
        let is_wanted =
            |name: &str| name.starts_with("side_data_list.") && name.rsplit('.').next() == Some(key);
        self.0.iter().find(|(name, _)| is_wanted(name)).map(|(_, value)| value.as_str())
    }
}

/// The frames of one stream of video, as its container lists them, in ticks of the stream's time base.
#[derive(Default)]
pub struct Packets {
    /// When each frame that is shown starts, in the order of decoding.
    pub starts: Vec<i64>,
    /// How many frames have no time.
    pub untimed: u64,
    /// The length of one of those.
    pub untimed_length: i64,
    /// When each frame is decoded, for those that say.
    pub decodings: Vec<i64>,
    /// The start and the length of the frame that is shown last.
    pub last: Option<(i64, i64)>,
    /// The start of the first key frame. Nothing before that can be decoded.
    first_key: Option<i64>,
}

impl Packets {
    /// Adds a packet with ffprobe's flags, of which `K` marks a key frame and `D` one that an edit list hides.
    fn add(&mut self, start: Option<i64>, length: i64, flags: &str) {
        let Some(start) = start else {
            self.untimed += 1;
            self.untimed_length = length;
            return;
        };
        if flags.contains('K') {
            self.first_key.get_or_insert(start);
        }
        if !flags.contains('D') {
            self.starts.push(start);
            self.last = self.last.max(Some((start, length)));
        }
    }

    fn sort(&mut self) {
        self.starts.retain(|start| Some(*start) >= self.first_key);
        self.starts.sort_unstable();
        self.starts.dedup();
    }
}

#[derive(Default)]
pub struct Probe {
    /// The names of the demuxer, such as `matroska,webm`.
    pub container: String,
    pub streams: BTreeMap<u32, Entries>,
    /// For each stream of video, by its index.
    pub packets: BTreeMap<u32, Packets>,
    pixel_formats: BTreeMap<u32, Entries>,
    /// The packet whose lines are being read.
    packet: Entries,
    frame_count: u64,
}

impl Probe {
    /// Runs ffprobe on the input that `input` adds. A device has no end, so only a file's packets can be listed.
    pub fn run(
        name: &str,
        lists_packets: bool,
        input: impl FnOnce(&mut Command),
    ) -> Result<(Self, Outcome), FootageError> {
        /// A longer line is a tag, of which only the start is read.
        const LINE_BYTES: u64 = 4096;

        let mut command = ffmpeg::command("ffprobe");
        // The flat writer escapes line breaks, so a tag cannot pose as another entry.
        command.options("-of flat -show_streams -show_pixel_formats -show_entries format=format_name");
        if lists_packets {
            command.options("-show_entries packet=codec_type,stream_index,pts,dts,duration,flags");
        }
        input(&mut command);
        let mut ffprobe =
            Producer::start(&mut command, |_| false).map_err(FootageError::not_started("ffprobe", name))?;
        // The decoder will need this answer, which takes another process to find.
        thread::spawn(ffmpeg::passthrough);
        let (mut probe, mut output, mut line) =
            (Self::default(), BufReader::new(&mut ffprobe.output), Vec::new());
        while output.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
            if !line.ends_with(b"\n") {
                _ = output.skip_until(b'\n');
            }
            probe.add(&String::from_utf8_lossy(&line));
            if probe.frame_count > limits::FOOTAGE_FRAMES {
                let problem =
                    format!("it passes the limit of {} frames; cut it into parts", limits::FOOTAGE_FRAMES);
                return Err(FootageError::unusable(name, problem));
            }
            line.clear();
        }
        probe.packets.values_mut().for_each(Packets::sort);
        Ok((probe, ffprobe.finish()))
    }

    /// Takes a line such as `streams.stream.0.codec_name="h264"`.
    fn add(&mut self, line: &str) -> Option<()> {
        let (path, value) = line.trim_end().split_once('=')?;
        let value = value.trim_matches('"').to_owned();
        if path == "format.format_name" {
            self.container = value;
            return Some(());
        }
        let mut parts = path.splitn(4, '.');
        let (section, index, key) = (parts.next()?, parts.nth(1)?.parse().ok()?, parts.next()?);
        let entries = match section {
            "streams" => self.streams.entry(index).or_default(),
            "pixel_formats" => self.pixel_formats.entry(index).or_default(),
            "packets" => &mut self.packet,
            _ => return None,
        };
        entries.0.insert(key.to_ascii_lowercase(), value);
        // The flags come last.
        if section == "packets" && key == "flags" {
            let packet = std::mem::take(&mut self.packet);
            if packet.text("codec_type") == "video" {
                self.frame_count += 1;
                let packets = self.packets.entry(packet.number("stream_index")?).or_default();
                packets.decodings.extend(packet.number::<i64>("dts"));
                packets.add(
                    packet.number("pts"),
                    packet.number("duration").unwrap_or(0),
                    packet.text("flags"),
                );
            }
        }
        Some(())
    }

    /// The streams of `video` or of `audio`, without cover art. Those that the file marks as its default come first.
    pub fn streams_of(&self, kind: &str) -> Vec<(u32, &Entries)> {
        let is_wanted = |stream: &Entries| {
            stream.text("codec_type") == kind && !stream.is_set("disposition.attached_pic")
        };
        let streams = self.streams.iter().filter(|(_, stream)| is_wanted(stream));
        let mut streams: Vec<_> = streams.map(|(index, stream)| (*index, stream)).collect();
        streams.sort_by_key(|(_, stream)| !stream.is_set("disposition.default"));
        streams
    }

    pub fn pixel_format(&self, name: &str) -> Option<&Entries> {
        self.pixel_formats.values().find(|format| format.text("name") == name)
    }
}
