//! Editing the hierarchy, inherited state, and what a view of a scene draws.

mod cases;
#[path = "../fixture/mod.rs"]
mod fixture;
mod index;
mod keeping;
mod model;
