//! One self-contained web page that plays a packed PNG, and the way back from the page to the PNG.

mod parts;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::program::{Meta, Program};
use crate::text::{is_unprintable, one_line};

/// Each slot is a name between two `@@`. A single `@` is CSS's own.
const TEMPLATE: &str = include_str!("page.html");
const PLAYER: &str = include_str!("../../web/dist/pngine.js");

/// The second line of an exported page, in every release.
pub(crate) const MARK: &str = "<!-- Exported by pngine html. -->";

/// A page that plays `png`, which holds `program`. It works from disk and makes no request.
///
/// `name` is the page's title if the program has none.
pub fn export(program: &Program, png: &[u8], name: &str) -> String {
    let meta = program.meta();
    let title = if meta.title.is_empty() { name.into() } else { one_line(&meta.title) };
    let mut page = format!("<!doctype html>\n{MARK}\n");
    // One pass, so that a title which looks like a slot is not filled in turn.
    for part in TEMPLATE.split("@@") {
        match part {
            "TITLE" => page.push_str(&escape(&title)),
            "CREDIT" => {
                let own = [("author", meta.author.clone()), ("description", meta.description.clone())];
                let layers =
                    program.layer_credits().into_iter().map(|it| ("dcterms.hasPart", credit_line(it)));
                for (name, text) in own.into_iter().chain(layers).filter(|(_, text)| !text.is_empty()) {
                    page += &format!("\n<meta name=\"{name}\" content=\"{}\">", escape(&one_line(&text)));
                }
            }
            "PNG" => BASE64_STANDARD.encode_string(png, &mut page),
            "PLAYER" => page.push_str(PLAYER),
            "PARTS" => page.push_str(&import_map(program)),
            markup => page.push_str(markup),
        }
    }
    page
}

/// Such as `Coral by Zoë · MIT · https://example.com/coral`.
fn credit_line(Meta { title, author, license, url, .. }: &Meta) -> String {
    let work = if author.is_empty() { title.clone() } else { format!("{title} by {author}") };
    let parts = [work.trim(), license, url];
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(" · ")
}

/// The entries of an import map, which gives each part that `program` needs as a `data:` URL.
fn import_map(program: &Program) -> String {
    let entry = |part: &parts::PlayerPart| {
        format!(r#""{}": "data:text/javascript;base64,{}""#, part.path, BASE64_STANDARD.encode(part.code))
    };
    parts::needed_by(program.forms()).map(entry).collect::<Vec<_>>().join(", ")
}

/// Why a page gave no PNG.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PageError {
    /// No `pngine-player` in it has its picture inline.
    #[error("this is a web page, not a PNG, and `pngine html` did not write it")]
    Foreign,
    /// Its picture is cut short, or is not base64.
    #[error("the page is damaged: the PNG inside it is cut short or has been changed")]
    Damaged,
}

/// The packed PNG in a page that [`export`] wrote. The page may have been edited, reformatted or saved by a browser.
pub fn extract(page: &[u8]) -> Result<Vec<u8>, PageError> {
    let page = String::from_utf8_lossy(page);
    // A quoted attribute may hold a `>`, so the picture is sought from the start of the tag onwards.
    let (_, tag) = page.split_once("<pngine-player").ok_or(PageError::Foreign)?;
    let is_source = |(at, _): &(usize, &str)| tag[..*at].trim_end_matches(['"', '\'']).ends_with("src=");
    let (at, prefix) =
        tag.match_indices("data:image/png;base64,").find(is_source).ok_or(PageError::Foreign)?;
    let (encoded, _) = tag[at + prefix.len()..].split_once(['"', '\'', '>']).ok_or(PageError::Damaged)?;
    BASE64_STANDARD
        .decode(encoded.split_ascii_whitespace().collect::<String>())
        .map_err(|_| PageError::Damaged)
}

/// `text` as HTML that means the same in an element and in a quoted attribute.
fn escape(text: &str) -> String {
    let escape = |c: char| match c {
        // With `=` escaped too, no title can pass for the `src` that [`extract`] looks for.
        '&' | '<' | '>' | '"' | '\'' | '=' => format!("&#{};", u32::from(c)),
        _ if is_unprintable(c) => c.escape_default().to_string(),
        _ => c.into(),
    };
    text.chars().map(escape).collect()
}
