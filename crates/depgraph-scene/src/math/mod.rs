//! Transforms, boxes and frustums, as plain values.

mod aabb;
mod frustum;
mod transform;

pub use aabb::Aabb;
pub use frustum::{Depth, Frustum};
pub use transform::Transform;
pub(crate) use transform::{has_volume, length, normal_to, relative, rotation};
