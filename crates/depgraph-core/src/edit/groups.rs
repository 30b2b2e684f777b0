//! Loops and fixed steps, and moving nodes into them.

use alloc::{boxed::Box, format, vec::Vec};
use core::time::Duration;

use super::Transaction;
use super::edits::FEEDBACK;
use crate::base::{Error, Label, Node, Ticks};
use crate::data::{Accumulator, Record, Role};
use crate::order::Way;
use crate::plan::{Flags, Group, Repeat};
use crate::storage::Vertex;

impl Transaction<'_> {
    pub(super) fn group(&self, group: Node) -> Result<Group, Error> {
        let vertex = self.model.node(group)?;
        let not_a_group =
            || Error::invalid(format!("{} is no loop or fixed step", self.model.label(vertex)));
        self.model.schedule.layout.groups.owned(vertex).ok_or_else(not_a_group)
    }

    pub(super) fn add_step(
        &mut self,
        record: Record,
        period: Duration,
        cap: u32,
    ) -> Result<(), Error> {
        if period.is_zero() || cap == 0 {
            let name = Label(&record.name);
            return Err(Error::invalid(format!(
                "fixed step {name} needs a period and a cap above zero"
            )));
        }
        let role = Role::Step(Box::new(Ticks { period, ..Ticks::default() }));
        let vertex =
            self.add_vertex(Record { role, ..record }, Group::ROOT, Flags::empty(), Repeat::Step);
        self.model.accumulators.insert(vertex, Accumulator::new(period, cap));
        Ok(())
    }

    pub(super) fn add_loop(
        &mut self,
        record: Record,
        home: Group,
        limit: u32,
        closing: Option<(Node, Node)>,
    ) -> Result<(), Error> {
        if limit == 0 {
            return Err(Error::invalid(format!(
                "loop {} needs a limit above zero",
                Label(&record.name)
            )));
        }
        let record = Record { role: Role::Loop, ..record };
        let Some((node, on)) = closing else {
            self.add_vertex(record, home, Flags::empty(), Repeat::Loop { limit });
            return Ok(());
        };
        let (node, on) = (self.model.node(node)?, self.model.node(on)?);
        let (first, last) = self.model.schedule.layout.groups.siblings(node, on);
        let members = self.between(first, last);
        let home = self.model.schedule.layout.groups.home(first);
        let vertex = self.add_vertex(record, home, Flags::empty(), Repeat::Loop { limit });
        let group = self.model.schedule.layout.groups.owned(vertex).unwrap_or_default();
        members.into_iter().try_for_each(|member| self.join(member, group))?;
        self.add_feedback(node, on)
    }

    /// Two siblings and the nodes on any path between them, in creation order.
    fn between(&self, a: Vertex, b: Vertex) -> Vec<Vertex> {
        let order = &self.model.schedule.layout.order;
        let (after, before) =
            (order.closure([a, b], Way::Forward), order.closure([a, b], Way::Backward));
        let between = after.vertices().filter(|it| before.contains(it.index()));
        let mut members: Vec<_> =
            between.filter(|&vertex| self.model.records[vertex].is_node_or_group()).collect();
        members.sort_unstable_by_key(|&vertex| order.born(vertex));
        members
    }

    pub(super) fn add_feedback(&mut self, node: Vertex, on: Vertex) -> Result<(), Error> {
        let groups = &self.model.schedule.layout.groups;
        let (outer, other) = groups.siblings(node, on);
        if !groups.is_loop(groups.home(outer)) || outer == other && node != on {
            let (node, on) = (self.model.label(node), self.model.label(on));
            return Err(Error::invalid(format!(
                "feedback from {on} to {node} needs both in one loop; make one with `close_loop`"
            )));
        }
        self.link((on, node, FEEDBACK))
    }

    /// Moves inwards only, so every feedback edge and read stays inside a loop.
    pub(super) fn join(&mut self, vertex: Vertex, group: Group) -> Result<(), Error> {
        let groups = &self.model.schedule.layout.groups;
        let (home, target) = (groups.home(vertex), groups.vertex(group).unwrap_or(vertex));
        let (name, group_name) = (self.model.label(vertex), self.model.label(target));
        if home == group {
            return Ok(());
        }
        if self.model.schedule.status.flags(vertex).contains(Flags::STEP) {
            return Err(Error::invalid(format!(
                "fixed step {name} cannot be inside {group_name}, or any group"
            )));
        }
        if groups.member_of(home, target).is_none_or(|outer| outer == vertex) {
            return Err(Error::invalid(format!(
                "{name} cannot join {group_name}: a node moves only into a group beside it"
            )));
        }
        // A loop that moves takes its members' declarations into other phases and steps.
        let uses: Vec<_> = self
            .living_subtree(vertex)
            .into_iter()
            .map(|inner| (inner, self.model.lowered(inner)))
            .collect();
        uses.iter().for_each(|(inner, uses)| self.lower_all(*inner, uses.iter().copied(), false));
        self.move_part_user(vertex, group)?;
        for (inner, uses) in uses {
            self.lower_all(inner, uses, true);
            self.follow_with_sets(inner);
            self.model.journal.rated.extend(self.model.rates.of(inner).map(|rate| (inner, rate)));
        }
        self.model.journal.woken.push(vertex);
        self.check_feedback_around(vertex)
    }

    /// Refuses what `add_feedback` would: feedback between a loop and something inside it.
    fn check_feedback_around(&self, moved: Vertex) -> Result<(), Error> {
        let groups = &self.model.schedule.layout.groups;
        let edges_of =
            |inner| [Way::Forward, Way::Backward].map(|way| self.model.schedule.edges(inner, way));
        let mut edges = groups.subtree(moved).into_iter().flat_map(edges_of).flatten();
        let is_nested = |(a, b): (Vertex, Vertex)| a == b;
        match edges.find(|&(on, node, kind)| {
            kind == FEEDBACK && on != node && is_nested(groups.siblings(on, node))
        }) {
            None => Ok(()),
            Some((on, node, _)) => {
                let (node, on) = (self.model.label(node), self.model.label(on));
                Err(Error::invalid(format!(
                    "feedback from {on} to {node} would tie a loop to its own member; drop it first"
                )))
            }
        }
    }
}
