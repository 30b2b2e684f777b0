//! Handles: 64 bits, generational, and tagged with their graph.

use core::{fmt, hash::Hash, hash::Hasher, marker::PhantomData};

/// A node or a group. Once it is removed, or in another graph, using the handle is an error.
///
/// Handles have no order, because their bits can depend on thread timing. The default is null.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Node(pub(crate) u64);

/// A named piece of data of type `T`, whose writers run before its readers.
pub struct Atom<T>(pub(crate) u64, PhantomData<fn() -> T>);

/// An [`Atom`] of any type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AnyAtom(pub(crate) u64);

/// An [`Extension`](crate::Extension), such as a scene, that a graph owns.
pub struct Attached<E>(pub(crate) u64, PhantomData<fn() -> E>);

impl Node {
    /// The handle as an integer; zero for null.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The handle that [`to_bits`](Self::to_bits) gave. Other bits fail when they are used.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Node({:#x})", self.0)
    }
}

impl<T> From<Atom<T>> for AnyAtom {
    fn from(atom: Atom<T>) -> Self {
        Self(atom.0)
    }
}

// Deriving these would demand the same of `T`.
macro_rules! typed_handle {
    ($name:ident) => {
        impl<T> $name<T> {
            /// The handle as an integer; zero for null.
            pub const fn to_bits(self) -> u64 {
                self.0
            }

            /// The handle that [`to_bits`](Self::to_bits) gave. Other bits, or another type, fail
            /// when they are used.
            pub const fn from_bits(bits: u64) -> Self {
                Self(bits, PhantomData)
            }
        }

        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> PartialEq for $name<T> {
            fn eq(&self, other: &Self) -> bool {
                self.0 == other.0
            }
        }

        impl<T> Eq for $name<T> {}

        impl<T> Hash for $name<T> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.0.hash(state);
            }
        }

        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({:#x})", stringify!($name), self.0)
            }
        }
    };
}

typed_handle!(Atom);
typed_handle!(Attached);
