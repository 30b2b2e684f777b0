//! The containers that the depgraph crates share. Not part of the public API.

mod bitset;
mod growth;
mod handles;
mod lists;
mod lock;
mod prefetch;
mod table;

pub use bitset::{BitSet, ones};
pub use growth::reserve_sparingly;
pub use handles::{Handles, Issuer, handle_index};
pub(crate) use lists::{Lists, Span};
pub use lock::Lock;
pub(crate) use lock::{Backoff, Signal};
pub use prefetch::prefetch;
pub(crate) use table::Table;
pub use table::Vertex;
