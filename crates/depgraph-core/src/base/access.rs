//! What a node declares of an atom, an attachment or a part.

use core::cmp::Reverse;

/// One declaration: a node's way of using an atom, an attachment or a part. They are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub(crate) data: u64,
    #[doc(hidden)]
    pub item: Item,
    /// What it covers of the item. Zero means the whole datum.
    #[doc(hidden)]
    pub fields: u8,
    #[doc(hidden)]
    pub mode: Mode,
}

impl Access {
    pub(crate) fn whole(data: u64, mode: Mode) -> Self {
        Self { data, item: Item(0), fields: 0, mode }
    }
}

/// The value of an atom that only names data which the engine keeps itself.
///
/// A writer that ran has stored to it and changed it, unless it says otherwise with
/// [`Context::report`](crate::Context::report) or [`unchanged`](crate::Context::unchanged).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct External;

/// What a writer did to an atom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Store {
    /// Nothing.
    Untouched,
    /// It stored the value that was there: later writers are due, but readers do not wake.
    Same,
    /// It stored another value: later writers are due, and readers wake.
    Changed,
}

/// How a node uses what it declares, from the strongest use to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    /// As a writer with this priority.
    Write(Reverse<i32>),
    /// As one of the senders of events, which are in no order among themselves.
    Send,
    /// After all its writers.
    Read,
    /// As a read that the node has asked for while it ran.
    Need,
    /// As a read of a part whose item can be replaced, and which the reader itself may not move.
    Subject,
    /// Inside a loop, without waiting for the loop's own writers.
    Feedback,
    /// Before all its writers.
    Before,
}

impl Mode {
    pub(crate) const EARLY: Self = Self::Write(Reverse(0));
    pub(crate) const LATE: Self = Self::Write(Reverse(1));

    /// Whether the graph must look at the declaration after each run.
    pub(crate) fn is_watched(self) -> bool {
        matches!(self, Self::Write(_) | Self::Send | Self::Need)
    }

    /// Whether it is a write.
    #[inline]
    pub fn is_write(self) -> bool {
        matches!(self, Self::Write(_))
    }
}

/// A member of an attachment, such as a scene node. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Item(#[doc(hidden)] pub u64);
