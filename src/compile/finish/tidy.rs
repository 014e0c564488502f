//! Removes from a checked program what its author did not mean to publish, and orders its forms as unpacking and
//! compiling again would.

use std::collections::HashSet;

use crate::images::{Colors, prepare};
use crate::program::{Blob, Coding, FormId, Forms, Kind, Program};

/// A program from a file, as its document would be compiled now. Earlier releases packed images with their
/// metadata, sound that was trimmed off, and files that nothing used, and a new file or page must not pass those on.
///
/// A program that holds its source keeps all its forms, since the source refers to them by their places.
pub fn scrubbed(program: Program) -> Program {
    // A program with layers is of a later release, and each of its pieces was scrubbed as it was linked.
    if !program.forms().layers.is_empty() {
        return program;
    }
    let mut forms = program.forms().clone();
    let images = forms.images.iter().filter(|image| image.coding == Coding::Common);
    for blob in images.filter_map(|image| forms[image.data].file).collect::<HashSet<_>>() {
        let file = forms[blob].unpacked().into_owned();
        if let Ok((stripped, Coding::Common)) = prepare(&file, Colors::Convert)
            && stripped != file
        {
            forms[blob] = Blob::plain(stripped.into());
        }
    }
    for (id, track) in program.forms().tracks.entries() {
        let Some(blob) = track.file else { continue };
        let file = &program.forms()[blob].bytes;
        if let Ok(stripped) = crate::sound::strip(file)
            && stripped.samples == track.samples
            && stripped.bytes.len() < file.len()
        {
            stripped.fill(&mut forms.tracks[id], blob);
            forms[blob] = Blob::plain(stripped.bytes);
        }
    }
    let has_source = program.source_chunk().is_some();
    let changed = (forms != *program.forms()).then(|| program.with_forms(forms).ok()).flatten();
    let program = changed.unwrap_or(program);
    if has_source { program } else { without_unused(program) }
}

/// A program from a file, [`scrubbed`] to become a layer.
///
/// Its source names blobs by their positions, and unlinking numbers those in order of use. So it keeps its source
/// only if they are in that order.
pub fn scrubbed_layer(program: Program) -> Program {
    let sources = program.sources().clone();
    let program = scrubbed(program);
    let forms = program.forms();
    if !forms.layers.is_empty() || forms.retain(|_| true).blobs == forms.blobs {
        program.with_sources(sources)
    } else {
        program.without_source()
    }
}

/// Moves the data that sugar generated after all other data.
///
/// The data of an `:index-of` is made last of all. But `unpack` writes it as a form, and written forms come before
/// generated ones, so without this its text would compile to a program that is numbered differently.
pub fn with_generated_data_last(program: Program, is_generated: impl Fn(FormId) -> bool) -> Program {
    let mut ids: Vec<_> = program.forms().ids().collect();
    let data = ids.chunk_by_mut(|a, b| a.kind == b.kind).find(|run| run[0].kind == Kind::Data);
    let Some(data) = data.filter(|data| !data.is_sorted_by_key(|id| is_generated(*id))) else {
        return program;
    };
    data.sort_by_key(|id| is_generated(*id));
    program.with_forms(program.forms().select(ids)).expect("a program should stay valid in another order")
}

pub fn without_unused(program: Program) -> Program {
    let unused = unused(program.forms());
    if unused.is_empty() {
        return program;
    }
    let kept = program.forms().retain(|id| !unused.contains(&id));
    program.with_forms(kept).expect("a program should stay valid without the forms that nothing refers to")
}

/// The forms that only hold a file or stand for one, and that no other form uses. A file that the author
/// forgot in a document may be private, so it must not be packed. A document with no frame is unfinished, and
/// keeps everything.
fn unused(forms: &Forms) -> HashSet<FormId> {
    let is_file = |id: &FormId| matches!(id.kind, Kind::Data | Kind::Image | Kind::WasmCall | Kind::Shader);
    let mut unused: HashSet<_> = forms.ids().filter(|id| is_file(id) && !forms.frames.is_empty()).collect();
    // A form refers only to earlier ones, so going backwards visits each after all of its users.
    for id in forms.ids().collect::<Vec<_>>().into_iter().rev() {
        if unused.is_empty() {
            break;
        }
        if !unused.contains(&id) {
            forms.value(id).each_id(&mut |kind, &mut index| _ = unused.remove(&FormId { kind, index }));
        }
    }
    unused
}
