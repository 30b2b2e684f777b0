//! A transform hierarchy for games.
//!
//! The goals, in order: a read never gives a stale world; the same bits on every instruction set
//! and any number of threads; speed.
//!
//! ```
//! use depgraph_scene::{Scene, Transform, glam::Vec3};
//!
//! let mut scene = Scene::new();
//! let ship = scene.spawn(None, Transform::from_translation(Vec3::X))?;
//! let parrot = scene.spawn(Some(ship), Transform::from_translation(Vec3::Y))?;
//!
//! scene.set_translation(ship, Vec3::new(5.0, 0.0, 0.0))?;
//! assert_eq!(scene.world(parrot)?.translation.to_array(), [5.0, 1.0, 0.0]);
//! # Ok::<(), depgraph_scene::Error>(())
//! ```
//!
//! A [`Scene`] works by itself, or attached to a graph, whose nodes then get a [`SceneGuard`] to
//! write it and a [`CleanScene`] to read it.
//!
//! | Feature | Gives |
//! |---|---|
//! | `std` (default) | choosing the [`InstructionSet`] at run time, not at build time |
//! | `gltf` | the `gltf` module: hierarchies and node animations from `.gltf` and `.glb` |
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod aabb;
mod attach;
mod bulk;
mod clean;
mod dirty;
mod frustum;
#[cfg(feature = "gltf")]
pub mod gltf;
mod grid;
mod hierarchy;
mod kernel;
mod scene;
mod template;
mod tracker;
mod transform;
mod tree;
mod view;

pub use aabb::Aabb;
pub use attach::{SceneGuard, SceneQueue};
pub use depgraph_core::{Error, ErrorKind};
pub use frustum::{Depth, Frustum};
pub use glam;
pub use grid::{Adjacency, Cells, Grid, GridPlane};
pub use kernel::InstructionSet;
pub use scene::{Scene, SceneNode};
pub use template::{Template, TemplateError};
pub use tracker::{Changes, Tracker};
pub use transform::Transform;
pub use view::CleanScene;
