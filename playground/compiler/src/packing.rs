//! Pieces to PNGs and pages, as the command's verbs do it.

use pngine::{Comments, Meta, Program, authoring, page};
use serde_json::{Value, json};

use crate::editing;
use crate::piece::Piece;

/// JSON, and the buffers that go with it.
pub type Answer = (Value, Vec<Vec<u8>>);

/// The diagnostics and, if there is a program, its fingerprint, its controls, its layers' credits and a PNG that holds it.
pub fn compile(piece: &Piece) -> anyhow::Result<Answer> {
    Ok(match piece.compile() {
        Ok(compiled) => {
            let json = json!({
                "diagnostics": editing::diagnostics(piece, &compiled.warnings),
                // JavaScript's numbers have too few bits.
                "fingerprint": authoring::fingerprint(&compiled.program).to_string(),
                "controls": compiled.program.controls(),
                "layers": Vec::from_iter(compiled.program.layer_credits().into_iter().map(credit)),
            });
            (json, vec![compiled.program.embed_uncompressed(&one_pixel()?)?])
        }
        Err(report) => (json!({"diagnostics": editing::diagnostics(piece, &report)}), Vec::new()),
    })
}

/// By the keywords of a PNG's text, as the page reads the piece's own.
fn credit(Meta { title, author, license, url, .. }: &Meta) -> Value {
    json!({"Title": title, "Author": author, "Copyright": license, "Source": url})
}

fn one_pixel() -> Result<Vec<u8>, png::EncodingError> {
    let mut file = Vec::new();
    png::Encoder::new(&mut file, 1, 1).write_header()?.write_image_data(&[0])?;
    Ok(file)
}

/// A PNG of a premultiplied canvas, as the command makes it. Each row of `bgra` may be padded.
pub fn poster(width: u32, height: u32, bgra: &[u8]) -> anyhow::Result<Vec<u8>> {
    let rows = bgra.chunks(bgra.len().checked_div(height as usize).unwrap_or(0).max(1));
    let pixels = rows.flat_map(|row| row.as_chunks().0.iter().take(width as usize));
    let rgba: Vec<u8> = pixels.copied().flat_map(authoring::straighten).collect();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(&rgba)?;
    Ok(file)
}

pub fn pack(piece: &Piece, poster: &[u8], comments: Comments) -> anyhow::Result<Answer> {
    let compiled = piece.compile()?;
    let (program, notes) = match compiled.program.try_with_source(&compiled.source, comments) {
        Ok(program) => (program, Vec::new()),
        Err(error) => (compiled.program, vec![format!("{error}, so keep a copy of the piece's sources")]),
    };
    Ok((json!({"notes": notes}), vec![program.embed(poster)?]))
}

pub fn page(png: &[u8], name: &str) -> anyhow::Result<String> {
    Ok(page::export(&Program::from_png(png)?, png, name))
}
