//! A boxed value that nodes reach through pointers while the graph is shared.
#![allow(unsafe_code)]

use alloc::boxed::Box;
use core::any::{Any, TypeId};
use core::ptr::NonNull;

use super::Attachment;

pub(crate) struct Value<T: ?Sized = dyn Any> {
    pointer: Pointer<T>,
    /// The same address.
    erased: Pointer,
    type_id: TypeId,
}

/// Good for as long as its [`Value`], which outlives every declaration of it.
pub(crate) struct Pointer<T: ?Sized = dyn Any>(NonNull<T>);

// SAFETY: both constructors of `Value` demand `Send + Sync`, and following a pointer is unsafe.
unsafe impl<T: ?Sized> Send for Pointer<T> {}
// SAFETY: as above.
unsafe impl<T: ?Sized> Sync for Pointer<T> {}

impl<T: ?Sized> Clone for Pointer<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Pointer<T> {}

impl<T: ?Sized> Pointer<T> {
    /// # Safety
    /// The value is alive, and not borrowed mutably, for `'a`.
    #[inline]
    pub unsafe fn as_ref<'a>(self) -> &'a T {
        // SAFETY: the caller's promise.
        unsafe { self.0.as_ref() }
    }

    /// # Safety
    /// The value is alive, and not otherwise borrowed, for `'a`.
    #[inline]
    pub unsafe fn as_mut<'a>(mut self) -> &'a mut T {
        // SAFETY: the caller's promise.
        unsafe { self.0.as_mut() }
    }
}

impl Value {
    pub fn new<V: Any + Send + Sync>(value: V) -> Self {
        let pointer = NonNull::from(Box::leak(Box::new(value)));
        Self { pointer: Pointer(pointer), erased: Pointer(pointer), type_id: TypeId::of::<V>() }
    }
}

impl Value<dyn Attachment> {
    pub fn attached<V: Attachment>(value: V) -> Self {
        let pointer = NonNull::from(Box::leak(Box::new(value)));
        Self { pointer: Pointer(pointer), erased: Pointer(pointer), type_id: TypeId::of::<V>() }
    }
}

impl<T: ?Sized> Value<T> {
    pub fn pointer(&self) -> Pointer<T> {
        self.pointer
    }

    #[inline]
    pub fn erased(&self) -> Pointer {
        self.erased
    }

    pub fn address(&self) -> *const u8 {
        self.erased.0.as_ptr().cast()
    }

    #[inline]
    pub fn is(&self, type_id: TypeId) -> bool {
        self.type_id == type_id
    }

    /// Not for use during a sweep, when a writer may have it.
    pub fn get(&self) -> &T {
        // SAFETY: a sweep holds the graph mutably and does not call this, so no node is running.
        unsafe { self.pointer.as_ref() }
    }

    pub fn get_mut(&mut self) -> &mut T {
        // SAFETY: a sweep shares the records, so with `&mut self` no node is running.
        unsafe { self.pointer.as_mut() }
    }

    pub fn into_inner<V: Any>(self) -> Option<V> {
        let pointer = core::mem::ManuallyDrop::new(self).erased;
        // SAFETY: it came from a box, and `drop` will not run.
        let boxed: Box<dyn Any> = unsafe { Box::from_raw(pointer.0.as_ptr()) };
        boxed.downcast().ok().map(|value| *value)
    }
}

impl<T: ?Sized> Drop for Value<T> {
    fn drop(&mut self) {
        // SAFETY: it came from a box, and no declaration of it will be used again.
        let value = unsafe { Box::from_raw(self.pointer.0.as_ptr()) };
        let _ = crate::base::panic::contain(|| drop(value));
    }
}
