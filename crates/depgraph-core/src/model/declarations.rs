//! Each node's table of what it reads and writes.

use alloc::{format, vec::Vec};
use core::cmp::Reverse;
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::{Model, Role, transaction::Undo, value::Pointer};
use crate::plan::Flags;
use crate::storage::Vertex;
use crate::{Access, Error, ErrorKind, Fields, Item, Store};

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

/// A declaration that has edges.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Lowered {
    pub datum: Vertex,
    pub item: Item,
    pub fields: Fields,
    pub mode: Mode,
}

pub(crate) struct Declared {
    /// The datum's handle.
    pub data: u64,
    pub item: Item,
    pub fields: Fields,
    pub mode: Mode,
    pub datum: Vertex,
    pub value: Pointer,
    count: u32,
    /// Its rank among all declarations, since an item's bits order nothing.
    born: u32,
    /// What the running node has done to it: a [`Store`], or a part's [`Fields`].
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

    /// The pieces of a parallel loop may do this at once.
    #[inline]
    pub fn record_fields(&self, fields: Fields) {
        if self.store.load(Relaxed) & fields.bits() != fields.bits() {
            self.store.fetch_or(fields.bits(), Relaxed);
        }
    }

    #[inline]
    pub fn take_fields(&self) -> Fields {
        let bits = self.store.load(Relaxed);
        self.store.store(0, Relaxed);
        Fields::from_bits_retain(bits)
    }

    fn key(&self) -> ((u64, u64, Fields), Mode) {
        ((self.data, self.item.0, self.fields), self.mode)
    }

    fn lowered(&self) -> Lowered {
        Lowered { datum: self.datum, item: self.item, fields: self.fields, mode: self.mode }
    }

    fn once(&self) -> Self {
        Self { count: 1, store: AtomicU8::new(0), ..*self }
    }
}

impl Model {
    /// Adds or drops one declaration. Only the strongest for each datum or part is lowered to edges.
    pub(super) fn declare(&mut self, node: Vertex, access: Access, add: bool) -> Result<(), Error> {
        let row = self.row(node, access, add)?;
        let (datum, (what, _)) = (row.datum, row.key());
        let strongest = |model: &Self| {
            let rows = model.records[node].declared();
            let first = rows.get(rows.partition_point(|row| row.key().0 < what));
            first.filter(|row| row.key().0 == what).map(Declared::lowered)
        };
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
            self.lower_all(node, before, false);
            self.lower_all(node, after, true);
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
        let mut rows = accesses
            .iter()
            .map(|&access| self.row(node, access, true))
            .collect::<Result<Vec<_>, _>>()?;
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

    /// Points each of a node's subject declarations at another item.
    pub(super) fn set_subject(&mut self, node: Vertex, subject: Item) -> Result<(), Error> {
        let rows = self.records[node].declared().iter();
        let subjects = rows.filter(|row| row.fields.contains(Fields::SUBJECT));
        let each =
            subjects.flat_map(|&Declared { data, item, fields, mode, count, born, .. }| {
                (0..count).map(move |_| (born, Access { data, item, fields, mode }))
            });
        let mut old: Vec<_> = each.collect();
        if old.is_empty() {
            let node = self.label(node);
            return Err(Error::invalid(format!("{node} is no constraint, and has no subject")));
        }
        old.sort_by_key(|&(born, _)| born);
        old.into_iter().filter(|(_, old)| old.item != subject).try_for_each(|(_, old)| {
            self.declare(node, Access { item: subject, ..old }, true)?;
            self.declare(node, old, false)
        })
    }

    pub(super) fn undeclare_all(&mut self, node: Vertex) {
        self.undeclare_where(node, |_| true);
    }

    pub(super) fn undeclare_where(&mut self, node: Vertex, unwanted: impl Fn(Vertex) -> bool) {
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
        strongest
            .sort_unstable_by_key(|row| (self.schedule.layout.order.born(row.datum), row.born));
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
        let Lowered { datum, fields, mode, .. } = lowered;
        if !fields.is_empty() {
            self.lower_part(node, lowered, add);
        } else if self.records[datum].atom().is_some() {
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

    fn row(&mut self, node: Vertex, access: Access, add: bool) -> Result<Declared, Error> {
        let Access { data, item, fields, mode } = access;
        self.declarations = self.declarations.wrapping_add(1);
        let (datum, value) = self.catalog().value(data)?;
        let groups = &self.schedule.layout.groups;
        let (name, datum_name) = (self.label(node), self.label(datum));
        if groups.owned(node).is_some() {
            return Err(Error::invalid(format!(
                "{name} is a group; its members declare {datum_name} themselves"
            )));
        }
        if mode.is_write() {
            self.writable(data)?;
        }
        if !fields.is_empty() {
            self.check_part(access, add).map_err(|error| error.at(name))?;
        } else if self.records[datum].atom().is_none()
            && ![Mode::EARLY, Mode::LATE, Mode::Read].contains(&mode)
        {
            return Err(Error::invalid(format!(
                "{datum_name} is no atom: it is read, or written early or late"
            )));
        }
        if mode == Mode::Feedback && !groups.is_loop(groups.home(node)) {
            return Err(Error::invalid(format!(
                "{name} reads {datum_name} as feedback outside a loop; put it in one"
            )));
        }
        self.check_room(2)?;
        Ok(Declared {
            data,
            item,
            fields,
            mode,
            datum,
            born: self.declarations,
            value: value.pointer(),
            count: 1,
            store: AtomicU8::new(0),
        })
    }

    /// A part whose item is gone can still be dropped.
    fn check_part(
        &self,
        Access { data, item, fields, mode }: Access,
        add: bool,
    ) -> Result<(), Error> {
        let (_, attachment) = self.catalog().attachment(data)?;
        if mode.is_write() && fields.contains(Fields::INHERITED) {
            return Err(Error::invalid("that part follows from others, so write one of those"));
        }
        if !mode.is_write() && fields.contains(Fields::BELOW) {
            return Err(Error::invalid("a subtree can only be written; read its parts one by one"));
        }
        if add && (item != Item::default() || !fields.contains(Fields::SUBJECT)) {
            (attachment.hooks.parent)(attachment.value.get(), item)?;
        }
        Ok(())
    }
}
