//! The graph's calls for conditions, time, events and pulled atoms.

use alloc::{format, string::String};
use core::time::Duration;

use super::Graph;
use crate::base::{AnyAtom, Atom, Error, ErrorKind, Node};
use crate::data::{Events, Round, WakeHandle};
use crate::order::Way;
use crate::plan::{Flags, Group};
use crate::storage::Vertex;

impl Graph {
    /// Each node with all that it waits for, and through which edge, atom or part, as text for a
    /// snapshot. Nodes go by name, so the text depends on the graph and not on its history.
    pub fn schedule(&self) -> String {
        crate::inspect::schedule_text(&self.model)
    }

    /// Whether dependencies make `first` run before `second`, so that it is not by luck.
    pub fn runs_before(&self, first: Node, second: Node) -> Result<bool, Error> {
        let layout = &self.model.schedule.layout;
        let (first, second) =
            layout.groups.siblings(self.model.node(first)?, self.model.node(second)?);
        Ok(first != second && layout.order.closure([first], Way::Forward).contains(second.index()))
    }

    /// Runs a set's members only in the frames in which `condition` holds for an atom's value. Returns
    /// the node that [switches](crate::NodeBuilder::switches) the set.
    pub fn run_if<T: 'static>(
        &mut self,
        set: Node,
        atom: Atom<T>,
        condition: impl Fn(&T) -> bool + Send + 'static,
    ) -> Result<Node, Error> {
        let name = format!("{} condition", self.name(set).unwrap_or("set"));
        self.node(&name)
            .reads(atom)
            .switches(set)
            .on_change()
            .add(move |f| f.switch_set(set, condition(f.get(atom))))
    }

    /// Tells the nodes outside fixed steps how much time has passed, for their rates. It counts from
    /// the next frame on.
    pub fn advance_clock(&mut self, time: Duration) {
        self.model.unclocked =
            self.model.unclocked.saturating_add(time.as_nanos().try_into().unwrap_or(u64::MAX));
    }

    /// A handle by which any thread can mark a node dirty.
    pub fn wake_handle(&self, node: Node) -> Result<WakeHandle, Error> {
        if !self.model.handles.is_pending(node.0) {
            self.model.node_or_set(node)?;
        }
        Ok(WakeHandle(node, self.model.wakes.clone()))
    }

    /// Sends an event from outside any node. It comes before those that nodes send in the next frame.
    pub fn send<T: 'static>(&mut self, events: Atom<Events<T>>, event: T) -> Result<(), Error> {
        let round = Round { epoch: self.model.epoch, step: Group::ROOT, tick: 0 };
        self.peek(events)?.0.send(round, 0, event);
        self.model.store_from_outside(self.model.catalog().atom(events.0)?.0);
        Ok(())
    }

    /// [`pull`](Self::pull) of an atom's writers.
    pub fn pull_atom(&mut self, atom: impl Into<AnyAtom>) -> Result<(), Error> {
        let (vertex, _) = self.model.catalog().atom(atom.into().0)?;
        let writers = self
            .model
            .schedule
            .edges(vertex, Way::Backward)
            .map(|it| Node(self.model.records[it.0].handle));
        self.pull(&alloc::vec::Vec::from_iter(writers))
    }

    /// Fails between pulls if an atom may yet be written in this frame.
    pub fn require_settled(&self, atom: impl Into<AnyAtom>) -> Result<(), Error> {
        self.require_settled_vertex(self.model.catalog().atom(atom.into().0)?.0)
    }

    pub(super) fn require_settled_vertex(&self, atom: Vertex) -> Result<(), Error> {
        let (schedule, layout) = (&self.model.schedule, &self.model.schedule.layout);
        let is_open = |&it: &Vertex| !self.frame.has_settled(&self.model, it);
        let writers = schedule
            .edges(atom, Way::Backward)
            .filter_map(|it| layout.groups.member_of(Group::ROOT, it.0));
        let mut writers = writers.filter(is_open).peekable();
        if !self.model.is_in_frame || writers.peek().is_none() {
            return Ok(());
        }
        let inputs = layout.order.closure(writers, Way::Backward);
        let may_run = |&it: &Vertex| {
            schedule.is_due(it)
                && !schedule.status.flags(it).intersects(Flags::SKIP | Flags::HIDDEN)
        };
        let Some(due) = inputs.vertices().filter(is_open).find(may_run) else {
            return Ok(());
        };
        let (atom, due) = (self.model.label(atom), self.model.label(due));
        Err(Error::new(
            ErrorKind::Access,
            format!(
                "{atom} may be stale, as {due} has yet to run in this frame; pull the atom first, or `peek` at it"
            ),
        ))
    }
}
