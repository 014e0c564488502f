//! Encodes templates as the data of a `pnGs` chunk, and decodes them.

use super::SourceError;
use super::matches::Finder;
use super::outline::outline;
use super::template::{File, Hole, Segment, Series, Template};
use crate::container::{LoadError, deflate_after, inflate_after};
use crate::limits::{SOURCE_BYTES, SOURCE_HOLES};
use crate::program::{Forms, Id};

/// A chunk has the first version unless it needs a later one, so that as many releases as possible can read it.
const FIRST_VERSION: u8 = 1;
const SERIES_VERSION: u8 = 2;
const PIECE_VERSION: u8 = 3;
/// Text that is common in documents but is never in an outline: the sugar forms.
const DICTIONARY: &[u8] = include_bytes!("../../format-spec/source-dictionary.txt");

// UTF-8 never uses these bytes, so text needs no escapes.
const SHADER: u8 = 0xF8;
const TEXT_PATH: u8 = 0xF9;
const BLOB_PATH: u8 = 0xFA;
const NUMBERS: u8 = 0xFB;
const CREDIT: u8 = 0xFC;
const SERIES: u8 = 0xFD;
const PIECE_PATH: u8 = 0xFE;
const NEXT_FILE: u8 = 0xFF;

pub const DAMAGED: SourceError = SourceError::Unusable("it is damaged");

/// The code of every shader, end to end.
pub fn shader_text(forms: &Forms) -> String {
    forms.shaders.iter().map(|shader| &*shader.code).collect()
}

fn primer(forms: &Forms) -> Vec<u8> {
    [&outline(forms), DICTIONARY].concat()
}

/// A chunk that [`decode`] can read, unless the templates pass its limits.
pub fn encode(templates: &[Template], forms: &Forms) -> Result<Vec<u8>, SourceError> {
    let shaders = shader_text(forms);
    let finder = Finder::new(&shaders);
    let mut writer = Writer { stream: Vec::new(), version: FIRST_VERSION, markers: 0, copied_to: 0 };
    for (index, template) in templates.iter().enumerate() {
        if index > 0 {
            writer.marker(NEXT_FILE, []);
            writer.line(&template.label);
        }
        for segment in &template.segments {
            match segment {
                // Holes for shader code are only an optimisation, so they may use at most half of the limit.
                Segment::Text(text) => {
                    let room = (SOURCE_HOLES / 2).saturating_sub(writer.markers);
                    finder.split(text, room).iter().for_each(|segment| writer.segment(segment));
                }
                hole => writer.segment(hole),
            }
        }
    }
    if writer.stream.len() > SOURCE_BYTES || writer.markers >= SOURCE_HOLES {
        return Err(SourceError::TooLarge);
    }
    Ok([vec![writer.version], deflate_after(&primer(forms), &writer.stream)].concat())
}

struct Writer {
    stream: Vec<u8>,
    version: u8,
    markers: usize,
    /// Where the last run of the shaders ended.
    copied_to: usize,
}

impl Writer {
    fn segment(&mut self, segment: &Segment) {
        match segment {
            Segment::Text(text) => self.stream.extend(text.bytes()),
            Segment::Hole(Hole::Shader(run)) => {
                // Runs mostly follow each other, so the step from the last is short. It is zigzag coded.
                let step = run.start as i64 - std::mem::replace(&mut self.copied_to, run.end) as i64;
                self.marker(SHADER, [(step << 1 ^ step >> 63) as usize, run.len()]);
            }
            Segment::Hole(Hole::Path(file)) => self.file(*file),
            Segment::Hole(Hole::Series(Series { id, variables, files })) => {
                self.version = self.version.max(SERIES_VERSION);
                self.marker(SERIES, [*id, files.len()]);
                self.line(variables);
                for (numbers, file) in files {
                    self.line(numbers);
                    self.file(*file);
                }
            }
            Segment::Hole(Hole::Numbers(data)) => self.marker(NUMBERS, [data.index()]),
            Segment::Hole(Hole::Credit(part)) => self.marker(CREDIT, [*part]),
        }
    }

    fn file(&mut self, file: File) {
        match file {
            File::Text(index) => self.marker(TEXT_PATH, [index]),
            File::Blob(blob, copy) => self.marker(BLOB_PATH, [blob.index(), copy as usize]),
            File::Piece { layer, is_document } => {
                self.version = PIECE_VERSION;
                self.marker(PIECE_PATH, [layer.index(), is_document.into()]);
            }
        }
    }

    fn marker<const N: usize>(&mut self, marker: u8, numbers: [usize; N]) {
        self.markers += 1;
        self.stream.push(marker);
        for number in numbers {
            postcard::to_io(&(number as u32), &mut self.stream).expect("a vector should take any number");
        }
    }

    fn line(&mut self, text: &str) {
        self.stream.extend(text.bytes().chain([b'\n']));
    }
}

/// The templates in an untrusted chunk, or why there are none. Each id in them is one of `forms`.
pub fn decode(data: &[u8], forms: &Forms) -> Result<Vec<Template>, SourceError> {
    let stream = match data.split_first() {
        Some((FIRST_VERSION..=PIECE_VERSION, stream)) => inflate_after(&primer(forms), stream, SOURCE_BYTES),
        Some((0, _)) | None => return Err(DAMAGED),
        Some(_) => return Err(SourceError::Unusable("it was written by a newer pngine")),
    };
    match stream {
        Ok(stream) => Parser { stream: &stream, forms, markers: 0, copied_to: 0 }.templates().ok_or(DAMAGED),
        Err(LoadError::Invalid(_)) => Err(SourceError::TooLarge),
        Err(_) => Err(DAMAGED),
    }
}

struct Parser<'a> {
    /// What is left to read.
    stream: &'a [u8],
    forms: &'a Forms,
    markers: usize,
    /// Where the last run of the shaders ended.
    copied_to: usize,
}

impl Parser<'_> {
    fn templates(mut self) -> Option<Vec<Template>> {
        let mut templates = vec![Template::default()];
        loop {
            templates.last_mut()?.segments.push(Segment::Text(self.text(|byte| byte >= SHADER)?));
            if self.stream.is_empty() {
                return Some(templates);
            }
            match self.marker()? {
                NEXT_FILE => templates.push(Template { label: self.line()?, segments: Vec::new() }),
                marker => templates.last_mut()?.segments.push(Segment::Hole(self.hole(marker)?)),
            }
        }
    }

    fn hole(&mut self, marker: u8) -> Option<Hole> {
        Some(match marker {
            SHADER => {
                let zigzag = i64::from(self.number()?);
                let step = isize::try_from(zigzag >> 1 ^ -(zigzag & 1)).ok()?;
                let start = self.copied_to.checked_add_signed(step)?;
                self.copied_to = start.checked_add(self.number()? as usize)?;
                Hole::Shader(start..self.copied_to)
            }
            NUMBERS => Hole::Numbers(Id::new(self.index_below(self.forms.data.len())?)),
            CREDIT => Hole::Credit(self.number()? as usize),
            SERIES => Hole::Series(self.series()?),
            _ => Hole::Path(self.file(marker)?),
        })
    }

    fn series(&mut self) -> Option<Series> {
        let id = self.number()? as usize;
        let count = self.number()?;
        let variables = self.line()?;
        let mut files = Vec::new();
        for _ in 0..count {
            let numbers = self.line().filter(|numbers| Series::are_numbers(numbers))?;
            let marker = self.marker()?;
            files.push((numbers, self.file(marker)?));
        }
        Some(Series { id, variables, files })
    }

    fn file(&mut self, marker: u8) -> Option<File> {
        match marker {
            TEXT_PATH => Some(File::Text(self.number()? as usize)),
            BLOB_PATH => Some(File::Blob(Id::new(self.index_below(self.forms.blobs.len())?), self.number()?)),
            PIECE_PATH => {
                let layer = Id::new(self.index_below(self.forms.layers.len())?);
                Some(File::Piece { layer, is_document: self.number()? == 1 })
            }
            _ => None,
        }
    }

    fn marker(&mut self) -> Option<u8> {
        self.markers += 1;
        if self.markers >= SOURCE_HOLES {
            return None;
        }
        self.stream.split_off_first().copied()
    }

    fn number(&mut self) -> Option<u32> {
        let (number, rest) = postcard::take_from_bytes(self.stream).ok()?;
        self.stream = rest;
        Some(number)
    }

    fn index_below(&mut self, length: usize) -> Option<usize> {
        let index = self.number()? as usize;
        (index < length).then_some(index)
    }

    fn line(&mut self) -> Option<String> {
        let line = self.text(|byte| byte == b'\n')?;
        self.stream.split_off_first()?;
        Some(line)
    }

    /// Takes the text up to the first byte that `is_end` accepts.
    fn text(&mut self, is_end: impl Fn(u8) -> bool) -> Option<String> {
        let length = self.stream.iter().position(|byte| is_end(*byte)).unwrap_or(self.stream.len());
        String::from_utf8(self.stream.split_off(..length)?.into()).ok()
    }
}
