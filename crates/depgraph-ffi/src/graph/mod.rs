//! Graphs: their nodes, edits, frames, contexts, jobs and inspection.

mod access;
mod attached;
mod audit;
#[cfg(feature = "capture")]
mod capture;
mod context;
pub(crate) mod edit_types;
mod editing;
mod frames;
mod history;
pub(crate) mod jobs;
mod queueing;

pub(crate) use frames::{dg_graph, with_graph};
