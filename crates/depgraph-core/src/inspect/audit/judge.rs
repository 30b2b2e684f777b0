//! What the declared order says about two runs.

use alloc::collections::BTreeSet;
use alloc::{string::String, string::ToString, vec, vec::Vec};

use super::{Actor, Audit, Finding, Identity, Remedies};
use crate::base::capture::FindingKind;
use crate::base::{Label, Mode, Node};
use crate::data::Departed;
use crate::edit::Model;
use crate::inspect::wakers::wakers;
use crate::storage::Vertex;

pub(super) struct Judge<'a> {
    pub audit: &'a mut Audit,
    pub model: &'a Model,
    /// The step whose tick has just ended, or `None` at the end of the frame.
    pub step: Option<Vertex>,
}

impl<'a> Judge<'a> {
    pub fn new(audit: &'a mut Audit, model: &'a Model, step: Option<Vertex>) -> Self {
        Self { audit, model, step }
    }

    /// Whether `later` is bound to run after `earlier`: by edges, or by the caller's pulls.
    pub fn is_ordered(&mut self, earlier: Actor, later: Actor) -> bool {
        let (from, to) = self.ends(earlier, later);
        // A stop may have removed one of them, with the edges that kept the two in order.
        let is_gone = |end: Vertex, actor: Actor| Some(end) != actor.step && self.is_gone(actor);
        earlier.pull < later.pull
            || is_gone(from, earlier)
            || is_gone(to, later)
            || self.audit.reach.connects(&self.model.schedule.layout.order, from, to)
    }

    /// Whether the two are in a loop that goes round when the writer changes something.
    pub fn is_feedback(&self, reader: Actor, writer: Actor) -> bool {
        let groups = &self.model.schedule.layout.groups;
        let reads_feedback = || {
            let records = &self.model.records;
            let parts = |(attachment, user): (Vertex, u32)| {
                Some(records[attachment].attachment()?.parts.as_ref()?.reads_feedback(user))
            };
            records[reader.vertex].declared().iter().any(|row| row.mode == Mode::Feedback)
                || self.model.part_users.of(reader.vertex).any(|it| parts(it) == Some(true))
        };
        groups.homes(self.ends(reader, writer).0).any(|home| groups.is_loop(home))
            && (reads_feedback() || self.can_wake(writer, reader))
    }

    /// What stands for each in the innermost group that holds both.
    fn ends(&self, a: Actor, b: Actor) -> (Vertex, Vertex) {
        let outside =
            |actor: Actor| actor.step.filter(|_| a.step != b.step).unwrap_or(actor.vertex);
        self.model.schedule.layout.groups.siblings(outside(a), outside(b))
    }

    /// Whether a write went unheard by a node that has slept since it read, and always would.
    pub fn has_missed(&self, reader: Actor, writer: Actor) -> bool {
        reader.born != writer.born
            && reader.run_id < writer.run_id
            && writer.has_changed
            && !self.model.schedule.is_due(reader.vertex)
            && !self.can_wake(writer, reader)
    }

    fn can_wake(&self, writer: Actor, reader: Actor) -> bool {
        let (mut stack, mut seen) = (vec![reader.vertex], BTreeSet::new());
        while let Some(vertex) = stack.pop().filter(|_| !seen.contains(&writer.vertex)) {
            stack.extend(wakers(self.model, vertex).filter(|&waker| seen.insert(waker)));
        }
        seen.contains(&writer.vertex)
    }

    pub fn is_gone(&self, actor: Actor) -> bool {
        self.model.schedule.layout.order.born(actor.vertex) != actor.born
    }

    fn describe(&self, actor: Actor) -> Option<Departed> {
        if !self.is_gone(actor) {
            return Some(Departed::of(&self.model.schedule, &self.model.records, actor.vertex));
        }
        self.model.removed.departed.iter().flatten().rfind(|it| it.born == actor.born).cloned()
    }

    pub fn name(&self, actor: Actor) -> String {
        Label(&self.describe(actor).map(|it| it.node.name).unwrap_or_default()).to_string()
    }

    pub fn is_known(&self, identity: &Identity) -> bool {
        self.audit.known.contains(identity)
    }

    /// The handle of a run's node, even if that is gone.
    pub fn node(&self, actor: Actor) -> Node {
        Node(self.describe(actor).map_or(0, |it| it.handle))
    }

    /// `words` are the data and the message.
    pub fn report(
        &mut self,
        identity: Identity,
        kind: FindingKind,
        actors: &[Actor],
        words: [String; 2],
        remedies: Remedies,
    ) {
        if self.audit.known.insert(identity) {
            let named: Vec<_> = actors.iter().filter_map(|&actor| self.describe(actor)).collect();
            let (nodes, [data, message]) =
                (named.iter().map(|it| Node(it.handle)).collect(), words);
            let (edits, fixes) = Default::default();
            let index = self.audit.findings.add(Finding {
                kind,
                nodes,
                named,
                data,
                message,
                edits,
                fixes,
                count: 1,
            });
            self.audit.untried.extend(index.map(|index| (index, remedies)));
        }
    }
}
