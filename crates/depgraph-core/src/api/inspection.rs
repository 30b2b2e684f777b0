//! The graph's calls for finding out what frames do.

use alloc::boxed::Box;

use super::Graph;
use crate::base::capture::Capture;
use crate::base::{Error, Node};
use crate::inspect::{Finding, Why};
use crate::order::Random;
use crate::record::Profiler;

impl Graph {
    /// Holds each frame's real reads and writes against the declared order. Turning it on forgets
    /// the earlier [`findings`](Self::findings).
    ///
    /// It sees attachments, refused accesses, and what nodes tell [`Context::note_read`] and
    /// [`Context::note_write`].
    pub fn set_audit(&mut self, is_on: bool) -> Result<(), Error> {
        self.model.forbid_in_frame("turn the audit on or off")?;
        self.frame.watcher.audit.set(is_on);
        self.frame.watcher.configure(&mut self.model, &mut self.frame.probe);
        Ok(())
    }

    /// What the audit has found, each once, in the order of finding.
    pub fn findings(&self) -> &[Finding] {
        &self.frame.watcher.audit.findings.list
    }

    /// Keeps this many of the last frames, for [`why`](Self::why) and [`capture`](Self::capture).
    /// With 0, the default, nothing is recorded. A run takes 56 bytes.
    pub fn set_history(&mut self, frames: usize) -> Result<(), Error> {
        self.model.forbid_in_frame("change the history")?;
        self.frame.watcher.history.set_limit(frames);
        self.frame.watcher.configure(&mut self.model, &mut self.frame.probe);
        Ok(())
    }

    /// Why a node ran in the last frame, or why it did not. It needs a history.
    pub fn why(&self, node: Node) -> Result<Why, Error> {
        self.frame.watcher.why(&self.model, self.model.node(node)?)
    }

    /// Why `node` comes after `other`: one of the shortest chains. If it need not, the chain is empty.
    pub fn why_after(&self, node: Node, other: Node) -> Result<Why, Error> {
        Ok(Why::after(&self.model, self.model.node(node)?, self.model.node(other)?))
    }

    /// The graph, the frames of its history and the audit's findings, as plain data.
    pub fn capture(&self) -> Capture {
        self.frame.watcher.capture(&self.model, self.workers())
    }

    /// With a seed, gives each frame another valid order, to shake out luck in tests. The same seed
    /// and edits give the same orders. With `None`, the order is canonical again.
    ///
    /// Members of a loop keep their order. Each frame then costs a pass over the graph, and
    /// allocates; cheap nodes run one at a time.
    pub fn set_shuffle(&mut self, seed: Option<u64>) -> Result<(), Error> {
        self.model.forbid_in_frame("change the shuffle")?;
        if core::mem::replace(&mut self.frame.watcher.shuffle, seed.map(Random)).is_some() {
            self.model.schedule.compact();
        }
        Ok(())
    }

    /// Tells the engine's own profiler of each run, or with `None` no longer.
    pub fn set_profiler(&mut self, profiler: Option<Box<dyn Profiler>>) -> Result<(), Error> {
        self.model.forbid_in_frame("change the profiler")?;
        self.frame.probe.profiler = profiler;
        Ok(())
    }
}
