//! `pngine render`

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;

use super::exit::Failure;
use super::flags::{Reading, Recording, Running};
use super::folder::Album;
use super::given::{self, Given, Giving, Source};
use super::input::{Input, is_standard};
use super::job::Job;
use super::looking::{self, Looking};
use super::mastering::{Format, Mastering, OutputKind};
use super::output::Output;
use super::replace::Purpose;
use crate::footage::{self, Footage};
use crate::{Compiler, Gpu, Program, Size, limits};

/// Render a still or a recording, with no program inside
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pngine render art.sjon -t 2.5 -s 3840x2160 -o art.png        a still
  pngine render art.sjon --supersample 3 --motion-blur 8 -o art.png
  pngine render art.png -s 12000x8000 --depth 16 --dpi 300 -o print.png
  pngine render film.png -o film.mp4                           as long as its timeline
  pngine render art.sjon --duration 4 -o art.apng              30 frames a second
  pngine render art.sjon --duration 4 --every 3 -o art.gif     20 frames a second
  pngine render art.sjon --duration 4 --fit 5MB -o art.gif     one that a site will accept
  pngine render art.sjon --duration 10 -o art.mov              ProRes 4444, for an editor
  pngine render art.png --duration 60 --fps 60 --audio song.ogg -o art.mp4
  pngine render art.sjon -o art.wav                            its sound alone
  pngine render art.sjon -t 10 --duration 10 -o f%04d.png      f0300.png to f0599.png
  pngine render crt.png --input clip.mp4 -o out.mp4            with the clip's size, rate and sound
  pngine render crt.png --input photos -o out/%s.jpg           each image in a folder
  pngine render art.sjon --show blur -o blur.png               one pass, with NaN in magenta
  pngine render art.sjon --show blur --probe 10,20             the numbers of one texel

Reading or writing a video needs ffmpeg on the PATH.")]
pub struct Args {
    /// A document or a packed PNG
    input: PathBuf,
    /// A .png, .jpg, .webp, .exr or .wav, or `-` for standard output; with `--duration`, a timeline or a video also .apng, .mp4, .webm, .mov, .gif, f%04d.png or f%04d.exr
    #[arg(short, long, value_name = "FILE", required = false, required_unless_present = "probe")]
    #[arg(default_value_if("probe", clap::builder::ArgPredicate::IsPresent, "-"))]
    output: PathBuf,
    /// Replace a file that is in the way, even if it is not an earlier render
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    mastering: Mastering,
    #[command(flatten)]
    looking: Looking,
    #[command(flatten)]
    giving: Giving,
    #[command(flatten)]
    recording: Recording,
    /// Use this sound in place of the program's first `audio` and of a video's; with neither, add it to a video or a WAV
    #[arg(long, value_name = "FILE")]
    audio: Option<PathBuf>,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    reading: Reading,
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
    let kind = args.mastering.output_kind(&args.output, args.recording.duration.is_some());
    let kind = kind.map_err(|problem| args.misuse(&problem))?;
    let input =
        Input::read(&args.input, args.reading.root.as_deref())?.given_pictures(!args.giving.given.is_empty());
    let needs_frame = !matches!(kind, OutputKind::Wav);
    // Only the device can say how large a canvas may be, so the program is checked on one that any device allows.
    let within_limit = |side: u32| side.min(limits::CANVAS_SIDE);
    let checked_size =
        args.running.size.map(|size| Size::new(within_limit(size.width), within_limit(size.height)));
    let mut loaded = input.load_unset(&mut Compiler::new(), &args.reading, checked_size, needs_frame)?;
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
            let problem = "this format has no sound, and the program no `audio`; `--audio` needs .mp4, .webm, .mov or .wav";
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
    let job = Job {
        footage: &footage,
        opened: Some(&opened),
        shown: args.looking.show.as_deref(),
        mastering: args.mastering,
        ..job
    };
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
        (OutputKind::Still(format), None) => job.write_still(format, &output()?),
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
                Format::Numbered(pattern, format) => job.numbered(&clip, &pattern, format, purpose),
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
