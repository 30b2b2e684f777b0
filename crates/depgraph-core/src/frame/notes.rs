//! What a running node tells the audit.

use super::Context;
use crate::record::{Datum, Key};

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
