//! The manual's examples compile, and its reference names everything in the language.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::{expr, surface};
use crate::program::schema::{Role, Type};
use crate::{Target, compile};

const REFERENCE: &str = concat!(
    include_str!("../../docs/language.md"),
    include_str!("../../docs/passes.md"),
    include_str!("../../docs/glsl.md"),
    include_str!("../../docs/sound.md")
);

/// The pictures, meshes and shaders that examples name are left to the reader, so those are fenced as
/// `sjon-fragment`.
#[test]
fn every_example_compiles() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = [root.to_path_buf(), root.join("docs")].into_iter().flat_map(|at| at.read_dir().unwrap());
    let pages =
        pages.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("md".as_ref()));
    let target = Target::default().without_frame();
    let mut count = 0;
    for page in pages {
        let text = std::fs::read_to_string(&page).unwrap();
        for (start, fence) in text.match_indices("```sjon\n") {
            let (example, _) = text[start + fence.len()..].split_once("```").unwrap();
            // Blank lines before it make a message's line number the page's.
            let source = "\n".repeat(text[..start].matches('\n').count() + 1) + example;
            if let Err(report) = compile(&page.to_string_lossy(), source.as_bytes(), &HashMap::new(), &target)
            {
                panic!("{}", report.render(false));
            }
            count += 1;
        }
    }
    assert!(count >= 8, "only {count} examples were found");
}

#[test]
fn the_reference_names_every_form_key_member_and_function() {
    let mut wanted: BTreeSet<_> = expr::functions().map(String::from).collect();
    for production in surface::grammar() {
        wanted.insert(production.head.into());
        for field in production.types.iter().flat_map(|ty| ty.fields()) {
            wanted.extend(field.keys().iter().map(|key| format!(":{key}")));
            if let (Role::Key | Role::Inferred, Type::Choice(choice) | Type::Flags(choice)) =
                (field.role, field.ty.element())
            {
                let symbols = choice.members.iter().filter(|member| member.payload.is_none());
                wanted.extend(symbols.map(|member| member.word.into()));
            }
        }
    }
    // Only what is set as code within the prose counts: an example explains nothing.
    let prose = REFERENCE.split("```").step_by(2);
    let code = prose.flat_map(|prose| prose.split('`').skip(1).step_by(2));
    for word in code.flat_map(|code| code.split([' ', '(', ')', '[', ']'])) {
        wanted.remove(word);
    }
    assert!(wanted.is_empty(), "the manual does not mention {wanted:?}");
}
