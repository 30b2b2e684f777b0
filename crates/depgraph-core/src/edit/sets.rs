//! Staging the edits of sets.

use alloc::{format, vec::Vec};

use super::Transaction;
use super::transaction::Undo;
use crate::base::{Edit, Error, ErrorKind, Node};
use crate::data::{Homes, Record, Role, Set, SetEdge};
use crate::order::Kind;
use crate::plan::{Flags, Group, Repeat};
use crate::storage::Vertex;

/// A set's edges carry no change, since one member's would wake all that follow.
pub(crate) const OF_SET: Kind = Kind::ORDER.union(Kind::FAILURE);

pub(super) enum SetUndo {
    Member(Vertex, (u64, Vertex, Group), bool),
    Edge(SetEdge, bool),
    Held(Vertex, i32, bool),
    Owned(Vertex),
}

impl Transaction<'_> {
    pub(super) fn add_set(&mut self, record: Record) {
        let vertex = self.add_vertex(
            Record { role: Role::Set, ..record },
            Group::ROOT,
            Flags::HIDDEN,
            Repeat::Once,
        );
        self.model.sets.all.insert(vertex, Set::default());
    }

    /// None if the edit concerns no set.
    pub(super) fn stage_for_set(&mut self, edit: Edit) -> Option<Result<(), Error>> {
        let (first, second) = edit.handles();
        let [first, second] = [first, second].map(|handle| self.model.set(Node(handle)).ok());
        Some(match (edit, first, second) {
            (_, None, None) => return None,
            (Edit::Depend(node, on), ..) => {
                self.model.node_or_set(node).and_then(|node| self.depend(node, on))
            }
            (Edit::Undepend(node, on), ..) => self.drop_set_edge(node, on),
            (Edit::Join(node, _), _, Some(set)) => {
                self.model.node(node).and_then(|node| self.enter_set(node, set))
            }
            (Edit::Leave(node, _), _, Some(set)) => {
                self.model.node(node).map(|node| self.leave_set(node, set))
            }
            (Edit::JoinAtom(atom, _), _, Some(set)) => {
                self.model.catalog().atom(atom.0).map(drop).map(|()| self.own(set, atom.0))
            }
            (Edit::Remove(_), Some(set), _) => self.remove_set(set),
            (Edit::MarkDirty(_), Some(set), _) => {
                self.model.sets.nodes(set).into_iter().for_each(|member| self.mark_dirty(member));
                Ok(())
            }
            (Edit::Lock(_), Some(set), _) => self.hold(set, 1, None),
            (Edit::Unlock(_), Some(set), _) => self.hold(set, -1, None),
            (Edit::Switch(_, is_on), Some(set), _) => self.hold(set, 0, Some(!is_on)),
            _ => return None,
        })
    }

    /// Either end may be a set.
    pub(super) fn depend(&mut self, after: Vertex, on: Node) -> Result<(), Error> {
        let before = self.model.node_or_set(on)?;
        if self.model.sets.all.is_empty()
            || [before, after].iter().all(|end| !self.model.sets.all.contains_key(end))
        {
            return self.link((before, after, Kind::DEPEND));
        }
        let name = self.model.records
            [if self.model.sets.all.contains_key(&before) { before } else { after }]
        .name
        .clone();
        let junction = self.add_vertex(
            Record { handle: 0, name, role: Role::Junction },
            Group::ROOT,
            Flags::HIDDEN,
            Repeat::Once,
        );
        self.list_set_edge(SetEdge { before, after, junction }, true);
        self.place_junctions(after);
        self.model
            .sets
            .nodes(before)
            .into_iter()
            .try_for_each(|it| self.link((it, junction, OF_SET)))?;
        self.model
            .sets
            .nodes(after)
            .into_iter()
            .try_for_each(|it| self.link((junction, it, OF_SET)))
    }

    fn drop_set_edge(&mut self, node: Node, on: Node) -> Result<(), Error> {
        let (after, before) = (self.model.node_or_set(node)?, self.model.node_or_set(on)?);
        let edge = self.model.sets.edges(after).find(|it| (it.before, it.after) == (before, after));
        edge.map(|edge| self.remove_set_edge(edge)).ok_or_else(|| {
            let (node, on) = (self.model.label(after), self.model.label(before));
            Error::new(ErrorKind::Missing, format!("{node} has no edge from {on} left to drop"))
        })
    }

    fn remove_set_edge(&mut self, edge: SetEdge) {
        self.list_set_edge(edge, false);
        self.isolate_and_remove(edge.junction);
    }

    pub(super) fn enter_set(&mut self, node: Vertex, set: Vertex) -> Result<(), Error> {
        if self.model.sets.of(node).any(|it| it == set) {
            return Ok(());
        }
        self.list_member(set, node, self.model.schedule.layout.groups.home(node), true);
        self.place_junctions(set);
        self.add_locks(node, self.model.sets.all[&set].held())?;
        self.edges_of_member(node, set).into_iter().try_for_each(|edge| self.link(edge))
    }

    fn leave_set(&mut self, node: Vertex, set: Vertex) {
        let born = self.model.schedule.layout.order.born(node);
        let Some(&(_, home)) = self.model.sets.all[&set].members.get(&born) else { return };
        self.edges_of_member(node, set).into_iter().for_each(|edge| _ = self.unlink(edge));
        // The member may have had an unlock too many, which is reported where it was made.
        let _ = self.add_locks(node, -self.model.sets.all[&set].held());
        self.list_member(set, node, home, false);
        self.place_junctions(set);
    }

    fn edges_of_member(&self, node: Vertex, set: Vertex) -> Vec<crate::plan::Edge> {
        let both = |edge: SetEdge| {
            [
                (edge.before == set).then_some((node, edge.junction, OF_SET)),
                (edge.after == set).then_some((edge.junction, node, OF_SET)),
            ]
        };
        self.model.sets.edges(set).flat_map(both).flatten().collect()
    }

    /// For a node or a set that is about to go.
    pub(super) fn leave_all_sets(&mut self, vertex: Vertex) {
        if !self.model.sets.all.is_empty() {
            Vec::from_iter(self.model.sets.of(vertex))
                .into_iter()
                .for_each(|set| self.leave_set(vertex, set));
            Vec::from_iter(self.model.sets.edges(vertex))
                .into_iter()
                .for_each(|edge| self.remove_set_edge(edge));
        }
    }

    /// For a node that has moved to another group.
    pub(super) fn follow_with_sets(&mut self, node: Vertex) {
        let (born, home) = (
            self.model.schedule.layout.order.born(node),
            self.model.schedule.layout.groups.home(node),
        );
        for set in Vec::from_iter(self.model.sets.of(node)) {
            self.list_member(set, node, self.model.sets.all[&set].members[&born].1, false);
            self.list_member(set, node, home, true);
            self.place_junctions(set);
        }
        self.place_junctions(node);
    }

    fn place_junctions(&mut self, end: Vertex) {
        if self.model.schedule.layout.groups.bound() == 1 {
            return;
        }
        for SetEdge { before, after, junction } in Vec::from_iter(self.model.sets.edges(end)) {
            let groups = &self.model.schedule.layout.groups;
            let [before, after] = [before, after].map(|end| {
                self.model
                    .sets
                    .all
                    .get(&end)
                    .map_or_else(|| Homes::of_one(groups.home(end)), |it| it.homes.clone())
            });
            let (old, new) = (groups.home(junction), before.meeting(&after, groups));
            if old != new {
                self.model.schedule.set_home(junction, new);
                self.model.journal.undo.push(Undo::Moved(junction, old));
            }
        }
    }

    pub(super) fn own(&mut self, set: Vertex, handle: u64) {
        self.model.sets.all.entry(set).or_default().owned.push(handle);
        self.model.journal.undo.push(Undo::Set(SetUndo::Owned(set)));
    }

    fn hold(&mut self, vertex: Vertex, locks: i32, is_off: Option<bool>) -> Result<(), Error> {
        let set = self.model.sets.all.entry(vertex).or_default();
        if set.locks + locks < 0 {
            return Err(self.model.not_locked(vertex));
        }
        self.model.journal.undo.push(Undo::Set(SetUndo::Held(vertex, set.locks, set.is_off)));
        set.hold(
            &mut self.model.schedule.propagation(),
            set.locks + locks,
            is_off.unwrap_or(set.is_off),
        );
        Ok(())
    }

    fn remove_set(&mut self, set: Vertex) -> Result<(), Error> {
        self.leave_all_sets(set);
        // A member that is a group takes its own members along.
        while let Some(&(member, _)) = self.model.sets.all[&set].members.values().next() {
            self.remove(member);
        }
        let owned = self.model.sets.all[&set].owned.clone();
        for &handle in &owned {
            self.model.node(Node(handle)).into_iter().for_each(|node| self.remove(node));
        }
        for handle in owned {
            self.model
                .catalog()
                .atom(handle)
                .is_ok()
                .then(|| self.remove_atom(handle))
                .transpose()?;
        }
        self.stage_removal(set);
        Ok(())
    }

    fn list_member(&mut self, set: Vertex, node: Vertex, home: Group, is_added: bool) {
        let member = (self.model.schedule.layout.order.born(node), node, home);
        self.model.sets.list_member(set, member, is_added);
        self.model.journal.undo.push(Undo::Set(SetUndo::Member(set, member, is_added)));
    }

    fn list_set_edge(&mut self, edge: SetEdge, is_added: bool) {
        self.model.sets.list_edge(edge, is_added);
        self.model.journal.undo.push(Undo::Set(SetUndo::Edge(edge, is_added)));
    }

    pub(super) fn undo_for_set(&mut self, undo: SetUndo) {
        let sets = &mut self.model.sets;
        match undo {
            SetUndo::Member(set, member, was_added) => sets.list_member(set, member, !was_added),
            SetUndo::Edge(edge, was_added) => sets.list_edge(edge, !was_added),
            SetUndo::Held(set, locks, is_off) => sets.all.entry(set).or_default().hold(
                &mut self.model.schedule.propagation(),
                locks,
                is_off,
            ),
            SetUndo::Owned(set) => _ = sets.all.entry(set).or_default().owned.pop(),
        }
    }
}
