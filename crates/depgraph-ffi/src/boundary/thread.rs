//! Telling threads apart, and starting them, without pinning the library.
//!
//! Rust registers a thread-local destructor on each thread that starts another, and glibc keeps a
//! library loaded while one is waiting. So that must not be the engine's thread.

use std::io;

/// A number that is not zero, and that no other living thread has.
#[inline]
pub(crate) fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

/// Calls `work` on a thread that Rust did not start, and that has ended when this returns.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(crate) fn apart<T: Send>(work: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
    use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
    use std::{ffi::c_void, mem::MaybeUninit, ptr};

    extern "C" fn start(call: *mut c_void) -> *mut c_void {
        // SAFETY: it points to `call` below, whose owner waits for this thread and leaves it be.
        unsafe { (*call.cast::<&mut dyn FnMut()>())() };
        ptr::null_mut()
    }

    let (mut work, mut result, mut thread) = (Some(work), None, MaybeUninit::uninit());
    let mut call: &mut dyn FnMut() =
        &mut || result = work.take().map(|work| catch_unwind(AssertUnwindSafe(work)));
    // SAFETY: the thread is joined before what it borrows is used or dropped, and all that is `Send`.
    let code = unsafe {
        match libc::pthread_create(thread.as_mut_ptr(), ptr::null(), start, (&raw mut call).cast())
        {
            0 => libc::pthread_join(thread.assume_init(), ptr::null_mut()),
            code => code,
        }
    };
    result.ok_or_else(|| io::Error::from_raw_os_error(code))?.unwrap_or_else(|it| resume_unwind(it))
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(crate) fn apart<T: Send>(work: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
    work()
}
