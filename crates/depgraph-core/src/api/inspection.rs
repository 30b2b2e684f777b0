//! The graph's and the context's calls for finding out what frames do.

use alloc::boxed::Box;

use super::{Context, Graph, Node};
use crate::Error;
use crate::capture::Capture;
use crate::diagnostics::{Datum, Finding, Key, Profiler, Why};
use crate::order::Random;

impl Graph {
    /// Holds each frame's real reads and writes against the declared order. Turning it on forgets
    /// the earlier [`findings`](Self::findings).
    ///
    /// It sees attachments, refused accesses, and what nodes tell [`Context::note_read`] and
    /// [`Context::note_write`].
    pub fn set_audit(&mut self, is_on: bool) -> Result<(), Error> {
        self.frame.forbid("turn the audit on or off")?;
        self.frame.diagnostics.records.audit.set(is_on);
        self.frame.diagnostics.configure(&mut self.model);
        Ok(())
    }

    /// What the audit has found, each once, in the order of finding.
    pub fn findings(&self) -> &[Finding] {
        &self.frame.diagnostics.records.audit.findings.list
    }

    /// Keeps this many of the last frames, for [`why`](Self::why) and [`capture`](Self::capture).
    /// With 0, the default, nothing is recorded. A run takes 56 bytes.
    pub fn set_history(&mut self, frames: usize) -> Result<(), Error> {
        self.frame.forbid("change the history")?;
        self.frame.diagnostics.records.history.set_limit(frames);
        self.frame.diagnostics.configure(&mut self.model);
        Ok(())
    }

    /// Why a node ran in the last frame, or why it did not. It needs a history.
    pub fn why(&self, node: Node) -> Result<Why, Error> {
        self.frame.diagnostics.records.why(&self.model, self.model.node(node)?)
    }

    /// Why `node` comes after `other`: one of the shortest chains. If it need not, the chain is empty.
    pub fn why_after(&self, node: Node, other: Node) -> Result<Why, Error> {
        Ok(self.model.why_after(self.model.node(node)?, self.model.node(other)?))
    }

    /// The graph, the frames of its history and the audit's findings, as plain data.
    pub fn capture(&self) -> Capture {
        self.frame.diagnostics.records.capture(&self.model, self.workers())
    }

    /// With a seed, gives each frame another valid order, to shake out luck in tests. The same seed
    /// and edits give the same orders. With `None`, the order is canonical again.
    ///
    /// Members of a loop keep their order. Each frame then costs a pass over the graph, and
    /// allocates; cheap nodes run one at a time.
    pub fn set_shuffle(&mut self, seed: Option<u64>) -> Result<(), Error> {
        self.frame.forbid("change the shuffle")?;
        if core::mem::replace(&mut self.frame.diagnostics.shuffle, seed.map(Random)).is_some() {
            self.model.schedule.compact();
        }
        Ok(())
    }

    /// Tells the engine's own profiler of each run, or with `None` no longer.
    pub fn set_profiler(&mut self, profiler: Option<Box<dyn Profiler>>) -> Result<(), Error> {
        self.frame.forbid("change the profiler")?;
        self.frame.diagnostics.probe.profiler = profiler;
        Ok(())
    }
}

impl Context<'_> {
    /// Tells the audit that this node reads data which the engine keeps. With the audit off it does
    /// nothing. It needs no declaration: finding those that are missing is the point.
    #[inline]
    pub fn note_read<'a>(&self, datum: impl Into<Datum<'a>>) {
        self.note(datum.into(), false);
    }

    /// The same for a write. It wakes nobody.
    #[inline]
    pub fn note_write<'a>(&self, datum: impl Into<Datum<'a>>) {
        self.note(datum.into(), true);
    }

    /// Whether the audit is on, for when a note takes work to prepare.
    #[inline]
    pub fn is_audited(&self) -> bool {
        self.run_id.is_some()
    }

    #[inline]
    fn note(&self, datum: Datum<'_>, is_write: bool) {
        let Some(run_id) = self.run_id else { return };
        let row = match datum.key {
            Key::Atom(handle) => self.stage.catalog.records[run_id.vertex].declaration(handle),
            Key::Field(_) => None,
        };
        let is_declared = row.is_some_and(|row| !is_write || row.mode.is_write());
        self.stage
            .probe
            .note(self.worker(), |notes| notes.add(run_id, datum, is_write, is_declared));
    }

    /// Tells the audit of an access to an atom or attachment that was refused.
    #[doc(hidden)]
    #[cold]
    pub fn note_refusal(&self, data: u64, is_write: bool) {
        if let (Some(run_id), Ok(datum)) = (self.run_id, self.stage.catalog.datum(data)) {
            self.stage
                .probe
                .note(self.worker(), |notes| notes.refuse(run_id, datum, is_write, None));
        }
    }
}
