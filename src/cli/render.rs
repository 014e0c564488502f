//! `pngine render`

use std::path::{Path, PathBuf};

use super::exit::Failure;
use super::flags::{Reading, Recording, Running};
use super::input::{Input, is_standard};
use super::job::Job;
use super::output::Output;
use super::pattern::Pattern;
use super::replace::Purpose;
use crate::capture::{self, VideoFormat};

/// Render a still or a recording, with no program inside
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pngine render art.sjon -t 2.5 -s 3840x2160 -o art.png        a still
  pngine render art.sjon --supersample 3 --motion-blur 8 -o art.png
  pngine render art.sjon --duration 4 -o art.apng              30 frames a second
  pngine render art.sjon --duration 4 --every 3 -o art.gif     20 frames a second
  pngine render art.png --duration 60 --fps 60 --audio song.ogg -o art.mp4
  pngine render art.sjon -o art.wav                            its sound alone
  pngine render art.sjon -t 10 --duration 10 -o f%04d.png      f0300.png to f0599.png

MP4 and WebM need ffmpeg on the PATH.")]
pub struct Args {
    /// A document or a packed PNG
    input: PathBuf,
    /// A .png or a .wav, or `-` for standard output; with `--duration` also .apng, .mp4, .webm, .gif or f%04d.png
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace a file that is in the way, even if it is not an earlier render
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    recording: Recording,
    /// Use this sound in place of the program's first `audio`; with none, add it to an MP4, a WebM or a WAV
    #[arg(long, value_name = "FILE")]
    audio: Option<PathBuf>,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    reading: Reading,
}

/// What the output's name and the flags ask for.
enum OutputKind {
    Still,
    Wav,
    Clip(Format),
}

enum Format {
    Apng,
    Gif,
    Numbered(Pattern),
    Video(VideoFormat),
}

impl OutputKind {
    fn of(path: &Path, has_duration: bool) -> Result<Self, Failure> {
        let refuse = |problem: &str| Err(Failure::Usage(format!("{}: {problem}", path.display())));
        let is_stream = is_standard(path) || path.exists() && !path.is_file();
        let extension = path.extension().map(|extension| extension.to_string_lossy().to_ascii_lowercase());
        let extension = extension.as_deref().or(is_stream.then_some("png"));
        Ok(match (extension, has_duration, Pattern::parse(path)) {
            (Some("wav"), ..) => Self::Wav,
            (Some("png"), false, None) => Self::Still,
            (Some("png"), true, Some(pattern)) => Self::Clip(Format::Numbered(pattern)),
            (Some("png" | "apng"), true, _) => Self::Clip(Format::Apng),
            (Some("mp4"), true, _) => Self::Clip(Format::Video(VideoFormat::Mp4)),
            (Some("webm"), true, _) => Self::Clip(Format::Video(VideoFormat::WebM)),
            (Some("gif"), true, _) => Self::Clip(Format::Gif),
            (Some("png" | "apng" | "mp4" | "webm" | "gif"), false, _) => {
                return refuse("this names a recording; say how long it is, as in `--duration 5`");
            }
            _ => return refuse("the name must end in .png, .apng, .mp4, .webm, .gif or .wav"),
        })
    }
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let kind = OutputKind::of(&args.output, args.recording.duration.is_some())?;
    let input = Input::read(&args.input, args.reading.root.as_deref())?;
    let mut loaded = input.load(&args.reading, args.running.size, !matches!(kind, OutputKind::Wav))?;
    loaded.print_warnings();
    // If the program has no `audio` to replace, ffmpeg reads the file, since it knows more formats.
    let mut audio_for_ffmpeg = None;
    match (&args.audio, &kind, loaded.program.sound_duration()) {
        (None, ..) => {}
        (Some(path), OutputKind::Clip(Format::Video(_)), None) => audio_for_ffmpeg = Some(&**path),
        (Some(path), OutputKind::Wav, _) | (Some(path), _, Some(_)) => loaded.replace_audio(path)?,
        (Some(_), ..) => {
            let problem =
                "this format has no sound, and the program no `audio`; `--audio` needs .mp4, .webm or .wav";
            return Err(Failure::Usage(format!("{}: {problem}", args.output.display())).into());
        }
    }
    let inputs: Vec<_> = input.files().into_iter().chain(args.audio.clone()).collect();
    let purpose = Purpose::picture(&inputs, args.force);
    let output = || Output::named(&args.output, purpose)?.for_binary();
    let job = Job {
        program: &loaded.program,
        target: loaded.target,
        running: &args.running,
        recording: &args.recording,
    };
    match (kind, args.recording.clip(&args.running, &loaded.program)?) {
        (OutputKind::Still, _) | (OutputKind::Clip(_), None) => {
            output()?.write(&capture::encode(&job.still()?))
        }
        (OutputKind::Clip(format), Some(clip)) => match format {
            Format::Apng => job.apng(&clip, &output()?),
            Format::Gif => job.gif(&clip, &output()?),
            Format::Numbered(pattern) => job.numbered(&clip, &pattern, purpose),
            Format::Video(format) => job.video(&clip, format, audio_for_ffmpeg, &output()?),
        },
        (OutputKind::Wav, _) => {
            let length = loaded.program.sound_duration().ok_or_else(|| Failure::WithHint {
                message: format!("{} has no sound", input.name),
                hint: "give it an `(audio :name … :file \"song.mp3\")`, or a sound shader",
            })?;
            let start = args.running.time.unwrap_or(0.0);
            let end = args.recording.duration.map_or(length.max(start), |duration| start + duration);
            job.stream(&output()?, |capture, out| capture.wav(start..end, out))
        }
    }
}
