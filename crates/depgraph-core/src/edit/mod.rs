//! Changing a graph, and lowering what users add to vertices and edges.
//!
//! Every edit is a transaction: it is staged unchecked, the order is resolved once, and then it is
//! committed or rolled back.

mod atoms;
mod creation;
mod cycle;
mod deaths;
mod declarations;
mod edits;
mod groups;
mod model;
mod needs;
mod phases;
mod queue;
mod requests;
mod sets;
mod time;
mod transaction;
#[cfg(feature = "checked")]
mod validate;
mod wiring;

pub(crate) use atoms::BEFORE;
pub(crate) use creation::Extras;
pub(crate) use creation::{Creation, Kernel, New, NewNode};
pub(crate) use deaths::Deaths;
pub(crate) use model::Model;
pub(crate) use queue::{EditQueue, ExtensionEdit, QueuedEdit, Request};
pub use queue::{EditSender, Effect, Lent, Stopped};
pub(crate) use sets::OF_SET;
pub(crate) use transaction::{Op, Transaction};
pub(crate) use wiring::PART;
