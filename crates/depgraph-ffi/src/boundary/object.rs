//! Objects that C holds by pointer, and that let one call in at a time.

use std::cell::UnsafeCell;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::time::{Duration, Instant};

use depgraph_core::internal::{Backoff, note_acquire, note_release};

use super::{Failure, Out, guard, sanitizer::find_sanitizer};
use crate::types::*;

const FREE: u8 = 0;
/// The call runs none of the engine's code, so others wait for it.
const TAKEN: u8 = 1;
/// The call may come back here, or wait for a thread that does, so others are refused.
const BUSY: u8 = 2;
/// A panic left the object in an unknown state, so it can only be destroyed.
const BROKEN: u8 = 3;

/// A job system's wait may run a task that calls the same object. This ends that deadlock.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct Gate(AtomicU8);

impl Gate {
    #[inline(always)]
    fn take(&self, state: u8) -> Result<(), u8> {
        if self.0.compare_exchange(FREE, state, Acquire, Relaxed).is_err() {
            self.wait(state)?;
        }
        note_acquire(self);
        Ok(())
    }

    #[cold]
    fn wait(&self, state: u8) -> Result<(), u8> {
        let (mut backoff, since) = (Backoff::default(), Instant::now());
        loop {
            match self.0.compare_exchange(FREE, state, SeqCst, SeqCst) {
                Err(TAKEN) if since.elapsed() < PATIENCE => backoff.pause(),
                result => return result.map(|_| ()),
            }
        }
    }

    #[inline(always)]
    fn pass<R>(&self, state: u8, body: impl FnOnce() -> Result<R, Failure>) -> Result<R, Failure> {
        self.take(state).map_err(refusal)?;
        let result = guard(body);
        let is_broken = matches!(&result, Err(failure) if failure.status == DG_ERROR_INTERNAL);
        note_release(self);
        self.0.store(if is_broken { BROKEN } else { FREE }, Release);
        result
    }

    /// Keeps every call out for good, once the one inside has left.
    pub fn close(&self) -> Result<(), Failure> {
        match self.take(BUSY) {
            Err(BROKEN) if self.0.compare_exchange(BROKEN, BUSY, Acquire, Relaxed).is_ok() => {
                Ok(())
            }
            result => result.map_err(refusal),
        }
    }
}

#[cold]
fn refusal(state: u8) -> Failure {
    match state {
        BROKEN => {
            Failure::new(DG_ERROR_INTERNAL, "a bug in depgraph has broken this object; destroy it")
        }
        _ => Failure::new(
            DG_ERROR_BUSY,
            "busy: the graph is running, so a callback must reach it and its scenes through its context",
        ),
    }
}

/// A value behind a gate, so that no `&mut` to it is ever aliased.
pub(crate) struct Object<T> {
    pub gate: Gate,
    value: UnsafeCell<T>,
}

impl<T> Object<T> {
    pub fn new(value: T) -> Self {
        Self { gate: Gate::default(), value: UnsafeCell::new(value) }
    }

    #[inline(always)]
    pub fn enter<R>(&self, body: impl FnOnce(&mut T) -> Result<R, Failure>) -> Result<R, Failure> {
        // SAFETY: the gate lets one call in at a time.
        self.gate.pass(TAKEN, || body(unsafe { &mut *self.value.get() }))
    }

    /// For a `body` that runs the engine's code, or enters another object out of turn.
    pub fn enter_for_long<R>(
        &self,
        body: impl FnOnce(&mut T) -> Result<R, Failure>,
    ) -> Result<R, Failure> {
        // SAFETY: as above.
        self.gate.pass(BUSY, || body(unsafe { &mut *self.value.get() }))
    }

    /// # Safety
    /// Nothing enters the object while the reference lives.
    pub unsafe fn peek(&self) -> &T {
        // SAFETY: the caller's promise.
        unsafe { &*self.value.get() }
    }

    /// Runs the last call, broken or not. The object then stays busy for good.
    pub fn enter_last(&self, body: impl FnOnce(&mut T)) -> Result<(), Failure> {
        self.gate.close()?;
        // SAFETY: the gate is closed to every other call.
        guard(|| Ok(body(unsafe { &mut *self.value.get() })))
    }
}

/// Boxes a new object. On failure the pointer is null.
pub(crate) fn create<T>(
    out: Out<'_, *mut T>,
    make: impl FnOnce() -> Result<T, Failure>,
) -> dg_status {
    create_raw(out, || make().map(|object| Box::into_raw(Box::new(object))))
}

/// [`create`] inside a call on another object, which keeps the error.
pub(crate) fn put_object<T>(
    out: Out<'_, *mut T>,
    make: impl FnOnce() -> Result<T, Failure>,
) -> Result<(), Failure> {
    let out = out.ok_or_else(|| Failure::invalid("the pointer for the new object is null"))?;
    let out = out.write(std::ptr::null_mut());
    make().map(|object| *out = Box::into_raw(Box::new(object)))
}

pub(crate) fn create_raw<T>(
    out: Out<'_, *mut T>,
    make: impl FnOnce() -> Result<*mut T, Failure>,
) -> dg_status {
    let Some(out) = out else { return DG_ERROR_INVALID };
    find_sanitizer();
    let out = out.write(std::ptr::null_mut());
    match guard(make) {
        Ok(object) => *out = object,
        Err(failure) => return failure.status,
    }
    DG_OK
}

/// Frees an object if `close` agrees. Null is fine.
///
/// # Safety
/// `object` is null, or comes from [`create`] and has not been destroyed.
pub(crate) unsafe fn destroy<T>(object: *mut T, close: impl FnOnce(&T) -> dg_status) -> dg_status {
    // SAFETY: the caller's promise.
    let Some(status) = unsafe { object.as_ref() }.map(close) else { return DG_OK };
    if status == DG_OK {
        // SAFETY: it came from a box, and `close` has shut out every other call.
        let _ = guard(|| Ok(drop(unsafe { Box::from_raw(object) })));
    }
    status
}
