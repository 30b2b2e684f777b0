//! The graph as users hold it: a thin front for the model and the frame.

mod graph;
mod inspection;

pub use graph::Graph;
