//! What each worker keeps for the callback that it is running: an error, and lent objects.

use std::any::Any;
use std::cell::{Cell, UnsafeCell};
use std::ffi::c_void;

use depgraph_core::{Context, Error, internal::Host};

/// The objects that one worker lends to its callbacks.
pub(crate) trait LentObjects: Any {
    /// Takes all of them back.
    fn recall(&mut self);
    /// The last error on those that were lent to the callback at `position`.
    fn take_error(&mut self, position: u32) -> Option<Error>;
}

type NewLoans = fn() -> Box<dyn LentObjects>;

/// Each has a cache line of its own.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Worker {
    /// With the position of the callback that met it.
    pub error: Option<(u32, Error)>,
    pub lent_objects: Option<Box<dyn LentObjects>>,
}

/// What a context's `host` points to.
pub(crate) struct Workers {
    /// That of the graph's descriptor.
    pub user: *mut c_void,
    workers: UnsafeCell<Vec<UnsafeCell<Worker>>>,
    new_loans: Cell<Option<NewLoans>>,
}

static HOST: Host = Host {
    end_batch: |context| {
        Workers::with_own(context, |worker| {
            worker.error = None;
            worker.lent_objects.iter_mut().for_each(|lent_objects| lent_objects.recall());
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
        Self {
            user,
            workers: Vec::from([UnsafeCell::default()]).into(),
            new_loans: Cell::default(),
        }
    }

    /// Makes all that the workers need ahead, so that a frame does not allocate.
    ///
    /// # Safety
    /// The caller is inside the graph's gate, and no node is running.
    pub unsafe fn fit(&self, count: usize, new_loans: Option<NewLoans>) {
        self.new_loans.set(new_loans.or(self.new_loans.get()));
        // SAFETY: the caller's promise.
        let workers = unsafe { &mut *self.workers.get() };
        workers.resize_with(count.max(workers.len()), UnsafeCell::default);
        for lent_objects in workers
            .iter_mut()
            .map(|worker| &mut worker.get_mut().lent_objects)
            .filter(|it| it.is_none())
        {
            *lent_objects = self.new_loans.get().map(|new| new());
        }
    }

    #[inline]
    pub fn of<'a>(context: &'a Context<'_>) -> &'a Self {
        // SAFETY: the host is part of the graph, which cannot be destroyed while it runs.
        unsafe { &*context.host().cast() }
    }

    /// Lends the state of a context's worker, which is cleared when the context goes.
    #[inline]
    pub fn with_kept<R>(
        context: &mut Context<'_>,
        body: impl FnOnce(&mut Worker, &mut Context<'_>) -> R,
    ) -> R {
        context.set_host(&HOST);
        // SAFETY: only the context's own thread has its worker's index, and `body` does not come here.
        let worker = unsafe { &mut *(&*Self::of(context).workers.get())[context.worker()].get() };
        body(worker, context)
    }

    /// Only for the callback's own thread.
    fn with_own<R>(context: &Context<'_>, body: impl FnOnce(&mut Worker) -> R) -> R {
        // SAFETY: as in `with_kept`.
        body(unsafe { &mut *(&*Self::of(context).workers.get())[context.worker()].get() })
    }

    /// The error of the running callback's last failed call on its context. Only for its own thread.
    pub fn last_error(context: &Context<'_>) -> Option<Error> {
        Self::with_own(context, |worker| {
            Some(worker.error.clone().filter(|it| it.0 == context.position())?.1)
        })
    }
}
