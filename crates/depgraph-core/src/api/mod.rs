//! The graph as users hold it: a thin front for the model and the frame.

mod graph;
mod inspection;
mod rollback;
mod scheduling;

pub use graph::Graph;
