//! Update scheduling for games: say what depends on what, and each node runs once a frame, in
//! order, and only when needed.
//!
//! The goals, in order: results that do not depend on threads or luck; speed; a small API.
//!
//! ```
//! use depgraph_core::Graph;
//!
//! let mut graph = Graph::new();
//! let (car, view) = (graph.atom("car", 0.0), graph.atom("view", 0.0));
//! graph.node("camera").reads(car).writes(view).on_change().add(move |f| f.set(view, *f.get(car) - 5.0))?;
//! graph.node("drive").writes(car).add(move |f| *f.get_mut(car) += 33.0)?;
//! graph.run()?;
//!
//! assert_eq!(graph.order().to_string(), "0 drive\n1 camera [on change]\n");
//! assert_eq!(graph.get(view)?, &28.0);
//! # Ok::<(), depgraph_core::Error>(())
//! ```
//!
//! Start at [`Graph`]. A running node sees a [`Context`], and a [`JobSystem`] lends threads.
//! [`Graph::set_audit`] finds missing dependencies, and [`Graph::why`] explains a frame.
//!
//! | Feature | Gives |
//! |---|---|
//! | `std` (default) | `Pool`, and containing a node's panic; without it a panic aborts |
//! | `rayon` | `Rayon` |
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod api;
mod base;
mod data;
mod edit;
mod exec;
mod frame;
mod inspect;
mod jobs;
mod order;
mod plan;
mod record;
mod rollback;
mod storage;

pub use api::Graph;
pub use base::{
    Access, AnyAtom, Atom, Attached, Edit, Error, ErrorKind, External, Item, Node, Store, Ticks,
    capture,
};
pub use data::{Events, WakeHandle};
pub use frame::{
    Borrow, Context, Data, Declarable, Declarations, Divisible, Elapsed, Extension, Mut,
    NodeBuilder, Part,
};
pub use inspect::{Finding, Order, Why};
#[cfg(feature = "std")]
pub use jobs::Pool;
#[cfg(feature = "rayon")]
pub use jobs::Rayon;
pub use jobs::{Job, JobSystem};
pub use record::{Datum, Profiler};
pub use rollback::SavedState;

/// What the depgraph crates share. It is no part of the public API.
#[doc(hidden)]
pub mod internal {
    pub use crate::base::{FAILED_HANDLE, Handles, Issuer, Label, Mode, RunId, handle_index};
    pub use crate::data::{
        Attachment, Auditor, Body, InParts, KernelRun, Parts, UserRun, Waker, Wiring, Words,
    };
    pub use crate::edit::Effect;
    pub use crate::exec::Report;
    pub use crate::frame::{Edits, Host, PartsRun, WriteAccess};
    pub use crate::inspect::Language;
    pub use crate::jobs::Workers;
    pub use crate::storage::{
        Backoff, BitSet, Lock, Vertex, copy_into, low_bits, note_acquire, note_release, ones,
        prefetch, reserve_sparingly, set_sanitizer,
    };
}
