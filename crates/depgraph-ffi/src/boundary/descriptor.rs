//! Structs that start with their size, so that either side of the ABI can be the newer one.

use std::ffi::c_void;

use super::Failure;
use crate::types::dg_release;

/// Far above any real descriptor. It keeps a forgotten, garbage size from being followed.
const MAX_SIZE: usize = 4096;

/// # Safety
/// The type is `repr(C)`, starts with a `usize`, and is valid for any bytes that C may put there.
pub(crate) unsafe trait Descriptor: Sized {
    const NAME: &str;
}

/// # Safety
/// `descriptor` is null, or points to its size.
unsafe fn checked_size<T: Descriptor>(descriptor: *const T) -> Result<usize, Failure> {
    // SAFETY: the caller's promise.
    let size = *unsafe { descriptor.cast::<usize>().as_ref() }
        .ok_or_else(|| Failure::invalid(format!("the {} is null", T::NAME)))?;
    if size == 0 || size > MAX_SIZE || !size.is_multiple_of(size_of::<usize>()) {
        return Err(Failure::invalid(format!(
            "{0}.size is {size}; set it to sizeof({0})",
            T::NAME
        )));
    }
    Ok(size)
}

/// Fields that the caller's version lacks are zero. Those that ours lacks must be.
///
/// # Safety
/// `descriptor` is null, or points to as many bytes as its size says.
pub(crate) unsafe fn read_descriptor<T: Descriptor>(descriptor: *const T) -> Result<T, Failure> {
    // SAFETY: the caller's promise, and the trait's.
    unsafe {
        let size = checked_size(descriptor)?;
        let (bytes, known) = (descriptor.cast::<u8>(), size.min(size_of::<T>()));
        if (known..size).any(|offset| *bytes.add(offset) != 0) {
            return Err(Failure::invalid(format!(
                "the {} sets a field that this library is too old to know",
                T::NAME
            )));
        }
        let mut copy = std::mem::MaybeUninit::<T>::zeroed();
        copy.as_mut_ptr().cast::<u8>().copy_from(bytes, known);
        Ok(copy.assume_init())
    }
}

/// Fills the fields that the caller's version has, apart from the size.
///
/// # Safety
/// `descriptor` is null, or points to as many writable bytes as its size says.
pub(crate) unsafe fn write_descriptor<T: Descriptor>(
    descriptor: *mut T,
    value: T,
) -> Result<(), Failure> {
    const SIZE: usize = size_of::<usize>();
    // SAFETY: the caller's promise.
    unsafe {
        let size = checked_size(descriptor)?;
        let (to, from) =
            (descriptor.cast::<u8>().add(SIZE), (&raw const value).cast::<u8>().add(SIZE));
        to.write_bytes(0, size - SIZE);
        to.copy_from(from, size.min(size_of::<T>()) - SIZE);
    }
    Ok(())
}

/// A user pointer that is released on drop.
pub(crate) struct UserData {
    pub pointer: *mut c_void,
    release: dg_release,
}

// SAFETY: the header says that callbacks are called on any thread.
unsafe impl Send for UserData {}
// SAFETY: as above.
unsafe impl Sync for UserData {}

impl UserData {
    /// # Safety
    /// `release` may be called once with `pointer`.
    pub unsafe fn new(pointer: *mut c_void, release: dg_release) -> Self {
        Self { pointer, release }
    }
}

impl Drop for UserData {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: `new` was promised this one call.
            unsafe { release(self.pointer) }
        }
    }
}
