//! Lowering the phases of an attachment. Each group has a chain of writers that ends in the
//! settling gate, from which the readers hang. Two more gates stand in the chain, and the users of
//! parts between them.

use alloc::vec::Vec;

use super::{PART, Transaction};
use crate::base::Mode;
use crate::data::{Chain, Gate, Phases, Record, Role};
use crate::order::{Kind, Way};
use crate::plan::{Edge, Flags, Group, Repeat};
use crate::storage::Vertex;

const PHASE: Kind = Kind::ORDER.union(Kind::DATA);
/// The change is the settling gate's own, which it reports when the attachment has moved.
const READ: Kind = PHASE.union(Kind::CHANGE);

/// The priorities in a chain of phases.
const EARLY: i32 = 0;
const OPEN: i32 = 1;
const CLOSE: i32 = 2;
const LATE: i32 = 3;

impl Transaction<'_> {
    pub(super) fn lower_attachment(
        &mut self,
        mut user: Vertex,
        attachment: Vertex,
        mut mode: Mode,
        add: bool,
    ) {
        let step = if add { 1 } else { -1 };
        loop {
            let home = self.model.schedule.layout.groups.home(user);
            self.make_phases(attachment, home);
            let data = self.model.records[attachment].attachment_mut();
            let Some(phases) = data.and_then(|it| it.phases.get_mut(&home)) else { return };
            let settle = phases.writers.end;
            if mode.is_write() {
                let priority = if mode == Mode::LATE { LATE } else { EARLY };
                let key = (priority, self.model.schedule.layout.order.born(user));
                phases.writers.splice(&mut self.model.schedule, key, user, add);
                self.model.journal.headroom.extend(phases.writers.headroom(key).filter(|_| add));
            } else {
                phases.readers = phases.readers.saturating_add_signed(step);
                // With no reader it sleeps, and the user alone chooses when to settle.
                self.model.schedule.set(settle, Flags::ON_CHANGE, phases.readers == 0);
                self.model.journal.woken.push(settle);
                let edge = (settle, user, READ);
                if add {
                    self.model.schedule.link(edge)
                } else {
                    _ = self.model.schedule.unlink(edge)
                }
            }
            phases.users = phases.users.saturating_add_signed(step);
            if phases.users != usize::from(add) {
                return;
            }
            self.update_open_gate(attachment, home);
            let Some(group) = self.model.schedule.layout.groups.vertex(home) else { return };
            self.set_part_edges_of_group(attachment, group, !add);
            (user, mode) = (group, Mode::EARLY);
        }
    }

    /// A group that becomes an early writer leaves the users of parts, and later comes back.
    fn set_part_edges_of_group(&mut self, attachment: Vertex, group: Vertex, add: bool) {
        let Some(data) = self.model.records[attachment].attachment() else { return };
        let inputs = data.group_inputs.range((group, Vertex(0))..=(group, Vertex(!0)));
        for source in inputs.map(|(key, _)| key.1).collect::<Vec<_>>() {
            self.set_edge((source, group, PART), add);
        }
        if self.model.part_users.get(group, attachment).is_some() {
            self.set_gate_edges(group, attachment, add);
            let _ = self.edit_parts(attachment, |parts, _| parts.phase_changed());
        }
    }

    pub(super) fn is_early_writer(&self, attachment: Vertex, vertex: Vertex) -> bool {
        let phases = |group| self.model.records[attachment].attachment()?.phases.get(&group);
        self.model
            .schedule
            .layout
            .groups
            .owned(vertex)
            .and_then(phases)
            .is_some_and(|it| it.users > 0)
    }

    /// Adds a vertex to the users of parts in its group, or takes it out.
    pub(super) fn place_between_gates(&mut self, user: Vertex, attachment: Vertex, add: bool) {
        let home = self.model.schedule.layout.groups.home(user);
        self.make_phases(attachment, home);
        let data = self.model.records[attachment].attachment_mut();
        let Some(phases) = data.and_then(|it| it.phases.get_mut(&home)) else { return };
        phases.part_users = phases.part_users.saturating_add_signed(if add { 1 } else { -1 });
        if phases.part_users == usize::from(add) {
            self.update_open_gate(attachment, home);
        }
        if !self.is_early_writer(attachment, user) {
            self.set_gate_edges(user, attachment, add);
        }
    }

    fn set_gate_edges(&mut self, user: Vertex, attachment: Vertex, add: bool) {
        let [open, close, _] = self.gates(attachment, self.model.schedule.layout.groups.home(user));
        self.set_edge((open, user, PHASE), add);
        self.set_edge((user, close, PHASE), add);
    }

    /// Starts to load where the gates keep their edges to a user.
    pub(super) fn prefetch_gate_edges(&self, user: Vertex, attachment: Vertex) {
        let layout = &self.model.schedule.layout;
        let [open, close, _] = self.gates(attachment, layout.groups.home(user));
        layout.order.prefetch_link(open, Way::Forward, user, PHASE);
        layout.order.prefetch_link(close, Way::Backward, user, PHASE);
    }

    pub(super) fn set_edge(&mut self, edge: Edge, add: bool) {
        if add { self.model.schedule.link(edge) } else { _ = self.model.schedule.unlink(edge) }
    }

    fn gates(&self, attachment: Vertex, group: Group) -> [Vertex; 3] {
        let phases =
            self.model.records[attachment].attachment().and_then(|it| it.phases.get(&group));
        phases.map(|phases| phases.gates).unwrap_or_default()
    }

    /// Lets a group's open gate run every frame, or sleep if it has nothing to do.
    fn update_open_gate(&mut self, attachment: Vertex, group: Group) {
        let is_needed =
            self.model.records[attachment].attachment().is_some_and(|it| it.must_open(group));
        let open = self.gates(attachment, group)[0];
        self.model.schedule.set(open, Flags::ON_CHANGE, !is_needed);
        self.model.journal.woken.extend(is_needed.then_some(open));
    }

    pub(super) fn make_phases(&mut self, attachment: Vertex, home: Group) {
        if self.model.records[attachment]
            .attachment()
            .is_none_or(|it| it.phases.contains_key(&home))
        {
            return;
        }
        let mut add = |gate, flags| {
            let (name, role) =
                (self.model.records[attachment].name.clone(), Role::Hidden(gate, attachment));
            self.add_vertex(
                Record { handle: 0, name, role },
                home,
                flags | Flags::HIDDEN,
                Repeat::Once,
            )
        };
        let settle = add(Gate::Settle, Flags::ON_CHANGE);
        let open = add(Gate::Open, Flags::ON_CHANGE | Flags::WATCHED);
        let close = add(Gate::Close, Flags::empty());
        let mut writers = Chain::new(settle, PHASE);
        writers.splice(&mut self.model.schedule, (OPEN, 0), open, true);
        writers.splice(&mut self.model.schedule, (CLOSE, 0), close, true);
        if let Some(attachment) = self.model.records[attachment].attachment_mut() {
            let (readers, users, part_users, revision) = Default::default();
            let gates = [open, close, settle];
            attachment
                .phases
                .insert(home, Phases { writers, gates, readers, users, part_users, revision });
        }
    }

    /// For a gate that is about to be freed, with the two others of its group.
    pub(super) fn forget_gate(&mut self, attachment: Vertex, gate: Vertex) {
        for way in [Way::Forward, Way::Backward] {
            while let Some(edge) = { self.model.schedule.edges(gate, way).next() } {
                self.model.schedule.unlink(edge);
            }
        }
        if let Some(attachment) = self.model.records[attachment].attachment_mut() {
            attachment.phases.remove(&self.model.schedule.layout.groups.home(gate));
        }
    }

    /// The nodes that declare an attachment or parts of it, by creation.
    pub(super) fn users_of_attachment(&self, attachment: Vertex) -> Vec<Vertex> {
        let phases = self.model.records[attachment]
            .attachment()
            .into_iter()
            .flat_map(|it| it.phases.values());
        let after = |gate| self.model.schedule.edges(gate, Way::Forward).map(|edge| edge.1);
        let users = phases.flat_map(|it| {
            it.writers.after(None).chain(after(it.gates[0])).chain(after(it.gates[2]))
        });
        let mut nodes: Vec<_> =
            users.filter(|&it| matches!(self.model.records[it].role, Role::Node { .. })).collect();
        nodes.sort_unstable_by_key(|&node| self.model.schedule.layout.order.born(node));
        nodes.dedup();
        nodes
    }
}
