//! A boxed value that nodes reach through pointers while the graph is shared.
#![allow(unsafe_code)]

use alloc::boxed::Box;
use core::any::{Any, TypeId};
use core::ptr::NonNull;

pub(crate) struct Value {
    pointer: Pointer,
    type_id: TypeId,
}

/// Good for as long as its [`Value`], which outlives every declaration of it.
#[derive(Clone, Copy)]
pub(crate) struct Pointer(NonNull<dyn Any + Send + Sync>);

// SAFETY: it points to a `Send + Sync` value, and following it is unsafe.
unsafe impl Send for Pointer {}
// SAFETY: as above.
unsafe impl Sync for Pointer {}

impl Pointer {
    /// # Safety
    /// The value is alive, and not borrowed mutably, for `'a`.
    #[inline]
    pub unsafe fn as_ref<'a>(self) -> &'a dyn Any {
        // SAFETY: the caller's promise.
        unsafe { self.0.as_ref() }
    }

    /// # Safety
    /// The value is alive, and not otherwise borrowed, for `'a`.
    #[inline]
    pub unsafe fn as_mut<'a>(mut self) -> &'a mut dyn Any {
        // SAFETY: the caller's promise.
        unsafe { self.0.as_mut() }
    }
}

impl Value {
    pub fn new<T: Any + Send + Sync>(value: T) -> Self {
        Self {
            pointer: Pointer(NonNull::from(Box::leak(Box::new(value)))),
            type_id: TypeId::of::<T>(),
        }
    }

    pub fn pointer(&self) -> Pointer {
        self.pointer
    }

    pub fn is(&self, type_id: TypeId) -> bool {
        self.type_id == type_id
    }

    /// Not for use during a sweep, when a writer may have it.
    pub fn get(&self) -> &dyn Any {
        // SAFETY: a sweep holds the graph mutably and does not call this, so no node is running.
        unsafe { self.pointer.as_ref() }
    }

    pub fn get_mut(&mut self) -> &mut dyn Any {
        // SAFETY: a sweep shares the records, so with `&mut self` no node is running.
        unsafe { self.pointer.as_mut() }
    }

    pub fn into_inner<T: Any>(self) -> Option<T> {
        let pointer = core::mem::ManuallyDrop::new(self).pointer;
        // SAFETY: it came from a box, and `drop` will not run.
        let boxed: Box<dyn Any> = unsafe { Box::from_raw(pointer.0.as_ptr()) };
        boxed.downcast().ok().map(|value| *value)
    }
}

impl Drop for Value {
    fn drop(&mut self) {
        // SAFETY: it came from a box, and no declaration of it will be used again.
        let value = unsafe { Box::from_raw(self.pointer.0.as_ptr()) };
        let _ = crate::panic::contain(|| drop(value));
    }
}
