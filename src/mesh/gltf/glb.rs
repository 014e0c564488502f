//! Finds the chunks of a `.glb` file.
//!
//! The gltf crate's reader refuses a chunk of an unknown type, which the specification says to pass over.

const HEADER_BYTES: usize = 12;
const CUT_SHORT: &str = "it is cut short";

/// The JSON chunk of a file that starts with `glTF`, and its binary chunk if it has one.
pub fn chunks(file: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    let [_, version, length] = *file.as_chunks().0.first_chunk().ok_or(CUT_SHORT)?;
    if u32::from_le_bytes(version) != 2 {
        return Err(format!("it is glTF {}; export it as glTF 2.0", u32::from_le_bytes(version)));
    }
    let mut rest = file.get(HEADER_BYTES..u32::from_le_bytes(length) as usize).ok_or(CUT_SHORT)?;
    let mut json = None;
    let mut binary = None;
    while binary.is_none()
        && let Some(&[length, kind]) = rest.as_chunks::<4>().0.first_chunk()
    {
        let (data, after) =
            rest[8..].split_at_checked(u32::from_le_bytes(length) as usize).ok_or(CUT_SHORT)?;
        match &kind {
            b"JSON" => json = json.or(Some(data)),
            b"BIN\0" => binary = Some(data),
            _ => {}
        }
        rest = after;
    }
    Ok((json.ok_or("it is not valid glTF: it has no JSON chunk")?, binary))
}
