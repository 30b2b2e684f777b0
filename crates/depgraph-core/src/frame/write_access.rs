//! An attachment in the hands of a writer, or of the caller.

use core::fmt;
use core::ops::{Deref, DerefMut};

use super::{Edits, Extension};
use crate::base::{Attached, Error, Item, Node, RunId};
use crate::data::{Parts, Wiring};
use crate::edit::{Effect, Lent, Request, Stopped, Transaction};

/// Exclusive access to an [`Extension`], with the graph's way to edit it.
pub struct WriteAccess<'a, E>(Terms<'a, E>);

enum Terms<'a, E> {
    InFrame(&'a mut E, Edits<'a, E>),
    /// The value is an `E`.
    Stopped(Stopped<'a>),
}

impl<'a, E: Extension> WriteAccess<'a, E> {
    pub(crate) fn new(attached: Attached<E>, lent: Lent<'a>) -> Option<Self> {
        match lent {
            Lent::InFrame(value, sender) => Some(Self(Terms::InFrame(
                value.downcast_mut()?,
                Edits::new(attached, sender, None),
            ))),
            Lent::Stopped(stopped) => Self::stopped(stopped),
        }
    }

    pub(crate) fn stopped(stopped: Stopped<'a>) -> Option<Self> {
        let is_right = stopped.model.records[stopped.vertex].value()?.is::<E>();
        is_right.then_some(Self(Terms::Stopped(stopped)))
    }

    /// Whether a frame is open, though it may stand at a stop.
    pub fn is_in_frame(&self) -> bool {
        match &self.0 {
            Terms::InFrame(..) => true,
            Terms::Stopped(stopped) => stopped.model.is_in_frame,
        }
    }

    /// The queue, if nodes may be running, so that the graph cannot be edited.
    pub fn queue(&self) -> Option<&Edits<'a, E>> {
        if let Terms::InFrame(_, edits) = &self.0 { Some(edits) } else { None }
    }

    /// Runs `edit` now, or else queues it as [`Edits::push`] does.
    pub fn edit(
        &mut self,
        effect: Effect,
        edit: impl FnOnce(&mut WriteAccess<'_, E>) -> Result<(), Error> + Send + 'static,
    ) -> Result<(), Error> {
        match &self.0 {
            Terms::InFrame(_, edits) => edits.push(effect, |mut access| edit(&mut access)),
            Terms::Stopped(_) => edit(self)?,
        }
        Ok(())
    }

    /// Removes an item after the other queued edits, and says whether there can be any.
    pub fn remove_later(&mut self, item: Item) -> bool {
        match &mut self.0 {
            Terms::InFrame(_, edits) => edits.remove(item),
            Terms::Stopped(Stopped { model, vertex }) if model.is_in_frame => {
                model.deaths.waiting.push((*vertex, item, model.sender))
            }
            Terms::Stopped(_) => return false,
        }
        true
    }

    /// Has this frame, or else the next, report the refusal of an edit.
    pub fn report(&mut self, error: Error) {
        match &mut self.0 {
            Terms::InFrame(_, edits) => edits.sender.post(Request::Refusal("an edit", error)),
            Terms::Stopped(stopped) => stopped.model.refuse(stopped.model.sender, error),
        }
    }

    /// The running writer's, under the audit.
    #[doc(hidden)]
    pub fn run_id(&self) -> Option<RunId> {
        if let Terms::InFrame(_, edits) = &self.0 { edits.sender.run_id } else { None }
    }

    /// The running writer's rank in creation while frames are recorded, and otherwise 0.
    #[doc(hidden)]
    pub fn rank(&self) -> u64 {
        if let Terms::InFrame(_, edits) = &self.0 { edits.sender.rank } else { 0 }
    }

    /// Within an edit: refuses a node that is no fixed step of this graph.
    #[doc(hidden)]
    pub fn require_fixed_step(&self, step: Node) -> Result<(), Error> {
        match &self.0 {
            Terms::InFrame(..) => Err(Error::invalid("this edit must be queued during a frame")),
            Terms::Stopped(stopped) => stopped.model.catalog().step(step).map(|_| ()),
        }
    }

    /// Within an edit: lets the tables of parts stage a change, which the graph accepts unless it
    /// closes a cycle. `stage` says whether it has staged anything.
    #[doc(hidden)]
    pub fn reorder(
        &mut self,
        stage: impl FnOnce(&mut dyn Parts, &mut dyn Wiring) -> bool,
    ) -> Result<(), Error> {
        match &mut self.0 {
            Terms::InFrame(..) => Err(Error::invalid("this edit must be queued during a frame")),
            Terms::Stopped(stopped) => {
                Transaction::new(stopped.model).reorder(stopped.vertex, stage)
            }
        }
    }
}

impl<E: Extension> Deref for WriteAccess<'_, E> {
    type Target = E;

    #[inline]
    fn deref(&self) -> &E {
        match &self.0 {
            Terms::InFrame(extension, _) => extension,
            Terms::Stopped(Stopped { model, vertex }) => (model.records[*vertex].value())
                .and_then(|value| value.downcast_ref())
                .expect("the type was checked"),
        }
    }
}

impl<E: Extension> DerefMut for WriteAccess<'_, E> {
    #[inline]
    fn deref_mut(&mut self) -> &mut E {
        match &mut self.0 {
            Terms::InFrame(extension, _) => extension,
            Terms::Stopped(Stopped { model, vertex }) => (model.records[*vertex].value_mut())
                .and_then(|value| value.downcast_mut())
                .expect("the type was checked"),
        }
    }
}

impl<E: Extension + fmt::Debug> fmt::Debug for WriteAccess<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("WriteAccess").field(&**self).finish()
    }
}
