//! The first stage: a document's bytes to a tree.

use super::assets::language;
use super::messages::damage::Damage;
use super::messages::log::Log;
use super::messages::sources::Sources;
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::{limits, sjon};

/// The forms in `source`. If it is a bare shader, they are those of its `bare` document.
pub fn parse(
    name: &str,
    source: &[u8],
    bare: Option<&sjon::Node>,
    sources: &mut Sources,
    log: &mut Log,
) -> Vec<sjon::Node> {
    let fits = source.len() <= limits::FILE_BYTES;
    let refusal = match sources.add(name.into(), if fits { source } else { &[] }) {
        Ok(_) if fits && bare.is_some() => return Vec::from_iter(bare.cloned()),
        Ok(whole) if fits => {
            let parsed = sjon::parse(sources.text(whole));
            if parsed.diagnostics.iter().any(Diagnostic::is_error)
                && let Some(error) = language::misnamed_shader(sources.text(whole))
            {
                log.push(error);
                return Vec::new();
            }
            let damage = Damage::of(sources.text(whole), &parsed);
            log.extend(parsed.diagnostics);
            log.ignore_errors_in(damage);
            return parsed.nodes;
        }
        Ok(whole) => {
            let message = format!("the document passes the limit of {} MiB", limits::FILE_BYTES >> 20);
            Diagnostic::error(whole, message).code(ErrorCode::Limit)
        }
        Err(error) => error,
    };
    log.push(refusal);
    Vec::new()
}
