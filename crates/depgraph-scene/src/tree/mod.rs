//! Which nodes there are, in which slots, and who is whose parent.

mod bits;
mod hierarchy;
mod holes;
mod links;
mod node;
mod order;
mod skipped;
mod template;
#[cfg(feature = "checked")]
mod validate;

pub(crate) use hierarchy::Hierarchy;
pub(crate) use links::{TOP, Tree, make_room, prefetch_all};
pub use node::SceneNode;
pub(crate) use order::{CHUNK, LAST_PASS};
pub(crate) use skipped::Skipped;
pub use template::{Template, TemplateError};
