//! Finds the payload in a file, and the sections in the payload.

use std::borrow::Cow;

use super::cursor::Cursor;
use super::refusal::{Refusal, Result, malformed, unsupported};
use crate::container::{Chunk, LoadError, ORIGINAL, ORIGINAL_FLAT, Png, inflate_after};
use crate::limits::{ORIGINAL_CODE_BYTES, PAYLOAD_BYTES};
use crate::program::Limits;
use crate::program::schema::{Schema, Value};

/// The start of a payload. The original's `compile` writes one alone, as a `.pngb` file.
const MAGIC: &[u8] = b"PNGB";
const HEADER_BYTES: u32 = 40;
/// The chunk that holds a song.
const SONG: [u8; 4] = *b"pNGa";

/// Flags of the header.
const HAS_LIMITS: u32 = 4;
const PREMULTIPLIED: u32 = 8;

pub fn is_original(file: &[u8]) -> bool {
    file.starts_with(MAGIC) || Png::parse(file).is_ok_and(|png| png.is_original())
}

/// What a file holds.
pub struct Contents<'a> {
    pub payload: Cow<'a, [u8]>,
    pub has_song: bool,
}

impl<'a> Contents<'a> {
    pub fn of(file: &'a [u8]) -> Result<Self> {
        if file.starts_with(MAGIC) {
            return Ok(Self { payload: file.into(), has_song: false });
        }
        let png = Png::parse(file)?;
        let find = |kind| png.chunks().find(|chunk| chunk.kind == kind);
        match (find(ORIGINAL), find(ORIGINAL_FLAT)) {
            (Some(chunk), _) => Ok(Self { payload: inflate(chunk)?, has_song: find(SONG).is_some() }),
            (None, Some(_)) => Err(Refusal::Flat),
            (None, None) => Err(LoadError::NoProgram.into()),
        }
    }
}

/// A chunk holds a version, a flag that says whether it is compressed, and then the payload.
fn inflate(chunk: Chunk<'_>) -> Result<Cow<'_, [u8]>> {
    if !chunk.is_intact() {
        return Err(LoadError::Damaged("a checksum is wrong").into());
    }
    match chunk.data {
        [1, flags, payload @ ..] if flags & 1 == 0 => Ok(payload.into()),
        [1, _, stream @ ..] => Ok(inflate_after(&[], stream, PAYLOAD_BYTES)?.into()),
        _ => Err(malformed("its chunk has an unknown version")),
    }
}

/// The sections of a payload that a document needs. The table of uniforms is not one, since the compiler finds the same
/// names in the shaders.
pub struct Payload<'a> {
    flags: u32,
    pub code: &'a [u8],
    strings: Vec<&'a [u8]>,
    data: Vec<&'a [u8]>,
    /// These two run to the payload's end, since the header gives no lengths.
    pub timeline: &'a [u8],
    limits: &'a [u8],
}

impl<'a> Payload<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut header = Cursor::new(bytes, "its header");
        header.expect(MAGIC)?;
        let [version, flags] = header.several(Cursor::u16)?;
        if version != 0 {
            return Err(malformed(format!("its bytecode has version {version}")));
        }
        // The low byte lists the executor's parts.
        let limits = header.u32()? >> 8;
        let [executor, executor_length, strings, data, shaders, _uniforms, timeline] =
            header.several(Cursor::u32)?;
        let code = executor.saturating_add(executor_length).max(HEADER_BYTES);
        let outside = || malformed("a section lies outside it");
        let between = |start: u32, end: u32| bytes.get(start as usize..end as usize).ok_or_else(outside);
        let from = |start: u32| bytes.get(start as usize..).ok_or_else(outside);
        Ok(Self {
            flags,
            code: between(code, strings)?,
            strings: read_strings(between(strings, data)?)?,
            data: read_data(between(data, shaders)?)?,
            timeline: from(timeline)?,
            limits: if flags & HAS_LIMITS == 0 { &[] } else { from(limits)? },
        })
    }

    pub fn is_premultiplied(&self) -> bool {
        self.flags & PREMULTIPLIED != 0
    }

    pub fn string(&self, index: u32) -> Result<&'a str> {
        let bytes = self.strings.get(index as usize);
        text(bytes.ok_or_else(|| malformed(format!("string {index} does not exist")))?)
    }

    pub fn data(&self, index: u32) -> Result<&'a [u8]> {
        self.data
            .get(index as usize)
            .copied()
            .ok_or_else(|| malformed(format!("data {index} does not exist")))
    }

    /// The limits that it asks of a device.
    pub fn limits(&self) -> Result<Limits> {
        let fields = Limits::TYPE.fields();
        let mut values = vec![Value::Absent; fields.len()];
        if self.flags & HAS_LIMITS != 0 {
            let stated = Cursor::new(self.limits, "its list of limits")
                .list(|limit| Ok((self.string(limit.u16()?)?, limit.u64()?)))?;
            for (name, value) in stated {
                let position = fields.iter().position(|field| same_word(field.name, name));
                let (Some(position), Ok(value)) = (position, value.try_into()) else {
                    return Err(unsupported(format!("it asks for a limit `{name:.64}` of {value}")));
                };
                values[position] = Value::U32(value);
            }
        }
        Ok(Limits::from_value(Value::Form(values)))
    }
}

pub fn text(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|_| malformed("some of its text is not UTF-8"))
}

/// Whether two spellings differ only in case and separators, as `arrayStride` and `array_stride` do.
pub fn same_word(one: &str, other: &str) -> bool {
    fn letters(word: &str) -> impl Iterator<Item = u8> {
        word.bytes().filter(|byte| !b"-_".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
}

/// A count, all the offsets, all the lengths, and the bytes.
fn read_strings(section: &[u8]) -> Result<Vec<&[u8]>> {
    let mut table = Cursor::new(section, "its table of strings");
    let count = table.u16()?;
    let offsets: Vec<_> = (0..count).map(|_| table.u16()).collect::<Result<_>>()?;
    let lengths: Vec<_> = (0..count).map(|_| table.u16()).collect::<Result<_>>()?;
    offsets.into_iter().zip(lengths).map(|(offset, length)| slice(table, offset, length)).collect()
}

/// A count, an offset and a length for each, and the bytes.
fn read_data(section: &[u8]) -> Result<Vec<&[u8]>> {
    let mut table = Cursor::new(section, "its table of data");
    let places: Vec<[u32; 2]> =
        (0..table.u16()?).map(|_| table.several(Cursor::u32)).collect::<Result<_>>()?;
    places.into_iter().map(|[offset, length]| slice(table, offset, length)).collect()
}

fn slice(mut bytes: Cursor<'_>, offset: u32, length: u32) -> Result<&[u8]> {
    bytes.bytes(offset)?;
    bytes.bytes(length)
}

/// Counts bytes against a limit each time that they are used, since a small file can name the same ones many times.
pub struct Budget {
    limit: usize,
    spent: usize,
    what: &'static str,
}

impl Budget {
    /// For instructions, and the descriptors and names that they refer to.
    pub fn for_code() -> Self {
        Self { limit: ORIGINAL_CODE_BYTES, spent: 0, what: "instructions and descriptors" }
    }

    pub fn for_data() -> Self {
        Self { limit: PAYLOAD_BYTES, spent: 0, what: "shaders and data" }
    }

    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > self.limit {
            return Err(Refusal::TooLarge(format!("{} MiB of {}", self.limit >> 20, self.what)));
        }
        Ok(())
    }
}
