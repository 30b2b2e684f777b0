//! Staging the declarations of atoms and whole attachments.

use alloc::{format, vec::Vec};

use super::transaction::Undo;
use super::{Model, Transaction};
use crate::base::{Access, Error, ErrorKind, Mode};
use crate::data::{Declared, Lowered, Role};
use crate::plan::Flags;
use crate::storage::Vertex;

impl Transaction<'_> {
    /// Adds or drops one declaration. Only the strongest for each datum is lowered to edges.
    pub(super) fn declare(&mut self, node: Vertex, access: Access, add: bool) -> Result<(), Error> {
        self.model.journal.woken.push(node);
        if access.fields != 0 {
            return if add {
                self.declare_parts(node, &[access])
            } else {
                self.undeclare_part(node, access)
            };
        }
        let row = self.row(node, access)?;
        let (datum, (what, _)) = (row.datum, row.key());
        add.then(|| self.subscribe(node, &row));
        let strongest =
            |model: &Model| model.records[node].declaration(what).map(Declared::lowered);
        let before = strongest(self.model);
        if !self.count_row(node, &row, add) {
            return Err(self.no_declaration(node, datum));
        }
        self.model.journal.undo.push(Undo::Counted { node, row, added: add });
        let after = strongest(self.model);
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
        rows.iter().for_each(|row| self.subscribe(node, row));
        rows.sort_by_key(Declared::key);
        rows.dedup_by(|later, kept| {
            kept.count += u32::from(later.key() == kept.key());
            later.key() == kept.key()
        });
        rows.shrink_to_fit();
        let none = self.replace_rows(node, rows);
        self.model.journal.undo.push(Undo::Replaced(node, none));
        self.lower_all(node, self.model.lowered(node), true);
        Ok(())
    }

    pub(super) fn undeclare_all(&mut self, node: Vertex) {
        self.undeclare_where(node, |_| true);
    }

    pub(super) fn undeclare_where(&mut self, node: Vertex, unwanted: impl Fn(Vertex) -> bool) {
        if matches!(self.model.records[node].role, Role::Node { .. }) {
            for (attachment, _) in self.parts_used_by(node).into_iter().filter(|it| unwanted(it.0))
            {
                self.remove_part_user(node, attachment);
            }
        }
        if self.model.records[node].declared().iter().any(|row| unwanted(row.datum)) {
            self.lower_all(
                node,
                self.model.lowered(node).into_iter().filter(|lowered| unwanted(lowered.datum)),
                false,
            );
            let kept =
                self.model.records[node].declared().iter().filter(|row| !unwanted(row.datum));
            let kept = kept.map(|row| row.with_count(row.count)).collect();
            let rows = self.replace_rows(node, kept);
            self.model.journal.undo.push(Undo::Replaced(node, rows));
        }
    }

    pub(super) fn lower_all(
        &mut self,
        node: Vertex,
        uses: impl IntoIterator<Item = Lowered>,
        added: bool,
    ) {
        for lowered in uses {
            self.lower(node, lowered, added);
            self.model.journal.undo.push(Undo::Lowered { node, lowered, added });
        }
    }

    /// Links or unlinks the edges of one use. Each direction undoes the other.
    pub(super) fn lower(&mut self, node: Vertex, lowered: Lowered, add: bool) {
        let Lowered { datum, mode } = lowered;
        if self.model.records[datum].atom().is_some() {
            self.lower_atom(node, datum, mode, add);
        } else {
            self.lower_attachment(node, datum, mode, add);
        }
    }

    /// Counts a row up or down, and says whether it could.
    pub(super) fn count_row(&mut self, node: Vertex, row: &Declared, add: bool) -> bool {
        let Role::Node { declared, .. } = &mut self.model.records[node].role else { return false };
        match (declared.binary_search_by_key(&row.key(), Declared::key), add) {
            (Ok(index), true) => declared[index].count += 1,
            (Ok(index), false) if declared[index].count > 1 => declared[index].count -= 1,
            (Ok(index), false) => _ = declared.remove(index),
            (Err(index), true) => declared.insert(index, row.with_count(1)),
            (Err(_), false) => return false,
        }
        if row.mode.is_watched() {
            self.model.schedule.set(node, Flags::WATCHED, true);
        }
        true
    }

    pub(super) fn replace_rows(&mut self, node: Vertex, rows: Vec<Declared>) -> Vec<Declared> {
        self.model.schedule.set(node, Flags::WATCHED, rows.iter().any(|row| row.mode.is_watched()));
        match &mut self.model.records[node].role {
            Role::Node { declared, .. } => core::mem::replace(declared, rows.into()).into(),
            _ => rows,
        }
    }

    fn subscribe(&self, node: Vertex, row: &Declared) {
        if !self.model.channels.is_empty() && row.mode != Mode::Send {
            let events = self.model.records[row.datum].atom().and_then(|it| it.events.as_ref());
            events.into_iter().for_each(|it| it.log.subscribe(self.model.records[node].handle));
        }
    }

    fn row(&self, node: Vertex, Access { data, mode, .. }: Access) -> Result<Declared, Error> {
        let (datum, value) = self.model.catalog().pointer(data)?;
        self.check_declaration(node, datum, mode)?;
        if mode.is_write() {
            self.model.writable(data)?;
        }
        let mode = match self.model.records[datum].atom().and_then(|it| it.events.as_ref()) {
            Some(_) if mode.is_write() => Mode::Send,
            Some(_) if mode == Mode::Feedback => Mode::Before,
            _ => mode,
        };
        if self.model.records[datum].atom().is_none()
            && ![Mode::EARLY, Mode::LATE, Mode::Read].contains(&mode)
        {
            let name = self.model.label(datum);
            return Err(Error::invalid(format!(
                "{name} is no atom: it is read, or written early or late"
            )));
        }
        self.check_room(2)?;
        Ok(Declared::new(data, mode, datum, value))
    }

    pub(super) fn check_declaration(
        &self,
        node: Vertex,
        datum: Vertex,
        mode: Mode,
    ) -> Result<(), Error> {
        let (groups, name, datum) =
            (&self.model.schedule.layout.groups, self.model.label(node), self.model.label(datum));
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
        let (node, datum) = (self.model.label(node), self.model.label(datum));
        Error::new(
            ErrorKind::Missing,
            format!("{node} has no such declaration of {datum} left to drop"),
        )
    }
}
