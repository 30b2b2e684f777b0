//! The containers and the file writing that the depgraph crates share. Not part of the public API.

mod bitset;
#[cfg(feature = "std")]
mod file;
mod growth;
mod handles;
mod lists;
mod lock;
mod prefetch;
mod table;

pub use bitset::{BitSet, ones};
#[cfg(feature = "std")]
pub use file::write_file;
pub use growth::reserve_sparingly;
pub use handles::{Handles, Issuer, handle_index};
pub(crate) use lists::{Lists, Span};
pub use lock::Lock;
pub(crate) use lock::{Backoff, Signal};
pub use prefetch::prefetch;
pub(crate) use table::{Table, Vertex};
