//! Questions that follow edges. None recurses, and all end on cycles.

mod cycles;
mod describe;
mod packages;
mod patch;
mod preload;
mod reach;
mod resolve;
mod shared;

pub(crate) use cycles::components;
pub use packages::{Package, Plan, Planned};
pub use patch::{Change, Patch};
pub use reach::Reach;
pub use resolve::Entry;
pub(crate) use resolve::Offers;
pub use shared::Overlap;
