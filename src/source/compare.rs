//! Compiles a restored document, and compares the result with the program in the same file.

use std::collections::HashMap;

use super::{UnpackWarning, settings};
use crate::compile;
use crate::decompile::Unpacked;
use crate::program::schema::Bytes;
use crate::program::{Blob, Forms, Program};

/// Writes into the document what `--set` and `--fps` changed in `program`, and says how the two still differ.
pub fn reconcile(program: &Program, unpacked: &mut Unpacked) -> Result<(), UnpackWarning> {
    let files: HashMap<_, _> = unpacked.assets.iter().cloned().collect();
    let mut cache = compile::Cache::default();
    let mut build = |document: &str| {
        let (compiled, _) =
            compile::stages::run("source.sjon", document.as_bytes(), &files, &mut cache, &[], |_| Vec::new());
        compiled.map(|(program, _)| program)
    };
    let mut compiled = build(&unpacked.document).ok_or(UnpackWarning::HasErrors)?;
    let [stated, wanted] =
        [&compiled, program].map(|it| it.unlink().map_err(|_| UnpackWarning::OtherProgram));
    let (stated, wanted) = (stated?, wanted?);
    let mut restated = settings::restate(&unpacked.document, stated.own.forms(), wanted.own.forms());
    if stated.overrides != wanted.overrides {
        restated = settings::with_overrides(&restated, &wanted.overrides, program.forms());
    }
    if restated != unpacked.document {
        compiled = build(&restated).ok_or(UnpackWarning::OtherProgram)?;
        unpacked.document = restated;
    }
    if *compiled.forms() != with_plain_blobs(program.forms()) {
        return Err(UnpackWarning::OtherProgram);
    }
    if compiled.meta() != program.meta() {
        return Err(UnpackWarning::OtherCredit);
    }
    Ok(())
}

/// `forms` as the compiler makes them, before their blobs are laid out for the bytecode.
fn with_plain_blobs(forms: &Forms) -> Forms {
    let plain = |blob: &Blob| Blob::plain(Bytes::from(blob.unpacked()));
    Forms { blobs: forms.blobs.iter().map(plain).collect(), ..forms.clone() }
}
