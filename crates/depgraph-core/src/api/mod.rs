//! What users hold and call: thin fronts for the model and the frame.

mod borrow;
mod builder;
mod context;
mod data;
mod edit;
mod editing;
mod extension;
mod graph;
mod handle;
mod inspection;
mod lent;
mod loan;
mod order;
mod part;

pub use borrow::{Borrow, Mut};
pub use builder::NodeBuilder;
pub use context::{Context, Host, Ticks};
pub use data::{Access, Data, External, Store};
pub use edit::Edit;
pub use extension::{Edits, Extension};
pub use graph::Graph;
pub use handle::{AnyAtom, Atom, Attached, Node};
pub use loan::{Stopped, WriteAccess};
pub use order::Order;
pub use part::{Declarable, Divisible, Item, Part, PartsRun};
