//! `pngine import`

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::Write;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use super::exit::Failure;
use super::input::{Input, is_standard};
use super::terminal;
use super::writing::Writing;
use crate::import::{ImportError, Imported, Importer, Missing, Options, Work};
use crate::text::{file_stem, one_line};
use crate::{Files, Folder};

/// Write an editable document, with its assets beside it, from another tool's shader or a model
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pngine import toy.json                    write toy.sjon, and a .glsl file for each tab
  pngine import toy.json --media ~/stock    take Shadertoy's textures from that folder
  pngine import all.json -o pieces          write a document for each shader of an export
  pngine import robot.glb                   write robot.sjon, which shows that model
  pngine import waves.fs                    write waves.sjon, with the ISF shader's controls

It never uses the network. If a Shadertoy texture is missing, it writes nothing and gives the address of each.")]
pub struct Args {
    /// A record of Shadertoy's API, or the site's export of one shader or many; a glTF or OBJ model; or a shader
    /// for ISF, gl-transitions, compute.toys, GLSL Sandbox, twigl, glslViewer, Ghostty, VS Code or Bonzomatic
    file: PathBuf,
    /// A folder with the files that it names; those beside FILE are found too
    #[arg(long, value_name = "DIR")]
    media: Option<PathBuf>,
    /// Of many shaders, import only the one with this id
    #[arg(long, value_name = "ID")]
    only: Option<String>,
    #[command(flatten)]
    writing: Writing,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let input = Input::read(&args.file, None)?;
    if let Some(media) = &args.media {
        std::fs::read_dir(media).with_context(|| format!("cannot use {} as `--media`", media.display()))?;
    }
    let beside = input.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
    let media = Folders(args.media.as_deref().into_iter().chain([beside]).map(Folder::new).collect());
    let documents = convert(args, &input, &media).with_context(|| input.name.clone())?;
    let inputs: Vec<_> = input.files().into_iter().chain(media.0.iter().flat_map(Folder::paths)).collect();
    save(args, documents, &inputs)
}

/// Looks for a file in each of some folders.
struct Folders(Vec<Folder>);

impl Folders {
    fn find(&self, read: impl Fn(&Folder) -> io::Result<Vec<u8>>) -> io::Result<Vec<u8>> {
        let is_there =
            |read: &io::Result<_>| !matches!(read, Err(error) if error.kind() == io::ErrorKind::NotFound);
        self.0.iter().map(read).find(is_there).unwrap_or_else(|| Err(io::ErrorKind::NotFound.into()))
    }
}

impl Files for Folders {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.find(|folder| folder.read(path))
    }

    fn read_ignoring_case(&self, path: &str) -> io::Result<Vec<u8>> {
        self.find(|folder| folder.read_ignoring_case(path))
    }
}

/// The document of each work in the input, with its path.
fn convert(args: &Args, input: &Input, media: &Folders) -> anyhow::Result<Vec<(PathBuf, Imported)>> {
    let importer = Importer::choose(&input.name, &input.bytes);
    let noun = importer.noun;
    let mut works = importer.open(&input.name, &input.bytes)?;
    if let Some(id) = &args.only {
        works.retain(|work| work.listing().is_none_or(|listing| listing.id == id));
        if works.is_empty() {
            bail!("it has no {noun} with the id `{id}`");
        }
    }
    if is_standard(&args.writing.output.clone().unwrap_or_else(|| input.beside("sjon"))) {
        let message = format!("the {noun}'s files go beside its document; name one with `-o`");
        return Err(Failure::Usage(message).into());
    }

    let mut documents = Vec::new();
    let mut missing = BTreeSet::new();
    for (work, path) in works.iter().zip(paths(args, input, &works)) {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        // With `--media`, the input's files may be where the compiler would not find them, so it must be copied.
        let input_path = match &input.path {
            Some(file) if args.media.is_none() => path_within(&path, file),
            _ => None,
        };
        match work.convert(Options { path: input_path.as_deref(), ..Options::new(&stem, media) }) {
            Ok(imported) => documents.push((path, imported)),
            Err(ImportError::Missing(files)) => missing.extend(files),
            Err(error) => match work.listing() {
                Some(listing) => bail!("cannot import the {noun} \"{}\": {error}", one_line(listing.title)),
                None => return Err(error.into()),
            },
        }
    }
    if missing.is_empty() { Ok(documents) } else { Err(list_missing(missing).into()) }
}

/// The path by which `document` can name `file`, if that is a plain file in its folder or below.
fn path_within(document: &Path, file: &Path) -> Option<String> {
    let folder = Path::new(".").join(document).parent()?.canonicalize().ok()?;
    if !file.is_file() || file.is_symlink() {
        return None;
    }
    let file = file.canonicalize().ok()?;
    let steps: Option<Vec<_>> = file.strip_prefix(folder).ok()?.iter().map(|step| step.to_str()).collect();
    Some(steps?.join("/"))
}

fn list_missing(missing: BTreeSet<Missing>) -> Failure {
    let mut message = String::from("nothing was written, because these files are missing:");
    let mut hint = "put them beside the file or in a `--media` folder";
    for Missing { file, address } in missing {
        _ = write!(message, "\n  {}", one_line(&file));
        if !address.is_empty() {
            _ = write!(message, "\n    {}", one_line(&address));
            hint = "download them, and put them beside the record or in a `--media` folder";
        }
    }
    Failure::WithHint { message, hint }
}

/// Where each document goes. A single one goes to `-o`, or beside the input. If there are several, or `-o` is a
/// folder, each is named after its work's title, or after the input if the format has no titles.
fn paths(args: &Args, input: &Input, works: &[Box<dyn Work + '_>]) -> Vec<PathBuf> {
    let beside = input.beside("sjon");
    let output = args.writing.output.as_deref();
    let is_folder = output.is_some_and(|path| path.is_dir() || works.len() > 1 && path.extension().is_none());
    let named = output.unwrap_or(&beside);
    if works.len() == 1 && !is_folder {
        return vec![named.into()];
    }
    let folder = if is_folder { named } else { named.parent().unwrap_or(Path::new("")) };
    // `-o mine.sjon` gives `mine-TITLE.sjon`.
    let prefix = match output {
        Some(file) if !is_folder => file.file_stem().unwrap_or_default().to_string_lossy(),
        _ => "".into(),
    };
    let mut taken = HashSet::new();
    let mut paths = Vec::new();
    for (position, work) in works.iter().enumerate() {
        let Some(listing) = work.listing() else {
            let name = if input.path.is_some() { beside.file_name() } else { None };
            paths.push(folder.join(name.unwrap_or("stdin.sjon".as_ref())));
            continue;
        };
        let mut stem = file_stem(&format!("{prefix} {}", listing.title)).to_lowercase();
        while stem.is_empty() || !taken.insert(stem.clone()) {
            stem = file_stem(&format!("{} {stem}", position + 1));
        }
        paths.push(folder.join(format!("{stem}.sjon")));
    }
    paths
}

/// Writes all the documents and their assets, or none.
fn save(args: &Args, documents: Vec<(PathBuf, Imported)>, inputs: &[PathBuf]) -> anyhow::Result<()> {
    let [(first_path, first), others @ ..] = &documents[..] else { return Ok(()) };
    let mut files = BTreeMap::new();
    let assets = documents.iter().flat_map(|(_, imported)| &imported.assets);
    let assets = assets.map(|(name, bytes)| (name.clone(), &bytes[..]));
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    for (name, bytes) in assets.chain(others.iter().map(|(path, it)| (name(path), it.document.as_bytes()))) {
        if files.insert(name.clone(), bytes).is_some_and(|earlier| earlier != bytes) {
            bail!("two of the shaders need different files called {name}; import them apart, with `--only`");
        }
    }
    if let Some(folder) = first_path.parent().filter(|folder| args.writing.output.as_deref() == Some(folder))
    {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    }
    let files: Vec<_> = files.into_iter().map(|(name, bytes)| (name, bytes.to_vec())).collect();
    let output = args.writing.output.clone().filter(|output| output == first_path);
    let writing = Writing { output, force: args.writing.force };
    writing.save_document(first_path, &first.document, &files, inputs)?;
    for (path, imported) in &documents {
        for warning in &imported.warnings {
            terminal::warning(&format!("{}: {warning}", path.display()));
        }
        if !others.is_empty() {
            terminal::note(&format!("wrote {}", path.display()));
        }
    }
    Ok(())
}
