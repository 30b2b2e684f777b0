//! What a read or a write covers of a scene node.

use crate::kernel::Local;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
    pub(crate) struct Fields: u8 {
        const TRANSLATION = 1;
        const ROTATION = 1 << 1;
        const SCALE = 1 << 2;
        /// What follows from the locals of all its ancestors. It is only read.
        const INHERITED = 1 << 3;
        /// The same fields of all its descendants. It is only written.
        const BELOW = 1 << 4;
    }
}

impl Fields {
    /// The whole local.
    pub const OWN: Self = Self::TRANSLATION.union(Self::ROTATION).union(Self::SCALE);
    pub const POSITION: Self = Self::INHERITED.union(Self::TRANSLATION);
    pub const ORIENTATION: Self = Self::INHERITED.union(Self::ROTATION).union(Self::SCALE);
    pub const WORLD: Self = Self::INHERITED.union(Self::OWN);

    /// A local with these fields of the first, and the rest of the second.
    #[inline]
    pub fn choose(self, chosen: &Local, rest: &Local) -> Local {
        let of = |field| if self.contains(field) { chosen } else { rest };
        Local {
            rotation: of(Self::ROTATION).rotation,
            translation: of(Self::TRANSLATION).translation,
            scale: of(Self::SCALE).scale,
        }
    }

    /// The fields in which two locals differ.
    #[inline]
    pub fn differing(a: &Local, b: &Local) -> Self {
        let fields = [
            (Self::TRANSLATION, a.translation != b.translation),
            (Self::ROTATION, a.rotation != b.rotation),
            (Self::SCALE, a.scale != b.scale),
        ];
        fields.into_iter().filter_map(|(field, differs)| differs.then_some(field)).collect()
    }
}
