//! The handle of a scene node.

use core::fmt;

/// A node of a [`Scene`](crate::Scene). Once it is despawned, or in another scene, using the handle is an error.
///
/// The default is null.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct SceneNode(u64);

impl SceneNode {
    /// The handle as an integer; zero for null.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The handle that [`to_bits`](Self::to_bits) gave. Other bits fail when they are used.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// Small, and unique among the living nodes.
    #[inline]
    pub(crate) fn index(self) -> usize {
        depgraph_core::internal::handle_index(self.0)
    }
}

impl fmt::Debug for SceneNode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SceneNode({:#x})", self.0)
    }
}
