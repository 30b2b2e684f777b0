//! Scenes: their nodes and transforms, attaching them, parts, constraints, drawing and models.

mod access;
mod attaching;
mod constraint;
pub(crate) mod drawing;
mod export;
mod hierarchy;
mod jobs;
mod lending;

#[cfg(feature = "gltf")]
mod model;
mod parts;
mod queueing;
mod transforms;

use access::{Call, Lent, SceneKind, with_borrowed, with_scene, with_scene_inlined};
use hierarchy::dg_scene;
