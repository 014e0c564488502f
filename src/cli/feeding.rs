//! The footage of a window, which lasts through reloads and changes when a file is dropped.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::exit::Failure;
use super::flags::{Reading, Running};
use super::given::{self, Given, Giving, Source};
use super::input::Loaded;
use crate::Size;
use crate::footage::Footage;

/// A window does not open larger than this for the sake of its footage.
const LARGEST_WINDOW: Size = Size::new(1920, 1080);

pub struct Feeding {
    giving: Giving,
    /// Whether `--audio` takes the place of a video's sound.
    is_muted: bool,
    /// Whether the program that was loaded last has an input.
    has_input: bool,
    /// The file that was dropped for the first input, and has played.
    dropped: Option<PathBuf>,
    /// A file that has been dropped since the last load. It is forgotten if it does not load.
    offered: Option<PathBuf>,
    opened: Vec<Opened>,
}

/// Footage that is opened again only when one of its files has been saved.
struct Opened {
    source: Source,
    versions: Vec<Option<SystemTime>>,
    footage: Footage,
}

impl Feeding {
    pub fn new(giving: Giving, is_muted: bool) -> Self {
        Self { giving, is_muted, has_input: false, dropped: None, offered: None, opened: Vec::new() }
    }

    /// Whether the command line has an `--input`.
    pub fn is_given(&self) -> bool {
        !self.giving.given.is_empty()
    }

    /// Takes a dropped file for the first input, unless it is a piece or there is no input.
    pub fn offer(&mut self, path: &Path) -> bool {
        let is_taken = self.has_input && matches!(Source::of(path), Ok(Source::File(_)));
        self.offered = is_taken.then(|| path.into());
        is_taken
    }

    /// Links the given pieces into `loaded`, applies `--set`, and returns the footage for its other inputs. Each file
    /// that is asked for is added to `files`. A program that `is_another` than the one named on the command line takes
    /// what suits it.
    pub fn apply(
        &mut self,
        loaded: &mut Loaded,
        (reading, running): (&Reading, &Running),
        is_another: bool,
        files: &mut Vec<PathBuf>,
    ) -> anyhow::Result<Vec<(String, Footage)>> {
        let dropped = self.offered.take().or(self.dropped.clone());
        let giving = if is_another { self.giving.known_to(&loaded.program) } else { self.giving.clone() };
        let mut given = giving.resolve(&loaded.program)?;
        let first = loaded.program.input(None).ok().map(|input| input.name.to_string());
        self.has_input = first.is_some();
        let mut settings = reading.settings.clone();
        if let Some((input, path)) = first.zip(dropped.clone()) {
            // The file takes the place of any piece that played there, and of its controls.
            settings.retain(|(name, _)| !name.starts_with(&format!("{input}.")));
            given.retain(|given| given.input != input);
            given.insert(0, Given { input, source: Source::File(path) });
        }
        let size_of_piece = given::link(&given, loaded, reading, files)?;
        loaded.set(&settings)?;
        let (mut opened, mut all) = (Vec::new(), Vec::new());
        for Given { input, source } in given.clone() {
            if let Source::Folder(folder) = &source {
                let problem = format!("{} is a folder, which only `pngine render` takes", folder.display());
                return Err(Failure::Usage(problem).into());
            }
            let versions = source.versions();
            let known = self.opened.iter().find(|it| it.source == source && it.versions == versions);
            let footage = match known {
                Some(known) => Some(known.footage.clone()),
                None => source.open(&loaded.program, running.fps)?,
            };
            if let Some(footage) = footage {
                all.push((input, if self.is_muted { footage.clone().muted() } else { footage.clone() }));
                opened.push(Opened { source, versions, footage });
            }
        }
        let size = running.size.or(size_of_piece).or(given::first_size(&given, &all).map(window_size));
        loaded.target.size = size.unwrap_or(loaded.target.size);
        (self.dropped, self.opened) = (dropped, opened);
        Ok(all)
    }
}

/// `size`, shrunk if need be to fit in [`LARGEST_WINDOW`].
fn window_size(size: Size) -> Size {
    let room = |most: u32, side: u32| f64::from(most) / f64::from(side);
    let scale = room(LARGEST_WINDOW.width, size.width).min(room(LARGEST_WINDOW.height, size.height)).min(1.0);
    let scaled = |side: u32| ((f64::from(side) * scale).round() as u32).max(1);
    Size::new(scaled(size.width), scaled(size.height))
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::cli::input::Input;

    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        giving: Giving,
        #[command(flatten)]
        reading: Reading,
        #[command(flatten)]
        running: Running,
    }

    #[test]
    fn a_dropped_image_goes_to_the_first_input_and_stays_there() {
        let folder = tempfile::tempdir().unwrap();
        let [document, photo, broken] =
            ["a.sjon", "photo.png", "broken.png"].map(|name| folder.path().join(name));
        let pass = "@fragment fn fs() -> @location(0) vec4f { return textureLoad(a, vec2i(0), 0); }";
        std::fs::write(&document, format!("(input :name a) (pass-graph (pass :name main :code {pass:?}))"))
            .unwrap();
        image::RgbImage::new(3, 2).save(&photo).unwrap();
        std::fs::write(&broken, b"\x89PNG").unwrap();
        let Flags { giving, reading, running } = Flags::parse_from(["play"]);
        let load = |feeding: &mut Feeding| {
            let mut loaded = Input::read(&document, None)?.load(&reading, None, true)?;
            feeding.apply(&mut loaded, (&reading, &running), false, &mut Vec::new())
        };

        let mut feeding = Feeding::new(giving, false);
        assert!(load(&mut feeding).unwrap().is_empty());
        assert!(!feeding.offer(&document) && feeding.offer(&photo));
        let given = load(&mut feeding).unwrap();
        assert_eq!((&*given[0].0, given[0].1.size()), ("a", Size::new(3, 2)));
        assert!(feeding.offer(&broken) && load(&mut feeding).is_err());
        assert_eq!(load(&mut feeding).unwrap(), given);
    }
}
