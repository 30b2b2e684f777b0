//! Calling what a seat holds: a closure, a C function, a gate or a kernel.
#![allow(unsafe_code)]

use alloc::boxed::Box;
use core::{ffi::c_void, sync::atomic::Ordering::Relaxed};

use super::Context;
use crate::base::{catch_failure, contain, describe};
use crate::data::{Body, Call, Role};
use crate::exec::Report;

pub(super) fn body_of<F: FnMut(&mut Context<'_>) + Send + 'static>(body: F) -> Body {
    unsafe extern "C" fn function<F: FnMut(&mut Context<'_>)>(
        context: *mut c_void,
        user: *mut c_void,
    ) -> i32 {
        // SAFETY: `call` passes its exclusive context, and `user` is the box made below.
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
    // SAFETY: the closure may go to any thread, and both functions contain its panics.
    unsafe { Body::from_raw(function::<F>, user, Some(release::<F>)) }
}

impl Context<'_> {
    /// Only for a seat that the sweep has given to this worker.
    #[inline(always)]
    pub(super) fn call(&mut self, call: Call) {
        // SAFETY: only a batch's runner calls this, with its own context.
        let status = unsafe { call.invoke(core::ptr::from_mut(self).cast()) };
        if status != 0 {
            self.finish_call(call, status);
        }
    }

    #[inline(never)]
    fn finish_call(&mut self, call: Call, status: i32) {
        if !call.is_built_in() {
            if self.report.load(Relaxed) & Report::FAILED.bits() == 0 {
                self.fail_with_status(status);
            }
        } else if let Role::Hidden(gate, attachment) =
            self.stage.catalog.records[self.vertex()].role
        {
            let result = catch_failure(|| self.run_gate(gate, attachment));
            result.and_then(|it| it).unwrap_or_else(|error| self.fail(error));
        } else {
            let mut report = [Report::empty()];
            self.run_kernels(&[self.position], &mut report, None);
            self.add_to_report(report[0]);
        }
    }
}
