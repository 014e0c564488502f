//! Writes files in the format of the original pngine's release 3.0.0.

/// Texture ids that stand for the canvas, and for none.
pub const CANVAS: u32 = 0xFFFE;
pub const NONE: u32 = 0xFFFF;

/// An operand of an instruction.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    /// A number of 1, 2 or 4 bytes.
    V(u32),
    /// These very bytes.
    Raw(&'a [u8]),
    Floats(&'a [f32]),
    /// The index that these bytes get in the table of data.
    Data(&'a [u8]),
    /// The index that this gets in the table of strings.
    Name(&'a str),
}

#[derive(Clone, Default)]
pub struct Encoder {
    pub flags: u16,
    code: Vec<u8>,
    strings: Vec<String>,
    data: Vec<Vec<u8>>,
    timeline: Vec<u8>,
    limits: Vec<u8>,
}

pub fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// The position of `item` in `table`, to which it is added if it is new.
fn intern<T: PartialEq>(table: &mut Vec<T>, item: T) -> u32 {
    let position = table.iter().position(|known| *known == item).unwrap_or_else(|| {
        table.push(item);
        table.len() - 1
    });
    position as u32
}

impl Encoder {
    fn encode(&mut self, operands: &[Operand<'_>]) -> Vec<u8> {
        let varint = |number: u32| match number {
            0..0x80 => vec![number as u8],
            0x80..0x4000 => (number as u16 | 0x8000).to_be_bytes().into(),
            _ => (number | 0xC000_0000).to_be_bytes().into(),
        };
        let bytes = |operand: &Operand<'_>| match *operand {
            Operand::V(number) => varint(number),
            Operand::Raw(bytes) => bytes.into(),
            Operand::Floats(values) => floats(values),
            Operand::Data(bytes) => varint(intern(&mut self.data, bytes.into())),
            Operand::Name(name) => varint(intern(&mut self.strings, name.into())),
        };
        operands.iter().flat_map(bytes).collect()
    }

    pub fn op(&mut self, opcode: u8, operands: &[Operand<'_>]) -> &mut Self {
        let operands = self.encode(operands);
        self.code.push(opcode);
        self.code.extend(operands);
        self
    }

    /// An instruction whose operands are all numbers.
    pub fn numbers(&mut self, opcode: u8, operands: &[u32]) -> &mut Self {
        self.op(opcode, &Vec::from_iter(operands.iter().copied().map(Operand::V)))
    }

    /// Each scene is the name of its frame, its start and its end, in milliseconds.
    pub fn timeline(&mut self, period: Option<u32>, ending: u8, scenes: &[(&str, u32, u32)]) -> &mut Self {
        use Operand::{Name, Raw, V};
        self.flags |= 2;
        let flags = if period.is_some() { 3 } else { 1 };
        let duration = period.unwrap_or(60_000).to_le_bytes();
        self.timeline = self.encode(&[
            Raw(&[flags]),
            Name("film"),
            Raw(&duration),
            Raw(&[ending]),
            V(scenes.len() as u32),
        ]);
        for (frame, start, end) in scenes {
            let name = format!("{frame} scene");
            let scene =
                self.encode(&[Name(&name), Name(frame), Raw(&start.to_le_bytes()), Raw(&end.to_le_bytes())]);
            self.timeline.extend(scene);
        }
        self
    }

    pub fn limit(&mut self, name: &str, value: u64) -> &mut Self {
        self.flags |= 4;
        let name = intern(&mut self.strings, name.into()) as u16;
        self.limits = [&[1][..], &name.to_le_bytes(), &value.to_le_bytes()].concat();
        self
    }

    pub fn payload(&self) -> Vec<u8> {
        let starts = |lengths: &[usize]| {
            Vec::from_iter((0..lengths.len()).map(|n| lengths[..n].iter().sum::<usize>()))
        };
        let lengths = Vec::from_iter(self.strings.iter().map(String::len));
        let numbers = [lengths.len()].into_iter().chain(starts(&lengths)).chain(lengths.iter().copied());
        let strings = numbers
            .flat_map(|number| (number as u16).to_le_bytes())
            .chain(self.strings.concat().into_bytes());

        let lengths = Vec::from_iter(self.data.iter().map(Vec::len));
        let places = starts(&lengths).into_iter().zip(&lengths).flat_map(|(start, length)| [start, *length]);
        let places = places.flat_map(|number| (number as u32).to_le_bytes());
        let data = (lengths.len() as u16).to_le_bytes().into_iter().chain(places).chain(self.data.concat());

        let executor = b"\0asm, which is not to be run".to_vec();
        let timeline = if self.timeline.is_empty() { vec![0] } else { self.timeline.clone() };
        let sections = [
            executor,
            self.code.clone(),
            strings.collect(),
            data.collect(),
            vec![0],
            vec![0; 2],
            timeline,
            self.limits.clone(),
        ];
        let starts = starts(&sections.each_ref().map(Vec::len));
        let at = |section: usize| 40 + starts[section] as u32;
        let header =
            [at(7) << 8, at(0), at(1) - at(0), at(2), at(3), at(4), at(5), at(6)].map(u32::to_le_bytes);
        [b"PNGB\0\0", &(self.flags | 1).to_le_bytes()[..], header.as_flattened(), &sections.concat()].concat()
    }

    /// The data of its `pNGb` chunk.
    pub fn chunk(&self) -> Vec<u8> {
        deflated(&self.payload())
    }

    pub fn png(&self) -> Vec<u8> {
        png_with([1, 1], &[(b"pNGb", &self.chunk())])
    }
}

pub fn deflated(payload: &[u8]) -> Vec<u8> {
    [&[1, 1], &miniz_oxide::deflate::compress_to_vec(payload, 1)[..]].concat()
}

/// A grey PNG with these chunks after its picture.
pub fn png_with([width, height]: [u32; 2], chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut writer = png::Encoder::new(&mut file, width, height).write_header().unwrap();
    writer.write_image_data(&vec![128; (width * height) as usize]).unwrap();
    for (kind, data) in chunks {
        writer.write_chunk(png::chunk::ChunkType(**kind), data).unwrap();
    }
    writer.finish().unwrap();
    file
}
