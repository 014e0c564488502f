//! Works out the fields of a program that no author writes, so that the players need not.

mod controls;
pub mod filtering;
pub mod layers;
pub mod state;
pub mod uniforms;
