//! Each node's table of what it reads and writes.

use alloc::{format, vec::Vec};
use core::cmp::Reverse;
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::{Model, Role, transaction::Undo, value::Pointer};
use crate::plan::Flags;
use crate::storage::Vertex;
use crate::{Access, Error, ErrorKind, Store};

/// Sorted from the strongest use to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mode {
    /// At a priority.
    Write(Reverse<i32>),
    Read,
    Feedback,
}

impl Mode {
    pub const EARLY: Self = Self::Write(Reverse(0));
    pub const LATE: Self = Self::Write(Reverse(1));

    pub fn is_write(self) -> bool {
        matches!(self, Self::Write(_))
    }
}

pub(crate) struct Declared {
    /// The datum's handle.
    pub data: u64,
    pub mode: Mode,
    pub datum: Vertex,
    pub value: Pointer,
    count: u32,
    /// What the running node has done to it. Only that node's worker touches this.
    store: AtomicU8,
}

impl Declared {
    const STORES: [Option<Store>; 4] =
        [None, Some(Store::Untouched), Some(Store::Same), Some(Store::Changed)];

    #[inline]
    pub fn record(&self, store: Store) {
        self.store.store(self.store.load(Relaxed).max(store as u8 + 1), Relaxed);
    }

    /// What was recorded since the last call, if anything.
    #[inline]
    pub fn take_store(&self) -> Option<Store> {
        let store = self.store.load(Relaxed);
        self.store.store(0, Relaxed);
        Self::STORES[usize::from(store & 3)]
    }

    fn key(&self) -> (u64, Mode) {
        (self.data, self.mode)
    }

    fn once(&self) -> Self {
        Self { count: 1, store: AtomicU8::new(0), ..*self }
    }
}

impl Model {
    /// Adds or drops one declaration. Only the strongest for each datum is lowered to edges.
    pub(super) fn declare(&mut self, node: Vertex, access: Access, add: bool) -> Result<(), Error> {
        let row = self.row(node, access)?;
        let (datum, strongest) = (row.datum, |model: &Self| {
            model.records[node].declaration(access.data).map(|row| row.mode)
        });
        let before = strongest(self);
        if !self.count_row(node, &row, add) {
            let message = format!(
                "{} has no such declaration of {} left to drop",
                self.label(node),
                self.label(datum)
            );
            return Err(Error::new(ErrorKind::Missing, message));
        }
        self.journal.undo.push(Undo::Counted { node, row, added: add });
        let after = strongest(self);
        if before != after {
            self.lower_all(node, before.map(|mode| (datum, mode)), false);
            self.lower_all(node, after.map(|mode| (datum, mode)), true);
        }
        self.journal.woken.push(node);
        Ok(())
    }

    /// Gives a new node all its declarations at once, so that many cost no more each than few.
    pub(super) fn declare_all(&mut self, node: Vertex, accesses: &[Access]) -> Result<(), Error> {
        if accesses.is_empty() {
            return Ok(());
        }
        self.check_room(2 * accesses.len())?;
        let mut rows =
            accesses.iter().map(|&access| self.row(node, access)).collect::<Result<Vec<_>, _>>()?;
        rows.sort_unstable_by_key(Declared::key);
        rows.dedup_by(|later, kept| {
            kept.count += u32::from(later.key() == kept.key());
            later.key() == kept.key()
        });
        rows.shrink_to_fit();
        let none = self.replace_rows(node, rows);
        self.journal.undo.push(Undo::Replaced(node, none));
        self.lower_all(node, self.lowered(node), true);
        Ok(())
    }

    pub(super) fn undeclare_all(&mut self, node: Vertex) {
        self.undeclare_where(node, |_| true);
    }

    pub(super) fn undeclare_where(&mut self, node: Vertex, unwanted: impl Fn(Vertex) -> bool) {
        if self.records[node].declared().iter().any(|row| unwanted(row.datum)) {
            self.lower_all(
                node,
                self.lowered(node).into_iter().filter(|&(datum, _)| unwanted(datum)),
                false,
            );
            let kept = self.records[node].declared().iter().filter(|row| !unwanted(row.datum));
            let kept = kept.map(|row| Declared { count: row.count, ..row.once() }).collect();
            let rows = self.replace_rows(node, kept);
            self.journal.undo.push(Undo::Replaced(node, rows));
        }
    }

    /// The declarations that have edges. They go by creation, as a handle's bits order nothing.
    pub(super) fn lowered(&self, node: Vertex) -> Vec<(Vertex, Mode)> {
        let by_datum = self.records[node].declared().chunk_by(|a, b| a.data == b.data);
        let mut lowered: Vec<_> = by_datum.map(|rows| (rows[0].datum, rows[0].mode)).collect();
        lowered.sort_unstable_by_key(|&(datum, _)| self.schedule.layout.order.born(datum));
        lowered
    }

    pub(super) fn lower_all(
        &mut self,
        node: Vertex,
        uses: impl IntoIterator<Item = (Vertex, Mode)>,
        added: bool,
    ) {
        for (datum, mode) in uses {
            self.lower(node, datum, mode, added);
            self.journal.undo.push(Undo::Lowered { node, datum, mode, added });
        }
    }

    /// Links or unlinks the edges of one use. Each direction undoes the other.
    pub(super) fn lower(&mut self, node: Vertex, datum: Vertex, mode: Mode, add: bool) {
        if self.records[datum].atom().is_some() {
            self.lower_atom(node, datum, mode, add);
        } else {
            self.lower_attachment(node, datum, mode, add);
        }
    }

    /// Counts a row up or down, and says whether it could.
    pub(super) fn count_row(&mut self, node: Vertex, row: &Declared, add: bool) -> bool {
        let Role::Node { declared, .. } = &mut self.records[node].role else { return false };
        match (declared.binary_search_by_key(&row.key(), Declared::key), add) {
            (Ok(index), true) => declared[index].count += 1,
            (Ok(index), false) if declared[index].count > 1 => declared[index].count -= 1,
            (Ok(index), false) => _ = declared.remove(index),
            (Err(index), true) => declared.insert(index, row.once()),
            (Err(_), false) => return false,
        }
        if row.mode.is_write() {
            self.schedule.set(node, Flags::WATCHED, true);
        }
        true
    }

    pub(super) fn replace_rows(&mut self, node: Vertex, rows: Vec<Declared>) -> Vec<Declared> {
        self.schedule.set(node, Flags::WATCHED, rows.iter().any(|row| row.mode.is_write()));
        match &mut self.records[node].role {
            Role::Node { declared, .. } => core::mem::replace(declared, rows),
            _ => rows,
        }
    }

    fn row(&self, node: Vertex, Access { data, mode }: Access) -> Result<Declared, Error> {
        let (datum, value) = self.catalogue().value(data)?;
        let nest = &self.schedule.layout.nest;
        let (name, datum_name) = (self.label(node), self.label(datum));
        if nest.owned(node).is_some() {
            return Err(Error::invalid(format!(
                "{name} is a group; its members declare {datum_name} themselves"
            )));
        }
        if mode.is_write() {
            self.writable(data)?;
        }
        if self.records[datum].atom().is_none()
            && ![Mode::EARLY, Mode::LATE, Mode::Read].contains(&mode)
        {
            return Err(Error::invalid(format!(
                "{datum_name} is no atom: it is read, or written early or late"
            )));
        }
        if mode == Mode::Feedback && !nest.is_loop(nest.home(node)) {
            return Err(Error::invalid(format!(
                "{name} reads {datum_name} as feedback outside a loop; put it in one"
            )));
        }
        self.check_room(2)?;
        Ok(Declared {
            data,
            mode,
            datum,
            value: value.pointer(),
            count: 1,
            store: AtomicU8::new(0),
        })
    }
}
