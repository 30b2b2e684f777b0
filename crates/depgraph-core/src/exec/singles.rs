//! The vertices that are started one by one: costly nodes, loops, and whatever waited for those.

use alloc::{collections::VecDeque, vec::Vec};

use super::batch::Single;
use super::loops::{self, LoopStep};
use super::window::{MAX_TRACKED, Window};
use crate::plan::{Flags, Propagation, Scope};
use crate::storage::Vertex;

/// This many cheap singles are worth another worker.
const CHEAP_PER_WORKER: usize = 128;

#[derive(Default)]
pub(super) struct Singles {
    pub window: Window,
    /// Those that the sweep has reached and that are not finished. A loop counts as one.
    pub unfinished: usize,
    pub running: usize,
    pub costly_running: usize,
    cheap: VecDeque<Vertex>,
    costly: VecDeque<Vertex>,
    pinned: VecDeque<Vertex>,
    freed: Vec<Vertex>,
}

impl Singles {
    pub fn reserve(&mut self, vertices: usize) {
        self.window.reserve(vertices);
        self.freed.reserve(MAX_TRACKED);
        for queue in [&mut self.cheap, &mut self.costly, &mut self.pinned] {
            queue.reserve(MAX_TRACKED);
        }
    }

    /// How many more there can be.
    #[inline]
    pub fn room(&self) -> usize {
        MAX_TRACKED.saturating_sub(self.unfinished + self.window.expected())
    }

    /// Whether one is ready that any worker may take.
    #[inline]
    pub fn has_ready(&self) -> bool {
        !self.cheap.is_empty() || !self.costly.is_empty()
    }

    /// How many workers the ready ones could keep busy.
    #[inline]
    pub fn surplus(&self) -> usize {
        self.costly.len() + self.cheap.len() / CHEAP_PER_WORKER
    }

    /// Starts a due vertex that the sweep has just reached.
    pub fn start(&mut self, propagation: &mut Propagation<'_>, scope: Scope<'_>, vertex: Vertex) {
        self.unfinished += 1;
        self.window.open(vertex);
        self.freed.push(vertex);
        self.launch_freed(propagation, scope);
    }

    /// Cheap ones go first, because they soon free more work.
    #[inline]
    pub fn take(&mut self, propagation: &Propagation<'_>, is_caller: bool) -> Option<Single> {
        if self.unfinished == 0 {
            return None;
        }
        let pinned = if is_caller { self.pinned.pop_front() } else { None };
        let vertex =
            pinned.or_else(|| self.cheap.pop_front()).or_else(|| self.costly.pop_front())?;
        let costly = propagation.status.flags(vertex).contains(Flags::COSTLY);
        self.running += 1;
        self.costly_running += usize::from(costly);
        Some(Single { vertex, costly })
    }

    pub fn finish(&mut self, propagation: &mut Propagation<'_>, scope: Scope<'_>, single: Single) {
        self.running -= 1;
        self.costly_running -= usize::from(single.costly);
        let home = propagation.layout.groups.home(single.vertex);
        let in_loop = propagation.layout.groups.is_loop(home);
        let step = if in_loop {
            loops::advance(propagation, home)
        } else {
            LoopStep::Finished(single.vertex)
        };
        self.follow(propagation, step);
        self.launch_freed(propagation, scope);
    }

    fn launch_freed(&mut self, propagation: &mut Propagation<'_>, scope: Scope<'_>) {
        while let Some(vertex) = self.freed.pop() {
            let position = propagation.layout.seat(vertex).map(|seat| seat.position as usize);
            let is_due = position
                .is_some_and(|at| propagation.status.due.contains(at) && scope.contains(at));
            let step = if !is_due || propagation.status.flags(vertex).intersects(Flags::SKIP) {
                LoopStep::Finished(vertex)
            } else if let Some(group) = propagation.layout.groups.owned(vertex) {
                loops::begin(propagation, vertex, group);
                loops::advance(propagation, group)
            } else {
                LoopStep::Member(vertex)
            };
            self.follow(propagation, step);
        }
    }

    fn follow(&mut self, propagation: &mut Propagation<'_>, step: LoopStep) {
        match step {
            LoopStep::Member(vertex) => match propagation.status.flags(vertex) {
                flags if flags.contains(Flags::PINNED) => self.pinned.push_back(vertex),
                flags if flags.contains(Flags::COSTLY) => self.costly.push_back(vertex),
                _ => self.cheap.push_back(vertex),
            },
            LoopStep::Finished(vertex) => {
                self.unfinished -= 1;
                self.window.close(propagation, vertex, &mut self.freed);
            }
        }
    }
}
