//! Questions that follow edges. None recurses, and all end on cycles.

mod cycles;
mod packages;
mod patch;
mod preload;
mod reach;
mod resolve;
mod shared;

pub use packages::{Package, Plan, Planned};
pub use patch::{Change, Patch};
pub use reach::Reach;
pub use resolve::Entry;
pub use shared::Overlap;
