//! Gives a pass the size of its target.
//!
//! A texture's size is fixed, or is a share of the canvas. ISF's may be any formula, of controls too. So the pass gets a
//! texture that holds the largest result, and keeps the formulas as `:width` and `:height`, which say how much of that
//! texture it uses in each draw.

use std::collections::HashMap;

use pngine_glsl::host::{Formula, Quantity};

use super::json::{Json, Mistake, Value};
use crate::limits::{CANVAS_SIDE, ISF_SIZE_CONTROLS};
use crate::sjon::build::{Form, Text};
use crate::text::one_line;

/// The canvases on which a formula is tried: tiny, common and huge, and of several shapes.
const CANVASES: [[f64; 2]; 6] = [
    [32.0, 32.0],
    [1919.0, 1079.0],
    [640.0, 1920.0],
    [1920.0, 640.0],
    [7680.0, 4320.0],
    [120_000.0, 120_000.0],
];
/// The canvas that a texture is made for, if one of its sides follows the canvas and the other does not.
const LARGE_CANVAS: [f64; 2] = [4096.0; 2];
/// The greatest `:scale`.
const MAX_SCALE: f64 = 16.0;

/// The least and the greatest value of each control that holds one number, by its name.
pub type Ranges<'a> = HashMap<&'a str, [f64; 2]>;

/// The width or the height of a target.
pub struct Side {
    text: String,
    formula: Formula,
    /// The name and the range of each control in the formula.
    controls: Vec<(String, [f64; 2])>,
}

impl Side {
    /// Reads the value of `key`. It is `None` if that states nothing. `ranges` has the controls that it may name.
    pub fn read(json: &Json, key: &str, ranges: &Ranges<'_>) -> Result<Option<Self>, Mistake> {
        let text = match &json.value {
            Value::Number(number) => number.to_string(),
            Value::Text(text) if !text.trim().is_empty() => one_line(text),
            _ => return Ok(None),
        };
        let mistake = |problem: String| json.mistake(format!("this `{key}` cannot be used: {problem}"));
        let formula: Formula = text.parse().map_err(mistake)?;
        let mut controls = Vec::new();
        for quantity in formula.quantities() {
            let Quantity::Uniform(name) = quantity else { continue };
            let range = ranges.get(name.as_str());
            let range = range.ok_or_else(|| mistake(format!("no input called `{name}` holds one number")))?;
            if controls.iter().all(|(other, _)| other != name) {
                controls.push((name.clone(), *range));
            }
        }
        if controls.len() > ISF_SIZE_CONTROLS {
            return Err(mistake(format!("it passes the limit of {ISF_SIZE_CONTROLS} inputs")));
        }
        Ok(Some(Self { text, formula, controls }))
    }

    fn follows_canvas(&self) -> bool {
        self.formula.quantities().iter().any(|quantity| !matches!(quantity, Quantity::Uniform(_)))
    }

    /// The most pixels that it has on a canvas, with each control at either end of its range.
    fn largest(&self, [width, height]: [f64; 2]) -> f64 {
        // Each bit of `ends` chooses an end for one control.
        let pixels = |ends: usize| {
            self.formula.pixels(&|quantity| match quantity {
                Quantity::Width => width,
                Quantity::Height => height,
                Quantity::Uniform(name) => {
                    let position = self.controls.iter().position(|(other, _)| other == name);
                    position.map_or(0.0, |position| self.controls[position].1[ends >> position & 1])
                }
            })
        };
        (0..1 << self.controls.len()).map(pixels).fold(1.0, f64::max)
    }
}

/// The keys that give a pass its size.
pub struct Size<'a> {
    texture: Texture,
    /// The width and the height, unless they are always the texture's. One that is `None` is the output's.
    formulas: Option<[Option<&'a Side>; 2]>,
}

enum Texture {
    Scaled(f64),
    Fixed([u32; 2]),
}

impl<'a> Size<'a> {
    /// A side that is `None` is the output's.
    pub fn new(sides: &'a [Option<Side>; 2]) -> Self {
        let sides = sides.each_ref().map(Option::as_ref);
        let largest =
            |axis: usize, canvas: [f64; 2]| sides[axis].map_or(canvas[axis], |side| side.largest(canvas));
        let have_controls = sides.iter().flatten().any(|side| !side.controls.is_empty());
        let follow_canvas = sides.map(|side| side.is_none_or(Side::follows_canvas));
        if follow_canvas.contains(&false) {
            let pixels = [0, 1].map(|axis| largest(axis, LARGE_CANVAS).min(CANVAS_SIDE.into()) as u32);
            let is_exact = !have_controls && follow_canvas == [false; 2];
            return Self {
                texture: Texture::Fixed(pixels),
                formulas: if is_exact { None } else { Some(sides) },
            };
        }
        let results =
            || CANVASES.iter().flat_map(|canvas| [0, 1].map(|axis| (largest(axis, *canvas), canvas[axis])));
        if !have_controls && results().all(|(pixels, side)| pixels == side) {
            return Self { texture: Texture::Scaled(1.0), formulas: None };
        }
        // Every texture has one pixel, whatever its scale.
        let shares = results().filter(|(pixels, _)| *pixels > 1.0).map(|(pixels, side)| pixels / side);
        let thousandths = (shares.fold(0.001, f64::max) * 1000.0 - 1e-9).ceil();
        Self { texture: Texture::Scaled((thousandths / 1000.0).min(MAX_SCALE)), formulas: Some(sides) }
    }

    /// Whether the pass may use less than its whole texture.
    pub fn has_formulas(&self) -> bool {
        self.formulas.is_some()
    }

    pub fn add_to(&self, pass: Form) -> Form {
        let pass = match self.texture {
            Texture::Scaled(1.0) => pass,
            Texture::Scaled(scale) => pass.key("scale", scale),
            Texture::Fixed(size) => pass.key("size", size),
        };
        let Some([width, height]) = self.formulas else { return pass };
        pass.key("width", Text(width.map_or("$WIDTH", |side| &side.text)))
            .key("height", Text(height.map_or("$HEIGHT", |side| &side.text)))
    }
}
