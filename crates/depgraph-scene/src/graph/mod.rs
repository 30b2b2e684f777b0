//! A scene inside a graph: guards, the queue, declared parts and the audit.

mod attach;
mod audit;
mod declare;
mod guard;

pub use attach::{SceneGuard, SceneQueue};
pub use declare::SceneParts;
pub use guard::PartsGuard;
