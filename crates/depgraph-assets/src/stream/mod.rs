//! What a running game has in memory, and what it must load, reload and unload next.
//!
//! The [`catalog`] says what each id means. The [`schedule`] orders the loads that handles wait for, and the
//! [`keeper`] counts who needs what, and unloads the rest. Both work on [`groups`], so that a cycle is one
//! thing to them. A mount or a new variant makes all three anew from the handles and the [`memory`].

mod catalog;
mod counts;
mod groups;
mod handle;
mod keeper;
mod lists;
mod loader;
mod memory;
mod questions;
mod requests;
mod schedule;
mod streaming;
mod task;
mod worklist;

pub use handle::{Finisher, Handle};
pub use loader::Loader;
pub use questions::{Holder, LoadState, Progress};
pub use task::{Task, TaskKind, Ticket};
