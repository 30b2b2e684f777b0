//! What is done to all the attachments of a graph while no node runs.

use alloc::vec::Vec;

use super::{Record, Waker};
use crate::base::{Error, Label, Node, catch_failure};
use crate::jobs::Workers;
use crate::plan::{Group, Propagation};
use crate::storage::{Table, Vertex};

#[derive(Default)]
pub(crate) struct Attachments(Vec<Vertex>);

impl Attachments {
    pub fn add(&mut self, vertex: Vertex) {
        self.0.push(vertex);
    }

    pub fn remove(&mut self, vertex: Vertex) {
        self.0.retain(|&other| other != vertex);
    }

    pub fn iter(&self) -> impl Iterator<Item = Vertex> {
        self.0.iter().copied()
    }

    /// A guard lets users swap the whole value, so this is done again before each frame.
    pub fn refresh(&self, records: &mut Table<Record>, workers: &Workers) {
        for vertex in self.iter() {
            records[vertex].attachment_mut().into_iter().for_each(|it| it.refresh(workers));
        }
    }

    /// Does the open gate's work: around a pull, and after a tick.
    pub fn open(&self, records: &mut Table<Record>, mut propagation: Propagation<'_>) {
        for vertex in self.iter() {
            if let Some(attachment) = records[vertex].attachment_mut()
                && attachment.has_part_users(Group::ROOT)
                && let Some(parts) = &attachment.parts
            {
                parts.open(attachment.value.get_mut());
                parts.wake_for_outside_moves(&mut Waker::new(&mut propagation, vertex));
            }
        }
    }

    /// Returns the first panic, if any.
    pub fn begin_tick(&self, records: &mut Table<Record>, step: Vertex) -> Option<Error> {
        let (step, mut problem) = (Node(records[step].handle), None);
        for vertex in self.iter() {
            if let Some(attachment) = records[vertex].attachment_mut()
                && let Err(error) = catch_failure(|| attachment.value.get_mut().begin_tick(step))
            {
                let name = Label(&records[vertex].name);
                problem.get_or_insert(error.at(format_args!("starting a tick in {name}")));
            }
        }
        problem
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
