//! The inputs and outputs of an entry point.

use crate::check::Checked;
use crate::syntax::Attribute;
use crate::types::Type;

/// What an input or an output is connected to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot<'a> {
    Builtin(&'a str),
    Location(u32),
}

/// One input or output.
pub struct Port<'a> {
    pub slot: Slot<'a>,
    pub ty: Type,
    /// Its name, if it is a member of a struct.
    pub member: Option<&'a str>,
    /// Whether it has `@interpolate(flat)`.
    pub is_flat: bool,
}

/// The ports of a parameter or a result with these attributes: itself, or each member if it is a struct.
/// `None` if one has no slot, or is a source for dual-source blending.
pub fn ports<'a>(checked: &Checked<'a>, attributes: &[Attribute], ty: &Type) -> Option<Vec<Port<'a>>> {
    let Type::Struct(structure) = ty else { return Some(vec![port(checked, attributes, ty, None)?]) };
    let members = checked.tree.item(&structure.name)?.typed_names().iter().zip(&structure.members);
    members
        .map(|(member, (_, ty))| port(checked, &member.attributes, ty, Some(checked.tree.text(member.name))))
        .collect()
}

fn port<'a>(
    checked: &Checked<'a>,
    attributes: &[Attribute],
    ty: &Type,
    member: Option<&'a str>,
) -> Option<Port<'a>> {
    let tree = checked.tree;
    let argument = |name: &str| {
        attributes.iter().find(|attribute| tree.text(attribute.name) == name)?.arguments.first().copied()
    };
    if argument("blend_src").is_some() {
        return None;
    }
    let slot = match argument("builtin") {
        Some(word) => Slot::Builtin(tree.name_of(word)?),
        None => Slot::Location(checked[argument("location")?].integer()?.try_into().ok()?),
    };
    let is_flat = argument("interpolate").and_then(|word| tree.name_of(word)) == Some("flat");
    Some(Port { slot, ty: ty.clone(), member, is_flat })
}
