//! Deciding what may run now. It knows neither atoms nor scenes, and starts no thread.
//!
//! A [`Sweep`] is a state machine: workers take a [`Batch`] from it, run that, and hand it back.
//! One worker or many, it is the same machine.

mod batch;
mod cost;
mod loops;
mod runs;
mod singles;
mod sweep;
mod window;

pub use batch::Report;
pub(crate) use batch::{Batch, Outcome, Runner};
pub(crate) use cost::is_costly;
pub(crate) use sweep::{Observer, Sweep};
