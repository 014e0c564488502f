//! Finds how much an AAC encoder put before the sound of an MP4 file, which symphonia does not tell.

/// The boxes of that kind that are directly in `bytes`, each less its header.
fn boxes<'a>(mut bytes: &'a [u8], kind: &[u8; 4]) -> impl Iterator<Item = &'a [u8]> {
    let all = std::iter::from_fn(move || {
        let (size, own_kind) = (u32::from_be_bytes(*bytes.first_chunk()?), bytes.get(4..8)?);
        let (header, size) = match size {
            0 => (8, bytes.len()),
            1 => (16, usize::try_from(u64::from_be_bytes(*bytes.get(8..)?.first_chunk()?)).ok()?),
            _ => (8, size as usize),
        };
        let body = bytes.get(header..size)?;
        bytes = &bytes[size..];
        Some((own_kind, body))
    });
    all.filter(move |(own_kind, _)| own_kind == kind).map(|(_, body)| body)
}

fn inside<'a>(bytes: &'a [u8], path: &[&[u8; 4]]) -> Option<&'a [u8]> {
    path.iter().try_fold(bytes, |bytes, kind| boxes(bytes, kind).next())
}

/// The lead in the sound's own time units: from its edit list, or else from the tag that iTunes writes.
pub fn lead(file: &[u8]) -> Option<u64> {
    let movie = inside(file, &[b"moov"])?;
    edit_start(movie).or_else(|| itunes_lead(inside(movie, &[b"udta"])?))
}

fn edit_start(movie: &[u8]) -> Option<u64> {
    let is_sound =
        |track: &&[u8]| inside(track, &[b"mdia", b"hdlr"]).and_then(|it| it.get(8..12)) == Some(b"soun");
    let edits = inside(boxes(movie, b"trak").find(is_sound)?, &[b"edts", b"elst"])?;
    // An entry is a duration and a start, which are twice as wide in version 1, and then a rate.
    let width = if *edits.first()? == 1 { 8 } else { 4 };
    let mut starts = edits.get(8..)?.chunks_exact(width * 2 + 4).map(|entry| &entry[width..width * 2]);
    // A negative start stands for a pause.
    let start = starts.find(|start| start[0] < 0x80)?;
    Some(start.iter().fold(0, |number, byte| number << 8 | u64::from(*byte))).filter(|start| *start > 0)
}

fn itunes_lead(tags: &[u8]) -> Option<u64> {
    const NAME: &[u8] = b"iTunSMPB";
    let after = tags.windows(NAME.len()).position(|word| word == NAME)? + NAME.len();
    // After eight bytes of flags, the value is a row of hexadecimal numbers, of which the lead is the second.
    let text = std::str::from_utf8(inside(&tags[after..], &[b"data"])?.get(8..)?).ok()?;
    u64::from_str_radix(text.split_whitespace().nth(1)?, 16).ok()
}
