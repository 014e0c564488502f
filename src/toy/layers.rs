//! Spreads the four layers of `pass_in` and `pass_out` over textures that have one each.
//!
//! A texture that follows the canvas has one layer. So each layer of `pass_in` is a texture of its own, which keeps
//! every sampler exact at the edges. WebGPU guarantees only four storage textures, and `screen` is one, so the layers of
//! `pass_out` are the quarters of one texture. Both names keep their types, and the calls that take them are redirected
//! to functions of the prelude.

use pngine_wgsl::check::Checked;
use pngine_wgsl::syntax::{ExpressionId, ExpressionKind, Role};
use pngine_wgsl::types::{TextureClass, Type};

use super::edits::Edits;

const LAYERS: u32 = 4;

/// Redirects the calls among the first `own_tokens` tokens, and returns how many layers they can reach.
///
/// If the screen `is_capped`, it may be smaller than its textures, so their sizes are cut down to it.
pub fn rewrite(checked: &Checked<'_>, own_tokens: usize, is_capped: bool, edits: &mut Edits) -> u32 {
    let tree = checked.tree;
    let bytes = |id: ExpressionId| tree.bytes(tree[id].tokens.clone());
    let mut layers = 1;
    for call in tree.expressions_in(0..own_tokens) {
        let ExpressionKind::Call { callee, arguments } = &tree[call].kind else { continue };
        let Some(name) = tree.bare_name(*callee) else { continue };
        if matches!(tree.roles[name], Role::Refers(declaration) if declaration < own_tokens) {
            continue;
        }
        let texture = arguments.iter().find_map(|argument| match &checked[*argument].own_type {
            Type::Texture(texture) => Some(texture),
            _ => None,
        });
        let is_layered = texture.is_some_and(|texture| texture.is_arrayed);
        let is_stored = texture.is_some_and(|texture| matches!(texture.class, TextureClass::Storage { .. }));
        let layer = match (tree.text(name), &arguments[..]) {
            ("passStore" | "passLoad" | "passSampleLevelBilinearRepeat", &[layer, ..]) => layer,
            ("textureDimensions", _) if is_layered || is_stored && is_capped => {
                edits.wrap(bytes(call), "toy_fit(", ")");
                continue;
            }
            _ if !is_layered => continue,
            ("textureNumLayers", _) => {
                edits.wrap(bytes(call), format!("({LAYERS} * "), ")");
                continue;
            }
            ("textureStore", &[_, texel, layer, _]) => {
                edits.wrap(bytes(texel), "toy_place(vec2i(", ")");
                edits.wrap(bytes(layer), "i32(", ")), 0");
                layer
            }
            ("textureLoad", &[_, texel, layer, level]) => {
                edits.wrap(bytes(*callee), "toy_", "");
                for (argument, conversion) in [(texel, "vec2i("), (layer, "i32("), (level, "i32(")] {
                    edits.wrap(bytes(argument), conversion, ")");
                }
                layer
            }
            ("textureSampleLevel", &[_, sampler, uv, layer, _, ref offset @ ..])
            | ("textureSampleGrad", &[_, sampler, uv, layer, _, _, ref offset @ ..])
            | ("textureGather", &[_, _, sampler, uv, layer, ref offset @ ..]) => {
                edits.wrap(bytes(*callee), "toy_", if offset.is_empty() { "" } else { "_offset" });
                edits.wrap(bytes(layer), "i32(", ")");
                if tree.text(name) == "textureGather" {
                    edits.wrap(bytes(arguments[0]), "u32(", ")");
                }
                // The sampler would wrap at the edge of the texture, which may lie beyond that of the screen.
                if is_capped && tree.bare_name(sampler).is_some_and(|it| tree.text(it).ends_with("_repeat")) {
                    edits.wrap(bytes(uv), "fract(", ")");
                }
                layer
            }
            _ => continue,
        };
        let constant = checked[layer].integer().and_then(|layer| u32::try_from(layer).ok());
        layers = layers.max(constant.map_or(LAYERS, |layer| layer.min(LAYERS - 1) + 1));
    }
    layers
}
