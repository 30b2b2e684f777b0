//! A game's dependency database: what to load, what to ship and what is dead.
//!
//! The goals, in order: never leave out a file that is needed; open at once; say why.
//!
//! ```
//! use depgraph_assets::{DatabaseBuilder, EdgeKind, Package, Variant};
//!
//! let mut builder = DatabaseBuilder::new();
//! for (id, bytes) in [("chest", 10), ("mesh", 900), ("loot", 20), ("sword", 700)] {
//!     builder.asset(id).bytes(bytes);
//! }
//! builder.edge("chest", "mesh", EdgeKind::Hard);
//! builder.edge("chest", "loot", EdgeKind::Hard);
//! builder.edge("loot", "sword", EdgeKind::Soft);
//! let database = builder.build()?;
//!
//! let load = database.preload("chest", &Variant::new())?;
//! assert_eq!(load.iter().map(|entry| entry.id).collect::<Vec<_>>(), ["loot", "mesh", "chest"]);
//!
//! let plan = database.plan(&[Package::new("game").root("chest")])?;
//! assert_eq!(plan.packages[0].files.len(), 4);
//! # Ok::<(), depgraph_assets::Error>(())
//! ```
//!
//! A [`DatabaseBuilder`] makes a [`Database`] from an engine's own data, and `depgraph scan` from a
//! project's files. A [`Loader`] tells a running game what to load, reload and unload.

mod builder;
mod content;
mod database;
mod edge;
mod error;
mod format;
mod hash;
mod pattern;
mod query;
mod stream;
mod variant;

pub use builder::{AssetBuilder, DatabaseBuilder, EdgeBuilder};
pub use database::{Asset, Database};
pub use edge::{Edge, EdgeKind};
pub use error::{Error, ErrorKind};
pub use pattern::Pattern;
pub use query::{Change, Entry, Overlap, Package, Patch, Plan, Planned, Reach};
pub use stream::{Finisher, Handle, Holder, LoadState, Loader, Progress, Task, TaskKind, Ticket};
pub use variant::Variant;
