//! Declaring less than a whole attachment, such as one transform of a scene.

use alloc::{boxed::Box, format, string::String};
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};
use core::{any::Any, cmp::Reverse, fmt, marker::PhantomData};

use super::{Data, Extension, Stage};
use crate::base::{Access, Attached, Error, ErrorKind, Item, Label, Mode, RunId};
use crate::data::{InParts, Parts};
use crate::edit::Request;
use crate::exec::Report;

use crate::plan::Group;
use crate::storage::Vertex;

/// Some of an attachment, for a node to declare. A scene makes them: see its `SceneParts`.
///
/// Nodes that declare parts run after the attachment's early writers and before its late ones,
/// in parallel as far as their parts allow.
pub struct Part<E>(Access, PhantomData<fn() -> E>);

impl<E> Part<E> {
    /// Only the attachment knows what `fields` means. It is not zero.
    #[doc(hidden)]
    pub fn new(attached: Attached<E>, item: Item, fields: u8) -> Self {
        Self(Access { data: attached.0, item, fields, mode: Mode::Read }, PhantomData)
    }

    /// To read it, after whatever moves it.
    pub fn read(self) -> Access {
        self.0
    }

    /// To write it, and read it too, at priority 0.
    pub fn write(self) -> Access {
        self.write_at(0)
    }

    /// To write it after the writers of lower priority.
    pub fn write_at(self, priority: i32) -> Access {
        Access { mode: Mode::Write(Reverse(priority)), ..self.0 }
    }

    /// To read it inside a loop without waiting for the loop's own writers. A move repeats the loop.
    pub fn feedback(self) -> Access {
        Access { mode: Mode::Feedback, ..self.0 }
    }

    /// To read it as the node's subject, which [`set_subject`](crate::Graph::set_subject) can
    /// replace. It may be null. If the node itself would move it, that is a cycle.
    pub fn subject(self) -> Access {
        Access { mode: Mode::Subject, ..self.0 }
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
        f.debug_tuple("Part").field(&self.0).finish()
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

    /// `None` if the tables are of another type.
    #[doc(hidden)]
    fn parts<'a>(
        value: InParts<'a, Self>,
        tables: &'a dyn Parts,
        run: PartsRun<'a>,
    ) -> Option<Self::Parts<'a>>;
}

/// One run of a node that has declared parts.
pub struct PartsRun<'a> {
    /// The node's number in the attachment's tables.
    pub user: u32,
    /// Only under the audit.
    pub run_id: Option<RunId>,
    pub(super) node: Vertex,
    pub(super) attachment: Vertex,
    pub(super) worker: usize,
    pub(super) report: &'a AtomicU8,
    pub(super) stage: &'a Stage<'a>,
}

impl PartsRun<'_> {
    /// Asks for [`Parts::ran`] to be called after this run.
    #[inline]
    pub fn may_wake(&self) {
        // Pieces that do this at once all store the same value.
        self.report.store(self.report.load(Relaxed) | Report::MAY_WAKE.bits(), Relaxed);
    }

    /// Whether the node is a member of a fixed step.
    #[inline]
    pub fn is_in_step(&self) -> bool {
        self.stage.group != Group::ROOT
    }

    /// Whether the node has queued an edit that its writes must not overtake.
    #[inline]
    pub fn has_queued(&self) -> bool {
        self.report.load(Relaxed) & Report::QUEUED.bits() != 0
    }

    /// For such a write. `rewrite` is called with `false` to take it back before the queued edits, and
    /// with `true` to make it again after those that came before it.
    pub fn queue_rewrite(&self, rewrite: impl FnMut(&mut dyn Any, bool) + Send + 'static) {
        let handle = self.stage.catalog.records[self.attachment].handle;
        self.stage.sender(self.node).post(Request::Rewrite(handle, Box::new(rewrite)));
    }

    /// The error for a part that the node has not declared, which the frame reports too. `words` are
    /// such as "the position of car".
    #[cold]
    pub fn refusal(&self, is_write: bool, part: (Item, u8), words: String) -> Error {
        let (node, verb) = (
            Label(&self.stage.catalog.records[self.node].name),
            if is_write { "writes" } else { "reads" },
        );
        let message = format!("{node} {verb} {words} without declaring it; declare that part too");
        if let Some(run_id) = self.run_id {
            self.stage.probe.note(self.worker, |notes| {
                notes.refuse(run_id, self.attachment, is_write, Some((part, words)))
            });
        }
        let error = Error::new(ErrorKind::Access, message);
        self.stage.report_refusal(self.node, self.report, &error);
        error
    }
}
