//! What an edge carries, and how one end of it is stored.

use crate::storage::Vertex;

bitflags::bitflags! {
    /// What an edge carries, and who made it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub(crate) struct Kind: u8 {
        const ORDER = 1;
        const CHANGE = 1 << 1;
        const FAILURE = 1 << 2;
        /// Inside a loop it gives no order, and a change across it repeats the loop.
        const FEEDBACK = 1 << 3;
        /// From a framecaller.
        const CALLER = 1 << 4;
        /// Lowered from a declaration.
        const DATA = 1 << 5;
        /// Its ends are in different groups, so a lifted edge carries its order.
        const CROSSING = 1 << 6;
        /// Stands for all the crossing edges between two siblings.
        const LIFTED = 1 << 7;

        const DEPEND = Self::ORDER.bits() | Self::CHANGE.bits() | Self::FAILURE.bits();
    }
}

/// One end of an edge: the other vertex in 25 bits, and the kind in 7.
///
/// A lifted edge always orders and a crossing one never does, so those two share a bit.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link(pub(super) u32);

impl Link {
    pub(super) const MAX_VERTICES: usize = 1 << 25;

    #[inline]
    pub(super) fn new(other: Vertex, kind: Kind) -> Self {
        let bits = u32::from(kind.bits());
        let link = Self(other.0 << 7 | bits & 0x7f | bits >> 7 << 6);
        debug_assert!(link.other() == other && link.kind() == kind);
        link
    }

    #[inline]
    pub fn other(self) -> Vertex {
        Vertex(self.0 >> 7)
    }

    #[inline]
    pub fn kind(self) -> Kind {
        let lifted = self.0 >> 6 & self.0 & 1;
        Kind::from_bits_retain((self.0 & 0x7f ^ (lifted * 0xc0)) as u8)
    }

    #[inline]
    pub fn carries(self, kind: Kind) -> bool {
        self.kind().contains(kind)
    }
}

/// Which way to follow edges.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Way {
    Forward,
    Backward,
}

impl Way {
    /// Turns a level into one that grows along this way, and back.
    #[inline]
    pub(super) fn orient(self, level: i32) -> i32 {
        if self == Self::Forward { level } else { -level }
    }
}
