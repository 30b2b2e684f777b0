//! Staging the edits of parts, and the edges that their tables ask for.

use alloc::{boxed::Box, collections::btree_map::Entry, format, vec::Vec};
use core::any::Any;

use super::Transaction;
use super::transaction::Undo;
use crate::base::{Access, Error, Item, Mode};
use crate::data::{Gate, Parts, Record, Role, Wiring};
use crate::order::Kind;
use crate::plan::{Flags, Group, Repeat};
use crate::storage::Vertex;

/// No caller's edge has `DATA`, so the pair tells a part's edge from an atom's.
pub(crate) const PART: Kind =
    Kind::ORDER.union(Kind::FAILURE).union(Kind::DATA).union(Kind::CALLER);

pub(super) struct AttachmentWiring<'a> {
    pub transaction: Transaction<'a>,
    pub attachment: Vertex,
}

impl Wiring for AttachmentWiring<'_> {
    fn value(&self) -> &dyn Any {
        self.transaction.model.records[self.attachment].value().unwrap_or(&())
    }

    fn set_edge(&mut self, from: Vertex, to: Vertex, add: bool) {
        self.transaction.set_part_edge(self.attachment, from, to, add);
        self.transaction.model.journal.undo.push(Undo::PartEdge {
            attachment: self.attachment,
            from,
            to,
            added: add,
        });
    }

    fn prefetch(&self, vertex: Vertex) {
        self.transaction.model.schedule.layout.order.prefetch(vertex);
    }

    fn add_junction(&mut self, group: Option<Vertex>) -> Vertex {
        let home =
            group.and_then(|group| self.transaction.model.schedule.layout.groups.owned(group));
        let record =
            Record { role: Role::Hidden(Gate::Junction, self.attachment), ..Record::default() };
        self.transaction.add_vertex(record, home.unwrap_or_default(), Flags::HIDDEN, Repeat::Once)
    }

    fn remove_junction(&mut self, junction: Vertex) {
        self.transaction.stage_removal(junction);
    }

    fn rank(&self, vertex: Vertex) -> u64 {
        self.transaction.model.schedule.layout.order.born(vertex)
    }

    fn is_group(&self, vertex: Vertex) -> bool {
        self.transaction.model.schedule.status.flags(vertex).intersects(Flags::GROUP)
    }

    fn is_early_writer(&self, vertex: Vertex) -> bool {
        self.transaction.is_early_writer(self.attachment, vertex)
    }

    fn is_due(&self, node: Vertex) -> bool {
        self.transaction.model.schedule.is_due(node)
            || self.transaction.model.schedule.status.is_timed(node)
    }
}

impl Transaction<'_> {
    /// Lends the graph to an attachment's tables, as part of the present transaction.
    pub fn edit_parts<R>(
        &mut self,
        attachment: Vertex,
        edit: impl FnOnce(&mut dyn Parts, &mut dyn Wiring) -> R,
    ) -> Result<R, Error> {
        let parts = self.model.records[attachment].attachment_mut().and_then(|it| it.parts.take());
        let mut parts = parts.ok_or_else(|| {
            Error::invalid(format!("{} has no parts", self.model.label(attachment)))
        })?;
        if self.model.journal.attachments.last() != Some(&attachment) {
            self.model.journal.attachments.push(attachment);
        }
        let result = edit(
            &mut *parts,
            &mut AttachmentWiring { transaction: Transaction::new(self.model), attachment },
        );
        if let Some(attachment) = self.model.records[attachment].attachment_mut() {
            attachment.parts = Some(parts);
        }
        Ok(result)
    }

    /// Has the tables that this transaction has edited bring their edges up to date.
    pub(super) fn rewire(&mut self) {
        while let Some(&attachment) = self.model.journal.attachments.get(self.model.journal.rewired)
        {
            // Lending them lists them again, unless they are the last.
            let listed = self.model.journal.attachments.len();
            let _ = self.edit_parts(attachment, |parts, wiring| parts.rewire(wiring));
            self.model.journal.attachments.truncate(listed);
            self.model.journal.rewired += 1;
        }
        // The last may be edited again with no new entry.
        self.model.journal.rewired = self.model.journal.rewired.saturating_sub(1);
    }

    pub(super) fn finish_parts(&mut self, is_accepted: bool) {
        self.model.journal.rewired = 0;
        while let Some(vertex) = self.model.journal.attachments.pop() {
            if let Some(attachment) = self.model.records[vertex].attachment_mut()
                && let Some(parts) = &mut attachment.parts
            {
                parts.finish(attachment.value.get_mut(), is_accepted);
            }
        }
    }

    pub(super) fn set_part_edge(
        &mut self,
        attachment: Vertex,
        from: Vertex,
        to: Vertex,
        add: bool,
    ) {
        if self.model.schedule.status.flags(to).intersects(Flags::GROUP)
            && let Some(data) = self.model.records[attachment].attachment_mut()
        {
            let mut count = match data.group_inputs.entry((to, from)) {
                Entry::Occupied(count) => count,
                Entry::Vacant(none) => none.insert_entry(0),
            };
            *count.get_mut() = count.get().saturating_add_signed(if add { 1 } else { -1 });
            let is_news = *count.get() == u32::from(add);
            if *count.get() == 0 {
                count.remove();
            }
            if !is_news || self.is_early_writer(attachment, to) {
                return;
            }
        }
        self.set_edge((from, to, PART), add);
    }

    /// Adds declarations of parts of one attachment.
    pub(super) fn declare_parts(&mut self, node: Vertex, accesses: &[Access]) -> Result<(), Error> {
        let attachment = self.model.catalog().attachment(accesses[0].data)?.0;
        for access in accesses {
            self.check_declaration(node, attachment, access.mode)?;
        }
        let user = self.part_user(node, attachment)?;
        let declared =
            self.edit_parts(attachment, |parts, wiring| parts.declare(wiring, user, accesses))?;
        declared.map_err(|error| error.at(self.model.label(node)))
    }

    pub(super) fn undeclare_part(&mut self, node: Vertex, access: Access) -> Result<(), Error> {
        let attachment = self.model.catalog().attachment(access.data)?.0;
        self.check_declaration(node, attachment, Mode::Read)?;
        let none = |transaction: &Self| transaction.no_declaration(node, attachment);
        let user = self.model.part_users.get(node, attachment).ok_or_else(|| none(self))?;
        let left =
            self.edit_parts(attachment, |parts, wiring| parts.undeclare(wiring, user, access))?;
        if !left.map_err(|error| error.at(self.model.label(node)))?.ok_or_else(|| none(self))? {
            self.remove_part_user(node, attachment);
        }
        Ok(())
    }

    pub(super) fn set_kernel(
        &mut self,
        node: Vertex,
        data: u64,
        kernel: Box<dyn Any + Send>,
    ) -> Result<(), Error> {
        let attachment = self.model.catalog().attachment(data)?.0;
        let user = self.part_user(node, attachment)?;
        self.edit_parts(attachment, |parts, _| parts.set_kernel(user, kernel))
    }

    /// Points each of a node's subject declarations at another item.
    pub(super) fn set_subject(&mut self, node: Vertex, subject: Item) -> Result<(), Error> {
        let mut has_subject = false;
        for (attachment, user) in self.parts_used_by(node) {
            let news = self
                .edit_parts(attachment, |parts, wiring| parts.set_subject(wiring, user, subject))?;
            let news = news.map_err(|error| error.at(self.model.label(node)))?;
            self.model.journal.woken.extend((news == Some(true)).then_some(node));
            has_subject |= news.is_some();
        }
        if !has_subject {
            let node = self.model.label(node);
            return Err(Error::invalid(format!("{node} is no constraint, and has no subject")));
        }
        Ok(())
    }

    /// The attachments of which a vertex uses parts, by creation, with its number in each.
    pub(super) fn parts_used_by(&self, vertex: Vertex) -> Vec<(Vertex, u32)> {
        let mut used: Vec<_> = self.model.part_users.of(vertex).collect();
        used.sort_unstable_by_key(|&(attachment, _)| {
            self.model.schedule.layout.order.born(attachment)
        });
        used
    }

    /// A vertex's number as a user. It and the groups around it become users if they are not yet.
    fn part_user(&mut self, vertex: Vertex, attachment: Vertex) -> Result<u32, Error> {
        loop {
            let (mut missing, mut group) = (None, None);
            for outer in self.model.schedule.layout.groups.lineage(vertex) {
                group = self.model.part_users.get(outer, attachment);
                if group.is_some() {
                    break;
                }
                missing = Some(outer);
            }
            let Some(outermost) = missing else { return Ok(group.unwrap_or_default()) };
            let is_on_change =
                self.model.schedule.status.flags(outermost).contains(Flags::ON_CHANGE);
            let user = self.edit_parts(attachment, |parts, _| {
                parts.add_user(outermost, group, is_on_change)
            })?;
            self.stage_part_user(outermost, attachment, user, true);
        }
    }

    /// Ends a vertex's use of an attachment's parts, and that of each group that it leaves empty.
    pub(super) fn remove_part_user(&mut self, vertex: Vertex, attachment: Vertex) {
        let mut next = Some(vertex);
        while let Some((vertex, user)) =
            next.and_then(|it| Some((it, self.model.part_users.get(it, attachment)?)))
        {
            self.prefetch_gate_edges(vertex, attachment);
            let _ = self.edit_parts(attachment, |parts, wiring| parts.remove_user(wiring, user));
            self.stage_part_user(vertex, attachment, user, false);
            let groups = &self.model.schedule.layout.groups;
            let is_used = |home| {
                self.model.records[attachment]
                    .attachment()
                    .is_some_and(|it| it.has_part_users(home))
            };
            next = Some(groups.home(vertex))
                .filter(|&home| !is_used(home))
                .and_then(|home| groups.vertex(home));
        }
    }

    /// Moves a vertex into a group further in, with its uses of parts.
    pub(super) fn move_part_user(&mut self, vertex: Vertex, group: Group) -> Result<(), Error> {
        let (used, groups) = (self.parts_used_by(vertex), &self.model.schedule.layout.groups);
        let (home, target) = (groups.home(vertex), groups.vertex(group).unwrap_or(vertex));
        for &(attachment, user) in &used {
            let outer = self.part_user(target, attachment)?;
            self.edit_parts(attachment, |parts, wiring| parts.move_user(wiring, user, outer))?;
            self.stage_gates(vertex, attachment, false);
        }
        self.model.schedule.set_home(vertex, group);
        self.model.journal.undo.push(Undo::Moved(vertex, home));
        used.into_iter().for_each(|(attachment, _)| self.stage_gates(vertex, attachment, true));
        Ok(())
    }

    fn stage_gates(&mut self, vertex: Vertex, attachment: Vertex, added: bool) {
        self.place_between_gates(vertex, attachment, added);
        self.model.journal.undo.push(Undo::Gated { vertex, attachment, added });
    }

    fn stage_part_user(&mut self, vertex: Vertex, attachment: Vertex, user: u32, added: bool) {
        self.list_part_user(vertex, attachment, user, added);
        self.model.journal.undo.push(Undo::PartUser { vertex, attachment, user, added });
        self.stage_gates(vertex, attachment, added);
    }

    /// Each direction undoes the other.
    pub(super) fn list_part_user(
        &mut self,
        vertex: Vertex,
        attachment: Vertex,
        user: u32,
        add: bool,
    ) {
        if add {
            self.model.part_users.insert(vertex, attachment, user);
        } else {
            self.model.part_users.remove(vertex, attachment);
        }
        self.model.schedule.set(
            vertex,
            Flags::USES_PARTS,
            self.model.part_users.of(vertex).next().is_some(),
        );
    }
}
