//! A scene inside a graph: its guards, and the tables of who declares which part.

mod anchors;
mod attach;
mod audit;
mod declare;
mod guard;
mod journal;
mod kernels;
mod reads;
mod rows;
mod shared_scene;
mod sites;
mod tables;
mod users;
#[cfg(feature = "checked")]
mod validate;
mod wake_lists;
mod waking;

pub use attach::{SceneGuard, SceneQueue};
pub use declare::SceneParts;
pub(crate) use declare::part;
pub use guard::PartsGuard;
pub(crate) use kernels::{Ends, Kernel, Kernels, NewKernel};
use shared_scene::SharedScene;
use tables::Tables;
