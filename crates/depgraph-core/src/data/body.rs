//! A node's code and data, in one form for Rust and for C.
#![allow(unsafe_code)]

use core::ffi::c_void;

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

// SAFETY: `Body::from_raw` demands a user pointer that may go to any thread.
unsafe impl Send for Call {}
// SAFETY: the pointer is followed only by `invoke`, which one thread at a time calls for a seat.
unsafe impl Sync for Call {}

impl Body {
    /// That of a kernel.
    pub(crate) const KERNEL: Self = Self { call: Call::BUILT_IN, release: None };

    /// `function` gets a pointer to a [`Context`](crate::Context), and returns 0 for success.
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

    /// The same body, which does not release its user pointer.
    pub(crate) fn borrowed(&self) -> Self {
        Self { call: self.call, release: None }
    }

    pub(crate) fn has_release(&self) -> bool {
        self.release.is_some()
    }

    pub(crate) fn call(&self) -> Call {
        self.call
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: the seat is gone or will never run again, so this is the pointer's last use.
            unsafe { release(self.call.user) }
        }
    }
}

static BUILT_IN_MARK: u8 = 0;

extern "C" fn returns<const STATUS: i32>(_: *mut c_void, _: *mut c_void) -> i32 {
    STATUS
}

impl Call {
    /// That of a gate or a kernel. It returns an error, on which the frame does the work itself.
    pub const BUILT_IN: Self =
        Self { function: returns::<1>, user: (&raw const BUILT_IN_MARK).cast_mut().cast() };

    pub fn is_built_in(self) -> bool {
        self.user == Self::BUILT_IN.user
    }

    #[inline]
    pub fn data(self) -> *const u8 {
        self.user.cast()
    }

    /// # Safety
    /// A sweep has given this seat to the calling worker, and `context` is that one's own.
    #[inline]
    pub unsafe fn invoke(self, context: *mut c_void) -> i32 {
        // SAFETY: a seat goes before its body does, and a sweep gives it to one worker at a time.
        unsafe { (self.function)(context, self.user) }
    }
}

impl Default for Call {
    fn default() -> Self {
        Self { function: returns::<0>, user: core::ptr::null_mut() }
    }
}
