//! `pngine play`

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::SystemTime;

use super::exit::Failure;
use super::feeding::Feeding;
use super::flags::{Reading, Running};
use super::given::Giving;
use super::input::{Input, Loaded, is_standard};
use super::live::{Listening, is_microphone};
use super::output::Output;
use super::replace::{Product, Purpose};
use super::{exit, save_controls, terminal};
use crate::capture::{self, RgbaImage};
use crate::diagnostic::Severity;
use crate::footage::Footage;
use crate::window::{self, DisplayError, Host, Microphone, Moved, Options, Origin, Piece, Problem};
use crate::{Compiler, Control, EngineError, Gpu, Report};

const EXAMPLES: &str = "\
Examples:
  pngine play art.sjon
  pngine play art.png --fullscreen --set speed=2
  pngine play crt.png --input clip.mp4
  pngine play crt.png --input camera
  pngine play art.png --osc 9000 --audio mic";

/// Play in a window, and reload whenever a file is saved
#[derive(clap::Args)]
#[command(after_help = format!("{EXAMPLES}\n\n{}", window::KEYS))]
pub struct Args {
    /// A document or a packed PNG
    input: PathBuf,
    /// Close the window after this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    frames: Option<u64>,
    /// Fill the screen
    #[arg(long)]
    fullscreen: bool,
    /// Play this sound in place of the program's first `audio` and of a video's; `mic` has shaders read the microphone
    #[arg(long, value_name = "FILE")]
    audio: Option<PathBuf>,
    /// Make no sound; the picture still moves to it
    #[arg(long)]
    mute: bool,
    #[command(flatten)]
    listening: Listening,
    #[command(flatten)]
    giving: Giving,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let listeners = args.listening.open(&args.input)?;
    let audio = args.audio.clone().filter(|audio| !is_microphone(audio));
    let read_at = SystemTime::now();
    let mut input =
        Input::read(&args.input, args.reading.root.as_deref())?.given_pictures(!args.giving.given.is_empty());
    let mut compiler = Compiler::new();
    let mut loaded = input.load_unset(&mut compiler, &args.reading, args.running.size, true)?;
    let mut feeding = Feeding::new(args.giving.clone(), audio.is_some());
    let mut files: Vec<_> = audio.iter().cloned().collect();
    let footage = feeding.apply(&mut loaded, (&args.reading, &args.running), false, &mut files)?;
    loaded.print_warnings();
    audio.iter().try_for_each(|path| loaded.replace_audio(path))?;
    let is_stream = is_standard(&args.input) || !args.input.is_file();
    if is_stream {
        input.path = None;
    }
    let origin = Origin {
        name: short_name(input.name.as_ref()),
        files: input.files().into_iter().chain(files).collect(),
        read_at,
    };
    let wants_microphone = args.audio.as_deref().is_some_and(is_microphone);
    let microphone = wants_microphone.then(|| open_microphone(&loaded)).transpose()?;
    let piece = piece(&input, loaded, footage, microphone.clone());
    // Compressing takes long enough to be seen, so screenshots are saved while the program plays on.
    let (screenshots, queue) = mpsc::channel::<Option<(String, RgbaImage)>>();
    let saver = thread::spawn(move || {
        for (name, image) in queue.iter().map_while(|screenshot| screenshot) {
            save_screenshot(&name, &image).unwrap_or_else(|error| exit::show(&error));
        }
    });
    let session = Session {
        screenshots: screenshots.clone(),
        path: args.input.clone(),
        stream: is_stream.then_some(input),
        reading: args.reading.clone(),
        running: args.running.clone(),
        feeding: Mutex::new(feeding),
        audio,
        microphone,
        compiler: Mutex::new(compiler),
        controls: Mutex::new(piece.program.controls()),
    };
    let options = Options {
        start: args.running.time.unwrap_or(0.0),
        fps: args.running.fps,
        frames: args.frames,
        fullscreen: args.fullscreen,
        is_muted: args.mute,
        has_exact_size: args.running.size.is_some(),
        timeout: args.running.timeout,
        shading: args.running.shading,
        memory_budget: args.reading.memory_budget(),
    };
    let played = window::play_with_remote(origin, piece, options, Arc::new(session), |remote| {
        listeners.start(&remote)
    });
    _ = screenshots.send(None);
    _ = saver.join();
    played.map_err(|error| match error {
        window::Error::Display(error) => error.into(),
        window::Error::Engine(error) => error.into(),
    })
}

fn open_microphone(loaded: &Loaded) -> Result<Microphone, Failure> {
    let microphone =
        Microphone::open(terminal::warning).map_err(|error| Failure::Machine(error.to_string()))?;
    if loaded.program.forms().first_audio().is_none() {
        terminal::warning("this piece has no `audio` for the microphone to feed");
    }
    Ok(microphone)
}

/// What the window needs of the command line, for as long as it is open.
struct Session {
    path: PathBuf,
    /// An input that cannot be read twice, such as a pipe. The files that it names still can.
    stream: Option<Input>,
    reading: Reading,
    running: Running,
    feeding: Mutex<Feeding>,
    audio: Option<PathBuf>,
    microphone: Option<Microphone>,
    compiler: Mutex<Compiler>,
    /// Those of the piece that was loaded last.
    controls: Mutex<Vec<Control>>,
    /// Pictures to save, each with its input's name. `None` follows the last.
    screenshots: Sender<Option<(String, RgbaImage)>>,
}

impl Session {
    fn feeding(&self) -> MutexGuard<'_, Feeding> {
        self.feeding.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Host for Session {
    fn load(&self, dropped: Option<&Path>) -> (Origin, Result<Piece, Problem>) {
        let path = dropped.unwrap_or(&self.path);
        let is_another =
            dropped.is_some_and(|path| !same_file::is_same_file(path, &self.path).unwrap_or(false));
        let reading = if is_another { self.reading.for_another_program() } else { self.reading.clone() };
        let mut origin =
            Origin { name: short_name(path), files: vec![path.into()], read_at: SystemTime::now() };
        let mut load = |input: &Input| {
            let mut compiler = self.compiler.lock().unwrap_or_else(PoisonError::into_inner);
            let loaded = input.load_unset(&mut compiler, &reading, self.running.size, true);
            origin.name = short_name(input.name.as_ref());
            origin.files = input.files();
            origin.files.extend(self.audio.clone());
            let mut loaded = loaded?;
            let footage = self.feeding().apply(
                &mut loaded,
                (&reading, &self.running),
                is_another,
                &mut origin.files,
            )?;
            loaded.print_warnings();
            self.audio.iter().try_for_each(|path| loaded.replace_audio(path))?;
            let piece = piece(input, loaded, footage, self.microphone.clone());
            *self.controls.lock().unwrap_or_else(PoisonError::into_inner) = piece.program.controls();
            terminal::note(&format!("loaded {}", input.name));
            Ok(piece)
        };
        let loaded = match &self.stream {
            Some(input) if dropped.is_none() => load(input),
            _ => {
                let is_given = !is_another && self.feeding().is_given();
                Input::read(path, reading.root.as_deref())
                    .and_then(|input| load(&input.given_pictures(is_given)))
            }
        };
        (origin, loaded.map_err(|error| show(&error)))
    }

    fn take_footage(&self, dropped: &Path) -> bool {
        self.feeding().offer(dropped)
    }

    fn screenshot(
        &self,
        name: &str,
        gpu: &Gpu,
        canvas: &wgpu::Texture,
        draw: u64,
    ) -> Result<(), EngineError> {
        _ = self.screenshots.send(Some((name.into(), capture::snapshot(gpu, canvas, draw)?)));
        Ok(())
    }

    fn save_controls(&self, document: &Path, moved: &[Moved]) -> Result<(), String> {
        let controls = self.controls.lock().unwrap_or_else(PoisonError::into_inner);
        save_controls::save(document, moved, &controls).map_err(|error| show(&error).message)
    }

    fn error(&self, error: EngineError) -> Problem {
        show(&error.into())
    }

    fn warning(&self, message: &str) {
        terminal::warning(message);
    }

    fn exiting(&self, error: DisplayError) {
        exit::show(&error.into());
        exit::at_once(3);
    }
}

fn piece(
    input: &Input,
    loaded: Loaded,
    footage: Vec<(String, Footage)>,
    microphone: Option<Microphone>,
) -> Piece {
    let document = if input.is_picture() { None } else { input.path.clone() };
    let title = &loaded.program.meta().title;
    let title = if title.is_empty() { None } else { Some(title.clone()) };
    Piece { program: loaded.program, size: loaded.target.size, title, document, footage, microphone }
}

/// Prints all of `error`, and returns its first message for the window.
fn show(error: &anyhow::Error) -> Problem {
    exit::show(error);
    let messages = error.downcast_ref().map(Report::messages).unwrap_or_default();
    match messages.into_iter().find(|message| message.severity == Severity::Error) {
        Some(first) => Problem {
            place: Some(format!("{}:{}:{}", short_name(first.file.as_ref()), first.line, first.column)),
            message: first.text,
            hint: first.hint,
        },
        None => {
            Problem { place: None, message: format!("{error:#}"), hint: exit::remedy(error).map(Into::into) }
        }
    }
}

/// Writes `image` in the current folder, under the first free name from `NAME-001.png` on.
fn save_screenshot(name: &str, image: &RgbaImage) -> anyhow::Result<()> {
    let bytes = capture::encode(image);
    // Windows allows no brackets in a name, and standard input's has them.
    let stem = Path::new(name).file_stem().unwrap_or_default().to_string_lossy().replace(['<', '>'], "");
    let mut paths = (1_u64..).map(|number| PathBuf::from(format!("{stem}-{number:03}.png")));
    let path = paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
    let purpose = Purpose { product: Product::Editable(&bytes), inputs: &[], force: false };
    Output::implied(&path, purpose)?.write(&bytes)?;
    terminal::note(&format!("saved {}", path.display()));
    Ok(())
}

fn short_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}
