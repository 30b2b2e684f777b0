//! A large shared structure, such as a scene, as the graph keeps it.

use alloc::{boxed::Box, collections::BTreeMap, string::String, vec::Vec};
use core::{any::Any, mem::swap};

use super::attachments::UseMark;
use super::{Chain, Lending, Parts, Value};
use crate::base::{Error, Issuer, Item, Node, RunId};
use crate::jobs::Workers;
use crate::plan::Group;
use crate::storage::{Lock, Vertex, prefetch_bytes};

/// What a graph asks of a structure that it owns.
pub trait Attachment: Any + Send + Sync {
    /// Prepares for readers. On-change readers wake when the result differs from the last one.
    fn settle(&mut self) -> u64;

    /// Hands over the graph's workers, or the default ones when it is detached.
    fn set_workers(&mut self, _workers: &Workers) {}

    /// The fixed step of whose ticks it wants to hear.
    fn fixed_step(&self) -> Option<Node> {
        None
    }

    /// Called before each tick of that step.
    fn begin_tick(&mut self) {}

    /// Called once that step has had its turn in a frame, even if it had no tick.
    fn end_ticks(&mut self, _parts: Option<&dyn Parts>, _fraction: f32) {}

    /// Removes an item during a frame. One that was removed earlier in the frame is no error.
    fn remove_item(&mut self, _item: Item) -> Result<(), Error> {
        Ok(())
    }

    /// Called once all of a frame's edits are applied.
    fn end_frame(&mut self) {}

    /// A part in words, as in "position of car".
    fn describe_part(&self, _item: Item, _fields: u8) -> String {
        String::new()
    }

    /// The same in words that do not depend on handles.
    fn name_part(&self, item: Item, fields: u8) -> String {
        self.describe_part(item, fields)
    }

    /// Copies its state, over an earlier copy if there is one. It leaves `None` if it cannot be saved.
    fn save(&mut self, _copy: &mut Option<Box<dyn Any + Send>>) {}

    /// Goes back to what [`save`](Self::save) has copied.
    fn restore(&mut self, _copy: &dyn Any) {}

    /// The source of its handles, from which nodes draw while a writer has the rest.
    fn issuer(&self) -> Option<&Issuer> {
        None
    }

    /// Empty tables for the declarations of its parts, if it has parts.
    fn new_parts(&self) -> Option<Box<dyn Parts>> {
        None
    }

    /// Tells the audit where this frame's uses of it meet.
    fn audit(&self, _auditor: &mut dyn Auditor) {}
}

/// An attachment's gates and whole users in one group.
#[derive(Clone)]
pub(crate) struct Phases {
    pub writers: Chain,
    /// The open, the closing and the settling gate.
    pub gates: [Vertex; 3],
    pub readers: usize,
    /// Readers and writers. While there are any, the group is an early writer in its parent.
    pub users: usize,
    pub part_users: usize,
    /// What the attachment said when it last settled here.
    pub revision: Lock<Option<u64>>,
}

pub(crate) struct AttachmentData {
    pub value: Value<dyn Attachment>,
    /// The value's, in bytes.
    size: usize,
    pub(super) mark: UseMark,
    /// The value's fixed step, as of the last refresh.
    pub(super) step: Option<Node>,
    pub lending: Lending,
    pub issuer: Option<Issuer>,
    /// They are taken out while they edit the graph.
    pub parts: Option<Box<dyn Parts>>,
    pub phases: BTreeMap<Group, Phases>,
    /// The edges that parts ask for into each group, counted by group and source.
    pub group_inputs: BTreeMap<(Vertex, Vertex), u32>,
}

impl AttachmentData {
    pub fn new(value: impl Attachment) -> Self {
        let (mark, step, lending, issuer, phases, group_inputs) = Default::default();
        let (parts, size) = (value.new_parts(), size_of_val(&value));
        Self {
            value: Value::attached(value),
            size,
            mark,
            step,
            lending,
            issuer,
            parts,
            phases,
            group_inputs,
        }
    }

    /// A copy of all but the attachment itself.
    pub fn duplicate(&self) -> Self {
        struct Absent;
        impl Attachment for Absent {
            fn settle(&mut self) -> u64 {
                0
            }
        }
        let (phases, group_inputs) = (self.phases.clone(), self.group_inputs.clone());
        Self {
            parts: self.parts.as_ref().map(|it| it.duplicate()),
            phases,
            group_inputs,
            ..Self::new(Absent)
        }
    }

    /// Exchanges the attachment itself for that of another, and keeps the declarations.
    pub fn swap_value(&mut self, other: &mut Self) {
        swap(&mut self.value, &mut other.value);
        swap(&mut self.size, &mut other.size);
        swap(&mut self.mark, &mut other.mark);
        swap(&mut self.step, &mut other.step);
    }

    /// Due whenever anyone but a reader is given the attachment.
    #[inline]
    pub fn note_use(&self) {
        self.mark.set();
    }

    pub(super) fn refresh(&mut self, workers: &Workers) {
        let value = self.value.get_mut();
        self.step = value.fixed_step();
        value.set_workers(workers);
        if self.issuer.as_ref() != value.issuer() {
            self.issuer = value.issuer().cloned();
        }
        self.lending.fit(workers.count());
    }

    /// Starts to load the attachment, which another worker may have.
    pub fn prefetch(&self) {
        self.lending.prefetch();
        prefetch_bytes(self.value.address(), self.size);
    }

    /// Its open gate, its closing gate and its settling gate in a group.
    pub fn gates(&self, group: Group) -> Option<[Vertex; 3]> {
        self.phases.get(&group).map(|phases| phases.gates)
    }

    pub fn has_readers(&self, group: Group) -> bool {
        self.phases.get(&group).is_some_and(|phases| phases.readers > 0)
    }

    pub fn has_part_users(&self, group: Group) -> bool {
        self.phases.get(&group).is_some_and(|phases| phases.part_users > 0)
    }

    /// Whether the users of parts in `group` may come after a writer of the whole.
    pub fn must_open(&self, group: Group) -> bool {
        self.phases.get(&group).is_some_and(|phases| phases.users > 0 && phases.part_users > 0)
    }

    /// Notes what settling has returned, and says whether that is news to the readers in `group`.
    pub fn note_revision(&self, group: Group, revision: u64) -> bool {
        self.phases[&group].revision.with(|seen| seen.replace(revision) != Some(revision))
    }
}

/// What an attachment tells of its access log, at the end of an audited frame.
pub trait Auditor {
    /// Whether that run's uses must be kept for the frames to come, as nothing moves wake it.
    fn is_asleep_since(&self, run_id: RunId) -> bool;

    /// Whether that run was in the frame that is ending.
    fn is_of_this_frame(&self, run_id: RunId) -> bool;

    /// A later run moved what an earlier one, which is no mover of it, had read.
    fn read_then_moved(&mut self, reader: RunId, writer: RunId, words: &dyn Fn() -> Words);

    /// A later run moved what an earlier one had computed, which was then computed again.
    fn computed_then_moved(&mut self, first: RunId, writer: RunId, words: &dyn Fn() -> Words);
}

/// The words of a finding.
pub struct Words {
    /// What was read, as in "the world of camera".
    pub read: String,
    /// What was moved, as in "car".
    pub moved: String,
    /// The parts that each of the two runs has used, and whether as a write; `None` if they are many.
    pub uses: [Option<Vec<(Item, u8, bool)>>; 2],
}
