//! Running the steps of one plan side by side, each when those that it waits for have ended.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;

use super::locked;
use super::plan::{Order, StepId};

/// What a step means for the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    /// It was up to date after all.
    Untouched,
    /// Its outputs are in place.
    Made,
    /// Likewise, but what follows it must be planned again.
    Reshaped,
    /// It has no outputs.
    Blocked,
    /// Nothing more is to start.
    Halt,
}

/// Does a step. Its second argument tells which steps had ended before this one started.
pub(super) type Work<'a> = &'a (dyn Fn(StepId, &dyn Fn(StepId) -> bool) -> Effect + Sync);

struct Queue {
    ready: VecDeque<StepId>,
    /// By step: how many it still waits for.
    waiting: Vec<u32>,
    running: usize,
    is_halted: bool,
}

struct Round<'a> {
    order: &'a Order,
    queue: Mutex<Queue>,
    changed: Condvar,
    /// Counts the steps that have made something.
    clock: AtomicUsize,
    /// By step: the clock from which its outputs have been in place.
    ended: Vec<AtomicUsize>,
}

/// Runs the `pending` steps, but not the `held` ones or what follows them.
///
/// The threads are its own, as they mostly wait for commands: core's jobs must never block.
pub(super) fn run(order: &Order, pending: &[bool], held: &[bool], jobs: usize, work: Work) {
    let mut waiting: Vec<_> = held.iter().map(|&is_held| u32::from(is_held)).collect();
    let steps = || order.sorted.iter().copied().filter(|&step| pending[step]);
    steps().flat_map(|step| order.followers(step)).for_each(|follower| waiting[follower] += 1);
    let ready = steps().filter(|&step| waiting[step] == 0).collect();
    let round = Round {
        order,
        queue: Mutex::new(Queue { ready, waiting, running: 0, is_halted: false }),
        changed: Condvar::new(),
        clock: AtomicUsize::new(0),
        ended: pending
            .iter()
            .map(|&it| AtomicUsize::new(if it { usize::MAX } else { 0 }))
            .collect(),
    };
    thread::scope(|scope| {
        // With fewer threads than asked for, it only takes longer.
        for _ in 1..jobs.min(steps().count()) {
            let _ = thread::Builder::new().spawn_scoped(scope, || round.serve(work));
        }
        round.serve(work);
    });
}

/// Hands a step back even if an observer panics, so that the other threads end.
struct StepGuard<'a> {
    round: &'a Round<'a>,
    step: StepId,
    effect: Effect,
}

impl Round<'_> {
    fn serve(&self, work: Work) {
        while let Some(step) = self.next() {
            let mut turn = StepGuard { round: self, step, effect: Effect::Halt };
            let started = self.clock.load(SeqCst);
            turn.end(work(step, &|other| self.ended[other].load(SeqCst) <= started));
        }
    }

    fn next(&self) -> Option<StepId> {
        let is_idle = |it: &mut Queue| !it.is_halted && it.ready.is_empty() && it.running > 0;
        let queue = self.changed.wait_while(locked(&self.queue), is_idle);
        let mut queue = queue.unwrap_or_else(PoisonError::into_inner);
        let step = queue.ready.pop_front().filter(|_| !queue.is_halted)?;
        queue.running += 1;
        Some(step)
    }
}

impl StepGuard<'_> {
    fn end(&mut self, effect: Effect) {
        self.effect = effect;
        let ended = match effect {
            Effect::Untouched => 0,
            Effect::Made | Effect::Reshaped => self.round.clock.fetch_add(1, SeqCst) + 1,
            Effect::Blocked | Effect::Halt => return,
        };
        self.round.ended[self.step].store(ended, SeqCst);
    }
}

impl Drop for StepGuard<'_> {
    fn drop(&mut self) {
        let mut queue = locked(&self.round.queue);
        queue.running -= 1;
        queue.is_halted |= self.effect == Effect::Halt;
        if matches!(self.effect, Effect::Untouched | Effect::Made) {
            for follower in self.round.order.followers(self.step) {
                queue.waiting[follower] -= 1;
                if queue.waiting[follower] == 0 {
                    queue.ready.push_back(follower);
                }
            }
        }
        self.round.changed.notify_all();
    }
}
