//! Nodes that declare parts of a scene, and the constraints that are built on them.

mod access;
mod audit;
mod between_ticks;
mod constraints;
mod determinism;
#[path = "../fixture/mod.rs"]
mod fixture;
mod groups;
mod growth;
mod order;
mod reparenting;
mod rig;
mod rollback;
mod scaling;
mod waking;
