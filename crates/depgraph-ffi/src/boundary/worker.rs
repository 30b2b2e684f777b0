//! What each worker keeps for the callback that it is running: an error, and lent objects.

use std::any::Any;
use std::cell::{Cell, UnsafeCell};
use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::Relaxed};

use depgraph_core::internal::{Host, Lock};
use depgraph_core::{Context, Error};

use super::{ContextPointer, Releases, this_thread};

/// The objects that one worker lends to its callbacks.
pub(crate) trait LentObjects: Any {
    /// Takes all of them back.
    fn recall(&mut self);
    /// The last error on those that were lent to the callback at `position`.
    fn take_error(&mut self, position: u32) -> Option<Error>;
}

type NewObjects = fn() -> Box<dyn LentObjects>;

#[derive(Default)]
pub(crate) struct Worker {
    /// With the position of the callback that met it.
    pub error: Option<(u32, Error)>,
    pub lent_objects: Option<Box<dyn LentObjects>>,
    /// Whether this batch has used either.
    is_used: bool,
}

/// Each has a cache line of its own.
#[derive(Default)]
#[repr(align(128))]
struct Slot {
    worker: UnsafeCell<Worker>,
    /// The thread on which it is running a batch or a piece, or zero.
    thread: AtomicUsize,
    context: AtomicPtr<Context<'static>>,
}

/// What a context's `host` points to.
pub(crate) struct Workers {
    /// That of the graph's descriptor.
    pub user: *mut c_void,
    pub releases: Arc<Releases>,
    slots: UnsafeCell<Vec<Slot>>,
    /// Held to change the list, and to search it from outside a callback.
    resizing: Lock<()>,
    new_objects: Cell<Option<NewObjects>>,
}

pub(crate) static HOST: Host = Host {
    begin_batch: |context| {
        let pointer = std::ptr::from_mut(context).cast();
        let slot = Workers::of(context).slot(context.worker());
        slot.context.store(pointer, Relaxed);
        slot.thread.store(this_thread(), Relaxed);
    },
    end_batch: |context| {
        Workers::of(context).slot(context.worker()).thread.store(0, Relaxed);
        Workers::with_own(context, |worker| {
            if std::mem::take(&mut worker.is_used) {
                worker.error = None;
                worker.lent_objects.iter_mut().for_each(|lent_objects| lent_objects.recall());
            }
        })
    },
    last_error: |context| {
        let lent =
            |worker: &mut Worker| worker.lent_objects.as_mut()?.take_error(context.position());
        Workers::last_error(context).or_else(|| Workers::with_own(context, lent))
    },
};

impl Workers {
    pub fn new(user: *mut c_void) -> Self {
        let (releases, resizing, new_objects) = Default::default();
        Self { user, releases, slots: Vec::from([Slot::default()]).into(), resizing, new_objects }
    }

    /// Makes all that the workers need ahead, so that a frame does not allocate.
    ///
    /// # Safety
    /// The caller is inside the graph's gate, and no node is running.
    pub unsafe fn fit(&self, count: usize, new_objects: Option<NewObjects>) {
        self.new_objects.set(new_objects.or(self.new_objects.get()));
        self.resizing.with(|()| {
            // SAFETY: the caller's promise, and the lock.
            let slots = unsafe { &mut *self.slots.get() };
            slots.resize_with(count.max(slots.len()), Slot::default);
            let lent = slots.iter_mut().map(|slot| &mut slot.worker.get_mut().lent_objects);
            lent.filter(|it| it.is_none())
                .for_each(|it| *it = self.new_objects.get().map(|new| new()));
        });
    }

    #[inline]
    pub fn of<'a>(context: &'a Context<'_>) -> &'a Self {
        // SAFETY: the host is part of the graph, which outlives its frames.
        unsafe { &*context.host().cast() }
    }

    /// Only while nodes run.
    #[inline]
    fn slot(&self, worker: usize) -> &Slot {
        // SAFETY: the list changes only while no node runs.
        let slots = unsafe { &*self.slots.get() };
        &slots[worker]
    }

    /// The context of the callback or piece that this thread is running, if any.
    pub fn running_here(&self) -> Option<ContextPointer> {
        let thread = this_thread();
        self.resizing.with(|()| {
            // SAFETY: the lock is held.
            let slot = unsafe { &*self.slots.get() }
                .iter()
                .find(|slot| slot.thread.load(Relaxed) == thread)?;
            Some(ContextPointer(slot.context.load(Relaxed)))
        })
    }

    /// Runs a piece of a node's parallel loop on this thread, which has that worker's index.
    pub fn run_piece<R>(
        &self,
        worker: usize,
        context: ContextPointer,
        piece: impl FnOnce() -> R,
    ) -> R {
        let slot = self.slot(worker);
        let before =
            (slot.context.swap(context.0, Relaxed), slot.thread.swap(this_thread(), Relaxed));
        let result = piece();
        slot.thread.store(before.1, Relaxed);
        slot.context.store(before.0, Relaxed);
        result
    }

    /// Lends the state of a context's worker, which is cleared when the context goes.
    #[inline]
    pub fn with_kept<R>(
        context: &mut Context<'_>,
        body: impl FnOnce(&mut Worker, &mut Context<'_>) -> R,
    ) -> R {
        // SAFETY: only the context's own thread has its worker's index, and `body` does not come here.
        let worker = unsafe { &mut *Self::of(context).slot(context.worker()).worker.get() };
        worker.is_used = true;
        body(worker, context)
    }

    /// Only for the callback's own thread.
    fn with_own<R>(context: &Context<'_>, body: impl FnOnce(&mut Worker) -> R) -> R {
        // SAFETY: as in `with_kept`.
        body(unsafe { &mut *Self::of(context).slot(context.worker()).worker.get() })
    }

    /// The error of the running callback's last failed call on its context. Only for its own thread.
    pub fn last_error(context: &Context<'_>) -> Option<Error> {
        Self::with_own(context, |worker| {
            Some(worker.error.clone().filter(|it| it.0 == context.position())?.1)
        })
    }
}
