//! What the engine is to do.

use std::fmt;

use super::catalog::{Catalog, Slot};

/// The kinds of [`Task`]. The first three must each be [finished](crate::Loader::finish).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TaskKind {
    /// Read the file. All that it needs is in memory, apart from the others of its own cycle.
    Load,
    /// Read the file, and replace the copy in memory. If that fails, keep the old copy.
    Reload,
    /// Its file is the same, but what it needs has been reloaded, added or dropped.
    Relink,
    /// Nobody waits for the task with this ticket any more. It may be finished with any error.
    Cancel,
    /// Free it. Nothing in memory needs it, apart from the others of its own cycle.
    Unload,
}

/// Names a task until that is finished.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ticket(#[doc(hidden)] pub u64);

/// One thing for the engine to do, from [`Loader::poll`](crate::Loader::poll).
#[derive(Clone, Copy)]
pub struct Task<'a> {
    /// What to do.
    pub kind: TaskKind,
    /// What to finish it with.
    pub ticket: Ticket,
    pub(super) slot: Slot,
    pub(super) catalog: &'a Catalog,
}

impl<'a> Task<'a> {
    /// The name by which the game asks for the asset.
    pub fn id(&self) -> &'a str {
        self.catalog.id(self.slot)
    }

    /// A small number that is this id's for as long as the loader lives, for tables of one's own.
    pub fn index(&self) -> usize {
        self.slot as usize
    }

    /// The file to read. It is empty for an asset that is no longer in any mounted package.
    pub fn file(&self) -> &'a str {
        self.catalog.file(self.slot).unwrap_or_default().1
    }

    /// The name under which the file's package is mounted.
    pub fn package(&self) -> &'a str {
        self.catalog.file(self.slot).unwrap_or_default().0
    }

    /// The size of the file.
    #[inline]
    pub fn bytes(&self) -> u64 {
        self.catalog.definition(self.slot).version.bytes
    }
}

impl fmt::Debug for Task<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {}", self.kind, self.id())
    }
}
