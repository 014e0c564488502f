//! Who made a piece, and on what terms.

use super::declare::form;
use super::schema::Spelling;

form! {
    /// A piece's credit, which is written as the PNG's own text. A document has at most one.
    ///
    /// It comes from the document's `meta` form, and what that does not state is empty. The text is
    /// untrusted, so escape it before you show it.
    #[derive(Default, Eq)]
    #[non_exhaustive]
    Meta {
        /// The piece's name, and the title of its window and exported page. PNG's `Title`.
        title: String [spelled(Spelling::Quoted)] = String::new(),
        /// Who made it. PNG's `Author`.
        author: String [spelled(Spelling::Quoted)] = String::new(),
        /// The terms on which others may use it. PNG's `Copyright`.
        license: String [spelled(Spelling::Quoted)] = String::new(),
        /// Where it comes from. PNG's `Source`.
        url: String [spelled(Spelling::Quoted)] = String::new(),
        /// What it is, in one line or several. PNG's `Description`.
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
