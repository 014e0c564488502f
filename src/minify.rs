//! Drops names and whatever the frame does not reach, and shrinks the WGSL.

use std::collections::{HashMap, HashSet};

use pngine_wgsl::tokens::tokenize;

use crate::check::Target;
use crate::link::Unlinked;
use crate::program::*;
use crate::wgsl::{self, Keep, member_for};
use crate::workers;

/// A minified program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Minified {
    /// It draws the same pictures, and its settable uniforms, inputs, layers and `map-read` buffers keep their names.
    pub program: Program,
    /// Why any shader had to be kept as it was written.
    pub warnings: Vec<String>,
}

impl Program {
    /// The smallest program that draws what this one's first frame does. The result is checked against
    /// `target` again; whatever cannot be shrunk safely is kept, with a warning.
    pub fn minify(&self, target: &Target) -> Minified {
        self.minify_keeping(target, false)
    }

    /// As [`Self::minify`], but gives only a program of which `draws_the_same` approves. It tries optimised
    /// shaders, then shaders that are only stripped and renamed, and failing both gives this program.
    pub fn minify_checked<E>(
        &self,
        target: &Target,
        mut draws_the_same: impl FnMut(&Self) -> Result<bool, E>,
    ) -> Result<Minified, E> {
        let optimised = self.minify(target);
        if draws_the_same(&optimised.program)? {
            return Ok(optimised);
        }
        let mut renamed = self.minify_keeping(target, true);
        if draws_the_same(&renamed.program)? {
            renamed
                .warnings
                .push("the shaders are only renamed, since optimising them changed the picture".into());
            return Ok(renamed);
        }
        let warning = "the program is kept as it is written, since minifying changed the picture";
        Ok(Minified { program: self.clone(), warnings: vec![warning.into()] })
    }

    fn minify_keeping(&self, target: &Target, statements: bool) -> Minified {
        let mut warnings = Vec::new();
        let checked = self
            .shrunk(statements, &mut warnings)
            .and_then(|small| small.check(target).into_iter().next().map_or(Ok(small), Err));
        let program = checked.unwrap_or_else(|error| {
            warnings.push(format!("the program is kept as it is written, since minifying broke it: {error}"));
            self.clone().without_source()
        });
        Minified { program, warnings }
    }

    /// Shrinks the program's own forms and each of its pieces separately, and links them again.
    fn shrunk(&self, statements: bool, warnings: &mut Vec<String>) -> Result<Self, Invalid> {
        let Unlinked { own, mut pieces, mut overrides } = self.unlink()?.without_unread_layers()?;
        let mut forms = prune(own.forms());
        warnings.extend(workers::deep(|| shrink_shaders(&mut forms, statements)));
        let named: HashSet<_> = names_to_keep(&forms).collect();
        forms.ids().filter(|id| !named.contains(id)).for_each(|id| forms.name_mut(id).clear());

        for (layer, piece) in forms.layers.iter().zip(&mut pieces) {
            for feed in &layer.feeds {
                *piece = piece.without_input_default(&feed.input)?;
            }
            *piece = piece.shrunk(statements, warnings)?;
        }
        overrides.retain(|setting| {
            let inner = forms.layer_of_uniform(&setting.name);
            inner.is_some_and(|(layer, name)| pieces[layer.index()].forms().find_uniform(name).is_some())
        });
        Unlinked { own: own.with_forms(forms)?, pieces, overrides }.link()
    }
}

/// The forms that a host or another piece finds by name.
fn names_to_keep(forms: &Forms) -> impl Iterator<Item = FormId> {
    let readable = forms.buffers.ids().filter(|id| forms[*id].usage.has(BufferUsage::MapRead));
    let layers = forms.layers.entries().flat_map(|(id, layer)| [id.into(), layer.picture.into()]);
    readable.map(FormId::from).chain(forms.inputs().map(FormId::from)).chain(layers)
}

/// `forms` without what the first frame does not reach, unless `unpack` would then give another program.
fn prune(forms: &Forms) -> Forms {
    let first_frame = forms.frames.ids().take(1).map(FormId::from);
    let others = forms.tracks.ids().map(FormId::from).chain(forms.layers.ids().map(FormId::from));
    let reached = forms.reached(first_frame.chain(others).chain(forms.inputs().map(FormId::from)));
    let mut pruned = forms.retain(|id| reached.contains(&id));
    drop_overwritten_uniforms(&mut pruned);
    if has_undeclared_setting(&pruned) { forms.clone() } else { pruned }
}

/// Forgets the uniforms that every draw overwrites, and the starting values of those that are gone.
fn drop_overwritten_uniforms(forms: &mut Forms) {
    let overwrites = forms.overwrites();
    forms.uniforms.retain(|uniform| !overwrites.covers(uniform));
    forms.mark_repeated_uniforms();
    let settings = std::mem::take(&mut forms.settings);
    forms.settings =
        settings.into_iter().filter(|setting| forms.find_uniform(&setting.name).is_some()).collect();
}

/// Whether a starting value is for a uniform that none of the shaders declares.
fn has_undeclared_setting(forms: &Forms) -> bool {
    let tokens = forms.shaders.iter().flat_map(|shader| tokenize(&shader.code));
    let words: HashSet<_> = tokens.map(|token| token.text).collect();
    let is_declared = |name: &str| words.contains(&*member_for(name));
    let mut uniforms = forms.settings.iter().filter_map(|setting| forms.find_uniform(&setting.name));
    uniforms.any(|uniform| !uniform.name.split('.').all(is_declared))
}

/// What the pipelines ask of one module.
#[derive(Default)]
struct Demands {
    entry_points: Vec<(ShaderStage, Option<String>)>,
    overrides: Vec<String>,
}

/// A shader with its new text, and the new name of each entry point; `None` for the only one of its stage.
type Shrunk = (Shader, HashMap<String, Option<String>>);

/// `statements` is as in [`Keep`].
fn shrink_shaders(forms: &mut Forms, statements: bool) -> Vec<String> {
    let mut demands = forms.shaders.map(|_| Demands::default());
    for (kind, stage) in forms.pipelines().flat_map(|pipeline| forms.stages(pipeline)) {
        let (shader, entry, constants) = stage.parts();
        demands[shader].entry_points.push((kind, entry.map(Into::into)));
        demands[shader].overrides.extend(constants.iter().map(|constant| constant.name.clone()));
    }
    let members: Vec<_> =
        forms.uniforms.iter().flat_map(|uniform| uniform.name.split('.')).map(member_for).collect();
    let members: HashSet<_> = members.iter().map(|member| &**member).collect();
    let results = workers::map(&forms.shaders, |index, shader| {
        shrink(shader, &demands[Id::new(index)], &members, statements)
    });

    let mut warnings = Vec::new();
    let mut renames = forms.shaders.map(|_| HashMap::new());
    for (id, result) in forms.shaders.ids().zip(results) {
        match result {
            Ok(shrunk) => (forms[id], renames[id]) = shrunk,
            Err(reason) => {
                warnings.push(format!("{} is kept as it is written: {reason}", forms.describe(id)))
            }
        }
    }
    for pipeline in forms.pipelines() {
        for (_, stage) in forms.stages_mut(pipeline) {
            let (shader, entry, _) = stage.parts_mut();
            if let Some(renamed) = entry.as_ref().and_then(|name| renames[shader].get(name)) {
                entry.clone_from(renamed);
            }
        }
    }
    warnings
}

fn shrink(
    shader: &Shader,
    demands: &Demands,
    members: &HashSet<&str>,
    statements: bool,
) -> Result<Shrunk, String> {
    let is_run = |stage: wgsl::Stage, name: &str| {
        demands
            .entry_points
            .iter()
            .any(|(kind, entry)| stage == (*kind).into() && entry.as_ref().is_none_or(|entry| entry == name))
    };
    let outline = wgsl::outline(&shader.code);
    let entry_points = outline.entry_points.iter().filter(|(stage, _, name)| is_run(*stage, name));
    let entry_points: Vec<_> = entry_points.map(|(.., name)| name.as_str()).collect();
    let words = tokenize(&shader.code).into_iter().map(|token| token.text);
    let mut names: Vec<_> = words
        .filter(|word| members.contains(word))
        .chain(demands.overrides.iter().map(String::as_str))
        .collect();
    names.sort_unstable();
    names.dedup();
    let minified =
        wgsl::minify(&shader.code, &Keep { entry_points: &entry_points, names: &names, statements })?;

    let left = wgsl::outline(&minified.code).entry_points;
    let shares_its_stage = |name: &str| {
        let stage = left.iter().find(|(.., other)| other == name).map(|(stage, ..)| *stage);
        left.iter().filter(|(other, ..)| Some(*other) == stage).count() > 1
    };
    let renames = minified
        .entry_points
        .into_iter()
        .map(|(old, new)| (old, Some(new).filter(|new| shares_its_stage(new))));
    let (name, supplied) = (shader.name.clone(), String::new());
    Ok((Shader { name, code: minified.code, supplied, clamps: minified.clamps }, renames.collect()))
}
