//! A node's code and data, in one form for Rust and for C.
#![allow(unsafe_code)]

use alloc::boxed::Box;
use core::ffi::c_void;

use crate::Context;
use crate::exec::Report;
use crate::panic::{contain, describe};

type Function = unsafe extern "C" fn(context: *mut c_void, user: *mut c_void) -> i32;
type Release = unsafe extern "C" fn(user: *mut c_void);

/// A function and its user pointer, which is released exactly once, on drop.
pub struct Body {
    call: Call,
    release: Option<Release>,
}

/// The copy of a [`Body`] that a seat holds.
#[derive(Clone, Copy)]
pub(crate) struct Call {
    function: Function,
    user: *mut c_void,
}

// SAFETY: both constructors of `Body` demand a user pointer that may go to any thread.
unsafe impl Send for Call {}
// SAFETY: the pointer is followed only by `invoke`, which one thread at a time calls for a seat.
unsafe impl Sync for Call {}

impl Body {
    /// That of a kernel, for when it is run by itself.
    pub(crate) const KERNEL: Self =
        Self { call: Call { function: run_kernel, user: core::ptr::null_mut() }, release: None };

    pub(crate) fn new<F: FnMut(&mut Context<'_>) + Send + 'static>(body: F) -> Self {
        unsafe extern "C" fn function<F: FnMut(&mut Context<'_>)>(
            context: *mut c_void,
            user: *mut c_void,
        ) -> i32 {
            // SAFETY: `invoke` passes its exclusive context, and `user` is the box made below.
            let (context, body) =
                unsafe { (&mut *context.cast::<Context<'_>>(), &mut *user.cast::<F>()) };
            if let Err(payload) = contain(|| body(context)) {
                context.fail(describe(&payload));
            }
            0
        }

        unsafe extern "C" fn release<F>(user: *mut c_void) {
            // SAFETY: `user` is the box made below, and this is its only release.
            let _ = contain(|| drop(unsafe { Box::from_raw(user.cast::<F>()) }));
        }

        let user = Box::into_raw(Box::new(body)).cast();
        Self { call: Call { function: function::<F>, user }, release: Some(release::<F>) }
    }

    /// A body for the C ABI. `function` gets a pointer to a [`Context`], and returns 0 for success.
    ///
    /// # Safety
    /// Until the release, both functions must be safe to call with `user`, on any one thread at a
    /// time, and must not unwind.
    pub unsafe fn from_raw(
        function: Function,
        user: *mut c_void,
        release: Option<Release>,
    ) -> Self {
        Self { call: Call { function, user }, release }
    }

    pub(crate) fn call(&self) -> Call {
        self.call
    }
}

unsafe extern "C" fn run_kernel(context: *mut c_void, _: *mut c_void) -> i32 {
    // SAFETY: `invoke` passes its exclusive context.
    let (context, mut report) = (unsafe { &mut *context.cast::<Context<'_>>() }, [Report::empty()]);
    context.run_kernels(&[context.position], &mut report, None);
    context.add_to_report(report[0]);
    0
}

unsafe extern "C" fn run_gate(context: *mut c_void, _: *mut c_void) -> i32 {
    // SAFETY: `invoke` passes its exclusive context.
    let context = unsafe { &mut *context.cast::<Context<'_>>() };
    match contain(|| context.run_gate()) {
        Ok(result) => result.unwrap_or_else(|error| context.fail(error)),
        Err(payload) => context.fail(describe(&payload)),
    }
    0
}

impl Drop for Body {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: the seat is gone or will never run again, so this is the pointer's last use.
            unsafe { release(self.call.user) }
        }
    }
}

impl Call {
    pub const GATE: Self = Self { function: run_gate, user: core::ptr::null_mut() };

    #[inline]
    pub fn data(self) -> *const u8 {
        self.user.cast()
    }

    /// Only for the worker that a sweep gave this seat to.
    #[inline]
    pub fn invoke(self, context: &mut Context<'_>) -> i32 {
        // SAFETY: a seat goes before its body does, and a sweep gives it to one worker at a time.
        unsafe { (self.function)(core::ptr::from_mut(context).cast(), self.user) }
    }
}

impl Default for Call {
    fn default() -> Self {
        extern "C" fn nothing(_: *mut c_void, _: *mut c_void) -> i32 {
            0
        }
        Self { function: nothing, user: core::ptr::null_mut() }
    }
}
