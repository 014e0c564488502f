//! The tests that go through the command and the library, as one binary so that wgpu is linked once.
//!
//! They need a GPU adapter, Xvfb and ffmpeg, and fail without them. `make test` installs what is missing.

mod architecture;
mod bless;
mod browser;
mod built_ins;
mod camera;
mod checking;
mod commands;
mod controls;
mod dice;
mod editor;
mod errors;
mod files;
mod fixtures;
mod frozen;
mod generated;
mod gif;
mod glsl;
mod glsl_modules;
mod images;
mod import;
mod language;
mod library;
mod limits;
mod links;
mod lsp;
mod minify;
mod mixing;
mod models;
mod overrides;
mod parity;
mod passes;
mod pieces;
mod privacy;
mod promises;
mod recording;
mod reload;
mod repeated_paths;
mod replacing;
mod rig;
mod seeds;
mod shaders;
mod skipping;
mod smoothing;
mod sound;
mod sound_files;
mod source;
mod steps;
mod stills;
mod support;
mod techniques;
mod uniforms;
mod wasm;
#[cfg(target_os = "linux")]
mod window;
