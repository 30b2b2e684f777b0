//! Declaring less than a whole attachment, such as one transform of a scene.

use alloc::{format, string::String};
use core::{cmp::Reverse, fmt, marker::PhantomData};

use super::{Access, Attached, Data, Extension};
use crate::diagnostics::Probe;
use crate::model::{Declared, Label, Mode, Record};
use crate::{Error, ErrorKind, RunId};

/// A member of an attachment's hierarchy, such as a scene node. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Item(#[doc(hidden)] pub u64);

bitflags::bitflags! {
    /// What a declaration covers of an item. None at all means the whole datum.
    #[doc(hidden)]
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Fields: u8 {
        /// The item's own three fields, one bit each.
        const OWN = 0b111;
        /// What follows from the fields of all its ancestors. It is only read.
        const INHERITED = 1 << 3;
        /// The same fields of all its descendants. It is only written.
        const BELOW = 1 << 4;
        /// A read whose item can be replaced, and which the reader itself may not move.
        const SUBJECT = 1 << 5;
    }
}

/// Some of an attachment, for a node to declare. A scene makes them: see its `SceneParts`.
///
/// Nodes that declare parts run after the attachment's early writers and before its late ones,
/// in parallel as far as their parts allow.
pub struct Part<E> {
    attached: Attached<E>,
    item: Item,
    fields: Fields,
    extension: PhantomData<fn() -> E>,
}

impl<E> Part<E> {
    #[doc(hidden)]
    pub fn new(attached: Attached<E>, item: Item, fields: Fields) -> Self {
        Self { attached, item, fields, extension: PhantomData }
    }

    /// To read it, after whatever moves it.
    pub fn read(self) -> Access {
        self.access(Mode::Read)
    }

    /// To write it, and read it too, at priority 0.
    pub fn write(self) -> Access {
        self.write_at(0)
    }

    /// To write it after the writers of lower priority.
    pub fn write_at(self, priority: i32) -> Access {
        self.access(Mode::Write(Reverse(priority)))
    }

    /// To read it inside a loop without waiting for the loop's own writers. A move repeats the loop.
    pub fn feedback(self) -> Access {
        self.access(Mode::Feedback)
    }

    /// To read it as the node's subject, which [`set_subject`](crate::Graph::set_subject) can
    /// replace. It may be null. If the node itself would move it, that is a cycle.
    pub fn subject(self) -> Access {
        Self { fields: self.fields | Fields::SUBJECT, ..self }.read()
    }

    fn access(self, mode: Mode) -> Access {
        Access { data: self.attached.0, item: self.item, fields: self.fields, mode }
    }
}

impl<E> Clone for Part<E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for Part<E> {}

impl<E> fmt::Debug for Part<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Part").field(&self.attached).field(&self.item).field(&self.fields).finish()
    }
}

pub trait Sealed {}

/// What a node can say that it reads or writes: any [`Data`], or a [`Part`].
pub trait Declarable: Sealed {
    #[doc(hidden)]
    fn access(self, to_write: bool) -> Access;
}

impl<D: Data> Sealed for D {}

impl<D: Data> Declarable for D {
    fn access(self, to_write: bool) -> Access {
        if to_write { self.write() } else { self.read() }
    }
}

impl<E> Sealed for Part<E> {}

impl<E> Declarable for Part<E> {
    fn access(self, to_write: bool) -> Access {
        if to_write { self.write() } else { self.read() }
    }
}

/// An [`Extension`] that has [`Part`]s. Only depgraph's own crates implement it.
pub trait Divisible: Extension {
    /// What [`Context::parts`](crate::Context::parts) gives.
    type Parts<'a>;

    #[doc(hidden)]
    fn parts(claims: Claims<'_, Self>) -> Self::Parts<'_>;
}

/// A running node's declarations of parts. While one exists, nothing borrows the extension
/// mutably or through its view: the only other users are other nodes' claims.
#[doc(hidden)]
pub struct Claims<'a, E> {
    pub(super) extension: &'a E,
    /// Sorted by item.
    pub(super) rows: &'a [Declared],
    pub(super) node: &'a Record,
    /// With the worker's index.
    pub(super) audit: Option<(RunId, &'a Probe, usize)>,
}

/// One of a node's [`Claims`].
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Claim<'a>(&'a Declared);

impl<'a, E> Claims<'a, E> {
    #[inline]
    pub fn extension(&self) -> &'a E {
        self.extension
    }

    #[inline]
    pub fn on(&self, item: Item) -> impl Iterator<Item = Claim<'a>> + use<'a, E> {
        let rows = &self.rows[self.rows.partition_point(|row| row.item.0 < item.0)..];
        rows.iter().take_while(move |row| row.item == item).map(Claim)
    }

    pub fn subject(&self) -> Item {
        let row = self.rows.iter().find(|row| row.fields.contains(Fields::SUBJECT));
        row.map(|row| row.item).unwrap_or_default()
    }

    #[inline]
    pub fn run_id(&self) -> Option<RunId> {
        self.audit.map(|audit| audit.0)
    }

    /// `part` is such as "the position of car".
    #[cold]
    pub fn refusal(&self, is_write: bool, part: String) -> Error {
        let (node, verb) = (Label(&self.node.name), if is_write { "writes" } else { "reads" });
        let message = format!("{node} {verb} {part} without declaring it; declare that part too");
        if let (Some((run_id, probe, worker)), Some(row)) = (self.audit, self.rows.first()) {
            probe.note(worker, |notes| notes.refuse(run_id, row.datum, is_write, Some(part)));
        }
        Error::new(ErrorKind::Access, message)
    }
}

impl Claim<'_> {
    #[inline]
    pub fn fields(self) -> Fields {
        self.0.fields
    }

    #[inline]
    pub fn is_write(self) -> bool {
        self.0.mode.is_write()
    }

    /// Notes a write, so that what depends on those fields wakes.
    #[inline]
    pub fn record(self, fields: Fields) {
        self.0.record_fields(fields);
    }
}
