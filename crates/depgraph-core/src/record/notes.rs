//! What running nodes tell the audit.

use alloc::{collections::BTreeSet, string::String, vec::Vec};
use core::ops::Range;

use crate::base::{Atom, External, Item, RunId};
use crate::storage::Vertex;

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
pub(crate) struct Note {
    pub key: Key,
    pub run_id: RunId,
    pub is_write: bool,
    pub is_declared: bool,
    /// In the notes' text.
    pub name: Range<usize>,
}

#[derive(PartialEq)]
pub(crate) struct Refusal {
    pub run_id: RunId,
    pub datum: Vertex,
    pub is_write: bool,
    /// Which part of it, and the same in words.
    pub part: Option<((Item, u8), String)>,
}

#[derive(Default)]
pub(crate) struct Notes {
    pub uses: Vec<Note>,
    pub text: String,
    pub refusals: Vec<Refusal>,
    /// What the run of the last use has noted, and whether as a write.
    noted: BTreeSet<(Key, bool)>,
}

impl Notes {
    pub fn add(
        &mut self,
        run_id: RunId,
        Datum { key, name }: Datum<'_>,
        is_write: bool,
        is_declared: bool,
    ) {
        if self.uses.last().is_none_or(|last| last.run_id != run_id) {
            self.noted.clear();
        }
        if self.noted.insert((key, is_write)) {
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

    pub fn refuse(
        &mut self,
        run_id: RunId,
        datum: Vertex,
        is_write: bool,
        part: Option<((Item, u8), String)>,
    ) {
        let refusal = Refusal { run_id, datum, is_write, part };
        if self.refusals.last() != Some(&refusal) {
            self.refusals.push(refusal);
        }
    }

    pub fn append(&mut self, other: &mut Self) {
        let shift = |name: &Range<usize>| name.start + self.text.len()..name.end + self.text.len();
        self.uses.extend(other.uses.drain(..).map(|note| Note { name: shift(&note.name), ..note }));
        self.text.push_str(&other.text);
        other.text.clear();
        self.refusals.append(&mut other.refusals);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_notes_each_use_once_however_often_it_is_repeated() {
        let mut notes = Notes::default();
        for number in 1..=2 {
            let run_id = RunId { number, vertex: Vertex(0) };
            for turn in 0..5000 {
                notes.add(run_id, Datum::field(turn % 50, "x"), turn >= 4000, false);
            }
        }
        assert_eq!(notes.uses.len(), 2 * 2 * 50);
    }
}
