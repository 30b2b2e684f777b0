//! Copying into memory that is already there, so that saving a state does not allocate.

use alloc::boxed::Box;
use core::any::Any;

/// Implements `Clone` with a `clone_from` that goes field by field, which the derived one does not.
#[doc(hidden)]
#[macro_export]
macro_rules! clone_by_fields {
    ($type:ty $(where [$($generics:tt)*])?: $($field:ident),+) => {
        impl<$($($generics)*)?> Clone for $type {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field)),+ }
            }

            fn clone_from(&mut self, other: &Self) {
                $(Clone::clone_from(&mut self.$field, &other.$field);)+
            }
        }
    };
}

pub(crate) use clone_by_fields;

/// Copies a value over an earlier copy of its type, or else into a new box.
pub fn copy_into<T: Clone + Any + Send>(value: &T, copy: &mut Option<Box<dyn Any + Send>>) {
    match copy.as_mut().and_then(|it| it.downcast_mut::<T>()) {
        Some(copy) => copy.clone_from(value),
        None => *copy = Some(Box::new(value.clone())),
    }
}
