//! The containers that know nothing of graphs.

mod bitset;
mod growth;

mod lists;
mod lock;
mod prefetch;
mod table;

pub use bitset::{BitSet, ones};
pub use growth::reserve_sparingly;

pub(crate) use lists::{Lists, Span};
pub use lock::Lock;
pub(crate) use lock::{Backoff, Signal};
pub use prefetch::prefetch;
pub(crate) use table::Table;
pub use table::Vertex;
