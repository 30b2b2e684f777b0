//! The containers that know nothing of graphs.

mod bitset;
mod copying;
mod growth;

mod lists;
mod lock;
mod prefetch;
mod sanitizer;
mod table;

pub use bitset::{BitSet, low_bits, ones};
pub use growth::reserve_sparingly;

pub(crate) use copying::clone_by_fields;
pub use copying::copy_into;
pub(crate) use lists::{Lists, Span};
pub(crate) use lock::Signal;
pub use lock::{Backoff, Lock};
pub use prefetch::prefetch;
pub(crate) use prefetch::prefetch_bytes;
pub use sanitizer::{note_acquire, note_release, set_sanitizer};
pub(crate) use table::Table;
pub use table::Vertex;
