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
use crate::import::{ImportError, Imported, Missing, Model, Shadertoy};
use crate::text::{file_stem, one_line};
use crate::{Files, Folder};

/// Write an editable document, with its assets beside it, from a Shadertoy record or a model
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pngine import toy.json                    write toy.sjon, and a .glsl file for each tab
  pngine import toy.json --media ~/stock    take Shadertoy's textures from that folder
  pngine import all.json -o pieces          write a document for each shader of an export
  pngine import robot.glb                   write robot.sjon, which shows that model

It never uses the network. If a Shadertoy texture is missing, it writes nothing and gives the address of each.")]
pub struct Args {
    /// A record of Shadertoy's API, or the site's export of one shader or many; or a glTF or OBJ model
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
    let documents = match Model::new(&input.name, &input.bytes) {
        Some(found) => model(args, &input, found, &media).map(|document| vec![document]),
        None => shadertoy(args, &input, &media),
    };
    let documents = documents.with_context(|| input.name.clone())?;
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

/// The model's document, with its path.
fn model(
    args: &Args,
    input: &Input,
    model: Model<'_>,
    media: &Folders,
) -> anyhow::Result<(PathBuf, Imported)> {
    let beside = input.beside("sjon");
    let path = match &args.writing.output {
        Some(folder) if folder.is_dir() => folder.join(beside.file_name().unwrap_or_default()),
        Some(path) => path.clone(),
        None => beside,
    };
    if is_standard(&path) {
        return Err(
            Failure::Usage("the model's files go beside its document; name one with `-o`".into()).into()
        );
    }
    // A model that lies inside the document's folder is read from there. Any other is copied.
    let place =
        input.path.as_deref().filter(|_| args.media.is_none()).and_then(|model| path_within(&path, model));
    let model = place.as_deref().map_or(model, |place| model.at(place));
    let imported = model.import(&path.file_stem().unwrap_or_default().to_string_lossy(), media)?;
    Ok((path, imported))
}

/// The path by which `document` can name `file`, if that is a plain file in its folder or below.
fn path_within(document: &Path, file: &Path) -> Option<String> {
    let folder = Path::new(".").join(document).parent()?.canonicalize().ok()?;
    let file = Some(file).filter(|file| file.is_file() && !file.is_symlink())?.canonicalize().ok()?;
    let steps: Option<Vec<_>> = file.strip_prefix(folder).ok()?.iter().map(|step| step.to_str()).collect();
    Some(steps?.join("/"))
}

/// Each shader's document, with its path.
fn shadertoy(args: &Args, input: &Input, media: &Folders) -> anyhow::Result<Vec<(PathBuf, Imported)>> {
    let mut toys = Shadertoy::parse(&input.bytes)?;
    if let Some(id) = &args.only {
        toys.retain(|toy| toy.id() == id);
        if toys.is_empty() {
            bail!("it has no shader with the id `{id}`");
        }
    }
    let (mut documents, mut missing) = (Vec::new(), BTreeSet::new());
    for (toy, path) in toys.iter().zip(paths(args, input, &toys)?) {
        match toy.import(&path.file_stem().unwrap_or_default().to_string_lossy(), media) {
            Ok(imported) => documents.push((path, imported)),
            Err(ImportError::Missing(files)) => missing.extend(files),
            Err(error) => bail!("cannot import the shader \"{}\": {error}", one_line(toy.title())),
        }
    }
    if missing.is_empty() { Ok(documents) } else { Err(list_missing(missing).into()) }
}

fn list_missing(missing: BTreeSet<Missing>) -> Failure {
    let mut message = String::from("nothing was written, because these files are missing:");
    for Missing { file, address } in missing {
        _ = write!(message, "\n  {}\n    {}", one_line(&file), one_line(&address));
    }
    Failure::WithHint {
        message,
        hint: "download them, and put them beside the record or in a `--media` folder",
    }
}

/// Where each document goes. Several are named after their titles.
fn paths(args: &Args, input: &Input, toys: &[Shadertoy]) -> anyhow::Result<Vec<PathBuf>> {
    let output = args.writing.output.as_deref();
    let folder = output.filter(|path| path.is_dir() || toys.len() > 1 && path.extension().is_none());
    let named = output.map_or_else(|| input.beside("sjon"), Into::into);
    if is_standard(&named) {
        return Err(
            Failure::Usage("the shader's files go beside its document; name one with `-o`".into()).into()
        );
    }
    if toys.len() == 1 && folder.is_none() {
        return Ok(vec![named]);
    }
    let prefix =
        output.filter(|_| folder.is_none()).and_then(Path::file_stem).unwrap_or_default().to_string_lossy();
    let folder = folder.or(named.parent()).unwrap_or(Path::new(""));
    let mut taken = HashSet::new();
    let path = |(position, toy): (usize, &Shadertoy)| {
        let mut stem = file_stem(&format!("{prefix} {}", toy.title())).to_lowercase();
        while stem.is_empty() || !taken.insert(stem.clone()) {
            stem = file_stem(&format!("{} {stem}", position + 1));
        }
        folder.join(format!("{stem}.sjon"))
    };
    Ok(toys.iter().enumerate().map(path).collect())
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
        imported
            .warnings
            .iter()
            .for_each(|warning| terminal::warning(&format!("{}: {warning}", path.display())));
        if !others.is_empty() {
            terminal::note(&format!("wrote {}", path.display()));
        }
    }
    Ok(())
}
