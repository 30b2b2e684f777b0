//! The edges that follow from the uses of parts.

use alloc::vec::Vec;
use core::mem::take;

use super::{Id, PART, Parts, Use, visits::Known};
use crate::Fields;
use crate::model::{Call, Mode, Model};
use crate::plan::{Edge, Group, Schedule};
use crate::storage::Vertex;

/// A place in a field's chain: by priority; then those that read what they move last, and writers
/// of whole subtrees first; then by creation.
type Turn = (i32, bool, bool, u64);

fn own_fields() -> impl Iterator<Item = (usize, Fields)> {
    (0..3).map(|index| (index, Fields::from_bits_retain(1 << index)))
}

impl Model {
    /// Makes the edges of outdated anchors and reads anew, unchecked.
    pub(in crate::model) fn rewire(&mut self) {
        for &vertex in &self.attachments {
            if let Some(attachment) = self.records[vertex].attachment_mut() {
                attachment.parts.rewire(&mut self.schedule);
            }
        }
    }
}

impl Parts {
    fn rewire(&mut self, schedule: &mut Schedule<Call>) {
        if self.outdated_reads.is_empty() && self.outdated_anchors.is_empty() {
            return;
        }
        let mut reads = take(&mut self.outdated_reads);
        let mut known = Known::new();
        for &read in &reads {
            if self.counts.contains_key(&read) {
                self.find_own_moves(read, &mut known);
            }
        }
        for (id, group) in take(&mut self.outdated_anchors) {
            let (edges, last) = self.anchor_edges(schedule, id, group);
            let Some(anchor) = self.anchor_mut(id, group) else { continue };
            replace_edges(schedule, &mut anchor.edges, edges);
            if core::mem::replace(&mut anchor.last, last) != last {
                reads.extend(&anchor.reads);
            }
        }
        self.outdated_reads.clear();
        for read in reads {
            let is_alive = self.counts.contains_key(&read);
            let edges = if is_alive { self.read_edges(read) } else { Vec::new() };
            replace_edges(schedule, &mut self.readings.entry(read).or_default().edges, edges);
            if !is_alive {
                self.readings.remove(&read);
            }
        }
    }

    fn anchor_edges(
        &self,
        schedule: &Schedule<Call>,
        id: Id,
        group: Group,
    ) -> (Vec<Edge>, [Option<Vertex>; 3]) {
        let (mut edges, mut last) = (Vec::new(), [None; 3]);
        let Some(anchor) = self.anchor(id, group) else { return (edges, last) };
        let turn = |write: &Use| -> Turn {
            let priority = if let Mode::Write(priority) = write.mode { priority.0 } else { 0 };
            let is_visiting =
                self.users.get(&(group, write.user)).is_some_and(|it| it.visiting > 0);
            let is_single = !write.fields.contains(Fields::BELOW) || is_visiting;
            (priority, is_visiting, is_single, schedule.layout.order.born(write.user))
        };
        let above = self.forest.lineage(id).skip(1).filter_map(|id| self.anchor(id, group));
        let covering =
            above.flat_map(|it| &it.writes).filter(|it| it.fields.contains(Fields::BELOW));
        let writers =
            anchor.writes.iter().chain(covering).map(|it| (it.user, true, turn(it), it.fields));
        let visitors =
            anchor.visit_counts.iter().map(|(key, (_, it))| (it.user, false, turn(it), key.1));
        let mut everyone: Vec<_> = writers.chain(visitors).collect();
        // Each user stands in a chain once: as a writer if it is one, at the last of its turns.
        everyone.sort_unstable_by(|a, b| b.cmp(a));

        // The fourth chain stands for the descendants that nobody has declared.
        let mut ends = [None; 4];
        for (index, field) in own_fields().chain([(3, Fields::BELOW)]) {
            let mut chain: Vec<_> = everyone.iter().filter(|it| it.3.contains(field)).collect();
            chain.dedup_by_key(|it| it.0);
            chain.sort_unstable_by_key(|it| it.2);
            let mut since_last = Vec::new();
            for &(user, is_writer, ..) in chain {
                edges.extend(ends[index].map(|writer| (writer, user, PART)));
                if is_writer {
                    edges.extend(since_last.drain(..).map(|visitor| (visitor, user, PART)));
                    ends[index] = Some(user);
                } else {
                    since_last.push(user);
                }
            }
        }
        last.copy_from_slice(&ends[..3]);
        let inputs = last.into_iter().chain([self.junction_above(id, group)]).flatten();
        edges.extend(inputs.map(|input| (input, anchor.junction, PART)));
        (edges, last)
    }

    fn read_edges(&self, read: Use) -> Vec<Edge> {
        let (Some(anchor), Some(reading)) =
            (self.anchor(read.id, read.group), self.readings.get(&read))
        else {
            return Vec::new();
        };
        let mut inputs = Vec::new();
        if read.mode == Mode::Feedback {
            // A loop runs one member at a time, and reads the part as a whole from outside.
        } else if let Some(highest) = reading.highest {
            inputs.extend(self.junction_above(highest, read.group));
        } else if read.fields.contains(Fields::OWN | Fields::INHERITED) {
            inputs.push(anchor.junction);
        } else {
            let wanted = own_fields().filter(|it| (read.fields - reading.written).contains(it.1));
            inputs.extend(wanted.filter_map(|(index, _)| anchor.last[index]));
            if read.fields.contains(Fields::INHERITED) {
                inputs.extend(self.junction_above(read.id, read.group));
            }
        }
        inputs.into_iter().map(|input| (input, read.user, PART)).collect()
    }

    fn junction_above(&self, id: Id, group: Group) -> Option<Vertex> {
        self.forest.lineage(id).skip(1).find_map(|id| Some(self.anchor(id, group)?.junction))
    }
}

fn replace_edges(schedule: &mut Schedule<Call>, edges: &mut Vec<Edge>, mut new: Vec<Edge>) {
    new.sort_unstable();
    new.dedup();
    for &edge in edges.iter().filter(|edge| new.binary_search(edge).is_err()) {
        schedule.unlink(edge);
    }
    for &edge in new.iter().filter(|edge| edges.binary_search(edge).is_err()) {
        schedule.link(edge);
    }
    *edges = new;
}
