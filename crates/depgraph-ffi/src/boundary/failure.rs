//! An error on its way to C, and the one panic guard.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use depgraph_core::{Error, ErrorKind, internal::Lock};

use super::{put_list, put_text, this_thread};
use crate::types::*;

/// An [`Error`], with a status that is not always one of its kinds.
#[derive(Clone)]
pub(crate) struct Failure {
    pub status: dg_status,
    pub error: Error,
}

impl Failure {
    #[cold]
    pub fn new(status: dg_status, message: impl Into<String>) -> Self {
        Self { status, error: Error::new(ErrorKind::Invalid, message) }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(DG_ERROR_INVALID, message)
    }

    /// Whether it may be the true answer to a question, and not only a refusal.
    pub fn is_answer(&self) -> bool {
        matches!(self.status, DG_ERROR_STALE | DG_ERROR_MISSING)
    }

    pub fn at(self, place: impl std::fmt::Display) -> Self {
        Self { error: self.error.at(place), ..self }
    }
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Stale => DG_ERROR_STALE,
            ErrorKind::Foreign => DG_ERROR_FOREIGN,
            ErrorKind::Cycle => DG_ERROR_CYCLE,
            ErrorKind::Missing => DG_ERROR_MISSING,
            ErrorKind::Access => DG_ERROR_ACCESS,
            ErrorKind::Limit => DG_ERROR_LIMIT,
            ErrorKind::Failed => DG_ERROR_FAILED,
            ErrorKind::Frame => DG_ERROR_FRAME,
            _ => DG_ERROR_INVALID,
        };
        Self { status, error }
    }
}

#[inline(always)]
pub(crate) fn guard<T>(body: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    let bug = |_| {
        Err(Failure::new(DG_ERROR_INTERNAL, "a bug in depgraph stopped the call; please report it"))
    };
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(bug)
}

/// How many threads' last errors an object keeps.
const THREADS: usize = 64;

/// An object's last errors. It has its own lock, so that a call refused as busy can leave one too.
#[derive(Default)]
pub(crate) struct ErrorSlot {
    /// One for each thread, the latest last.
    errors: Lock<Vec<(usize, Error)>>,
    /// Spares the lock where there is none.
    is_set: AtomicBool,
}

impl ErrorSlot {
    /// Runs an export's body behind the panic guard, and keeps its error.
    #[inline(always)]
    pub fn call(&self, body: impl FnOnce() -> Result<(), Failure>) -> dg_status {
        match guard(body) {
            Ok(()) => DG_OK,
            Err(failure) => self.keep(failure),
        }
    }

    #[cold]
    pub fn keep(&self, failure: Failure) -> dg_status {
        let thread = this_thread();
        self.errors.with(|errors| {
            errors.retain(|other| other.0 != thread);
            errors.drain(..errors.len().saturating_sub(THREADS));
            errors.push((thread, failure.error));
        });
        self.is_set.store(true, Relaxed);
        failure.status
    }

    pub fn take(&self) -> Option<Error> {
        self.is_set.load(Relaxed).then(|| self.last()).flatten().inspect(|_| self.clear())
    }

    #[inline(always)]
    pub fn clear(&self) {
        if self.is_set.load(Relaxed) {
            self.clear_all();
        }
    }

    #[cold]
    fn clear_all(&self) {
        self.is_set.store(false, Relaxed);
        self.errors.with(Vec::clear);
    }

    /// That of this thread, or else the latest.
    fn last(&self) -> Option<Error> {
        let thread = this_thread();
        self.errors.with(|errors| {
            Some(errors.iter().find(|it| it.0 == thread).or(errors.last())?.1.clone())
        })
    }

    /// # Safety
    /// `buffer` is null, or has room for `capacity` bytes.
    pub unsafe fn copy_message(slot: Option<&Self>, buffer: *mut c_char, capacity: usize) -> usize {
        let last = slot.map(Self::last);
        let message = last
            .as_ref()
            .map_or("the object is null", |last| last.as_ref().map_or("", Error::message));
        // SAFETY: the caller's promise.
        unsafe { put_text(message, buffer, capacity) }
    }

    /// # Safety
    /// C's promise for arrays.
    pub unsafe fn copy_nodes(
        slot: Option<&Self>,
        nodes: (*mut dg_node, usize, usize),
        count: Option<&mut MaybeUninit<usize>>,
    ) -> dg_status {
        let Some(last) = slot.map(Self::last) else { return DG_ERROR_INVALID };
        let listed = last.iter().flat_map(|error| error.nodes()).map(|&node| node.into());
        // SAFETY: the caller's promise.
        unsafe { put_list(listed, nodes, count) }.map_or_else(|failure| failure.status, |()| DG_OK)
    }
}
