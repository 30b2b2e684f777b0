//! Running frames: pulls, ticks, and all that a running node can do.

mod attachments;
mod borrow;
#[cfg(feature = "checked")]
mod borrow_states;
mod builder;
mod calls;
mod context;
mod data;
mod editing;
mod effects;
mod extension;
mod inputs;
mod notes;
mod part;
mod pulls;
mod stage;
mod steps;
mod stops;
mod ticks;
mod write_access;

pub use borrow::{Borrow, Mut};
pub use builder::Declarations;
pub use builder::NodeBuilder;
pub use context::{Context, Host};
pub use data::Data;
pub(crate) use editing::{Editor, editing_methods};
pub use extension::{Edits, Extension};
pub use inputs::Elapsed;
pub use part::{Declarable, Divisible, Part, PartsRun};
pub(crate) use pulls::{Frame, Watcher};
pub(crate) use stage::Stage;
pub use write_access::WriteAccess;
