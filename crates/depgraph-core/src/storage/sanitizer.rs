//! Telling ThreadSanitizer of the library's locks.
//!
//! An engine that is built with it links this library uninstrumented. The sanitizer then sees the
//! nodes' accesses but not the atomics that order them, and would report races that are not there.
#![allow(unsafe_code)]

use core::ffi::c_void;
use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};

type Hook = extern "C" fn(address: *const c_void);

static HOOKS: [AtomicPtr<()>; 2] = [const { AtomicPtr::new(core::ptr::null_mut()) }; 2];

/// Gives the sanitizer's functions for acquiring and releasing.
pub fn set_sanitizer(hooks: [Hook; 2]) {
    HOOKS.iter().zip(hooks).for_each(|(slot, hook)| slot.store(hook as *mut (), Relaxed));
}

#[inline(always)]
fn note<T>(slot: &AtomicPtr<()>, lock: &T) {
    // SAFETY: a slot holds null or a `Hook`, and that is the layout of this option.
    if let Some(hook) = unsafe { core::mem::transmute::<*mut (), Option<Hook>>(slot.load(Relaxed)) }
    {
        hook(core::ptr::from_ref(lock).cast());
    }
}

/// Due just after a lock is taken.
#[inline(always)]
pub fn note_acquire<T>(lock: &T) {
    note(&HOOKS[0], lock);
}

/// Due just before it is let go.
#[inline(always)]
pub fn note_release<T>(lock: &T) {
    note(&HOOKS[1], lock);
}
