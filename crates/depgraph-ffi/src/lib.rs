//! The C ABI of depgraph. `include/depgraph.h` is generated from this crate and is its manual.
//!
//! It has no logic of its own. Each folder uses only those before it: `types`, `boundary`,
//! `graph`, `scene`, `grid` and `assets`.
// Every export is `no_mangle`, and the header states the safety rules once for all of them.
#![allow(unsafe_code, clippy::missing_safety_doc, non_camel_case_types)]
// An export is one call, whose `()` becomes `DG_OK`.
#![allow(clippy::unit_arg)]

#[cfg(feature = "assets")]
mod assets;
mod boundary;
mod graph;
mod grid;
mod scene;
mod types;
