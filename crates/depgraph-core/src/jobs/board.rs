//! Where the caller posts work for jobs to take.
//!
//! Posted work lives on its poster's stack. The poster takes it down, under the lock, only when
//! none of it is out, so a pointer that was copied under the lock with a task is good until that
//! task is handed back. Nothing depends on when, or whether, the job system runs a job.
#![allow(unsafe_code)]

use alloc::{sync::Arc, vec::Vec};
use core::{ffi::c_void, mem::transmute, ops::Range};

use super::{Job, JobSystem};
use crate::base::panic::{self, AbortOnUnwind, Payload, contain};
use crate::exec::Batch;
use crate::storage::{Backoff, Lock, Signal};

/// A sweep, with all that it needs. Used by one thread at a time.
pub(crate) trait Source: Send {
    fn take(&mut self, batch: &mut Batch, is_caller: bool) -> bool;
    fn finish(&mut self, batch: &Batch);
    fn surplus(&self) -> usize;
    fn is_quiet(&self) -> bool;
}

pub(super) type Runner<'a> = dyn Fn(&mut Batch, usize) + Sync + 'a;
pub(super) type Body<'a> = dyn Fn(Range<usize>, usize) + Sync + 'a;

#[derive(Clone, Copy)]
struct Posted {
    source: *mut dyn Source,
    runner: *const Runner<'static>,
    hook: *const dyn JobSystem,
}

/// Parallel work inside a node.
struct Split {
    id: u64,
    body: *const Body<'static>,
    left: Range<usize>,
    grain: usize,
    running: usize,
    /// That of the lowest piece, with its start: the one that a single worker would meet.
    panic: Option<(usize, Payload)>,
}

enum Task {
    Batch { posted: Posted, offers: usize },
    Piece { id: u64, body: *const Body<'static>, range: Range<usize>, panic: Option<Payload> },
}

#[derive(Default)]
struct State {
    posted: Option<Posted>,
    splits: Vec<Split>,
    splits_made: u64,
    workers: usize,
    /// Jobs that were offered and have not returned.
    offered: usize,
    /// Unused worker indices, other than the caller's 0.
    free: Vec<usize>,
    /// The caller is in the hook's wait, so a job may use its index: maybe on its very thread.
    caller_away: bool,
    job_has_zero: bool,
    /// Calls that have yet to return, the last of which owes the hook a wait if it was used.
    callers: usize,
    owes_wait: bool,
}

// SAFETY: the pointers lead to `Send` or `Sync` values, which outlive their use (see above).
unsafe impl Send for State {}

pub(super) struct Board {
    state: Lock<State>,
    news: Signal,
}

impl Board {
    pub fn new(workers: usize) -> Self {
        let (free, splits) = ((1..workers).rev().collect(), Vec::with_capacity(2 * workers));
        let state = Lock::new(State { workers, free, splits, ..State::default() });
        Self { state, news: Signal::default() }
    }

    /// Runs `body`, and then waits for the jobs, unless an outer call will.
    pub fn then_wait<R>(&self, hook: &dyn JobSystem, body: impl FnOnce() -> R) -> R {
        self.state.with(|state| state.callers += 1);
        let result = contain(body);
        let owes_wait = self.state.with(|state| {
            state.callers -= 1;
            state.callers == 0 && core::mem::take(&mut state.owes_wait)
        });
        if owes_wait {
            let _ = contain(|| hook.wait());
        }
        result.unwrap_or_else(|payload| panic::resume(payload))
    }

    /// The caller's part: posts `source`, runs the `batch` that it has already taken, and works
    /// beside the jobs until no batch is out.
    pub fn share(
        self: &Arc<Self>,
        hook: &(dyn JobSystem + 'static),
        source: &mut dyn Source,
        batch: &mut Batch,
        (runner, own_runner): (&Runner<'_>, &mut dyn FnMut(&mut Batch)),
    ) {
        let (guard, surplus) = (AbortOnUnwind, source.surplus());
        // SAFETY: only lifetimes change. This function returns only after it has taken the post
        // down, and the guard stops it from unwinding.
        let (source, runner) = unsafe {
            let source = transmute::<&mut dyn Source, *mut dyn Source>(source);
            (source, transmute::<&Runner<'_>, *const Runner<'static>>(runner))
        };
        let posted = Posted { source, runner, hook };
        let mut task = self.state.with(|state| {
            state.posted = Some(posted);
            Some(Task::Batch { posted, offers: state.book_offers(surplus) })
        });
        let mut seen = 0;
        loop {
            match &mut task {
                Some(Task::Batch { offers, .. }) => {
                    self.offer(hook, *offers);
                    own_runner(batch);
                }
                Some(piece) => self.perform(piece, batch, 0),
                None => self.idle(hook, seen),
            }
            let is_over = self.state.with(|state| {
                self.hand_back(state, task.take(), batch);
                seen = self.news.read();
                if state.source().is_some_and(|source| source.is_quiet()) && !state.job_has_zero {
                    state.posted = None;
                } else if !state.job_has_zero {
                    task = state.take_task(batch, true);
                }
                state.posted.is_none()
            });
            if is_over {
                return guard.disarm();
            }
        }
    }

    /// A job's part.
    pub fn help(self: &Arc<Self>) {
        let (guard, mut batch) = (AbortOnUnwind, Batch::new());
        let (mut worker, mut task) = (None, None);
        loop {
            self.state.with(|state| {
                self.hand_back(state, task.take(), &batch);
                worker = worker.or_else(|| state.claim_index());
                if worker.is_some_and(|worker| worker != 0 || state.caller_away) {
                    task = state.take_task(&mut batch, false);
                }
                // Leaving in the same breath as finding nothing, so that no offer is missed.
                if task.is_none() {
                    state.offered -= 1;
                    state.free.extend(worker.filter(|&worker| worker != 0));
                    state.job_has_zero &= worker != Some(0);
                }
            });
            match (&mut task, worker) {
                (Some(task), Some(worker)) => self.perform(task, &mut batch, worker),
                _ => return guard.disarm(),
            }
        }
    }

    /// For a job that is dropped without being run.
    pub fn decline(&self) {
        self.state.with(|state| state.offered -= 1);
    }

    /// Runs `body` over `0..count` in pieces. This thread takes only these pieces, and waits only
    /// for those that are already running.
    pub fn split(
        self: &Arc<Self>,
        hook: &dyn JobSystem,
        count: usize,
        grain: usize,
        worker: usize,
        body: &Body<'_>,
    ) {
        let guard = AbortOnUnwind;
        // SAFETY: only a lifetime changes. This function returns only after it has taken the
        // split down, and the guard stops it from unwinding.
        let body = unsafe { transmute::<&Body<'_>, *const Body<'static>>(body) };
        let (id, offers) = self.state.with(|state| {
            state.splits_made += 1;
            let id = state.splits_made;
            state.splits.push(Split { id, body, left: 0..count, grain, running: 0, panic: None });
            self.news.raise();
            (id, state.book_offers(count.div_ceil(grain) - 1))
        });
        self.offer(hook, offers);

        let (mut task, mut seen) = (None, 0);
        let finished = loop {
            let finished = self.state.with(|state| {
                state.hand_back_piece(task.take());
                seen = self.news.read();
                let index = state.splits.iter().position(|split| split.id == id)?;
                task = state.splits[index].take_first();
                (state.splits[index].running == 0).then(|| state.splits.swap_remove(index))
            });
            match (finished, &mut task) {
                (Some(split), _) => break split,
                (None, Some(piece)) => piece.perform_piece(worker),
                (None, None) => while !self.watch(seen) {},
            }
        };
        guard.disarm();
        if let Some((_, payload)) = finished.panic {
            panic::resume(payload);
        }
    }

    fn perform(self: &Arc<Self>, task: &mut Task, batch: &mut Batch, worker: usize) {
        let Task::Batch { posted, offers } = task else { return task.perform_piece(worker) };
        // SAFETY: this thread holds a batch, so the post is still up.
        let (hook, runner) = unsafe { (&*posted.hook, &*posted.runner) };
        self.offer(hook, *offers);
        runner(batch, worker);
    }

    fn hand_back(&self, state: &mut State, task: Option<Task>, batch: &Batch) {
        match task {
            None => return,
            Some(Task::Batch { .. }) => {
                state.source().into_iter().for_each(|source| source.finish(batch))
            }
            piece => state.hand_back_piece(piece),
        }
        self.news.raise();
    }

    fn offer(self: &Arc<Self>, hook: &dyn JobSystem, count: usize) {
        for _ in 0..count {
            let _ = contain(|| hook.offer(Job(Some(Arc::clone(self)))));
        }
    }

    /// Watches for news for a while, and says whether there was any.
    fn watch(&self, seen: u32) -> bool {
        let mut backoff = Backoff::default();
        while self.news.read() == seen && !backoff.should_sleep() {
            backoff.pause();
        }
        self.news.read() != seen
    }

    /// Spinning for ever could starve a fiber that holds a batch, so it ends in the hook's wait.
    fn idle(&self, hook: &dyn JobSystem, seen: u32) {
        if !self.watch(seen) {
            self.state.with(|state| state.caller_away = true);
            let _ = contain(|| hook.wait());
            self.state.with(|state| state.caller_away = false);
        }
    }
}

impl State {
    fn source(&mut self) -> Option<&mut dyn Source> {
        // SAFETY: the post is up, and `&mut self` shows that this thread has the lock.
        self.posted.map(|posted| unsafe { &mut *posted.source } as &mut dyn Source)
    }

    fn book_offers(&mut self, wanted: usize) -> usize {
        let room = (self.workers - 1 + usize::from(self.caller_away)).saturating_sub(self.offered);
        let offers = wanted.min(room);
        self.offered += offers;
        self.owes_wait |= offers > 0;
        offers
    }

    fn claim_index(&mut self) -> Option<usize> {
        let zero_is_free = self.free.is_empty() && self.caller_away && !self.job_has_zero;
        self.job_has_zero |= zero_is_free;
        self.free.pop().or(zero_is_free.then_some(0))
    }

    /// Pieces go first, because a node is waiting for them.
    fn take_task(&mut self, batch: &mut Batch, is_caller: bool) -> Option<Task> {
        if let Some(piece) = self.splits.iter_mut().find_map(Split::take_last) {
            return Some(piece);
        }
        let (posted, source) = (self.posted?, self.source()?);
        let surplus = source.take(batch, is_caller).then(|| source.surplus())?;
        Some(Task::Batch { posted, offers: self.book_offers(surplus) })
    }

    fn hand_back_piece(&mut self, task: Option<Task>) {
        if let Some(Task::Piece { id, range, panic, .. }) = task
            && let Some(split) = self.splits.iter_mut().find(|split| split.id == id)
        {
            split.running -= 1;
            if let Some(payload) = panic
                && split.panic.as_ref().is_none_or(|(start, _)| range.start < *start)
            {
                split.panic = Some((range.start, payload));
            }
        }
    }
}

impl Split {
    /// The owner works from the front and helpers from the back. So a split that comes every frame
    /// gives each mostly the same pieces, whose data is still in its caches.
    fn take_first(&mut self) -> Option<Task> {
        let start = self.left.start;
        self.left.start = self.left.end.min(start.saturating_add(self.grain));
        self.piece(start..self.left.start)
    }

    fn take_last(&mut self) -> Option<Task> {
        let end = self.left.end;
        self.left.end = (end.saturating_sub(1) / self.grain * self.grain).max(self.left.start);
        self.piece(self.left.end..end)
    }

    fn piece(&mut self, range: Range<usize>) -> Option<Task> {
        let range = Some(range).filter(|range| !range.is_empty())?;
        self.running += 1;
        Some(Task::Piece { id: self.id, body: self.body, range, panic: None })
    }
}

impl Task {
    fn perform_piece(&mut self, worker: usize) {
        if let Self::Piece { body, range, panic, .. } = self {
            // SAFETY: this thread holds a piece, so the split is still up.
            *panic = contain(|| unsafe { &**body }(range.clone(), worker)).err();
        }
    }
}

#[doc(hidden)]
impl Job {
    /// The job as one pointer, for a job system written in C.
    pub fn into_raw(mut self) -> *mut c_void {
        self.0.take().map_or(core::ptr::null_mut(), |board| Arc::into_raw(board).cast_mut().cast())
    }

    /// # Safety
    /// `raw` comes from [`Job::into_raw`], and is used once.
    pub unsafe fn from_raw(raw: *mut c_void) -> Self {
        // SAFETY: the caller's promise.
        Self((!raw.is_null()).then(|| unsafe { Arc::from_raw(raw.cast_const().cast()) }))
    }
}
