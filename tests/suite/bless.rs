//! Files that tests generate. `make bless` rewrites them all.

use std::path::Path;

/// Checks that the file at `path` in the repository holds `text`; with `BLESS=1`, makes it so.
#[track_caller]
pub fn expect_file(path: impl AsRef<Path>, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    let old = std::fs::read_to_string(&path).unwrap_or_default();
    if old != text && std::env::var_os("BLESS").is_some() {
        std::fs::write(&path, text).unwrap();
    } else if old != text {
        let same = old.lines().zip(text.lines()).take_while(|(old, new)| old == new).count();
        let (old, new) = (old.lines().nth(same).unwrap_or(""), text.lines().nth(same).unwrap_or(""));
        panic!(
            "{}:{} differs; if that is meant, run `make bless`\n- {old}\n+ {new}",
            path.display(),
            same + 1
        );
    }
}
