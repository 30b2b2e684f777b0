//! The engine's allocator, in place of the system's.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicIsize, Ordering};
use std::{cell::UnsafeCell, ffi::c_void};

use super::{Descriptor, read_descriptor};
use crate::types::*;

/// Where all the library's memory comes from. Both functions are called from any thread.
#[repr(C)]
pub struct dg_allocator {
    size: usize,
    user: *mut c_void,
    /// `bytes` is above zero, and `alignment` is a power of two.
    allocate: Option<
        unsafe extern "C" fn(user: *mut c_void, bytes: usize, alignment: usize) -> *mut c_void,
    >,
    /// Gets the same `bytes` and `alignment` back.
    deallocate: Option<
        unsafe extern "C" fn(user: *mut c_void, block: *mut c_void, bytes: usize, alignment: usize),
    >,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and pointers.
unsafe impl Descriptor for dg_allocator {
    const NAME: &str = "dg_allocator";
}

const SYSTEM: dg_allocator =
    dg_allocator { size: 0, user: std::ptr::null_mut(), allocate: None, deallocate: None };
const SWITCHING: isize = isize::MIN / 2;

struct Switchable {
    /// The blocks that are out, plus [`SWITCHING`] while `current` is written.
    blocks: AtomicIsize,
    current: UnsafeCell<dg_allocator>,
}

// SAFETY: `current` is written only while no block is out, and read only while one is.
unsafe impl Sync for Switchable {}

/// cbindgen:ignore
#[global_allocator]
static ALLOCATOR: Switchable =
    Switchable { blocks: AtomicIsize::new(0), current: UnsafeCell::new(SYSTEM) };

// SAFETY: a block goes back to the allocator that made it, as that cannot change in between.
unsafe impl GlobalAlloc for Switchable {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let mut blocks = self.blocks.fetch_add(1, Ordering::Acquire);
        while blocks < 0 {
            blocks = self.blocks.load(Ordering::Acquire);
        }
        // SAFETY: this block counts as out, and C has promised its functions.
        let block = unsafe {
            match &*self.current.get() {
                &dg_allocator { user, allocate: Some(allocate), .. } => {
                    allocate(user, layout.size(), layout.align()).cast()
                }
                _ => System.alloc(layout),
            }
        };
        if block.is_null() {
            self.blocks.fetch_sub(1, Ordering::Release);
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: this block is still out, and came from the same allocator.
        unsafe {
            match &*self.current.get() {
                &dg_allocator { user, deallocate: Some(deallocate), .. } => {
                    deallocate(user, block.cast(), layout.size(), layout.align())
                }
                _ => System.dealloc(block, layout),
            }
        }
        self.blocks.fetch_sub(1, Ordering::Release);
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: this block is out, and the caller vouches for it and for the new size.
        unsafe {
            if (*self.current.get()).allocate.is_none() {
                return System.realloc(block, layout, size);
            }
            let new = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !new.is_null() {
                new.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            new
        }
    }
}

/// Makes the library use the engine's allocator; null for the system's. It is busy while any object
/// or job exists. After the last of those is gone, no byte and no thread is left.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_set_allocator(allocator: *const dg_allocator) -> dg_status {
    // SAFETY: C's promise for descriptors.
    let read = (!allocator.is_null()).then(|| unsafe { read_descriptor(allocator) });
    let new = match read.unwrap_or(Ok(SYSTEM)) {
        Ok(new) if new.allocate.is_some() == new.deallocate.is_some() => new,
        _ => return DG_ERROR_INVALID,
    };
    if ALLOCATOR
        .blocks
        .compare_exchange(0, SWITCHING, Ordering::Acquire, Ordering::Relaxed)
        .is_err()
    {
        return DG_ERROR_BUSY;
    }
    // SAFETY: no block is out, and a new allocation waits until the count is positive again.
    unsafe { ALLOCATOR.current.get().write(new) };
    ALLOCATOR.blocks.fetch_sub(SWITCHING, Ordering::Release);
    DG_OK
}
