//! Objects that C holds by pointer, and that let one call in at a time.

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicU8, Ordering};

use super::{Failure, Out, guard};
use crate::types::*;

const FREE: u8 = 0;
const BUSY: u8 = 1;
/// A panic left the object in an unknown state, so it can only be destroyed.
const BROKEN: u8 = 2;

#[derive(Default)]
pub(crate) struct Gate(AtomicU8);

impl Gate {
    #[inline(always)]
    pub fn pass<R>(&self, body: impl FnOnce() -> Result<R, Failure>) -> Result<R, Failure> {
        if let Err(state) =
            self.0.compare_exchange(FREE, BUSY, Ordering::Acquire, Ordering::Relaxed)
        {
            return Err(refusal(state));
        }
        let result = guard(body);
        let is_broken = matches!(&result, Err(failure) if failure.status == DG_ERROR_INTERNAL);
        self.0.store(if is_broken { BROKEN } else { FREE }, Ordering::Release);
        result
    }

    /// Keeps every call out, until [`reopen`](Self::reopen).
    pub fn close(&self) -> Result<(), Failure> {
        if self.0.swap(BUSY, Ordering::Acquire) == BUSY { Err(refusal(BUSY)) } else { Ok(()) }
    }

    pub fn reopen(&self) {
        self.0.store(FREE, Ordering::Release);
    }
}

#[cold]
fn refusal(state: u8) -> Failure {
    match state {
        BUSY => Failure::new(
            DG_ERROR_BUSY,
            "busy: the object is in another call; a callback must go through its context",
        ),
        _ => {
            Failure::new(DG_ERROR_INTERNAL, "a bug in depgraph has broken this object; destroy it")
        }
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
        self.gate.pass(|| body(unsafe { &mut *self.value.get() }))
    }

    /// # Safety
    /// Nothing enters the object while the reference lives.
    pub unsafe fn peek(&self) -> &T {
        // SAFETY: the caller's promise.
        unsafe { &*self.value.get() }
    }

    /// Runs the last call, broken or not. The object stays busy for good if that succeeds.
    pub fn enter_last(
        &self,
        body: impl FnOnce(&mut T) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        self.gate.close()?;
        // SAFETY: the gate is closed to every other call.
        guard(|| body(unsafe { &mut *self.value.get() })).inspect_err(|_| self.gate.reopen())
    }
}

/// Boxes a new object. On failure the pointer is null.
pub(crate) fn create<T>(
    out: Out<'_, *mut T>,
    make: impl FnOnce() -> Result<T, Failure>,
) -> dg_status {
    let Some(out) = out else { return DG_ERROR_INVALID };
    let out = out.write(std::ptr::null_mut());
    match guard(make) {
        Ok(object) => *out = Box::into_raw(Box::new(object)),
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
