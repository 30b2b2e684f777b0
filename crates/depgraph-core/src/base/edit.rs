//! Edits as values, for batches.

use core::time::Duration;

use super::{Access, AnyAtom, Item, Node};

/// One step of a batch for [`Graph::apply`](crate::Graph::apply). Each is the method of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edit {
    /// The first node runs after the second.
    Depend(Node, Node),
    /// Drops one [`Depend`](Self::Depend).
    Undepend(Node, Node),
    /// A change of the second node repeats the loop and wakes the first.
    DependFeedback(Node, Node),
    /// Drops one [`DependFeedback`](Self::DependFeedback).
    UndependFeedback(Node, Node),
    /// Replaces the node's framecaller.
    SetCaller(Node, Option<Node>),
    /// Adds a declaration.
    Declare(Node, Access),
    /// Drops one declaration.
    Undeclare(Node, Access),
    /// Replaces the node's subject.
    SetSubject(Node, Item),
    /// Moves the first node into the second, a group, or adds it to a set.
    Join(Node, Node),
    /// Takes the first node out of the second, a set.
    Leave(Node, Node),
    /// Gives an atom to a set.
    JoinAtom(AnyAtom, Node),
    /// Turns a set on or off.
    Switch(Node, bool),
    /// Removes a node, or a group with its members.
    Remove(Node),
    /// Removes an atom.
    RemoveAtom(AnyAtom),
    /// Makes the node due.
    MarkDirty(Node),
    /// Adds a lock.
    Lock(Node),
    /// Drops a lock.
    Unlock(Node),
    /// Adds time to a fixed step.
    Advance(Node, Duration),
    /// Asks a fixed step for extra ticks.
    Replay(Node, u32),
}

impl Edit {
    /// The handle of what it changes, and of what else it names (or zero).
    pub(crate) fn handles(self) -> (u64, u64) {
        match self {
            Self::Depend(node, other)
            | Self::Undepend(node, other)
            | Self::DependFeedback(node, other)
            | Self::UndependFeedback(node, other)
            | Self::Leave(node, other)
            | Self::Join(node, other) => (node.0, other.0),
            Self::JoinAtom(atom, set) => (atom.0, set.0),
            Self::SetCaller(node, caller) => (node.0, caller.unwrap_or_default().0),
            Self::Declare(node, access) | Self::Undeclare(node, access) => (node.0, access.data),
            Self::SetSubject(node, _) => (node.0, node.0),
            Self::RemoveAtom(atom) => (atom.0, 0),
            Self::Remove(node)
            | Self::MarkDirty(node)
            | Self::Lock(node)
            | Self::Unlock(node)
            | Self::Switch(node, _)
            | Self::Advance(node, _)
            | Self::Replay(node, _) => (node.0, 0),
        }
    }

    /// Whether it changes only what is due, and leaves the layout alone.
    pub(crate) fn is_mark(self) -> bool {
        matches!(
            self,
            Self::MarkDirty(_)
                | Self::Lock(_)
                | Self::Unlock(_)
                | Self::Switch(..)
                | Self::Advance(..)
                | Self::Replay(..)
        )
    }
}
