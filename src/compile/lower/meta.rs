//! Reads the `meta` form.

use crate::compile::messages::place::Place;
use crate::compile::read::Reader;
use crate::diagnostic::ErrorCode;
use crate::limits::META_BYTES;
use crate::program::Meta;
use crate::program::schema::Spelling;

pub fn read(at: Place<'_>, reader: &mut Reader<'_>) -> Meta {
    let mut meta: Meta = reader.typed(at, Spelling::Plain).unwrap_or_default();
    for (key, _, text) in meta.parts_mut() {
        // The same text must come of a document however it was saved, and PNG's text has no tabs.
        *text = text.replace("\r\n", "\n").replace('\t', " ");
        let at = at.value(key);
        if text.len() > META_BYTES {
            let message = format!("`:{key}` passes the limit of {} KiB", META_BYTES >> 10);
            reader.log.push(at.error(message).code(ErrorCode::Limit));
        } else if let Some(control) = text.chars().find(|c| !Meta::allows(*c)) {
            let message = format!("`:{key}` holds the control character U+{:04X}", u32::from(control));
            reader.log.push(at.error(message).hint("remove it; a PNG's text may hold only line breaks"));
        }
    }
    meta
}
