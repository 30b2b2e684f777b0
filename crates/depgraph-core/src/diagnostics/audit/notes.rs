//! What running nodes tell the audit.

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use crate::diagnostics::RunId;
use crate::storage::Vertex;
use crate::{Atom, External};

/// Data that the engine keeps, as a node names it to the audit: an external atom, or a field.
#[derive(Clone, Copy, Debug)]
pub struct Datum<'a> {
    pub(crate) key: Key,
    name: &'a str,
}

impl<'a> Datum<'a> {
    /// Data that has no atom. `id` is the same at each use, and is not used for other data later.
    pub fn field(id: u64, name: &'a str) -> Self {
        Self { key: Key::Field(id), name }
    }
}

impl From<Atom<External>> for Datum<'_> {
    fn from(atom: Atom<External>) -> Self {
        Self { key: Key::Atom(atom.0), name: "" }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key {
    /// By handle, as is an attachment.
    Atom(u64),
    Field(u64),
}

#[derive(Clone)]
pub(super) struct Note {
    pub key: Key,
    pub run_id: RunId,
    pub is_write: bool,
    pub is_declared: bool,
    /// In the notes' text.
    pub name: Range<usize>,
}

pub(super) struct Refusal {
    pub run_id: RunId,
    pub datum: Vertex,
    pub is_write: bool,
    /// Which part of it, in words.
    pub part: Option<String>,
}

#[derive(Default)]
pub(crate) struct Notes {
    pub(super) uses: Vec<Note>,
    pub(super) text: String,
    pub(super) refusals: Vec<Refusal>,
}

impl Notes {
    pub fn add(
        &mut self,
        run_id: RunId,
        Datum { key, name }: Datum<'_>,
        is_write: bool,
        is_declared: bool,
    ) {
        // A loop over one field must not fill the memory.
        let mut recent = self.uses.iter().rev().take(4);
        if !recent.any(|it| (it.key, it.run_id, it.is_write) == (key, run_id, is_write)) {
            let start = self.text.len();
            self.text.push_str(name);
            self.uses.push(Note {
                key,
                run_id,
                is_write,
                is_declared,
                name: start..self.text.len(),
            });
        }
    }

    pub fn refuse(&mut self, run_id: RunId, datum: Vertex, is_write: bool, part: Option<String>) {
        self.refusals.push(Refusal { run_id, datum, is_write, part });
    }

    pub fn append(&mut self, other: &mut Self) {
        let shift = |name: &Range<usize>| name.start + self.text.len()..name.end + self.text.len();
        self.uses.extend(other.uses.drain(..).map(|note| Note { name: shift(&note.name), ..note }));
        self.text.push_str(&other.text);
        other.text.clear();
        self.refusals.append(&mut other.refusals);
    }
}
