//! Makes names for forms out of any text.

use std::collections::{HashMap, HashSet};

use super::is_symbol;

/// The most bytes of the wanted text that a name keeps.
const LONGEST: usize = 100;

/// The names that a document has so far.
pub struct Names {
    taken: HashSet<String>,
    /// The last number that was put after each name, so that many equal names take linear time.
    suffixes: HashMap<String, usize>,
}

impl Names {
    /// None of the `reserved` words will be given out.
    pub fn new(reserved: &[&str]) -> Self {
        Self { taken: reserved.iter().map(|word| word.to_string()).collect(), suffixes: HashMap::new() }
    }

    /// Takes exactly `name`, and returns true, if it is a symbol and is free.
    pub fn take(&mut self, name: &str) -> bool {
        is_symbol(name) && self.taken.insert(name.into())
    }

    /// Takes a free symbol that is as like `wanted` as possible. It has only ASCII letters, digits, `_` and `-`.
    pub fn unique(&mut self, wanted: &str) -> String {
        let words = wanted.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let mut base = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        base.truncate(LONGEST);
        if !is_symbol(&base) {
            base.insert(0, '_');
        }
        let mut name = base.clone();
        let suffix = self.suffixes.entry(base.clone()).or_insert(1);
        while !self.taken.insert(name.clone()) {
            *suffix += 1;
            name = format!("{base}-{suffix}");
        }
        name
    }
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn any_text_gives_a_symbol_of_its_own() {
        let mut names = Names::new(&["canvas"]);
        assert!(names.take("blur-2") && !names.take("blur-2") && !names.take("a b"));
        let cases = [
            ("inputImage", "inputImage"),
            ("blur", "blur"),
            ("blur", "blur-3"),
            ("(blur)", "blur-4"),
            ("canvas", "canvas-2"),
            ("café $n", "caf-n"),
            ("2nd", "_2nd"),
            ("nil", "_nil"),
            ("", "_"),
            ("音", "_-2"),
        ];
        for (wanted, name) in cases {
            assert_eq!(names.unique(wanted), name);
        }
    }
}
