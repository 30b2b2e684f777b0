//! What nodes declare that they read and write.

use core::any::{Any, TypeId};
use core::cmp::Reverse;

use super::{Extension, WriteAccess};
use crate::base::{Access, Atom, Attached, Mode};
use crate::edit::{EditSender, Lent, Stopped};

pub trait Sealed: Copy {}

/// An [`Atom`] or an [`Attached`] extension.
pub trait Data: Sealed {
    /// What a reader gets.
    type Ref<'a>;
    /// What a writer gets.
    type Mut<'a>;

    /// To read it, after all its writers.
    fn read(self) -> Access {
        Access::whole(self.bits(), Mode::Read)
    }

    /// To write it, and read it too. For an atom this is priority 0; for an attachment, early.
    fn write(self) -> Access {
        Access::whole(self.bits(), Mode::Write(Reverse(0)))
    }

    #[doc(hidden)]
    const IS_ATTACHED: bool;
    #[doc(hidden)]
    fn bits(self) -> u64;
    #[doc(hidden)]
    fn value_type() -> TypeId;
    #[doc(hidden)]
    fn share(value: &dyn Any) -> Option<Self::Ref<'_>>;
    #[doc(hidden)]
    fn lend<'a>(self, value: &'a mut dyn Any, sender: EditSender<'a>) -> Option<Self::Mut<'a>>;
    #[doc(hidden)]
    fn lend_stopped(stopped: Stopped<'_>) -> Option<Self::Mut<'_>>;
}

impl<T> Atom<T> {
    /// To write it after the writers of lower priority. Equal priorities go by creation.
    pub fn write_at(self, priority: i32) -> Access {
        Access::whole(self.0, Mode::Write(Reverse(priority)))
    }

    /// To read it before all its writers, and so as the last frame or tick left it. A change wakes the
    /// reader in the next one.
    pub fn read_before(self) -> Access {
        Access::whole(self.0, Mode::Before)
    }

    /// To read it inside a loop without waiting for the loop's own writers. A change repeats the loop.
    pub fn feedback(self) -> Access {
        Access::whole(self.0, Mode::Feedback)
    }
}

impl<E> Attached<E> {
    /// To write it after all its early writers, and before its readers.
    pub fn write_late(self) -> Access {
        Access::whole(self.0, Mode::LATE)
    }
}

impl<T> Sealed for Atom<T> {}

impl<T: 'static> Data for Atom<T> {
    type Ref<'a> = &'a T;
    type Mut<'a> = &'a mut T;
    const IS_ATTACHED: bool = false;

    fn bits(self) -> u64 {
        self.0
    }

    fn value_type() -> TypeId {
        TypeId::of::<T>()
    }

    #[inline]
    fn share(value: &dyn Any) -> Option<&T> {
        value.downcast_ref()
    }

    #[inline]
    fn lend<'a>(self, value: &'a mut dyn Any, _: EditSender<'a>) -> Option<&'a mut T> {
        value.downcast_mut()
    }

    fn lend_stopped(stopped: Stopped<'_>) -> Option<&mut T> {
        stopped.into_value()?.downcast_mut()
    }
}

impl<E> Sealed for Attached<E> {}

impl<E: Extension> Data for Attached<E> {
    type Ref<'a> = E::View<'a>;
    type Mut<'a> = E::Guard<'a>;
    const IS_ATTACHED: bool = true;

    fn bits(self) -> u64 {
        self.0
    }

    fn value_type() -> TypeId {
        TypeId::of::<E>()
    }

    fn share(value: &dyn Any) -> Option<E::View<'_>> {
        value.downcast_ref::<E>()?.view()
    }

    fn lend<'a>(self, value: &'a mut dyn Any, sender: EditSender<'a>) -> Option<E::Guard<'a>> {
        WriteAccess::new(self, Lent::InFrame(value, sender)).map(E::guard)
    }

    fn lend_stopped(stopped: Stopped<'_>) -> Option<E::Guard<'_>> {
        WriteAccess::stopped(stopped).map(E::guard)
    }
}
