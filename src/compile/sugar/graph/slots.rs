//! Numbers the channels of a GLSL pass, each of which states its index or the name of its sampler.

use std::collections::HashMap;

use pngine_glsl::CHANNELS;
use pngine_glsl::host::channel_number;

use crate::compile::messages::log::Log;
use crate::compile::messages::place::Place;
use crate::compile::surface::ChannelForm;
use crate::diagnostic::{Diagnostic, ErrorCode, Span};

/// The index of each of the channels of a pass, which are written at `places`. After an error, some are missing or repeated.
///
/// A channel that is bound by name takes the highest free index, which leaves the low ones to the samplers that are
/// bound in the order of their declarations.
pub fn assign(channels: &[ChannelForm], places: &[Place<'_>], log: &mut Log) -> Vec<usize> {
    let stated = |channel: &ChannelForm| match &channel.name {
        Some(name) => channel_number(name).filter(|number| *number < CHANNELS),
        None => channel.index.map(|index| index as usize),
    };
    let taken: Vec<_> = channels.iter().filter_map(stated).collect();
    let mut free = (0..CHANNELS).rev().filter(|index| !taken.contains(index));
    let mut firsts: HashMap<String, Span> = HashMap::new();
    let mut indices = Vec::new();
    for (channel, &at) in channels.iter().zip(places) {
        log.extend(check_keys(channel, at).err());
        let Some(index) = stated(channel).or_else(|| free.next()) else {
            let error = at.error(format!("this pass passes the limit of {CHANNELS} channels"));
            log.push(error.code(ErrorCode::Limit));
            break;
        };
        let key = at.value(if channel.name.is_some() { "name" } else { "index" });
        let identity = match (stated(channel), &channel.name) {
            (None, Some(name)) => format!("the name `{name}`"),
            _ => format!("the index {index}"),
        };
        if let Some(first) = firsts.get(&identity) {
            let error = key.error(format!("this pass has two channels with {identity}"));
            log.push(error.code(ErrorCode::Repeated).label(*first, "the first is here"));
        }
        firsts.entry(identity).or_insert(key.span());
        indices.push(index);
    }
    indices
}

fn check_keys(channel: &ChannelForm, at: Place<'_>) -> Result<(), Diagnostic> {
    let is_word = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match (channel.index, &channel.name) {
        (None, None) => {
            let error = at.error("this `channel` needs `:index` or `:name`").code(ErrorCode::Missing);
            Err(error
                .hint("the shader reads `:index 0` as `iChannel0`, and `:name photo` as the sampler `photo`"))
        }
        (Some(_), Some(_)) => {
            Err(Diagnostic::error(at.key("name"), "give `:index` or `:name`, not both")
                .code(ErrorCode::Repeated))
        }
        (_, Some(name)) if !is_word(name) => {
            let error = at.value("name").error(format!("GLSL cannot call a sampler `{name}`"));
            Err(error.code(ErrorCode::InvalidValue).hint("use only letters, digits and `_`"))
        }
        _ => Ok(()),
    }
}
