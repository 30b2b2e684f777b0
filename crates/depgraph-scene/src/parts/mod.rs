//! Nodes that declare parts of a scene, and use them in parallel.

mod declare;
mod guard;
mod overlay;

pub use declare::SceneParts;
pub use guard::PartsGuard;
pub(crate) use overlay::Overlay;
