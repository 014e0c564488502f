//! Who made a piece, and on what terms.

use super::declare::form;
use super::schema::Spelling;

form! {
    /// A piece's credit, from its document's `meta` form. What is not stated is empty.
    ///
    /// The text may be a stranger's, so escape it before you show it.
    #[derive(Default, Eq)]
    #[non_exhaustive]
    Meta {
        /// What the piece is called. The window and the exported page take it as their title.
        title: String [spelled(Spelling::Quoted)] = String::new(),
        /// Who made it.
        author: String [spelled(Spelling::Quoted)] = String::new(),
        /// The terms on which others may use it.
        license: String [spelled(Spelling::Quoted)] = String::new(),
        /// Where it comes from, or where its author can be found.
        url: String [spelled(Spelling::Quoted)] = String::new(),
        /// What it is, in a sentence or a few.
        description: String [spelled(Spelling::Quoted)] = String::new(),
    }
}

impl Meta {
    /// Each part, with its key in a document and its keyword in a PNG.
    pub(crate) fn parts_mut(&mut self) -> [(&'static str, &'static str, &mut String); 5] {
        let Self { title, author, license, url, description } = self;
        [
            ("title", "Title", title),
            ("author", "Author", author),
            ("license", "Copyright", license),
            ("url", "Source", url),
            ("description", "Description", description),
        ]
    }

    /// Whether a part may hold `c`. PNG's text has no control characters but the line feed.
    pub(crate) fn allows(c: char) -> bool {
        c == '\n' || !c.is_control()
    }
}
