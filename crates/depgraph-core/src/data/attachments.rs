//! What is done to all the attachments of a graph while no node runs.

use alloc::vec::Vec;

use super::{Record, Waker};
use crate::base::{Error, Label, Node, catch_failure};
use crate::jobs::Workers;
use crate::plan::{Group, Propagation};
use crate::storage::{Table, Vertex};

#[derive(Default)]
pub(crate) struct Attachments {
    all: Vec<Vertex>,
    /// Those whose parts are declared.
    divided: Vec<Vertex>,
    /// The handle of each one's fixed step, sorted.
    by_step: Vec<(u64, usize, Vertex)>,
    /// It goes up when one comes or goes.
    pub revision: u64,
}

impl Attachments {
    pub fn add(&mut self, vertex: Vertex) {
        self.revision += 1;
        self.all.push(vertex);
        self.divided.reserve(self.all.len());
        self.by_step.reserve(self.all.len());
    }

    pub fn remove(&mut self, vertex: Vertex) {
        self.revision += 1;
        self.all.retain(|&other| other != vertex);
    }

    pub fn iter(&self) -> impl Iterator<Item = Vertex> {
        self.all.iter().copied()
    }

    /// A guard lets users swap the whole value, so this is done again before each frame, and after
    /// each stop.
    pub fn refresh(&mut self, records: &mut Table<Record>, workers: &Workers) {
        self.divided.clear();
        self.by_step.clear();
        for (index, &vertex) in self.all.iter().enumerate() {
            if let Some(attachment) = records[vertex].attachment_mut() {
                attachment.refresh(workers);
                self.divided.extend(attachment.has_part_users(Group::ROOT).then_some(vertex));
                let step = attachment.value.get().fixed_step();
                self.by_step.extend(step.map(|step| (step.0, index, vertex)));
            }
        }
        self.by_step.sort_unstable();
    }

    /// Does the open gate's work: around a pull, and after a tick. `affected` gets the kernels whose
    /// inputs have moved, asleep or not.
    pub fn open(
        &self,
        records: &mut Table<Record>,
        mut propagation: Propagation<'_>,
        mut affected: Option<&mut Vec<Vertex>>,
    ) {
        for &vertex in &self.divided {
            if let Some(attachment) = records[vertex].attachment_mut()
                && let Some(parts) = &attachment.parts
            {
                parts.open(attachment.value.get_mut(), affected.as_deref_mut());
                parts.wake_for_outside_moves(&mut Waker::new(&mut propagation, vertex));
            }
        }
    }

    fn of_step(&self, step: Node) -> impl Iterator<Item = Vertex> {
        let rest = &self.by_step[self.by_step.partition_point(|it| it.0 < step.0)..];
        rest.iter().take_while(move |it| it.0 == step.0).map(|it| it.2)
    }

    pub fn begin_tick(&self, records: &mut Table<Record>, step: Node, problems: &mut Vec<Error>) {
        for vertex in self.of_step(step) {
            if let Some(attachment) = records[vertex].attachment_mut()
                && let Err(error) = catch_failure(|| attachment.value.get_mut().begin_tick())
            {
                problems.push(
                    error.at(format_args!("starting a tick in {}", Label(&records[vertex].name))),
                );
            }
        }
    }

    /// Wakes the nodes outside fixed steps that read what is drawn between two ticks.
    pub fn end_ticks(
        &self,
        records: &mut Table<Record>,
        mut propagation: Propagation<'_>,
        step: Node,
        fraction: f32,
    ) {
        for vertex in self.of_step(step) {
            let Some(attachment) = records[vertex].attachment_mut() else { continue };
            let parts =
                attachment.parts.as_deref().filter(|_| attachment.has_part_users(Group::ROOT));
            attachment.value.get_mut().end_ticks(parts, fraction);
            if let Some(parts) = parts {
                let mut waker = Waker::new(&mut propagation, vertex);
                waker.leave_steps_alone();
                parts.wake_for_outside_moves(&mut waker);
            }
        }
    }

    pub fn end_frame(&self, records: &mut Table<Record>) {
        for vertex in self.iter() {
            records[vertex]
                .attachment_mut()
                .into_iter()
                .for_each(|it| it.value.get_mut().end_frame());
        }
    }

    /// Settles again, for the readers still to come, where the settling gate has had its turn.
    pub fn settle_again(
        &self,
        records: &mut Table<Record>,
        problems: &mut Vec<Error>,
        has_run: impl Fn(Vertex) -> bool,
    ) {
        for vertex in self.iter() {
            if let Some(attachment) = records[vertex].attachment_mut()
                && attachment.has_readers(Group::ROOT)
                && has_run(attachment.phases[&Group::ROOT].gates[2])
                && let Err(error) = catch_failure(|| attachment.value.get_mut().settle())
            {
                problems.push(error.at(format_args!("settling {}", Label(&records[vertex].name))));
            }
        }
    }
}
