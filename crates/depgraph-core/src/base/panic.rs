//! Keeping a panic in users' code from unwinding through the scheduler.

use alloc::{boxed::Box, format, string::String};
use core::any::Any;

use super::{Error, ErrorKind};

pub(crate) type Payload = Box<dyn Any + Send>;

/// Aborts if it is dropped by a panic: other threads may still point into the stack.
pub(crate) struct AbortOnUnwind;

impl AbortOnUnwind {
    pub fn disarm(self) {
        core::mem::forget(self);
    }
}

impl Drop for AbortOnUnwind {
    fn drop(&mut self) {
        panic!("cannot unwind out of a running frame");
    }
}

/// Runs `body` and catches its panic. Without `std` nothing can catch one, so it aborts.
#[inline]
pub(crate) fn contain<R>(body: impl FnOnce() -> R) -> Result<R, Payload> {
    #[cfg(feature = "std")]
    return std::panic::catch_unwind(core::panic::AssertUnwindSafe(body));
    #[cfg(not(feature = "std"))]
    {
        let guard = AbortOnUnwind;
        let result = body();
        guard.disarm();
        Ok(result)
    }
}

/// Lets a panic that was caught on another thread go on.
pub(crate) fn resume(payload: Payload) -> ! {
    #[cfg(feature = "std")]
    std::panic::resume_unwind(payload);
    #[cfg(not(feature = "std"))]
    panic!("{}", describe(&payload));
}

#[cold]
pub(crate) fn describe(payload: &Payload) -> String {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    match owned.or(payload.downcast_ref::<&str>().copied()) {
        Some(text) => format!("panic: {text}"),
        None => "panic".into(),
    }
}

/// Runs code of a user's, and turns a panic into an error.
#[inline]
pub(crate) fn catch_failure<T>(code: impl FnOnce() -> T) -> Result<T, Error> {
    contain(code).map_err(|payload| Error::new(ErrorKind::Failed, describe(&payload)))
}
