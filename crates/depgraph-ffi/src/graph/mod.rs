//! Graphs: their nodes, edits, frames, contexts, jobs and inspection.

mod access;
mod attached;
mod audit;
#[cfg(feature = "capture")]
mod capture;
mod context;
pub(crate) mod edit_types;
mod editing;
mod events;
mod frames;
mod history;
mod host;
pub(crate) mod jobs;
mod queueing;
mod rollback;
mod sets;
pub(crate) mod time;

use host::with_running_graph;
pub(crate) use host::{dg_graph, with_busy_graph, with_graph};
