//! A `dg_context *`, which points to core's own [`Context`].

use depgraph_core::Context;

use super::{Failure, Workers, guard};
use crate::types::*;

/// Only C makes one, and the header says that it is good until its callback returns.
///
/// cbindgen:no-export
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct ContextPointer(pub(crate) *mut Context<'static>);

impl ContextPointer {
    /// For what is harmless beside the pieces of a parallel loop, and in them.
    #[inline]
    pub(crate) fn peek<R>(self, body: impl FnOnce(&Context<'_>) -> R) -> Option<R> {
        // SAFETY: the callback is running, and `&mut` is made only within `call`, on its thread.
        unsafe { self.0.as_ref() }.map(body)
    }

    #[inline]
    pub(crate) fn enter<R>(
        self,
        body: impl FnOnce(&mut Context<'_>) -> Result<R, Failure>,
    ) -> Result<R, Failure> {
        self.check()?;
        // SAFETY: no piece is running, so only the callback's own thread has the pointer. No
        // `body` calls back into C, except to release data, which has no context.
        body(unsafe { &mut *self.0 })
    }

    /// Runs an export's body behind the panic guard, and keeps its error. The frame reports that too.
    #[inline]
    pub(crate) fn call(
        self,
        body: impl FnOnce(&mut Context<'_>) -> Result<(), Failure>,
    ) -> dg_status {
        self.report(guard(|| self.enter(body)).inspect_err(|failure| self.tell_frame(failure)))
    }

    /// The same for a question, to which a stale id is an answer.
    pub(crate) fn ask(self, body: impl FnOnce(&Context<'_>) -> Result<(), Failure>) -> dg_status {
        let result = guard(|| self.enter(|context| body(context)));
        self.report(result.inspect_err(|failure| {
            if !failure.is_answer() {
                self.tell_frame(failure)
            }
        }))
    }

    #[cold]
    pub(crate) fn tell_frame(self, failure: &Failure) {
        self.peek(|context| context.report_refusal(&failure.error));
    }

    #[inline]
    pub(crate) fn report(self, result: Result<(), Failure>) -> dg_status {
        result.map_or_else(|failure| self.keep(failure), |()| DG_OK)
    }

    #[cold]
    fn keep(self, Failure { status, error }: Failure) -> dg_status {
        let _ = self.enter(|context| {
            Ok(Workers::with_kept(context, |worker, context| {
                worker.error = Some((context.position(), error))
            }))
        });
        status
    }

    #[inline]
    pub(crate) fn check(self) -> Result<(), Failure> {
        match self.peek(|context| context.is_busy()) {
            None => Err(Failure::invalid("the context is null")),
            Some(true) => Err(Failure::new(
                DG_ERROR_BUSY,
                "busy: a piece of a parallel loop, or an edit, cannot use its node's context",
            )),
            Some(false) => Ok(()),
        }
    }
}
