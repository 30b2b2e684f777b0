//! The C ABI of depgraph. `include/depgraph.h` is generated from this crate and is its manual.
//!
//! It has no logic of its own. All the following of pointers is in `boundary`.
// Every export is `no_mangle`, and the header states the safety rules once for all of them.
#![allow(unsafe_code, clippy::missing_safety_doc, non_camel_case_types)]
// An export is one call, whose `()` becomes `DG_OK`.
#![allow(clippy::unit_arg)]

mod access;
mod allocator;
#[cfg(feature = "assets")]
mod assets;
mod audit;
mod boundary;
#[cfg(feature = "capture")]
mod capture;
mod constraint;
mod context;
mod drawable;
mod edit_types;
mod editing;
mod export;
mod geometry;
mod graph;
mod grid;
mod history;
mod jobs;
#[cfg(feature = "gltf")]
mod model;
mod parts;
mod queueing;
mod scene;
mod scene_queue;
mod state;
mod status;
mod transforms;
mod types;
mod view;
