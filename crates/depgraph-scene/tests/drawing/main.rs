//! Editing the hierarchy, inherited state, and what a view of a scene draws.

mod cases;
#[allow(dead_code)]
#[path = "../scene/fixture.rs"]
mod fixture;
mod keeping;
mod model;
