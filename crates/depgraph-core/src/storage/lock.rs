//! The only synchronisation in the scheduler: a spin lock and a change counter.
//!
//! No user code runs under the lock, so it is never held for long, and it needs no operating
//! system. With `--cfg loom` both are built on loom's checked primitives.
#![allow(unsafe_code)]

#[cfg(not(loom))]
use core::{
    cell::UnsafeCell,
    sync::atomic::{AtomicBool, AtomicU32},
};
#[cfg(loom)]
use loom::{
    cell::UnsafeCell,
    sync::atomic::{AtomicBool, AtomicU32},
};

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::{note_acquire, note_release};

/// A spin lock, for sections that run no user code.
pub struct Lock<T> {
    held: AtomicBool,
    value: UnsafeCell<T>,
}

// SAFETY: `held` lets one thread at a time reach the value.
unsafe impl<T: Send> Sync for Lock<T> {}

impl<T: Default> Default for Lock<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: Clone> Clone for Lock<T> {
    fn clone(&self) -> Self {
        Self::new(self.with(|value| value.clone()))
    }
}

impl<T> Lock<T> {
    /// An open lock.
    pub fn new(value: T) -> Self {
        Self { held: AtomicBool::new(false), value: UnsafeCell::new(value) }
    }

    /// The value, which needs no locking while nobody else can reach the lock.
    #[inline]
    pub fn get_mut(&mut self) -> &mut T {
        #[cfg(not(loom))]
        return self.value.get_mut();
        #[cfg(loom)]
        // SAFETY: `&mut self` keeps all others out.
        return self.value.with_mut(|value| unsafe { &mut *value });
    }

    /// Runs `body` with the lock held.
    #[inline]
    pub fn with<R>(&self, body: impl FnOnce(&mut T) -> R) -> R {
        struct Unlock<'a>(&'a AtomicBool);
        impl Drop for Unlock<'_> {
            #[inline]
            fn drop(&mut self) {
                note_release(self.0);
                self.0.store(false, Release);
            }
        }

        let mut backoff = Backoff::default();
        while self.held.compare_exchange(false, true, Acquire, Relaxed).is_err() {
            while self.held.load(Relaxed) {
                backoff.pause();
            }
        }
        note_acquire(&self.held);
        let _unlock = Unlock(&self.held);
        #[cfg(not(loom))]
        // SAFETY: the lock is held until `_unlock` is dropped.
        return body(unsafe { &mut *self.value.get() });
        #[cfg(loom)]
        // SAFETY: the lock is held until `_unlock` is dropped.
        return self.value.with_mut(|value| body(unsafe { &mut *value }));
    }
}

/// Lets a thread watch for news without taking the lock. It orders no memory.
#[derive(Default)]
#[repr(align(64))]
pub(crate) struct Signal(AtomicU32);

impl Signal {
    pub fn read(&self) -> u32 {
        self.0.load(Relaxed)
    }

    /// Call this under the lock that guards the news.
    pub fn raise(&self) {
        self.0.store(self.read().wrapping_add(1), Relaxed);
    }
}

/// Spins at first, then gives the core away, in case the awaited thread needs it.
#[derive(Default)]
pub struct Backoff(u32);

impl Backoff {
    const SPINS: u32 = if cfg!(loom) { 0 } else { 256 };
    const PATIENCE: u32 = if cfg!(loom) { 1 } else { 2048 };

    /// Waits a little.
    pub fn pause(&mut self) {
        self.0 = self.0.saturating_add(1);
        if self.0 > Self::SPINS {
            #[cfg(loom)]
            loom::thread::yield_now();
            #[cfg(all(feature = "std", not(loom)))]
            std::thread::yield_now();
        }
        core::hint::spin_loop();
    }

    /// Whether it has waited long enough that sleeping would have been cheaper.
    pub fn should_sleep(&self) -> bool {
        self.0 >= Self::PATIENCE
    }
}
