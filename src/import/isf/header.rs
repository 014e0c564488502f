//! Finds the header of an ISF shader, and reads what it declares.

use std::ops::Range;

use pngine_glsl::host::{closest, words};

use super::controls::Control;
use super::json::{Json, Mistake, Value};
use super::sizes::{Ranges, Side};
use crate::import::glsl_file::is_name;
use crate::limits::{CONTROLS, DIAGNOSTICS, ISF_HEADER_BYTES, ISF_PASSES, ISF_PICTURES, NAME_BYTES};
use crate::text::one_line;

/// The keys that ISF has for the header itself, for an input and for a pass.
const HEADER_KEYS: &str =
    "ISFVSN VSN DESCRIPTION CREDIT LICENSE CATEGORIES INPUTS PASSES IMPORTED PERSISTENT_BUFFERS";
const INPUT_KEYS: &str = "NAME TYPE LABEL DEFAULT MIN MAX IDENTITY VALUES LABELS";
const PASS_KEYS: &str = "TARGET PERSISTENT FLOAT WIDTH HEIGHT";

/// What a header declares. Each name is one that GLSL allows, and only one thing has it.
#[derive(Default)]
pub struct Header<'j> {
    pub controls: Vec<Control<'j>>,
    pub pictures: Vec<Picture<'j>>,
    /// The position in `pictures` of the target of each pass. There is at least one pass.
    pub passes: Vec<Option<usize>>,
    /// What was left out, and what is probably a mistake.
    pub warnings: Vec<String>,
}

/// What a sampler reads.
pub struct Picture<'j> {
    pub name: &'j str,
    pub source: Source<'j>,
}

pub enum Source<'j> {
    Input {
        label: Option<&'j str>,
    },
    /// The wave or the spectrum of a sound, with at most this many texels.
    Sound {
        is_spectrum: bool,
        width: Option<f64>,
    },
    /// One image, or the six faces of a cube.
    Files(Vec<&'j str>),
    Target(Target),
}

/// What passes draw into.
#[derive(Default)]
pub struct Target {
    /// Its width and its height, where they are not the output's.
    pub size: [Option<Side>; 2],
    pub is_float: bool,
}

/// The bytes inside the first block comment that starts with `{`. If it is not closed, it runs to the end.
pub fn find(text: &str) -> Option<Range<usize>> {
    let mut starts = text.match_indices("/*").map(|(at, opening)| at + opening.len());
    let start = starts.find(|start| text[*start..].trim_start().starts_with('{'))?;
    Some(start..text[start..].find("*/").map_or(text.len(), |length| start + length))
}

/// The JSON at `range`, which [`find`] gave.
pub fn parse(text: &str, range: Range<usize>) -> Result<Json, Mistake> {
    let mistake = |problem| Err(Mistake { at: range.start, problem });
    if range.end == text.len() {
        return mistake("the header has no closing `*/`".into());
    }
    if range.len() > ISF_HEADER_BYTES {
        return mistake(format!("the header passes the limit of {ISF_HEADER_BYTES} bytes"));
    }
    Json::parse(&text[..range.end], range.start)
}

impl<'j> Header<'j> {
    pub fn read(json: &'j Json) -> Result<Self, Mistake> {
        let mut header = Self::default();
        header.check_keys(json, HEADER_KEYS);
        for input in json.items_of("INPUTS") {
            header.check_keys(input, INPUT_KEYS);
            header.input(input)?;
        }
        for (name, image) in json.get("IMPORTED").map(entries).unwrap_or_default() {
            header.imported(name, image)?;
        }
        let ranges = header.ranges();
        // In version 1, this is where a persistent target has its size and its format.
        for (name, buffer) in json.get("PERSISTENT_BUFFERS").map(entries).unwrap_or_default() {
            header.target(name, buffer, &ranges)?;
        }
        let passes = json.items_of("PASSES");
        if let Some(pass) = passes.get(ISF_PASSES) {
            return Err(pass.mistake(format!("this passes the limit of {ISF_PASSES} passes")));
        }
        for pass in passes {
            header.check_keys(pass, PASS_KEYS);
            let name = pass.text_of("TARGET").filter(|name| !name.is_empty());
            let target = name.map(|name| header.target(name, pass, &ranges)).transpose()?;
            header.passes.push(target);
        }
        if passes.is_empty() {
            header.passes.push(None);
        }
        header.warnings.truncate(DIAGNOSTICS);
        Ok(header)
    }

    /// Warns of each key that is nearly a `known` one that `object` lacks. Hosts add keys of their own, so others pass.
    fn check_keys(&mut self, object: &Json, known: &str) {
        let lacking: Vec<_> = known.split(' ').filter(|key| object.get(key).is_none()).collect();
        for (key, _) in object.members().iter().filter(|(key, _)| known.split(' ').all(|it| it != key)) {
            self.warnings.extend(closest(key, &lacking).map(|meant| {
                format!("ISF has no key `{}`, so it is ignored; did you mean `{meant}`?", one_line(key))
            }));
        }
    }

    fn ranges(&self) -> Ranges<'j> {
        let scalars = self.controls.iter().filter(|control| control.value.len() == 1);
        scalars.map(|control| (control.name, control.range)).collect()
    }

    fn input(&mut self, input: &'j Json) -> Result<(), Mistake> {
        let (Some(name), Some(ty)) = (input.text_of("NAME"), input.text_of("TYPE")) else {
            self.warnings.push("an input with no name or no type is left out".into());
            return Ok(());
        };
        let source = match ty {
            "image" => Source::Input { label: input.text_of("LABEL") },
            "audio" | "audioFFT" => {
                Source::Sound { is_spectrum: ty == "audioFFT", width: input.number_of("MAX") }
            }
            _ => return self.control(name, ty, input),
        };
        if self.is_new(name, input)? {
            self.add_picture(Picture { name, source }, input)?;
        }
        Ok(())
    }

    fn control(&mut self, name: &'j str, ty: &str, input: &'j Json) -> Result<(), Mistake> {
        let Some(control) = Control::read(name, ty, input) else {
            let [name, ty] = [name, ty].map(one_line);
            self.warnings.push(format!("the input `{name}` is left out, since ISF has no type `{ty}`"));
            return Ok(());
        };
        if self.controls.len() == CONTROLS {
            return Err(input.mistake(format!("this passes the limit of {CONTROLS} controls")));
        }
        if self.is_new(name, input)? {
            self.warnings.extend(control.stray_default(input));
            self.controls.push(control);
        }
        Ok(())
    }

    fn imported(&mut self, name: &'j str, image: &'j Json) -> Result<(), Mistake> {
        let faces = image.items_of("PATH").iter().filter_map(Json::text);
        let paths: Vec<_> = image.text_of("PATH").into_iter().chain(faces).collect();
        if !matches!(paths.len(), 1 | 6) {
            return Err(image.mistake("an imported image needs a `PATH`: one file, or six for a cube"));
        }
        if self.is_new(name, image)? {
            self.add_picture(Picture { name, source: Source::Files(paths) }, image)?;
        }
        Ok(())
    }

    /// Adds what `json` says to the target called `name`, and returns its position. Several passes may share one.
    fn target(&mut self, name: &'j str, json: &Json, ranges: &Ranges<'_>) -> Result<usize, Mistake> {
        check_name(name, json)?;
        let position = match self.pictures.iter().position(|picture| picture.name == name) {
            Some(position) => position,
            None => self.add_picture(Picture { name, source: Source::Target(Target::default()) }, json)?,
        };
        let is_control = self.controls.iter().any(|control| control.name == name);
        let (Source::Target(target), false) = (&mut self.pictures[position].source, is_control) else {
            return Err(json.mistake(format!("the target `{name}` has the name of an input")));
        };
        for (side, key) in target.size.iter_mut().zip(["WIDTH", "HEIGHT"]) {
            if let Some(stated) =
                json.get(key).map(|json| Side::read(json, key, ranges)).transpose()?.flatten()
            {
                *side = Some(stated);
            }
        }
        target.is_float |= json.get("FLOAT").is_some_and(is_set);
        Ok(position)
    }

    fn add_picture(&mut self, picture: Picture<'j>, json: &Json) -> Result<usize, Mistake> {
        if self.pictures.len() == ISF_PICTURES {
            return Err(json.mistake(format!("this passes the limit of {ISF_PICTURES} pictures")));
        }
        self.pictures.push(picture);
        Ok(self.pictures.len() - 1)
    }

    /// Whether nothing has `name` yet. If something has, there is a warning.
    fn is_new(&mut self, name: &str, json: &Json) -> Result<bool, Mistake> {
        check_name(name, json)?;
        let controls = self.controls.iter().map(|control| control.name);
        let is_taken =
            controls.chain(self.pictures.iter().map(|picture| picture.name)).any(|other| other == name);
        if is_taken {
            self.warnings.push(format!("the header declares `{name}` again, and only the first is kept"));
        }
        Ok(!is_taken)
    }
}

fn check_name(name: &str, json: &Json) -> Result<(), Mistake> {
    if name.len() > NAME_BYTES {
        Err(json.mistake(format!("this name passes the limit of {NAME_BYTES} bytes")))
    } else if is_name(name) && words::keywords().all(|keyword| keyword != name) {
        Ok(())
    } else {
        Err(json.mistake(format!("GLSL does not allow `{}` as a name", one_line(name))))
    }
}

/// The things in a map from their names, or in a list of names or of objects that have a `NAME`.
fn entries(json: &Json) -> Vec<(&str, &Json)> {
    let mapped = json.members().iter().map(|(name, member)| (name.as_str(), member));
    let listed = json.items().iter().filter_map(|item| Some((item.text().or(item.text_of("NAME"))?, item)));
    mapped.chain(listed).collect()
}

/// Whether a flag is true, which may also be written as a number or a string.
fn is_set(flag: &Json) -> bool {
    match &flag.value {
        Value::Text(text) => ["true", "yes", "1"].iter().any(|word| text.eq_ignore_ascii_case(word)),
        _ => flag.truth() == Some(true),
    }
}
