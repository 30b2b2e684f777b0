//! Loops and fixed steps, and moving nodes into them.

use alloc::{boxed::Box, format, vec::Vec};
use core::time::Duration;

use super::{Model, Record, Role, edits::FEEDBACK};
use crate::order::Way;
use crate::plan::{Flags, Group, Repeat};
use crate::storage::Vertex;
use crate::{Edit, Error, Node, Ticks};

/// A fixed step's time, in whole nanoseconds, so that how it is cut into frames cannot matter.
#[derive(Clone, Copy)]
pub(crate) struct Accumulator {
    period: u64,
    cap: u32,
    time: u64,
    replays: u32,
}

fn nanoseconds(duration: Duration) -> u64 {
    u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX)
}

impl Accumulator {
    pub fn apply(&mut self, edit: Edit) {
        match edit {
            Edit::Advance(_, time) => self.time = self.time.saturating_add(nanoseconds(time)),
            Edit::Replay(_, ticks) => self.replays = self.replays.saturating_add(ticks),
            _ => {}
        }
    }

    /// The ticks to run now, and the fraction of a period that is left.
    pub fn drain(&mut self) -> (u32, f32) {
        let whole = (self.time / self.period).min(self.cap.into()) as u32;
        self.time %= self.period;
        let fraction = (self.time as f64 / self.period as f64) as f32;
        (whole.saturating_add(core::mem::take(&mut self.replays)), fraction.min(1f32.next_down()))
    }
}

impl Model {
    pub(super) fn group(&self, group: Node) -> Result<Group, Error> {
        let vertex = self.node(group)?;
        let not_a_group =
            || Error::invalid(format!("{} is no loop or fixed step", self.label(vertex)));
        self.schedule.layout.groups.owned(vertex).ok_or_else(not_a_group)
    }

    pub(super) fn add_step(
        &mut self,
        record: Record,
        period: Duration,
        cap: u32,
    ) -> Result<(), Error> {
        if period.is_zero() || cap == 0 {
            let name = super::Label(&record.name);
            return Err(Error::invalid(format!(
                "fixed step {name} needs a period and a cap above zero"
            )));
        }
        let role = Role::Step(Box::new(Ticks { period, ..Ticks::default() }));
        let vertex =
            self.add_vertex(Record { role, ..record }, Group::ROOT, Flags::empty(), Repeat::Step);
        self.accumulators
            .insert(vertex, Accumulator { period: nanoseconds(period), cap, time: 0, replays: 0 });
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
                super::Label(&record.name)
            )));
        }
        let record = Record { role: Role::Loop, ..record };
        let Some((node, on)) = closing else {
            self.add_vertex(record, home, Flags::empty(), Repeat::Loop { limit });
            return Ok(());
        };
        let (node, on) = (self.node(node)?, self.node(on)?);
        let (first, last) = self.schedule.layout.groups.siblings(node, on);
        let members = self.between(first, last);
        let home = self.schedule.layout.groups.home(first);
        let vertex = self.add_vertex(record, home, Flags::empty(), Repeat::Loop { limit });
        let group = self.schedule.layout.groups.owned(vertex).unwrap_or_default();
        members.into_iter().try_for_each(|member| self.join(member, group))?;
        self.add_feedback(node, on)
    }

    /// Two siblings and the nodes on any path between them, in creation order.
    fn between(&self, a: Vertex, b: Vertex) -> Vec<Vertex> {
        let order = &self.schedule.layout.order;
        let (after, before) =
            (order.closure([a, b], Way::Forward), order.closure([a, b], Way::Backward));
        let between =
            after.iter().filter(|&index| before.contains(index)).map(|index| Vertex(index as u32));
        let mut members: Vec<_> =
            between.filter(|&vertex| self.records[vertex].is_node_or_group()).collect();
        members.sort_unstable_by_key(|&vertex| order.born(vertex));
        members
    }

    pub(super) fn add_feedback(&mut self, node: Vertex, on: Vertex) -> Result<(), Error> {
        let groups = &self.schedule.layout.groups;
        let (outer, other) = groups.siblings(node, on);
        if !groups.is_loop(groups.home(outer)) || outer == other && node != on {
            let (node, on) = (self.label(node), self.label(on));
            return Err(Error::invalid(format!(
                "feedback from {on} to {node} needs both in one loop; make one with `close_loop`"
            )));
        }
        self.link((on, node, FEEDBACK))
    }

    /// Moves inwards only, so every feedback edge and read stays inside a loop.
    pub(super) fn join(&mut self, vertex: Vertex, group: Group) -> Result<(), Error> {
        let groups = &self.schedule.layout.groups;
        let (home, target) = (groups.home(vertex), groups.vertex(group).unwrap_or(vertex));
        let (name, group_name) = (self.label(vertex), self.label(target));
        if home == group {
            return Ok(());
        }
        if self.schedule.status.flags(vertex).contains(Flags::STEP) {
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
            .map(|inner| (inner, self.lowered(inner)))
            .collect();
        uses.iter().for_each(|(inner, uses)| self.lower_all(*inner, uses.iter().copied(), false));
        self.move_part_user(vertex, group)?;
        uses.into_iter().for_each(|(inner, uses)| self.lower_all(inner, uses, true));
        self.journal.woken.push(vertex);
        self.check_feedback_around(vertex)
    }

    /// Refuses what `add_feedback` would: feedback between a loop and something inside it.
    fn check_feedback_around(&self, moved: Vertex) -> Result<(), Error> {
        let groups = &self.schedule.layout.groups;
        let edges_of =
            |inner| [Way::Forward, Way::Backward].map(|way| self.schedule.edges(inner, way));
        let mut edges = groups.subtree(moved).into_iter().flat_map(edges_of).flatten();
        let is_nested = |(a, b): (Vertex, Vertex)| a == b;
        match edges.find(|&(on, node, kind)| {
            kind == FEEDBACK && on != node && is_nested(groups.siblings(on, node))
        }) {
            None => Ok(()),
            Some((on, node, _)) => {
                let (node, on) = (self.label(node), self.label(on));
                Err(Error::invalid(format!(
                    "feedback from {on} to {node} would tie a loop to its own member; drop it first"
                )))
            }
        }
    }
}
