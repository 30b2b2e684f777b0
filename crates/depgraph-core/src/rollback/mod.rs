//! Saving a graph with its attachments, and going back to that.
//!
//! A saved state has two parts. The *structure* is what only edits change. It is large, so states with
//! no edit between them share one copy. The rest is a few flat columns, which every save copies.

mod state;
mod structure;

pub use state::SavedState;
