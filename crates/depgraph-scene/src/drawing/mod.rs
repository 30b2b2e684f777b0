//! From a clean scene to what a renderer draws.

mod bounds;
mod cull;
mod interpolation;
mod representation;
mod view;

pub use cull::Draw;
pub(crate) use interpolation::Past;
pub(crate) use representation::Drawable;
pub use representation::Representation;
pub use view::{View, ViewedScene, Viewer};
