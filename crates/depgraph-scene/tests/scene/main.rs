//! The scene's rules, alone and attached to a graph, through the public API.

mod attached;
mod bulk_parallel;
mod cases;
mod determinism;
#[path = "../fixture/mod.rs"]
mod fixture;
mod large;
mod model;
mod queued;
