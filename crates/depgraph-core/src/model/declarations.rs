//! Each node's table of what it reads and writes.

use alloc::{format, vec::Vec};
use core::cmp::Reverse;
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::{Model, Role, transaction::Undo, value::Pointer};
use crate::plan::Flags;
use crate::storage::Vertex;
use crate::{Access, Error, ErrorKind, Store};

/// How a node uses what it declares, from the strongest use to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    /// As a writer with this priority.
    Write(Reverse<i32>),
    /// After all its writers.
    Read,
    /// As a read of a part whose item can be replaced, and which the reader itself may not move.
    Subject,
    /// Inside a loop, without waiting for the loop's own writers.
    Feedback,
}

impl Mode {
    pub(crate) const EARLY: Self = Self::Write(Reverse(0));
    pub(crate) const LATE: Self = Self::Write(Reverse(1));

    /// Whether it is a write.
    #[inline]
    pub fn is_write(self) -> bool {
        matches!(self, Self::Write(_))
    }
}

/// A declaration that has edges.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Lowered {
    pub datum: Vertex,
    pub mode: Mode,
}

pub(crate) struct Declared {
    /// The datum's handle.
    pub data: u64,
    pub mode: Mode,
    pub datum: Vertex,
    pub value: Pointer,
    count: u32,

    /// What the running node has done to it: one more than a [`Store`], or zero.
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

    fn lowered(&self) -> Lowered {
        Lowered { datum: self.datum, mode: self.mode }
    }

    fn once(&self) -> Self {
        Self { count: 1, store: AtomicU8::new(0), ..*self }
    }
}

impl Model {
    /// Adds or drops one declaration. Only the strongest for each datum is lowered to edges.
    pub(super) fn declare(&mut self, node: Vertex, access: Access, add: bool) -> Result<(), Error> {
        self.journal.woken.push(node);
        if access.fields != 0 {
            return if add {
                self.declare_parts(node, &[access])
            } else {
                self.undeclare_part(node, access)
            };
        }
        let row = self.row(node, access)?;
        let (datum, (what, _)) = (row.datum, row.key());
        let strongest = |model: &Self| {
            let rows = model.records[node].declared();
            let first = rows.get(rows.partition_point(|row| row.key().0 < what));
            first.filter(|row| row.key().0 == what).map(Declared::lowered)
        };
        let before = strongest(self);
        if !self.count_row(node, &row, add) {
            return Err(self.no_declaration(node, datum));
        }
        self.journal.undo.push(Undo::Counted { node, row, added: add });
        let after = strongest(self);
        if before != after {
            self.lower_all(node, before, false);
            self.lower_all(node, after, true);
        }
        Ok(())
    }

    /// Gives a new node all its declarations at once, so that many cost no more each than few.
    pub(super) fn declare_all(
        &mut self,
        node: Vertex,
        mut accesses: Vec<Access>,
    ) -> Result<(), Error> {
        if accesses.is_empty() {
            return Ok(());
        }
        self.check_room(2 * accesses.len())?;
        for alike in accesses.chunk_by(|a, b| (a.data, a.fields == 0) == (b.data, b.fields == 0)) {
            if alike[0].fields != 0 {
                self.declare_parts(node, alike)?;
            }
        }
        accesses.retain(|access| access.fields == 0);
        if accesses.is_empty() {
            return Ok(());
        }
        let mut rows =
            accesses.iter().map(|&access| self.row(node, access)).collect::<Result<Vec<_>, _>>()?;
        rows.sort_by_key(Declared::key);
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
        if matches!(self.records[node].role, Role::Node { .. }) {
            for (attachment, _) in self.parts_used_by(node).into_iter().filter(|it| unwanted(it.0))
            {
                self.remove_part_user(node, attachment);
            }
        }
        if self.records[node].declared().iter().any(|row| unwanted(row.datum)) {
            self.lower_all(
                node,
                self.lowered(node).into_iter().filter(|lowered| unwanted(lowered.datum)),
                false,
            );
            let kept = self.records[node].declared().iter().filter(|row| !unwanted(row.datum));
            let kept = kept.map(|row| Declared { count: row.count, ..row.once() }).collect();
            let rows = self.replace_rows(node, kept);
            self.journal.undo.push(Undo::Replaced(node, rows));
        }
    }

    /// The declarations that have edges. They go by creation, as a handle's bits order nothing.
    pub(super) fn lowered(&self, node: Vertex) -> Vec<Lowered> {
        let alike = self.records[node].declared().chunk_by(|a, b| a.key().0 == b.key().0);
        let mut strongest: Vec<_> = alike.map(|rows| &rows[0]).collect();
        strongest.sort_unstable_by_key(|row| self.schedule.layout.order.born(row.datum));
        strongest.into_iter().map(Declared::lowered).collect()
    }

    pub(super) fn lower_all(
        &mut self,
        node: Vertex,
        uses: impl IntoIterator<Item = Lowered>,
        added: bool,
    ) {
        for lowered in uses {
            self.lower(node, lowered, added);
            self.journal.undo.push(Undo::Lowered { node, lowered, added });
        }
    }

    /// Links or unlinks the edges of one use. Each direction undoes the other.
    pub(super) fn lower(&mut self, node: Vertex, lowered: Lowered, add: bool) {
        let Lowered { datum, mode } = lowered;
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
            Role::Node { declared, .. } => core::mem::replace(declared, rows.into()).into(),
            _ => rows,
        }
    }

    fn row(&self, node: Vertex, Access { data, mode, .. }: Access) -> Result<Declared, Error> {
        let (datum, value) = self.catalog().pointer(data)?;
        self.check_declaration(node, datum, mode)?;
        if mode.is_write() {
            self.writable(data)?;
        }
        if self.records[datum].atom().is_none()
            && ![Mode::EARLY, Mode::LATE, Mode::Read].contains(&mode)
        {
            let name = self.label(datum);
            return Err(Error::invalid(format!(
                "{name} is no atom: it is read, or written early or late"
            )));
        }
        self.check_room(2)?;
        Ok(Declared { data, mode, datum, value, count: 1, store: AtomicU8::new(0) })
    }

    pub(super) fn check_declaration(
        &self,
        node: Vertex,
        datum: Vertex,
        mode: Mode,
    ) -> Result<(), Error> {
        let (groups, name, datum) =
            (&self.schedule.layout.groups, self.label(node), self.label(datum));
        let message = if groups.owned(node).is_some() {
            format!("{name} is a group; its members declare {datum} themselves")
        } else if mode == Mode::Feedback && !groups.is_loop(groups.home(node)) {
            format!("{name} reads {datum} as feedback outside a loop; put it in one")
        } else {
            return Ok(());
        };
        Err(Error::invalid(message))
    }

    pub(super) fn no_declaration(&self, node: Vertex, datum: Vertex) -> Error {
        let (node, datum) = (self.label(node), self.label(datum));
        Error::new(
            ErrorKind::Missing,
            format!("{node} has no such declaration of {datum} left to drop"),
        )
    }
}
