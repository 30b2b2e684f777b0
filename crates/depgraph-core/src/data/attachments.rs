//! What is done to the attachments of a graph while no node runs.
//!
//! Each job is done only for those that have been used since it was last done. So an idle attachment
//! costs nothing in a frame, a pull, a tick or a stop.

use alloc::{sync::Arc, vec::Vec};
use core::mem::swap;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Record, Waker};
use crate::base::{Error, Label, Node, catch_failure};
use crate::jobs::Workers;
use crate::plan::{Group, Propagation};
use crate::storage::{BitSet, Lock, Table, Vertex};

/// An attachment's way to say that it may have changed.
#[derive(Default)]
pub(super) struct UseMark {
    is_set: AtomicBool,
    /// Its graph's set of used attachments, and its own vertex.
    entry: Option<(Arc<Lock<BitSet>>, Vertex)>,
}

impl UseMark {
    #[inline]
    pub fn set(&self) {
        if !self.is_set.load(Relaxed) {
            self.is_set.store(true, Relaxed);
            self.entry.iter().for_each(|(used, vertex)| used.with(|it| it.insert(vertex.index())));
        }
    }
}

#[derive(Default)]
pub(crate) struct Attachments {
    all: Vec<Vertex>,
    /// Those that were used since the last refresh, and those that it found.
    used: Arc<Lock<BitSet>>,
    refreshed: BitSet,
    /// Those that wait for `open`, for `settle_again` and for `end_frame`.
    to_open: BitSet,
    to_settle: BitSet,
    to_end: BitSet,
    /// The handle of each one's fixed step, sorted.
    by_step: Vec<(u64, Vertex)>,
    /// It goes up when one comes or goes.
    pub revision: u64,
}

impl Attachments {
    pub fn add(&mut self, records: &mut Table<Record>, vertex: Vertex) {
        self.revision += 1;
        self.all.push(vertex);
        self.by_step.reserve(self.all.len());
        self.used.with(|used| used.grow(vertex.index() + 1));
        for set in [&mut self.refreshed, &mut self.to_open, &mut self.to_settle, &mut self.to_end] {
            set.grow(vertex.index() + 1);
        }
        if let Some(attachment) = records[vertex].attachment_unmarked() {
            attachment.mark.entry = Some((Arc::clone(&self.used), vertex));
            attachment.mark.set();
        }
    }

    pub fn remove(&mut self, vertex: Vertex) {
        self.revision += 1;
        self.all.retain(|&other| other != vertex);
        self.by_step.retain(|it| it.1 != vertex);
    }

    pub fn iter(&self) -> impl Iterator<Item = Vertex> {
        self.all.iter().copied()
    }

    /// Those that the last refresh has found to be used.
    pub fn refreshed(&self) -> impl Iterator<Item = Vertex> {
        self.refreshed.vertices()
    }

    /// Takes note of the attachments that were used. A guard lets users swap the whole value, so
    /// each is also given its workers and asked for its fixed step again.
    pub fn refresh(&mut self, records: &mut Table<Record>, workers: &Workers) {
        if self.all.is_empty() {
            return;
        }
        self.refreshed.clear();
        self.used.with(|used| swap(used, &mut self.refreshed));
        for vertex in self.refreshed.vertices() {
            let Some(attachment) = records[vertex].attachment_unmarked() else { continue };
            *attachment.mark.is_set.get_mut() = false;
            let old = attachment.step;
            attachment.refresh(workers);
            if attachment.step != old {
                let place =
                    |list: &[_], step: Node| list.partition_point(|&it| it < (step.0, vertex));
                if let Some(step) = old {
                    self.by_step.remove(place(&self.by_step, step));
                }
                if let Some(step) = attachment.step {
                    self.by_step.insert(place(&self.by_step, step), (step.0, vertex));
                }
            }
        }
        for set in [&mut self.to_open, &mut self.to_settle, &mut self.to_end] {
            set.insert_all(&self.refreshed);
        }
    }

    /// Does the open gate's work, after a refresh. `affected` gets the kernels whose inputs have moved,
    /// asleep or not.
    pub fn open(
        &mut self,
        records: &mut Table<Record>,
        mut propagation: Propagation<'_>,
        mut affected: Option<&mut Vec<Vertex>>,
    ) {
        for vertex in self.to_open.vertices() {
            if let Some(attachment) = records[vertex].attachment_unmarked()
                && attachment.has_part_users(Group::ROOT)
                && let Some(parts) = &attachment.parts
            {
                parts.open(attachment.value.get_mut(), affected.as_deref_mut());
                parts.wake_for_outside_moves(&mut Waker::new(&mut propagation, vertex));
            }
        }
        self.to_open.clear();
    }

    fn of_step(&self, step: Node) -> impl Iterator<Item = Vertex> {
        let rest = &self.by_step[self.by_step.partition_point(|it| it.0 < step.0)..];
        rest.iter().take_while(move |it| it.0 == step.0).map(|it| it.1)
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

    /// Due after a refresh.
    pub fn end_frame(&mut self, records: &mut Table<Record>) {
        for vertex in self.to_end.vertices() {
            records[vertex]
                .attachment_unmarked()
                .into_iter()
                .for_each(|it| it.value.get_mut().end_frame());
        }
        self.to_end.clear();
    }

    /// Settles again, for the readers still to come, where the settling gate has had its turn. Due
    /// after a refresh.
    pub fn settle_again(
        &mut self,
        records: &mut Table<Record>,
        problems: &mut Vec<Error>,
        has_run: impl Fn(Vertex) -> bool,
    ) {
        for vertex in self.to_settle.vertices() {
            if let Some(attachment) = records[vertex].attachment_unmarked()
                && attachment.has_readers(Group::ROOT)
                && has_run(attachment.phases[&Group::ROOT].gates[2])
                && let Err(error) = catch_failure(|| attachment.value.get_mut().settle())
            {
                problems.push(error.at(format_args!("settling {}", Label(&records[vertex].name))));
            }
        }
        self.to_open.insert_all(&self.to_settle);
        self.to_settle.clear();
    }
}
