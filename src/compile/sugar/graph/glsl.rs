//! Gives each GLSL pass its WGSL, once it is known what its channels read and which way up each picture is.
//!
//! WGSL stores a picture top row first, and OpenGL bottom row first. A picture that only GLSL touches is
//! stored in OpenGL's way, so that it is never turned, and a resize keeps the corner that Shadertoy keeps.
//! Any other is turned as GLSL writes and reads it.

use std::collections::HashSet;

use pngine_glsl::Dialect;
use pngine_glsl::host::{Entry, Options};

use super::channels::Channels;
use super::frames::GraphUses;
use super::model::{Feed, Graph, Script};
use super::unset::{Uniforms, channel_warning};
use super::{regions, slots};
use crate::compile::read::Reader;
use crate::compile::read::top::Top;
use crate::compile::sugar::expansion::Expansion;

pub fn translate(graph: &mut Graph<'_>, written: &[Top<'_>], reader: &mut Reader<'_>, out: &mut Expansion) {
    if graph.passes.iter().all(|pass| pass.glsl.is_none()) {
        return;
    }
    let bottom_up = bottom_up(graph, written);
    let mut channels = Channels::new(graph, written, reader, out);
    let mut uniforms = Uniforms::new(written);
    for position in 0..graph.passes.len() {
        let Some(source) = graph.passes[position].glsl.take() else { continue };
        if reader.log.is_full() {
            continue;
        }
        let before = reader.log.failures();
        let stated = slots::assign(&source.channels, &source.channel_places, &mut reader.log);
        let bound = channels.bind(graph, position, &source, &stated, reader, out);
        let Some(bound) = bound.filter(|_| reader.log.failures() == before) else { continue };
        let inputs = Dialect::all().flat_map(Dialect::input_names);
        // A page or an outer piece may set any uniform, so only a dialect that is stated feeds one.
        let set_uniforms = inputs
            .filter(|name| {
                source.dialect.is_none() || uniforms.has_value(name) || reader.assets.will_be_set(name)
            })
            .map(String::from)
            .collect();
        let mut options =
            Options { dialect: source.dialect, output: source.output, set_uniforms, ..Options::default() };
        options.pass_index = source.pass_index;
        if let Err(error) = regions::describe(graph, position, bottom_up[position], &bound, &mut options) {
            reader.log.push(error);
            continue;
        }
        for (channel, &index) in source.channels.into_iter().zip(&stated) {
            options.sampler_names[index] = channel.name;
        }
        for channel in &bound {
            let mut seen = channel.seen;
            if let Feed::Pass { position: other, .. } = channel.feed {
                let picture = &mut graph.passes[other].picture;
                picture.mipmaps |= seen.has_mipmaps;
                // GLSL expects the bottom row first. Flipping the other order undoes a flip that the author asked for.
                if !picture.is_cube && !bottom_up[other] {
                    seen.is_flipped = !seen.is_flipped;
                }
            }
            options.channels[channel.index] = Some(seen);
        }
        let advise = |word: &str| {
            if word == "params" || uniforms.has_value(word) {
                let name = if word == "params" { "NAME" } else { word };
                Some(format!("GLSL declares each uniform that it reads, as in `uniform float {name};`"))
            } else if graph.picture_named(word).is_some() || channels.can_read(word) {
                Some(format!(
                    "give this pass the child `(channel :index 0 :from {word})`, and read `iChannel0`"
                ))
            } else {
                None
            }
        };
        let pass = &graph.passes[position];
        options.entry = match (pass.picture.is_cube, bottom_up[position]) {
            (true, _) => Entry::Cubemap,
            (false, true) => Entry::BottomUpImage,
            (false, false) => Entry::Image,
        };
        let Some(translated) = reader.translate_with_advice(pass.at, &source.includes, &options, advise)
        else {
            continue;
        };
        let pass = &mut graph.passes[position];
        uniforms.declare(translated.uniforms, pass.at.span(), out, &mut reader.log);
        for (channel, span) in &translated.empty_channels {
            if !stated.contains(&channel.index) {
                reader.log.push(channel_warning(&pass.name, channel, *span));
            }
        }
        pass.script = Some(Script::new(translated.code));
        pass.channels = Some(bound);
        pass.tables = translated.tables;
    }
    reader.log.extend(uniforms.warnings());
}

/// For each pass, whether it is GLSL whose picture only GLSL reads.
fn bottom_up(graph: &Graph<'_>, written: &[Top<'_>]) -> Vec<bool> {
    let uses = GraphUses::find(graph, written);
    let words = graph.scripts().flat_map(|script| {
        let declared = script.needs.unbound.iter().map(|variable| &variable.name);
        script.needs.values.iter().chain(declared)
    });
    let in_wgsl: HashSet<_> =
        words.flat_map(|word| [word, word.strip_prefix("prev_").unwrap_or(word)]).collect();
    let each = graph.passes.iter().zip(graph.shown(uses.lists_passes())).enumerate().map(
        |(position, (pass, is_shown))| {
            let is_read = in_wgsl.contains(&*pass.name.replace('-', "_"))
                || uses.textures.contains(&position)
                || uses.previous.contains(&position);
            pass.glsl.is_some() && !is_shown && !is_read
        },
    );
    each.collect()
}
