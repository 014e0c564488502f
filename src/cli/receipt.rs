//! Remembers what each output was made from.
//!
//! Nothing in `art.png` tells an earlier version of `art.sjon` from somebody else's piece, since a packed file
//! holds no path. So the user's state folder has a small receipt for each output. A receipt that is missing
//! or out of date only makes a command more careful.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Enough of a file's bytes to notice that they have changed.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest {
    length: u64,
    crc: u32,
}

impl Digest {
    pub fn of(path: &Path) -> io::Result<Self> {
        let (mut file, mut hasher, mut length) =
            (BufReader::new(File::open(path)?), crc32fast::Hasher::new(), 0);
        while let piece @ [_, ..] = file.fill_buf()? {
            hasher.update(piece);
            let read = piece.len();
            length += read as u64;
            file.consume(read);
        }
        Ok(Self { length, crc: hasher.finalize() })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    /// The kind of output.
    product: String,
    /// The command's input, as an absolute path.
    origin: String,
    digest: Digest,
}

impl Receipt {
    /// Records that the file now at `output` was made from `origin`.
    pub fn issue(output: &Path, product: &str, origin: &Path) -> io::Result<()> {
        let receipt = Self { product: product.into(), origin: absolute(origin), digest: Digest::of(output)? };
        let folder = folder().ok_or(io::ErrorKind::NotFound)?;
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(file_name(output)), serde_json::to_vec(&receipt)?)
    }

    /// The receipt for the file at `output`, unless that has changed since it was written.
    pub fn find(output: &Path) -> Option<Self> {
        let receipt: Self =
            serde_json::from_slice(&fs::read(folder()?.join(file_name(output))).ok()?).ok()?;
        (Digest::of(output).ok()? == receipt.digest).then_some(receipt)
    }

    pub fn is_for(&self, product: &str) -> bool {
        self.product == product
    }

    pub fn is_from(&self, origin: &Path) -> bool {
        self.origin == absolute(origin)
    }

    /// Whether the input is still there to make the file again.
    pub fn has_origin(&self) -> bool {
        Path::new(&self.origin).is_file()
    }
}

/// One spelling for each file. A pipe has a new name each time, so all are called `-`, as standard input is.
fn absolute(path: &Path) -> String {
    let real = path.canonicalize().ok().filter(|real| real.is_file());
    real.map_or_else(|| "-".into(), |real| real.to_string_lossy().into())
}

/// Should two paths share a name, the digest tells their receipts apart.
fn file_name(output: &Path) -> String {
    format!("{:08x}.json", crc32fast::hash(absolute(output).as_bytes()))
}

fn folder() -> Option<PathBuf> {
    let variable = if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_STATE_HOME" };
    let chosen = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    let state = chosen.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?;
    Some(state.join("pngine").join("receipts"))
}
