//! The C ABI of depgraph. `include/depgraph.h` is generated from this crate and is its manual.
//!
//! It has no logic of its own. All the following of pointers is in `boundary`.
// Every export is `no_mangle`, and the header states the safety rules once for all of them.
#![allow(unsafe_code, clippy::missing_safety_doc, non_camel_case_types)]
// An export is one call, whose `()` becomes `DG_OK`.
#![allow(clippy::unit_arg)]

mod boundary;

// In the order of the header.

mod status;
mod types;

mod graph;

mod access;
mod edit_types;
mod editing;

mod context;

mod queueing;

mod scene_queue;

mod jobs;

mod scene;

mod transforms;

mod export;

mod parts;

mod constraint;

mod state;

mod geometry;
mod grid;

mod drawable;
mod view;

#[cfg(feature = "gltf")]
mod model;

mod audit;

mod history;

#[cfg(feature = "capture")]
mod capture;

#[cfg(feature = "assets")]
mod assets;

mod allocator;
