//! `pngine render`

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;

use super::exit::Failure;
use super::flags::{Reading, Recording, Running};
use super::folder::Album;
use super::given::{self, Given, Giving, Source};
use super::input::{Input, is_standard};
use super::job::{Job, StillFormat};
use super::looking::{self, Looking};
use super::output::Output;
use super::pattern::Pattern;
use super::replace::Purpose;
use crate::capture::VideoFormat;
use crate::footage::{self, Footage};
use crate::{Compiler, Gpu, Program};

const DEFAULT_QUALITY: u8 = 90;

/// Render a still or a recording, with no program inside
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pngine render art.sjon -t 2.5 -s 3840x2160 -o art.png        a still
  pngine render art.sjon --supersample 3 --motion-blur 8 -o art.png
  pngine render film.png -o film.mp4                           as long as its timeline
  pngine render art.sjon --duration 4 -o art.apng              30 frames a second
  pngine render art.sjon --duration 4 --every 3 -o art.gif     20 frames a second
  pngine render art.png --duration 60 --fps 60 --audio song.ogg -o art.mp4
  pngine render art.sjon -o art.wav                            its sound alone
  pngine render art.sjon -t 10 --duration 10 -o f%04d.png      f0300.png to f0599.png
  pngine render crt.png --input clip.mp4 -o out.mp4            with the clip's size, rate and sound
  pngine render crt.png --input photos -o out/%s.jpg           each image in a folder
  pngine render art.sjon --show blur -o blur.png               one pass, with NaN in magenta
  pngine render art.sjon --show blur --probe 10,20             the numbers of one texel

Reading a video, and writing MP4 or WebM, needs ffmpeg on the PATH.")]
pub struct Args {
    /// A document or a packed PNG
    input: PathBuf,
    /// A .png, .jpg or .wav, or `-` for standard output; with `--duration`, a timeline or a video also .apng, .mp4, .webm, .gif or f%04d.png
    #[arg(short, long, value_name = "FILE", required = false, required_unless_present = "probe")]
    #[arg(default_value_if("probe", clap::builder::ArgPredicate::IsPresent, "-"))]
    output: PathBuf,
    /// Replace a file that is in the way, even if it is not an earlier render
    #[arg(long)]
    force: bool,
    /// The quality of a JPEG, from 1 to 100 [default: 90]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=100))]
    quality: Option<u8>,
    #[command(flatten)]
    looking: Looking,
    #[command(flatten)]
    giving: Giving,
    #[command(flatten)]
    recording: Recording,
    /// Use this sound in place of the program's first `audio` and of a video's; with neither, add it to an MP4, a WebM or a WAV
    #[arg(long, value_name = "FILE")]
    audio: Option<PathBuf>,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    reading: Reading,
}

/// What the output's name and the flags ask for.
enum OutputKind {
    Still(StillFormat),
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
    fn of(args: &Args) -> Result<Self, Failure> {
        let path = &args.output;
        let is_stream = is_standard(path) || path.exists() && !path.is_file();
        let extension = path.extension().map(|extension| extension.to_string_lossy().to_ascii_lowercase());
        let extension = extension.as_deref().or(is_stream.then_some("png"));
        let kind = match (extension, args.recording.duration.is_some(), Pattern::parse(path)) {
            (Some("jpg" | "jpeg"), false, None) => {
                return Ok(Self::Still(StillFormat::Jpeg {
                    quality: args.quality.unwrap_or(DEFAULT_QUALITY),
                }));
            }
            (Some("jpg" | "jpeg"), ..) => {
                return Err(args.misuse("a JPEG holds one still; record to f%04d.png or a video"));
            }
            (Some("wav"), ..) => Self::Wav,
            (Some("png"), false, None) => Self::Still(StillFormat::Png),
            (Some("png"), _, Some(pattern)) => Self::Clip(Format::Numbered(pattern)),
            (Some("png" | "apng"), ..) => Self::Clip(Format::Apng),
            (Some("mp4"), ..) => Self::Clip(Format::Video(VideoFormat::Mp4)),
            (Some("webm"), ..) => Self::Clip(Format::Video(VideoFormat::WebM)),
            (Some("gif"), ..) => Self::Clip(Format::Gif),
            _ => return Err(args.misuse("the name must end in .png, .jpg, .apng, .mp4, .webm, .gif or .wav")),
        };
        match kind {
            _ if args.quality.is_some() => Err(args.misuse("`--quality` is for a .jpg")),
            kind => Ok(kind),
        }
    }
}

impl Args {
    /// The error for an output that does not suit the other arguments.
    fn misuse(&self, problem: &str) -> Failure {
        Failure::Usage(format!("{}: {problem}", self.output.display()))
    }

    fn no_length(&self) -> Failure {
        self.misuse("this names a recording; say how long it is, as in `--duration 5`, or give a video with `--input`, or its `timeline` a `:duration`")
    }
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    if args.audio.as_deref().is_some_and(super::live::is_microphone) {
        let problem =
            "`--audio mic` is the microphone, which only `pngine play` takes; write `./mic` for a file";
        return Err(Failure::Usage(problem.into()).into());
    }
    let kind = OutputKind::of(args)?;
    let input = Input::read(&args.input, args.reading.root.as_deref())?;
    let needs_frame = !matches!(kind, OutputKind::Wav);
    let mut loaded = input.load_unset(&mut Compiler::new(), &args.reading, args.running.size, needs_frame)?;
    let given = args.giving.resolve(&loaded.program)?;
    let folder = only_folder(&given)?;
    if folder.is_some() && args.looking.probe.is_some() {
        return Err(Failure::Usage(
            "`--probe` reads one picture, so give it one image and not a folder".into(),
        )
        .into());
    }
    let mut inputs: Vec<_> = input.files().into_iter().chain(args.audio.clone()).collect();
    let size_of_piece = given::link(&given, &mut loaded, &args.reading, &mut inputs)?;
    loaded.set(&args.reading.settings)?;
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
            return Err(args.misuse(problem).into());
        }
    }
    let opened = Mutex::default();
    let footage = open_footage(args, &given, &loaded.program, &opened)?;
    let size = args.running.size.or(size_of_piece).or(given::first_size(&given, &footage));
    loaded.target.size = size.unwrap_or(loaded.target.size);

    let purpose = Purpose::picture(&inputs, args.force);
    let output = || Output::named(&args.output, purpose)?.for_binary();
    let job = Job::new(&loaded.program, loaded.target, &args.running, &args.recording);
    let job = Job { footage: &footage, opened: Some(&opened), shown: args.looking.show.as_deref(), ..job };
    if let Some(at) = args.looking.probe {
        looking::probe(&job, at)?;
        // Standard output has the numbers, so it gets no picture.
        if is_standard(&args.output) {
            return Ok(());
        }
    }
    let video = footage::leading(&footage);
    let clip = match kind {
        OutputKind::Clip(_) => {
            args.recording.clip_of(&args.running, &loaded.program, video, loaded.program.duration())?
        }
        _ => args.recording.clip(&args.running, &loaded.program)?,
    };
    match (kind, folder) {
        (OutputKind::Still(format), None) => output()?.write(&format.encode(&job.still()?)?),
        (OutputKind::Still(format), Some((input, folder))) => {
            Album { input, folder, output: &args.output, format, size }.render(&job, purpose)
        }
        (_, Some(_)) => {
            Err(args.misuse("a folder gives a still for each image, as in `-o out/%s.jpg`").into())
        }
        (OutputKind::Clip(format), None) => {
            let clip = clip.ok_or_else(|| args.no_length())?;
            match format {
                Format::Apng => job.apng(&clip, &output()?),
                Format::Gif => job.gif(&clip, &output()?),
                Format::Numbered(pattern) => job.numbered(&clip, &pattern, purpose),
                Format::Video(format) => job.video(&clip, format, audio_for_ffmpeg, &output()?),
            }
        }
        (OutputKind::Wav, None) => {
            let own = loaded.program.sound_duration().map(|own| loaded.program.duration().unwrap_or(own));
            let of_video =
                video.filter(|video| own.is_some() || video.has_sound()).and_then(Footage::duration);
            let length = of_video.or(own).ok_or_else(|| Failure::WithHint {
                message: format!("{} has no sound", input.name),
                hint: "give it an `(audio :name … :file \"song.mp3\")`, or a sound shader",
            })?;
            let start = args.running.time.unwrap_or(0.0);
            let end = args.recording.duration.map_or(length.max(start), |duration| start + duration);
            job.stream(&output()?, |capture, out| capture.wav(start..end, out))
        }
    }
}

/// The input that is given a folder, and that folder. It refuses what cannot be rendered.
fn only_folder(given: &[Given]) -> Result<Option<(&str, &Path)>, Failure> {
    let mut found = None;
    for Given { input, source } in given {
        let problem = match source {
            Source::Camera => "only `pngine play` opens the camera; write `./camera` for a file of that name",
            Source::Folder(_) if found.is_some() => "only one input can be given a folder",
            Source::Folder(folder) => {
                found = Some((input.as_str(), folder.as_path()));
                continue;
            }
            _ => continue,
        };
        return Err(Failure::Usage(problem.into()));
    }
    Ok(found)
}

/// Opens the given images and videos. Meanwhile it puts a device in `opened`, since a driver takes as long to load.
fn open_footage(
    args: &Args,
    given: &[Given],
    program: &Program,
    opened: &Mutex<Option<Gpu>>,
) -> anyhow::Result<Vec<(String, Footage)>> {
    thread::scope(|scope| {
        if !given.is_empty() {
            // If this fails, the job tries again and reports why.
            scope.spawn(|| _ = opened.lock().map(|mut opened| *opened = args.running.gpu(program).ok()));
        }
        let mut all = Vec::new();
        for Given { input, source } in given {
            if let Some(footage) = source.open(program, args.running.fps)? {
                all.push((input.clone(), if args.audio.is_some() { footage.muted() } else { footage }));
            }
        }
        Ok(all)
    })
}
