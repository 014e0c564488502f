//! The doc comments of the schema's declarations, which editors show and `docs/reference.md` is made from.

/// A doc comment, kept as data. Only the compiler has any use for its text, so in the loader it is empty.
#[derive(Clone, Copy, Debug)]
pub struct Doc {
    #[cfg(feature = "compiler")]
    lines: &'static str,
}

impl Doc {
    pub const EMPTY: Self = Self::new("");

    #[cfg_attr(not(feature = "compiler"), expect(unused_variables))]
    pub const fn new(lines: &'static str) -> Self {
        Self {
            #[cfg(feature = "compiler")]
            lines,
        }
    }

    /// The first paragraph as one line of Markdown, unless there is none. That paragraph is written for the
    /// authors of documents; any later ones are about the Rust type.
    #[cfg(feature = "compiler")]
    pub fn summary(self) -> Option<String> {
        let lines: Vec<_> = self.lines.lines().map(str::trim).take_while(|line| !line.is_empty()).collect();
        (!lines.is_empty()).then(|| lines.join(" "))
    }
}

/// Makes a [`Doc`] from an item's attributes, each given as `[doc = "…"]`. Other attributes are skipped.
macro_rules! doc_of {
    (@line doc = $line:literal) => { concat!($line, "\n") };
    (@line $($other:tt)*) => { "" };
    ($([$($attribute:tt)*])*) => {
        $crate::program::doc::Doc::new(concat!($($crate::program::doc::doc_of!(@line $($attribute)*)),*))
    };
}

pub(crate) use doc_of;
