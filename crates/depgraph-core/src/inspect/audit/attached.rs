//! Judging the uses of an attachment, which knows best which of them meet.

use alloc::{format, string::String, vec, vec::Vec};
use core::cmp::Reverse;

use super::{Actor, Judge, Remedies};
use crate::base::capture::FindingKind::{self, *};
use crate::base::{Access, Edit, Item, Mode, Node, RunId};
use crate::data::{Auditor, Words};
use crate::record::Key;
use crate::storage::Vertex;

pub(super) struct AttachmentAuditor<'a> {
    judge: Judge<'a>,
    attachment: Vertex,
}

impl Auditor for AttachmentAuditor<'_> {
    fn is_asleep_since(&self, run_id: RunId) -> bool {
        self.judge.audit.is_asleep_since(self.judge.model, run_id)
            && self.mode(run_id.vertex).is_some()
    }

    fn is_of_this_frame(&self, run_id: RunId) -> bool {
        run_id.number > self.judge.audit.runs_before
    }

    fn read_then_moved(&mut self, reader: RunId, writer: RunId, words: &dyn Fn() -> Words) {
        let is_asleep = self.is_asleep_since(reader);
        let Some((reader, writer)) = self.actors(reader, writer) else { return };
        if reader.run_id <= self.judge.audit.runs_before || !is_same_frame(reader, writer) {
            if is_asleep
                && !self.is_known(CannotWake, reader, writer)
                && self.judge.has_missed(reader, writer)
            {
                self.report(CannotWake, reader, writer, words());
            }
        } else if !self.is_known(Lag, reader, writer) && !self.judge.is_feedback(reader, writer) {
            self.report(Lag, reader, writer, words());
        }
    }

    fn computed_then_moved(&mut self, first: RunId, writer: RunId, words: &dyn Fn() -> Words) {
        if let Some((first, writer)) = self.actors(first, writer)
            && is_same_frame(first, writer)
            && !self.is_known(Lag, first, writer)
            && !self.is_known(ComputedTwice, first, writer)
            && !self.judge.is_feedback(first, writer)
        {
            self.report(ComputedTwice, first, writer, words());
        }
    }
}

impl<'a> AttachmentAuditor<'a> {
    pub(super) fn new(judge: Judge<'a>, attachment: Vertex) -> Self {
        Self { judge, attachment }
    }

    fn actors(&self, a: RunId, b: RunId) -> Option<(Actor, Actor)> {
        self.judge.audit.actor(a).zip(self.judge.audit.actor(b)).filter(|(a, b)| a.born != b.born)
    }

    /// How a node has declared the whole attachment, if it has.
    fn mode(&self, node: Vertex) -> Option<Mode> {
        let records = &self.judge.model.records;
        records[node].declaration(records[self.attachment].handle).map(|row| row.mode)
    }

    fn identity(&self, kind: FindingKind, a: Actor, b: Actor) -> super::Identity {
        (
            kind,
            a.born,
            b.born,
            Key::Atom(self.judge.model.records[self.attachment].handle),
            String::new(),
        )
    }

    fn is_known(&self, kind: FindingKind, a: Actor, b: Actor) -> bool {
        self.judge.is_known(&self.identity(kind, a, b))
    }

    fn report(
        &mut self,
        kind: FindingKind,
        first: Actor,
        writer: Actor,
        Words { read, moved, uses }: Words,
    ) {
        let (name, other) = (self.judge.name(first), self.judge.name(writer));
        let scene = self.judge.model.label(self.attachment);
        let message = match kind {
            Lag => {
                format!("{name} read {read} before {other} moved {moved}, and so lags by a frame")
            }
            CannotWake => format!(
                "{name} runs on change and reads {read}, but {other}'s move of {moved} cannot wake it"
            ),
            _ => format!(
                "{name} computed {read}, then {other} moved {moved}, so it was computed twice"
            ),
        };
        let remedies = Remedies {
            candidates: self.candidates(kind, [first, writer], uses),
            order: Some((self.judge.node(writer), self.judge.node(first))),
            is_mutual: false,
            advice: format!(
                "no declaration of theirs puts {other} before {name}, so drop what makes {other} wait"
            ),
        };
        let words = [format!("{read} in {scene}"), message];
        self.judge.report(
            self.identity(kind, first, writer),
            kind,
            &[first, writer],
            words,
            remedies,
        );
    }

    /// The ways to put the second node before the first, from the one that says most to the graph.
    fn candidates(
        &self,
        kind: FindingKind,
        actors: [Actor; 2],
        uses: [Option<Vec<(Item, u8, bool)>>; 2],
    ) -> Vec<Vec<Edit>> {
        let (model, [first, writer]) = (self.judge.model, actors);
        let data = model.records[self.attachment].handle;
        // It is empty unless the node writes the whole.
        let in_place_of_whole = |actor: Actor, new: Vec<Access>| -> Vec<Edit> {
            let node = self.judge.node(actor);
            if !self.mode(actor.vertex).is_some_and(Mode::is_write) || new.is_empty() {
                return Vec::new();
            }
            let rows = model.records[actor.vertex].declared().iter().filter(|row| row.data == data);
            let old = rows.flat_map(|row| {
                (0..row.count).map(|_| Edit::Undeclare(node, Access::whole(data, row.mode)))
            });
            old.chain(new.into_iter().map(|access| Edit::Declare(node, access))).collect()
        };
        let [own_parts, its_parts] = [0, 1].map(|at| {
            let access = |&(item, fields, is_write)| Access {
                data,
                item,
                fields,
                mode: if is_write { Mode::EARLY } else { Mode::Read },
            };
            in_place_of_whole(actors[at], uses[at].iter().flatten().map(access).collect())
        });
        let in_phase = |actor: Actor, mode| {
            let new = (self.mode(actor.vertex) != Some(mode)).then_some(Access::whole(data, mode));
            in_place_of_whole(actor, new.into_iter().collect())
        };
        let writes = |actor: Actor| {
            let user = model.part_users.get(actor.vertex, self.attachment);
            let parts =
                model.records[self.attachment].attachment().and_then(|it| it.parts.as_deref());
            let all =
                user.zip(parts).map(|(user, parts)| parts.declarations(user)).unwrap_or_default();
            all.into_iter().filter_map(move |(item, fields, mode)| match mode {
                Mode::Write(Reverse(priority)) => {
                    Some((Access { data, item, fields, mode }, priority))
                }
                _ => None,
            })
        };
        let (lowest, node) =
            (writes(first).map(|it| it.1).min().unwrap_or(0), self.judge.node(writer));
        let mode = Mode::Write(Reverse(lowest.saturating_sub(1)));
        let lowered: Vec<_> = (writes(writer).filter(|it| it.1 >= lowest))
            .flat_map(|(old, _)| {
                [Edit::Undeclare(node, old), Edit::Declare(node, Access { mode, ..old })]
            })
            .collect();
        let groups = &model.schedule.layout.groups;
        let group =
            groups.vertex(groups.home(first.vertex)).map(|it| Node(model.records[it].handle));
        let joined = Vec::from_iter(group.map(|group| Edit::Join(node, group)));

        let (early, mut all) = (in_phase(writer, Mode::EARLY), vec![own_parts.clone()]);
        all.extend([&early, &its_parts].map(|its| [&own_parts[..], its].concat()));
        if kind != CannotWake {
            all.push(in_phase(first, Mode::LATE));
        }
        all.extend([lowered.clone(), joined.clone(), [joined, lowered].concat()]);
        all
    }
}

/// For the members of a step, each tick is a frame.
fn is_same_frame(a: Actor, b: Actor) -> bool {
    a.step.is_none() || a.step != b.step || a.tick == b.tick
}
