//! What a renderer needs of a scene.

mod drawable;
pub(crate) mod geometry;
mod state;
mod view;
