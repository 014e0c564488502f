//! Builds the document of a piece, from what its shader turns out to need.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use pngine_glsl::host::closest;
use pngine_wgsl::syntax::Tree;

use super::record::{Record, Slider};
use super::{SITE, decode};
use crate::diagnostic::{Diagnostic, Span};
use crate::import::builder::Builder;
use crate::import::license;
use crate::import::result::{ImportError, Imported};
use crate::import::shadertoy::file_name;
use crate::limits::CONTROLS;
use crate::program::{Meta, Size};
use crate::sjon::Node;
use crate::sjon::build::{Form, Text, form};
use crate::text::one_line;
use crate::toy::{self, MAX_SIZE, Preprocessed, Settings};
use crate::wgsl::{Needs, is_identifier};

const INCLUDES: &str = "https://compute-toys.github.io/include";
/// The site's default texture, which is also that of a `compute-toy`.
const BLANK: &str = "/textures/blank.png";
/// The maximum sizes to try, until the storage fits.
const MAX_SIZES: [Size; 6] = [
    MAX_SIZE,
    Size::new(1600, 900),
    Size::new(1280, 720),
    Size::new(960, 540),
    Size::new(640, 360),
    Size::new(320, 180),
];

/// The document of the shader `text`, which it names as `file`.
pub fn build(
    text: &str,
    file: &str,
    record: &Record,
    mut builder: Builder<'_>,
) -> Result<Imported, ImportError> {
    let mut source = Source { text, includes: BTreeMap::new(), lacks_include: false };
    let shader = match source.preprocess(MAX_SIZE, &mut builder) {
        Ok(shader) => shader,
        // The missing file may be the cause, so that is what is reported.
        Err(_) if source.lacks_include => return builder.finish(),
        Err(error) => return Err(error),
    };
    let code = shader.text();
    refuse_subgroups(&code)?;
    let needs = Needs::of(&code);

    let license = license::stated_in(text);
    builder.warnings.extend(license.iter().map(|name| {
        format!(
            "the licence \"{}\" is guessed from the shader's text; check `:license` before you share it",
            one_line(name)
        )
    }));
    let credit = Meta { license: license.unwrap_or_default(), ..record.credit() };
    if credit != Meta::default() {
        builder.credit(credit);
    }
    let sliders = sliders(record, &needs, &mut builder.warnings)?;
    builder.document.extend(sliders.iter().map(uniform));
    builder.document.paragraph();

    let float32 = record.body.float32_enabled.unwrap_or(false);
    let mut toy = form("compute-toy").key("code-file", Text(file)).maybe("float32", float32.then_some(true));
    let mut images = BTreeMap::new();
    for (index, key) in
        ["channel0", "channel1"].into_iter().enumerate().filter(|(_, key)| needs.mentions(key))
    {
        match record.body.textures.as_ref().and_then(|textures| textures.get(index)) {
            Some(texture) if texture.img == BLANK => {}
            Some(texture) => {
                if !images.contains_key(&texture.img) {
                    images.insert(&texture.img, image(&texture.img, &mut builder)?);
                }
                toy = toy.new_line().key(key, Text(images[&texture.img].as_str()));
            }
            None => {
                builder.warnings.push(format!("no `.json` beside the shader names `{key}`, so it is black"))
            }
        }
    }
    if code.contains("SCREEN_") || shader.sizes.len() > 2 {
        let names: Vec<_> = sliders.into_iter().map(|slider| slider.name).collect();
        if let Some(Size { width, height }) =
            source.max_size(Settings { float32, sliders: &names }, &mut builder)?
        {
            toy = toy.comment("The shader is sized for this screen. It is stretched over a larger canvas.");
            toy = toy.new_line().key("max-size", [width, height]);
        }
    }
    for (path, (file, _)) in &source.includes {
        let include = form("include").key("path", Text(path.as_str())).key("file", Text(file.as_str()));
        toy = toy.new_line().child(include);
    }
    builder.document.add(toy);
    builder.finish()
}

/// A shader's text, and the files that it includes.
struct Source<'a> {
    text: &'a str,
    /// The name of the copy of each, and its text, by the path in the directive.
    includes: BTreeMap<String, (String, toy::Text)>,
    lacks_include: bool,
}

impl Source<'_> {
    fn preprocess(&mut self, max_size: Size, builder: &mut Builder<'_>) -> Result<Preprocessed, ImportError> {
        let own = toy::Text { text: with_line_feeds(self.text).into(), start: 0 };
        let mut include = |path: &str, span: Span| {
            self.include(path, builder).map_err(|error| Diagnostic::error(span, error.to_string()))
        };
        let preprocessed = toy::preprocess(&own, max_size, &mut include);
        preprocessed.map_err(|Diagnostic { span, message, hint, .. }| {
            let problem = hint.map_or(message.clone(), |hint| format!("{message}; {hint}"));
            let Some(before) = own.text.get(..span.range().start) else {
                return ImportError::Invalid(format!("in a file that it includes, {problem}"));
            };
            let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
            ImportError::At { line: before.matches('\n').count() + 1, column, problem }
        })
    }

    /// The text of an included file, which is empty if that is missing.
    fn include(&mut self, path: &str, builder: &mut Builder<'_>) -> Result<toy::Text, ImportError> {
        if let Some((_, text)) = self.includes.get(path) {
            return Ok(text.clone());
        }
        let stem = file_name(path);
        let name = format!("{stem}.wgsl");
        // Two authors may have files of one name, so the whole path is tried first.
        let is_plain = path.split('/').all(|step| !step.is_empty() && !step.contains(['.', '\\', ':']));
        let nested = if is_plain { builder.read(&format!("{path}.wgsl"))? } else { None };
        let bytes = if nested.is_some() { nested } else { builder.read(&name)? };
        if bytes.is_none() {
            builder.report_missing(&name, &format!("{INCLUDES}/{path}.wgsl"));
            self.lacks_include = true;
        }
        let bytes = bytes.unwrap_or_default();
        // Its spans start after those of the shader itself.
        let text =
            toy::Text { text: with_line_feeds(decode(&name, &bytes)?).into(), start: self.text.len() + 1 };
        self.includes.insert(path.into(), (builder.add_shared_asset(stem, "wgsl", bytes), text.clone()));
        Ok(text)
    }

    /// The largest screen whose storage fits in a binding, if the screen may not pass a maximum.
    fn max_size(
        &mut self,
        settings: Settings<'_>,
        builder: &mut Builder<'_>,
    ) -> Result<Option<Size>, ImportError> {
        for size in MAX_SIZES {
            let completion = toy::complete(&self.preprocess(size, builder)?, settings);
            if !completion.is_capped || completion.largest_storage <= toy::STORAGE_BYTES.into() {
                return Ok(completion.is_capped.then_some(size));
            }
        }
        Err(ImportError::Invalid(format!(
            "its storage passes {} MiB on any screen",
            toy::STORAGE_BYTES >> 20
        )))
    }
}

/// `text` with its lines ended as the compiler will find them, even if they end as on old Macs.
fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", " \n").replace('\r', "\n")
}

fn refuse_subgroups(code: &str) -> Result<(), ImportError> {
    let tree = Tree::parse(code);
    if tree.extensions().any(|name| tree.text(name).starts_with("subgroups")) {
        return Err(ImportError::Invalid("it enables `subgroups`, which the players do not support".into()));
    }
    Ok(())
}

/// The record's sliders, and then those that the shader reads and the record lacks.
fn sliders(record: &Record, needs: &Needs, warnings: &mut Vec<String>) -> Result<Vec<Slider>, ImportError> {
    if !needs.mentions("custom") {
        return Ok(Vec::new());
    }
    let mut names = HashSet::new();
    let listed = record.body.uniforms.iter().flatten();
    let listed = listed.filter(|slider| is_identifier(&slider.name) && names.insert(slider.name.as_str()));
    let mut sliders: Vec<_> = listed.cloned().collect();
    let unlisted: BTreeSet<_> = needs.selected("custom").filter(|name| !names.contains(name)).collect();
    if sliders.len() + unlisted.len() > CONTROLS {
        return Err(ImportError::Invalid(format!("it passes the limit of {CONTROLS} sliders")));
    }
    if !unlisted.is_empty() {
        let describe = |name: &&str| match closest(name, sliders.iter().map(|slider| &slider.name)) {
            Some(meant) => format!("`{name}` (did you mean `{meant}`?)"),
            None => format!("`{name}`"),
        };
        let list = unlisted.iter().map(describe).collect::<Vec<_>>().join(", ");
        warnings.push(format!(
            "these sliders start at 0.5, since no `.json` beside the shader gives them: {list}"
        ));
    }
    let guess = |name: &str| Slider { name: name.into(), value: Some(0.5), min_range: None, max_range: None };
    sliders.extend(unlisted.into_iter().map(guess));
    Ok(sliders)
}

fn uniform(slider: &Slider) -> Form {
    let (value, range) = slider.value_and_range();
    form("uniform").key("name", Node::name(&slider.name)).key("value", [value]).key("range", range)
}

/// The name of the copy of the image at `address`. If that is missing, the name is empty and the import will fail.
fn image(address: &str, builder: &mut Builder<'_>) -> Result<String, ImportError> {
    let name = file_name(address);
    if name.trim_matches('.').is_empty() || address.starts_with("data:") {
        return Err(ImportError::Invalid(format!("its texture `{:.80}` is not a file", one_line(address))));
    }
    // A browser saves a file under its decoded name.
    let decoded = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
    let found = builder.read(name)?;
    let Some(bytes) = (if found.is_some() { found } else { builder.read(file_name(&decoded))? }) else {
        let site = if address.starts_with('/') { SITE } else { "" };
        builder.report_missing(name, &format!("{site}{address}"));
        return Ok(String::new());
    };
    let (stem, extension) = decoded.rsplit_once('.').unwrap_or((&decoded, "image"));
    Ok(builder.add_shared_asset(stem, extension, bytes))
}
