//! Judging the uses of an attachment, which knows best which of them meet.

use alloc::{format, string::String};

use super::{Actor, Judge};
use crate::base::capture::FindingKind::{self, *};
use crate::base::{Mode, RunId};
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
        Words { read, moved }: Words,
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
        let is_late =
            |actor: Actor| actor.step.is_none() && self.mode(actor.vertex) == Some(Mode::LATE);
        let fix = match (kind, self.mode(first.vertex)) {
            (Lag | ComputedTwice, _) if is_late(writer) => {
                format!(
                    "make {other} an early writer of {scene}, or declare only the parts that it writes"
                )
            }
            (ComputedTwice, _) => format!(
                "leave the checkpoint to the readers of {scene}, or make {name} a late writer"
            ),
            (_, Some(_)) => format!(
                "declare that {name} reads {read}, with the parts that it writes, in place of the whole of {scene}"
            ),
            (_, None) => format!("make {other} write at a lower priority than {name} or its group"),
        };
        self.judge.report(
            self.identity(kind, first, writer),
            kind,
            &[first, writer],
            [format!("{read} in {scene}"), message, fix],
        );
    }
}

/// For the members of a step, each tick is a frame.
fn is_same_frame(a: Actor, b: Actor) -> bool {
    a.step.is_none() || a.step != b.step || a.tick == b.tick
}
