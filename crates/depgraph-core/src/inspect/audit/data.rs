//! Judging the uses of atoms and fields.

use alloc::{format, string::String, string::ToString, vec, vec::Vec};

use super::{Actor, Judge, Remedies};
use core::cmp::Reverse;

use crate::base::capture::FindingKind::{self, *};
use crate::base::{Access, Edit, Label, Mode, Node};
use crate::order::Way;
use crate::record::{Key, Note, Notes, Refusal};
use crate::storage::Vertex;

/// A use is held against this many writers on each side of it in time. If those are in order with
/// it and with each other, so are the rest.
const NEAREST: usize = 8;

#[derive(Clone, Copy)]
struct Use {
    actor: Actor,
    is_write: bool,
    is_declared: bool,
}

/// A datum, and its name as a label.
#[derive(Clone, Copy)]
struct Named<'a>(Key, Label<'a>);

impl<'a> Judge<'a> {
    fn atom(&self, key: Key) -> Option<Vertex> {
        let Key::Atom(handle) = key else { return None };
        self.model.catalog().atom(handle).ok().map(|(vertex, _)| vertex)
    }

    fn named<'b>(&self, key: Key, note: Option<&Note>, text: &'b str) -> Named<'b>
    where
        'a: 'b,
    {
        let noted = || Label(note.map_or("", |note| &text[note.name.clone()]));
        Named(key, self.atom(key).map_or_else(noted, |atom| self.model.label(atom)))
    }

    /// The latest runs of those that have declared an atom. They count as using it.
    fn declared_uses(&self, key: Key) -> Vec<Use> {
        let Some(atom) = self.atom(key) else { return Vec::new() };
        let (model, latest) = (self.model, &self.audit.latest);
        let writers = model.records[atom].atom().into_iter().flat_map(|it| it.writers.after(None));
        let early = model.records[atom].atom().into_iter().flat_map(|it| &it.early_readers);
        let readers = model
            .schedule
            .edges(atom, Way::Forward)
            .map(|edge| edge.1)
            .chain(early.copied())
            .map(|it| (it, false));
        let used = |(vertex, is_write)| {
            let actor: Actor = latest.get_or_default(vertex);
            (actor.born == model.schedule.layout.order.born(vertex)).then_some(Use {
                actor,
                is_write,
                is_declared: true,
            })
        };
        writers.map(|writer| (writer, true)).chain(readers).filter_map(used).collect()
    }

    fn noted_uses(&self, notes: &[Note]) -> Vec<Use> {
        let used = |note: &Note| {
            Some(Use {
                actor: self.audit.actor(note.run_id)?,
                is_write: note.is_write,
                is_declared: note.is_declared,
            })
        };
        notes.iter().filter_map(used).collect()
    }

    fn is_current(&self, actor: Actor) -> bool {
        actor.run_id > self.audit.runs_before
            && self
                .step
                .is_none_or(|step| (actor.step, actor.tick) == (Some(step), self.audit.tick))
    }

    /// `notes` are all those of one datum.
    pub fn datum(&mut self, notes: &[Note], text: &str) {
        if notes.iter().all(|note| note.is_declared) {
            return;
        }
        let named = self.named(notes[0].key, notes.first(), text);
        for note in notes.iter().filter(|note| !note.is_write && !note.is_declared) {
            if self.audit.is_asleep_since(self.model, note.run_id) {
                let born = self.model.schedule.layout.order.born(note.run_id.vertex);
                self.audit.sleepers.insert((note.key, born), note.run_id);
            }
        }
        let mut uses = [self.noted_uses(notes), self.declared_uses(named.0)].concat();
        uses.retain(|used| self.is_current(used.actor));
        // A node counts once: by its last write if it has any, and else by its last read.
        uses.sort_unstable_by_key(|it| {
            (it.actor.born, !it.is_write, !it.is_declared, !it.actor.run_id)
        });
        uses.dedup_by_key(|it| it.actor.born);
        uses.sort_unstable_by_key(|it| it.actor.run_id);
        let writers: Vec<_> = uses.iter().copied().filter(|it| it.is_write).collect();
        for used in uses {
            let before = writers.partition_point(|it| it.actor.run_id < used.actor.run_id);
            let after = if used.is_write { 0 } else { NEAREST.min(writers.len() - before) };
            for &writer in writers[before.saturating_sub(NEAREST)..before]
                .iter()
                .rev()
                .chain(&writers[before..before + after])
            {
                let is_judged_by_tick = self.step.is_none()
                    && used.actor.step.is_some()
                    && used.actor.step == writer.actor.step;
                if !(used.is_declared && writer.is_declared || is_judged_by_tick) {
                    self.pair(used, writer, named);
                }
            }
        }
    }

    fn pair(&mut self, used: Use, writer: Use, named: Named<'_>) {
        let atom = self.atom(named.0).and_then(|it| self.model.records[it].atom());
        if atom.is_some_and(|it| it.early_readers.contains(&used.actor.vertex)) && !used.is_write {
            return self.early_read(used, writer, named);
        }
        let is_first = used.actor.run_id < writer.actor.run_id;
        let kind = match (used.is_write, is_first) {
            (true, _) => UnorderedWriters,
            (false, true) => Lag,
            (false, false) => Luck,
        };
        // Timing decides between lag and luck, so they are one finding.
        let identity = self.identity(if kind == Luck { Lag } else { kind }, used, writer, named);
        if self.is_known(&identity)
            || !is_first && self.is_ordered(writer.actor, used.actor)
            || !used.is_write && self.is_feedback(used.actor, writer.actor)
        {
            return;
        }
        let (name, other, data) = (self.name(used.actor), self.name(writer.actor), named.1);
        let message = match kind {
            Lag => format!("{name} read {data} before {other} wrote it, and so lags by a frame"),
            Luck => format!("{name} read {data} after {other} wrote it, but only by luck"),
            _ => format!("{other} and {name} both write {data}, and nothing says which goes first"),
        };
        let remedies = self.remedies(used, writer, named);
        self.report(
            identity,
            kind,
            &culprit_first(used, writer),
            [data.to_string(), message],
            remedies,
        );
    }

    /// Judges a declared read before the writers against a write that is not declared.
    fn early_read(&mut self, reader: Use, writer: Use, named: Named<'_>) {
        let identity = self.identity(Luck, reader, writer, named);
        if self.is_known(&identity) || self.is_ordered(reader.actor, writer.actor) {
            return;
        }
        let (name, other, data) = (self.name(reader.actor), self.name(writer.actor), named.1);
        let message = format!(
            "{name} reads {data} before its writers, but comes before {other} only by luck"
        );
        let remedies = Remedies {
            order: Some((self.node(reader.actor), self.node(writer.actor))),
            advice: format!("{other} cannot run after {name} without a cycle"),
            ..self.remedies(reader, writer, named)
        };
        self.report(
            identity,
            Luck,
            &culprit_first(reader, writer),
            [data.to_string(), message],
            remedies,
        );
    }

    /// One declaration mends all of a node's uses of an atom, but a field needs an edge a pair.
    fn identity(
        &self,
        kind: FindingKind,
        used: Use,
        writer: Use,
        named: Named<'_>,
    ) -> super::Identity {
        let [a, b] = culprit_first(used, writer).map(|actor| actor.born);
        let (a, b) = match named.0 {
            Key::Atom(_) if used.is_declared || writer.is_declared => (a, 0),
            _ => (a.min(b), a.max(b)),
        };
        match named {
            // By name, since fields come and go without the audit hearing of it.
            Named(Key::Field(_), Label(name)) => (kind, a, b, Key::Field(0), name.into()),
            Named(key, _) => (kind, a, b, key, String::new()),
        }
    }

    fn remedies(&self, used: Use, writer: Use, Named(key, data): Named<'_>) -> Remedies {
        // Its step stands for a member that a tick has removed.
        let lasting = |actor: Actor| {
            let step =
                actor.step.filter(|_| self.is_gone(actor) && used.actor.step != writer.actor.step);
            step.map_or(self.node(actor), |step| Node(self.model.records[step].handle))
        };
        let (node, other) = (lasting(used.actor), lasting(writer.actor));
        let edits = |priority: i32| match key {
            Key::Field(_) => vec![Edit::Depend(node, other)],
            Key::Atom(atom) => {
                let mode =
                    |it: Use| if it.is_write { Mode::Write(Reverse(priority)) } else { Mode::Read };
                let missing =
                    [(node, used), (other, writer)].into_iter().filter(|it| !it.1.is_declared);
                missing
                    .map(|(node, it)| Edit::Declare(node, Access::whole(atom, mode(it))))
                    .collect()
            }
        };
        // A writer that is new to an atom may have its place between the others.
        let atom = if let Key::Atom(atom) = key { self.model.handles.get(atom) } else { None };
        let taken = atom
            .and_then(|it| self.model.records[it].atom())
            .into_iter()
            .flat_map(|it| it.writers.priorities());
        let beside = taken.take(8).flat_map(|it| [it.saturating_add(1), it.saturating_sub(1)]);
        let mut candidates: Vec<_> = [0].into_iter().chain(beside).map(edits).collect();
        candidates.dedup();
        candidates.push([&[Edit::Undepend(other, node)], &edits(0)[..]].concat());
        let is_gone = self.is_gone(used.actor) || self.is_gone(writer.actor);
        let (name, writer) = (self.name(used.actor), self.name(writer.actor));
        Remedies {
            candidates,
            order: Some((other, node)),
            is_mutual: used.is_write,
            advice: match is_gone {
                true => format!(
                    "one of them is gone, so put {name} after {writer} when it is next added"
                ),
                false => format!(
                    "{name} cannot run after {writer} without a cycle, so have it read a previous value of {data}"
                ),
            },
        }
    }

    /// Looks for on-change nodes that have slept through a write of what they last read.
    pub fn sleepers(&mut self, notes: &Notes) {
        let mut sleepers = core::mem::take(&mut self.audit.sleepers);
        sleepers.retain(|_, &mut run_id| self.audit.is_asleep_since(self.model, run_id));
        let unheard = notes.uses.iter().filter(|note| note.is_write && !note.is_declared);
        let mut keys: Vec<_> =
            sleepers.keys().map(|it| it.0).chain(unheard.map(|note| note.key)).collect();
        keys.sort_unstable();
        keys.dedup();
        for key in keys {
            let rest = &notes.uses[notes.uses.partition_point(|note| note.key < key)..];
            let same = &rest[..rest.partition_point(|note| note.key == key)];
            let (named, declared) =
                (self.named(key, same.first(), &notes.text), self.declared_uses(key));
            let noted = sleepers
                .range((key, 0)..=(key, u64::MAX))
                .filter_map(|(_, &it)| self.audit.actor(it));
            let mut readers: Vec<_> =
                noted.map(|actor| Use { actor, is_write: false, is_declared: false }).collect();
            readers.extend(declared.iter().filter(|it| !it.is_write && self.is_asleep(it.actor)));
            let mut writers = [self.noted_uses(same), declared].concat();
            writers.retain(|it| it.is_write && self.is_current(it.actor));
            writers.sort_unstable_by_key(|it| !it.actor.run_id);
            for reader in readers {
                // No writer is woken by a later one.
                let is_writer = writers.iter().any(|it| it.actor.born == reader.actor.born);
                for &writer in writers.iter().take(NEAREST).filter(|_| !is_writer) {
                    self.sleeper(reader, writer, named);
                }
            }
        }
        self.audit.sleepers = sleepers;
    }

    fn is_asleep(&self, Actor { run_id, vertex, .. }: Actor) -> bool {
        self.audit.is_asleep_since(self.model, super::RunId { number: run_id, vertex })
    }

    fn sleeper(&mut self, reader: Use, writer: Use, named: Named<'_>) {
        let identity = self.identity(CannotWake, reader, writer, named);
        if reader.is_declared && writer.is_declared
            || self.is_known(&identity)
            || !self.has_missed(reader.actor, writer.actor)
        {
            return;
        }
        let (name, other, data) = (self.name(reader.actor), self.name(writer.actor), named.1);
        let message =
            format!("{name} runs on change and reads {data}, but {other}'s write cannot wake it");
        let (words, remedies) = ([data.to_string(), message], self.remedies(reader, writer, named));
        self.report(identity, CannotWake, &culprit_first(reader, writer), words, remedies);
    }

    pub fn refusal(&mut self, Refusal { run_id, datum, is_write, part }: Refusal) {
        let Some(actor) = self.audit.actor(run_id) else { return };
        let (key, whole) = (Key::Atom(self.model.records[datum].handle), self.model.label(datum));
        let (item, fields) = part.as_ref().map(|part| part.0).unwrap_or_default();
        let access = Access {
            data: self.model.records[datum].handle,
            item,
            fields,
            mode: mode_of(is_write),
        };
        let data = part.map_or_else(|| whole.to_string(), |(_, part)| format!("{part} in {whole}"));
        // The other node is its last writer, or else its first reader.
        let users = self.model.records[datum].atom().into_iter().flat_map(|atom| {
            atom.writers
                .after(None)
                .rev()
                .chain(self.model.schedule.edges(datum, Way::Forward).map(|edge| edge.1))
        });
        let other = users.into_iter().find(|&other| other != actor.vertex);
        let other = other.map(|vertex| Actor {
            vertex,
            born: self.model.schedule.layout.order.born(vertex),
            ..actor
        });
        let (name, verb) = (self.name(actor), if is_write { "writes" } else { "reads" });
        let shared =
            other.map(|other| format!(", which {} uses too", self.name(other))).unwrap_or_default();
        let message = format!("{name} {verb} {data} without declaring it{shared}");

        let remedies = Remedies {
            candidates: vec![vec![Edit::Declare(self.node(actor), access)]],
            order: None,
            is_mutual: false,
            advice: "declaring that would close a cycle, so leave it to another node".into(),
        };
        let actors: Vec<_> = [actor].into_iter().chain(other).collect();
        self.report(
            (Undeclared, actor.born, 0, key, format!("{verb} {data}")),
            Undeclared,
            &actors,
            [data, message],
            remedies,
        );
    }
}

fn mode_of(is_write: bool) -> Mode {
    if is_write { Mode::EARLY } else { Mode::Read }
}

fn culprit_first(used: Use, writer: Use) -> [Actor; 2] {
    if used.is_declared { [writer.actor, used.actor] } else { [used.actor, writer.actor] }
}
