//! Templates to the data of a `pnGs` chunk, and back.

use super::copies::Finder;
use super::outline::outline;
use super::template::{Hole, Piece, Template};
use crate::container::{LoadError, deflate_after, inflate_after};
use crate::limits;
use crate::program::{Forms, Id};

const VERSION: u8 = 1;
/// What documents say and the outline does not: the forms that expand to others.
const DICTIONARY: &[u8] = include_bytes!("../../format-spec/source-dictionary.txt");

// UTF-8 never uses these bytes, so text needs no escapes.
const SHADER: u8 = 0xF8;
const TEXT_PATH: u8 = 0xF9;
const BLOB_PATH: u8 = 0xFA;
const NUMBERS: u8 = 0xFB;
const CREDIT: u8 = 0xFC;
const NEXT_FILE: u8 = 0xFF;

pub const DAMAGED: &str = "it is damaged";
pub const TOO_LARGE: &str = "it passes the limit on its size";

/// The code of every shader, end to end.
pub fn shader_text(forms: &Forms) -> String {
    forms.shaders.iter().map(|shader| &*shader.code).collect()
}

fn primer(forms: &Forms) -> Vec<u8> {
    [&outline(forms), DICTIONARY].concat()
}

pub fn encode(templates: &[Template], forms: &Forms) -> Vec<u8> {
    let shaders = shader_text(forms);
    let finder = Finder::new(&shaders);
    let (mut stream, mut copied_to) = (Vec::new(), 0);
    for (index, template) in templates.iter().enumerate() {
        if index > 0 {
            stream.push(NEXT_FILE);
            stream.extend(template.label.bytes().chain([b'\n']));
        }
        let pieces = template.pieces.iter().flat_map(|piece| match piece {
            Piece::Text(text) => finder.split(text),
            hole => vec![hole.clone()],
        });
        for piece in pieces {
            let (marker, numbers) = match piece {
                Piece::Text(text) => {
                    stream.extend(text.bytes());
                    continue;
                }
                Piece::Hole(Hole::Shader(run)) => {
                    // Runs mostly follow each other, so the step from the last is short. It is zigzag coded.
                    let step = run.start as i64 - std::mem::replace(&mut copied_to, run.end) as i64;
                    (SHADER, vec![(step << 1 ^ step >> 63) as usize, run.len()])
                }
                Piece::Hole(Hole::TextPath(file)) => (TEXT_PATH, vec![file]),
                Piece::Hole(Hole::BlobPath(blob, copy)) => (BLOB_PATH, vec![blob.index(), copy as usize]),
                Piece::Hole(Hole::Numbers(data)) => (NUMBERS, vec![data.index()]),
                Piece::Hole(Hole::Credit(part)) => (CREDIT, vec![part]),
            };
            stream.push(marker);
            for number in numbers {
                stream =
                    postcard::to_extend(&(number as u32), stream).expect("a vector should take any number");
            }
        }
    }
    [vec![VERSION], deflate_after(&primer(forms), &stream)].concat()
}

/// The templates in a stranger's chunk, or why there are none. Each id in them is one of `forms`.
pub fn decode(data: &[u8], forms: &Forms) -> Result<Vec<Template>, &'static str> {
    let stream = match data.split_first() {
        Some((&VERSION, stream)) => inflate_after(&primer(forms), stream, limits::SOURCE_BYTES),
        Some((&version, _)) if version > VERSION => return Err("it was written by a newer pngine"),
        _ => return Err(DAMAGED),
    };
    match stream {
        Ok(stream) => parse(&stream, forms).ok_or(DAMAGED),
        Err(LoadError::Invalid(_)) => Err(TOO_LARGE),
        Err(_) => Err(DAMAGED),
    }
}

fn parse(mut stream: &[u8], forms: &Forms) -> Option<Vec<Template>> {
    let (mut templates, mut copied_to) = (vec![Template::default()], 0_usize);
    for _ in 0..limits::SOURCE_HOLES {
        let text = take_text(&mut stream, |byte| byte >= SHADER)?;
        templates.last_mut()?.pieces.push(Piece::Text(text));
        let Some(&marker) = stream.split_off_first() else { return Some(templates) };
        let mut number = || {
            let number: u32;
            (number, stream) = postcard::take_from_bytes(stream).ok()?;
            Some(number)
        };
        let hole = match marker {
            SHADER => {
                let zigzag = i64::from(number()?);
                let start =
                    copied_to.checked_add_signed(isize::try_from(zigzag >> 1 ^ -(zigzag & 1)).ok()?)?;
                copied_to = start.checked_add(number()? as usize)?;
                Hole::Shader(start..copied_to)
            }
            TEXT_PATH => Hole::TextPath(number()? as usize),
            BLOB_PATH => {
                let blob = Some(number()? as usize).filter(|blob| *blob < forms.blobs.len())?;
                Hole::BlobPath(Id::new(blob), number()?)
            }
            NUMBERS => {
                Hole::Numbers(Id::new(Some(number()? as usize).filter(|data| *data < forms.data.len())?))
            }
            CREDIT => Hole::Credit(number()? as usize),
            NEXT_FILE => {
                let label = take_text(&mut stream, |byte| byte == b'\n')?;
                stream.split_off_first()?;
                templates.push(Template { label, pieces: Vec::new() });
                continue;
            }
            _ => return None,
        };
        templates.last_mut()?.pieces.push(Piece::Hole(hole));
    }
    None
}

/// Takes the text at the start of `stream`, up to the first byte that `is_end` accepts.
fn take_text(stream: &mut &[u8], is_end: impl Fn(u8) -> bool) -> Option<String> {
    let length = stream.iter().position(|byte| is_end(*byte)).unwrap_or(stream.len());
    String::from_utf8(stream.split_off(..length)?.into()).ok()
}
