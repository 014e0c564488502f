//! Hints for wgpu's common errors. wgpu gives an error only as text, so each is recognised by a phrase in it.
//!
//! `tests/errors/wgpu.sjon` provokes each one, so an upgrade that rewords a message is noticed.

const HINTS: &[(&str, &str)] = &[
    (
        "filterable: true",
        "only `textureLoad` can read depth as plain floats; to filter it, use a comparison sampler",
    ),
    (
        "conflicting usages",
        "a pass cannot read what it writes; use two, or `:pool 2` with `:ping-pong 0` and `:ping-pong 1`",
    ),
    ("Visibility flags", "add that stage to the `:visibility` of the layout's entry"),
    (
        "not available in the pipeline layout",
        "give the `bind-group-layout` an `entry` of the same kind for each variable, or use `:layout auto`",
    ),
    (
        "dispatch group size",
        "`:workgroups` counts workgroups, not invocations: \
         divide by the `@workgroup_size`, or use a second axis",
    ),
    ("maximum buffer size", "split it, or ask for more with `(limits :max-buffer-size …)`"),
    ("binding_size", "bind a part of it with `:size`, or ask for more in `(limits …)`"),
    ("mip level count", "each level halves the size, and the last is 1 by 1"),
    ("array layers", "a cube needs a square texture with 6 layers, as in `:size [256 256 6]`"),
];

pub fn hint(reason: &str) -> Option<&'static str> {
    HINTS.iter().find(|(phrase, _)| reason.contains(phrase)).map(|(_, hint)| *hint)
}
