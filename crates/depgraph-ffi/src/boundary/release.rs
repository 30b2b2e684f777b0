//! Releasing user pointers only once the graph can be called again.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use depgraph_core::internal::Lock;

use super::UserData;

#[derive(Default)]
pub(crate) struct Releases {
    waiting: Lock<Vec<UserData>>,
    /// Spares [`take`](Self::take) the lock.
    has_any: AtomicBool,
}

impl Releases {
    #[inline]
    pub fn take(&self) -> Vec<UserData> {
        if !self.has_any.load(Relaxed) {
            return Vec::new();
        }
        self.waiting.with(|waiting| {
            self.has_any.store(false, Relaxed);
            std::mem::take(waiting)
        })
    }
}

/// A user pointer that joins its graph's releases on drop.
pub(crate) struct Kept(Option<UserData>, Arc<Releases>);

impl Kept {
    pub fn new(user: UserData, releases: &Arc<Releases>) -> Self {
        Self(Some(user), Arc::clone(releases))
    }

    pub fn pointer(&self) -> *mut std::ffi::c_void {
        self.0.as_ref().map_or(std::ptr::null_mut(), |user| user.pointer)
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        self.1.waiting.with(|waiting| {
            waiting.extend(self.0.take());
            self.1.has_any.store(true, Relaxed);
        });
    }
}
