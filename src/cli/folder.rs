//! `render --input FOLDER`: takes a still of each image in a folder, on every core.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc;
use std::thread;

use anyhow::{Context, anyhow, bail};

use super::exit::{self, Failure};
use super::job::Job;
use super::output::Output;
use super::progress::Bar;
use super::replace::{Purpose, Sources};
use super::{interrupt, terminal};
use crate::capture::{Allowance, Batch, Progress, StillFormat};
use crate::footage::{self, Footage};
use crate::{EngineError, Gpu, Size, Target, images, limits};

/// The endings of the files that are taken for images. Any other file is a sidecar, a camera's raw file or a video.
const EXTENSIONS: [&str; 22] = [
    "apng", "avif", "bmp", "dds", "dpx", "exr", "gif", "hdr", "heic", "heif", "jfif", "jp2", "jpe", "jpeg",
    "jpg", "jxl", "png", "ppm", "qoi", "tif", "tiff", "webp",
];

/// The images of a folder, and where their stills go.
pub struct Album<'a> {
    /// The name of the input that gets each image.
    pub input: &'a str,
    pub folder: &'a Path,
    /// A path whose file name has a `%s`.
    pub output: &'a Path,
    pub format: StillFormat,
    /// The size of every still, unless each is to have its image's.
    pub size: Option<Size>,
}

impl Album<'_> {
    /// Does every image that it can, and names the others. Only a fault of the machine stops it early.
    pub fn render(&self, job: &Job<'_>, purpose: Purpose<'_>) -> anyhow::Result<()> {
        let images = self.images()?;
        let outputs = self.outputs(&images)?;
        let sources = Sources::new(purpose.inputs.iter().chain(&images));
        let gpu = job.gpu()?;
        let studio = Studio {
            album: self,
            job,
            batch: Batch::new(&gpu),
            gpu,
            pixels: Allowance::new(limits::BATCH_PIXELS),
        };
        if let Some(folder) = self.output.parent() {
            std::fs::create_dir_all(folder)
                .with_context(|| format!("cannot make the folder {}", folder.display()))?;
        }
        let render = |index: usize| {
            let path = outputs[index].as_ref().map_err(|problem| anyhow!("{problem}"))?;
            let output = Output::named(path, sources.guard(path, purpose))?;
            studio.render(&images[index], &output)
        };
        let failures = on_every_core(images.len(), render)?;
        if failures > 0 {
            bail!("{failures} of the {} images in {} failed", images.len(), self.folder.display());
        }
        Ok(())
    }

    /// The images that lie directly in the folder and are not hidden, by name.
    fn images(&self) -> anyhow::Result<Vec<PathBuf>> {
        let name = self.folder.display();
        let entries =
            std::fs::read_dir(self.folder).and_then(|entries| entries.map(|it| Ok(it?.path())).collect());
        let mut files: Vec<PathBuf> = entries.with_context(|| format!("cannot read {name}"))?;
        files.retain(|path| {
            !path.is_dir() && !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
        });
        let is_image = |path: &PathBuf| {
            path.extension()
                .is_some_and(|ending| EXTENSIONS.iter().any(|known| ending.eq_ignore_ascii_case(known)))
        };
        let (mut images, others): (Vec<_>, Vec<_>) = files.into_iter().partition(is_image);
        match others.len() {
            _ if images.is_empty() => bail!("{name} has no images in it"),
            0 => {}
            1 => terminal::note(&format!("left out 1 file in {name} that is not named as an image")),
            count => {
                terminal::note(&format!("left out {count} files in {name} that are not named as images"))
            }
        }
        images.sort();
        Ok(images)
    }

    /// The path of each image's still, or why it can have none.
    fn outputs(&self, images: &[PathBuf]) -> Result<Vec<Result<PathBuf, String>>, Failure> {
        let name = self.output.file_name().and_then(OsStr::to_str);
        let Some((before, after)) = name.and_then(|name| name.rsplit_once("%s")) else {
            let output = self.output.display();
            return Err(Failure::Usage(format!(
                "{output}: a folder needs a name for each image, as in `-o out/%s.jpg`"
            )));
        };
        let mut owners = HashMap::new();
        let output = |image| {
            let stem = Path::file_stem(image).unwrap_or_default();
            let path =
                self.output.with_file_name(OsString::from_iter([before.as_ref(), stem, after.as_ref()]));
            // On these systems, names that differ only in case are usually one file.
            let key = if cfg!(any(windows, target_os = "macos")) {
                stem.to_string_lossy().to_lowercase().into()
            } else {
                stem.to_owned()
            };
            match *owners.entry(key).or_insert(image) {
                owner if owner == image => Ok(path),
                owner => Err(format!(
                    "left out {}, since {} is written to {} too",
                    image.display(),
                    owner.display(),
                    path.display()
                )),
            }
        };
        Ok(images.iter().map(PathBuf::as_path).map(output).collect())
    }
}

/// What the threads share.
struct Studio<'a> {
    album: &'a Album<'a>,
    job: &'a Job<'a>,
    gpu: Gpu,
    batch: Batch,
    /// Bounds the memory of the images that are being decoded, drawn and encoded.
    pixels: Allowance,
}

impl Studio<'_> {
    fn render(&self, image: &Path, output: &Output) -> anyhow::Result<()> {
        /// The size that an image is taken to have if only ffmpeg can tell.
        const UNKNOWN: Size = Size::new(6000, 4000);

        let name = image.display().to_string();
        let file = footage::read_image(image)?;
        let own_size = images::image_size(&file).ok();
        let pixels = |size: Size| u64::from(size.width) * u64::from(size.height);
        let _share =
            self.pixels.take(pixels(own_size.unwrap_or(UNKNOWN)).max(self.album.size.map_or(0, pixels)));
        let photo =
            if own_size.is_some() { Footage::from_image(&name, &file)? } else { Footage::open(image)? };
        let target = Target { size: self.album.size.unwrap_or(photo.size()), ..self.job.target };
        let footage = [self.job.footage, &[(self.album.input.into(), photo)]].concat();
        let file = Job { target, footage: &footage, ..*self.job }.still_in(
            &self.gpu,
            &self.batch,
            self.album.format,
        );
        output.write(&file.context(name)?)
    }
}

/// Calls `work` with each index below `count`, prints its errors, and returns how many there were.
fn on_every_core(count: usize, work: impl Fn(usize) -> anyhow::Result<()> + Sync) -> anyhow::Result<usize> {
    let (next, is_stopped) = (&AtomicUsize::new(0), &AtomicBool::new(false));
    let (sender, results) = mpsc::channel();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from).min(count) {
            let (sender, work) = (sender.clone(), &work);
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            let indices = indices.take_while(move |index| *index < count && !is_stopped.load(Relaxed));
            scope.spawn(move || indices.for_each(|index| _ = sender.send(work(index))));
        }
        drop(sender);
        let (bar, mut failures) = (Bar::new(), 0);
        for (done, result) in (1..).zip(results) {
            match result {
                Ok(()) => {}
                // The other threads may be stuck in the driver, behind the draw that never ends.
                Err(error) if error.downcast_ref().is_some_and(EngineError::is_timeout) => {
                    drop(bar);
                    exit::show(&error);
                    interrupt::abandon(3);
                }
                Err(error) if error.downcast_ref().is_some_and(EngineError::is_machine_fault) => {
                    is_stopped.store(true, Relaxed);
                    return Err(error);
                }
                Err(error) => {
                    failures += 1;
                    bar.suspend(|| exit::show(&error));
                }
            }
            bar.update(Progress { done, total: count as u64 });
        }
        Ok(failures)
    })
}
