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
pub mod capture;
mod diagnostics;
mod error;
mod exec;
mod frame;
mod jobs;
mod model;
mod order;
mod panic;
mod plan;
#[doc(hidden)]
pub mod storage;

pub use api::{
    Access, AnyAtom, Atom, Attached, Borrow, Context, Data, Declarable, Divisible, Edit, Extension,
    External, Graph, Item, Mut, Node, NodeBuilder, Order, Part, Store, Ticks,
};
pub use diagnostics::{Datum, Finding, Profiler, Why};
pub use error::{Error, ErrorKind};
#[cfg(feature = "std")]
pub use jobs::Pool;
#[cfg(feature = "rayon")]
pub use jobs::Rayon;
pub use jobs::{Job, JobSystem};

/// What the depgraph crates share. It is no part of the public API.
#[doc(hidden)]
pub mod internal {
    pub use crate::api::{Edits, Host, PartsRun, WriteAccess};
    pub use crate::diagnostics::{Auditor, RunId, Words};
    pub use crate::exec::Report;
    pub use crate::jobs::Workers;
    pub use crate::model::{
        Attachment, Body, InParts, KernelRun, Label, Mode, Parts, UserRun, Waker, Wiring,
    };
    pub use crate::storage::Vertex;
}

pub(crate) use {
    diagnostics::{Auditor, RunId},
    jobs::Workers,
};
