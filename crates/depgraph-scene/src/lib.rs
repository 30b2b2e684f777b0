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
//! write it and a [`CleanScene`] to read it, or declare [`SceneParts`] and run in parallel. The
//! constraints [`Follow`], [`LookAt`] and [`CopyFrom`] are such nodes. A [`View`] gives a draw list.
//!
//! | Feature | Gives |
//! |---|---|
//! | `std` (default) | choosing the [`InstructionSet`] at run time, not at build time |
//! | `mint` | `into()` between its vectors, quaternions and matrices and those of mint |
//! | `gltf` | the `gltf` module: hierarchies and node animations from `.gltf` and `.glb` |
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod constraint;
mod drawing;
mod extras;
#[cfg(feature = "gltf")]
pub mod gltf;
mod graph;
mod grid;
mod kernel;
mod math;
mod scene;
mod transforms;
mod tree;

pub use constraint::{CopyFrom, Follow, LookAt};
pub use depgraph_core::{Error, ErrorKind};
pub use drawing::{Draw, Representation, View, ViewedScene, Viewer};
pub use extras::{Overrides, State, Visibility};
pub use glam;
pub use graph::{PartsGuard, SceneGuard, SceneParts, SceneQueue};
pub use grid::{Adjacency, Cells, Grid, GridPlane};
pub use kernel::InstructionSet;
pub use math::{Aabb, Depth, Frustum, Transform};
pub use scene::{CleanScene, Keep, Scene, Structure};
pub use transforms::{Changes, Tracker};
pub use tree::{SceneNode, Template, TemplateError};
