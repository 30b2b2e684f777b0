//! The ids and statuses that every export uses.

mod ids;
mod status;

pub(crate) use ids::*;
pub(crate) use status::*;
