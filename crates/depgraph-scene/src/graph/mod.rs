//! A scene inside a graph: its guards, and the tables of who declares which part.

mod anchors;
mod attach;
mod audit;
mod declare;
mod followers;
mod guard;
mod journal;
mod kernels;
mod queue;
mod reads;
mod rows;
mod saving;
mod scene_guard;
mod shared_scene;
mod sites;
mod tables;
mod users;
#[cfg(feature = "checked")]
mod validate;
mod wake_lists;
mod waking;
mod worlds;

pub use declare::SceneParts;
pub(crate) use declare::part;
pub use guard::PartsGuard;
pub(crate) use kernels::{Ends, Kernel, Kernels, NewKernel};
pub use queue::SceneQueue;
pub use scene_guard::SceneGuard;
use shared_scene::SharedScene;
use tables::Tables;
pub(crate) use worlds::Worlds;
