//! Strided arrays, texts and output pointers.

use std::{ffi::c_char, marker::PhantomData, mem::MaybeUninit};

use super::Failure;
use crate::types::{Id, dg_status};

/// An output pointer, which may be null.
pub(crate) type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

#[inline]
pub(crate) fn put<T>(out: Out<'_, T>, value: T) {
    if let Some(out) = out {
        out.write(value);
    }
}

/// Runs an export whose output is an id, and gives a failed one unless it gives its own. The output
/// is written last, since it may also be an input.
#[inline]
pub(crate) fn give_id<T: Id>(
    out: Out<'_, T>,
    call: impl FnOnce(Out<'_, T>) -> dg_status,
) -> dg_status {
    let mut id = MaybeUninit::new(T::FAILED);
    let status = call(Some(&mut id));
    // SAFETY: it has had a value from the start.
    put(out, unsafe { id.assume_init() });
    status
}

/// Writes a vector or a matrix.
///
/// # Safety
/// `out` is null, or has room for the numbers.
#[inline]
pub(crate) unsafe fn put_numbers<T, const N: usize>(out: *mut T, numbers: [T; N]) {
    // SAFETY: the caller's promise.
    put(unsafe { out.cast::<MaybeUninit<[T; N]>>().as_mut() }, numbers);
}

/// A checked array of C's, good for `'a`.
pub(crate) struct Array<'a, T> {
    start: *mut u8,
    count: usize,
    stride: usize,
    items: PhantomData<&'a mut [T]>,
}

// SAFETY: through a shared reference it only reads, as a slice does.
unsafe impl<T: Sync> Sync for Array<'_, T> {}

impl<'a, T: Copy> Array<'a, T> {
    /// `name` is the parameter's.
    ///
    /// # Safety
    /// Unless it is null, `start` has `count` items at that stride, for `'a`.
    #[inline]
    pub unsafe fn new(
        name: &str,
        start: *const T,
        count: usize,
        stride: usize,
    ) -> Result<Self, Failure> {
        let stride = if stride == 0 { size_of::<T>() } else { stride };
        let array = Self { start: start.cast_mut().cast(), count, stride, items: PhantomData };
        let fits = count.checked_mul(stride).is_some_and(|bytes| isize::try_from(bytes).is_ok());
        if count == 0 || !start.is_null() && stride >= size_of::<T>() && fits {
            return Ok(array);
        }
        Err(array.refusal(name))
    }

    /// The items, which need not be aligned.
    #[inline]
    pub fn read(self) -> impl Iterator<Item = T> + 'a {
        // SAFETY: `new` was promised these items.
        (0..self.count).map(move |index| unsafe {
            self.start.add(index * self.stride).cast::<T>().read_unaligned()
        })
    }

    /// The items, if they are packed and aligned.
    #[inline]
    pub fn as_slice(&self) -> Option<&'a [T]> {
        let start = self.start.cast::<T>();
        let is_slice = self.count > 0 && self.stride == size_of::<T>() && start.is_aligned();
        // SAFETY: `new` was promised these items.
        is_slice.then(|| unsafe { std::slice::from_raw_parts(start, self.count) })
    }

    /// One item, which need not be aligned.
    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        // SAFETY: `new` was promised these items.
        (index < self.count)
            .then(|| unsafe { self.start.add(index * self.stride).cast::<T>().read_unaligned() })
    }

    /// The items, to write to.
    ///
    /// # Safety
    /// They are writable, and nothing else refers to them for `'a`.
    #[inline]
    pub unsafe fn slots(self, name: &str) -> Result<Slots<'a, T>, Failure> {
        if self.count > 0 && !(self.start.addr() | self.stride).is_multiple_of(align_of::<T>()) {
            return Err(Failure::invalid(format!(
                "{name} and its stride must be aligned to {} bytes",
                align_of::<T>()
            )));
        }
        Ok(Slots(self))
    }

    #[cold]
    fn refusal(&self, name: &str) -> Failure {
        let Self { count, stride, .. } = self;
        Failure::invalid(match size_of::<T>() {
            _ if self.start.is_null() => format!("{name} is null, but its count is {count}"),
            size if *stride < size => {
                format!("the stride of {name} is {stride} bytes, less than an item's {size}")
            }
            _ => format!("{name} cannot have {count} items of {stride} bytes"),
        })
    }
}

/// The items of an array that is writable and aligned, and whose items do not overlap.
pub(crate) struct Slots<'a, T>(Array<'a, T>);

impl<T> Slots<'_, T> {
    #[inline]
    #[cfg(feature = "gltf")]
    pub fn get(&mut self, index: usize) -> Option<&mut T> {
        // SAFETY: see the type.
        (index < self.0.count)
            .then(|| unsafe { &mut *self.0.start.add(index * self.0.stride).cast() })
    }
}

impl<'a, T> Iterator for Slots<'a, T> {
    type Item = &'a mut T;

    #[inline]
    fn next(&mut self) -> Option<&'a mut T> {
        self.0.count = self.0.count.checked_sub(1)?;
        let item = self.0.start;
        self.0.start = item.wrapping_add(self.0.stride);
        // SAFETY: see the type. Each item is given out once.
        Some(unsafe { &mut *item.cast() })
    }
}

/// # Safety
/// Unless it is null, `start` has `length` bytes, for `'a`.
pub(crate) unsafe fn bytes_of<'a>(
    name: &str,
    start: *const u8,
    length: usize,
) -> Result<&'a [u8], Failure> {
    // SAFETY: the caller's promise, once `new` has ruled out null.
    unsafe {
        Array::new(name, start, length, 0)?;
        Ok(if length == 0 { &[] } else { std::slice::from_raw_parts(start, length) })
    }
}

/// Writes as much of a list as fits, and reports its whole length.
///
/// # Safety
/// As for [`Array::new`] and [`Array::slots`].
pub(crate) unsafe fn put_list<T: Copy>(
    items: impl IntoIterator<Item = T>,
    (start, capacity, stride): (*mut T, usize, usize),
    count: Out<'_, usize>,
) -> Result<(), Failure> {
    // SAFETY: the caller's promise.
    let mut slots =
        unsafe { Array::new("the output", start, capacity, stride)?.slots("the output")? };
    let total = items
        .into_iter()
        .map(|item| slots.next().map(|slot| *slot = item))
        .fold(0, |total, _| total + 1);
    put(count, total);
    Ok(())
}

/// Writes as many whole characters as fit, and a NUL. Returns the length of the whole text.
///
/// # Safety
/// `buffer` is null, or has room for `capacity` bytes.
pub(crate) unsafe fn put_text(text: &str, buffer: *mut c_char, capacity: usize) -> usize {
    if !buffer.is_null() && capacity > 0 {
        let len = text.floor_char_boundary(capacity - 1);
        // SAFETY: `len` is below the promised capacity.
        unsafe {
            buffer.copy_from(text.as_ptr().cast(), len);
            buffer.add(len).write(0);
        }
    }
    text.len()
}
