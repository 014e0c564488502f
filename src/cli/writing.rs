//! The flags that say where a result goes.

use std::path::{Path, PathBuf};

use anyhow::bail;

use super::exit::Failure;
use super::output::{Output, Staged};
use super::replace::{Product, Purpose};

/// Where a result goes.
#[derive(clap::Args)]
pub struct Writing {
    /// The file to write, or `-` for standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Replace a file that is in the way, and keep no copy of it
    #[arg(long)]
    pub force: bool,
}

impl Writing {
    /// Checks that a `product` may be written, and returns where. `inputs` are all the files that the command has read.
    pub fn output(&self, default: &Path, product: Product<'_>, inputs: &[PathBuf]) -> anyhow::Result<Output> {
        let purpose = Purpose { product, inputs, force: self.force };
        match &self.output {
            Some(path) => {
                check_extension(path, product)?;
                Output::named(path, purpose)
            }
            None => Output::implied(default, purpose),
        }
    }

    /// Writes a document, and its assets beside it. Nothing is replaced until everything is written.
    pub fn save_document(
        &self,
        default: &Path,
        text: &str,
        assets: &[(String, Vec<u8>)],
        inputs: &[PathBuf],
    ) -> anyhow::Result<()> {
        let document = self.output(default, Product::Editable(text.as_bytes()), inputs)?;
        let mut files = Vec::new();
        if !assets.is_empty() {
            let Some(path) = document.path().filter(|path| path.is_file() || !path.exists()) else {
                bail!("this program has assets, which go beside its document; name a file with `-o`");
            };
            let inputs = &[inputs, &[path.into()]].concat();
            for (name, bytes) in assets {
                let product = Product::Editable(bytes);
                let purpose = Purpose { product, inputs, force: self.force };
                files.push((Output::implied(&path.with_file_name(name), purpose)?, &bytes[..]));
            }
        }
        // The document comes last, so that it never names a file that is not there.
        files.push((document, text.as_bytes()));
        let staged: Vec<_> =
            files.iter().map(|(output, bytes)| output.stage(bytes)).collect::<Result<_, _>>()?;
        staged.into_iter().try_for_each(Staged::commit)
    }
}

/// Refuses a name that asks for a picture, a video or a sound of another format, as in `pack -o film.mp4`.
fn check_extension(path: &Path, product: Product<'_>) -> Result<(), Failure> {
    let (written, own) = match product {
        Product::Piece => ("a PNG", "png"),
        Product::Page => ("a web page", "html"),
        Product::Editable(_) => ("a document", "sjon"),
        Product::Render => return Ok(()),
    };
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let advice = match extension.as_str() {
        "jpg" | "jpeg" | "gif" | "mp4" | "webm" | "wav" => ", or use `pngine render`",
        "webp" | "mov" => "",
        _ => return Ok(()),
    };
    let name = path.display();
    Err(Failure::Usage(format!("{name}: this command writes {written}; end the name in .{own}{advice}")))
}
