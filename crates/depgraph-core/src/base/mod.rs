//! Handles, errors and the plain values that all the other folders speak in.

mod access;
pub mod capture;
mod edit;
mod error;
mod handle;
mod handle_table;
mod label;
pub(crate) mod panic;
mod run_id;
mod ticks;

pub use access::{Access, External, Item, Mode, Store};
pub use edit::Edit;
pub use error::{Error, ErrorKind};
pub use handle::{AnyAtom, Atom, Attached, Node};
pub use handle_table::{FAILED_HANDLE, Handles, Issuer, handle_index};
pub use label::Label;
pub(crate) use panic::{catch_failure, contain, describe};
pub use run_id::RunId;
pub use ticks::Ticks;
