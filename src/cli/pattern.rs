//! The names of numbered frames, such as `f%04d.png`.

use std::path::{Path, PathBuf};

/// A path whose file name has a place for a number.
pub struct Pattern {
    folder: PathBuf,
    before: String,
    digits: usize,
    after: String,
}

impl Pattern {
    /// Finds the last `%d`, `%4d` or `%04d` in the file's name. Any other `%` is itself, and so is one that
    /// starts a word, as in `50%done.png` or `my%20doc.png`.
    pub fn parse(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        name.rmatch_indices('%').find_map(|(at, _)| {
            let (width, after) = name[at + 1..].split_once('d')?;
            let digits = match width.as_bytes() {
                [] => 1,
                [digit @ b'1'..=b'9'] | [b'0', digit @ b'1'..=b'9'] => usize::from(digit - b'0'),
                _ => return None,
            };
            let folder = path.parent()?.into();
            let before = name[..at].into();
            (!after.starts_with(char::is_alphabetic)).then(|| Self {
                folder,
                before,
                digits,
                after: after.into(),
            })
        })
    }

    pub fn path(&self, number: u64) -> PathBuf {
        let Self { folder, before, digits, after } = self;
        folder.join(format!("{before}{number:0digits$}{after}"))
    }

    /// The numbers of the files that there are, in order.
    pub fn existing(&self) -> Vec<u64> {
        let number = |entry: std::fs::DirEntry| {
            let name = entry.file_name();
            let number =
                name.to_str()?.strip_prefix(&self.before)?.strip_suffix(&self.after)?.parse().ok()?;
            (self.path(number).file_name() == Some(&name)).then_some(number)
        };
        let entries = std::fs::read_dir(Path::new(".").join(&self.folder)).into_iter().flatten().flatten();
        let mut numbers: Vec<_> = entries.filter_map(number).collect();
        numbers.sort_unstable();
        numbers
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_number_in_the_file_name_is_filled_in() {
        let path = |pattern: &str| Pattern::parse(Path::new(pattern)).map(|pattern| pattern.path(12));
        assert_eq!(path("f%04d.png"), Some("f0012.png".into()));
        assert_eq!(path("100%/%d.png"), Some("100%/12.png".into()));
        assert_eq!(path("é%3d_5%.png"), Some("é012_5%.png".into()));
        for literal in ["f.png", "50%done.png", "my%20doc.png", "%d/f.png", "%s.png", "%999999999d.png"] {
            assert_eq!(path(literal), None, "{literal}");
        }
    }
}
