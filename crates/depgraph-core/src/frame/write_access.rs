//! An attachment in the hands of a writer, or of the caller.

use core::fmt;
use core::ops::{Deref, DerefMut};

use super::{Edits, Extension};
use crate::base::{Error, Node, RunId};
use crate::data::{Parts, Wiring};
use crate::edit::{Stopped, Transaction};

/// Exclusive access to an [`Extension`], with the graph's way to edit it.
pub struct WriteAccess<'a, E>(Terms<'a, E>);

enum Terms<'a, E> {
    InFrame(&'a mut E, Edits<'a, E>),
    /// The value is an `E`.
    Stopped(Stopped<'a>),
}

impl<'a, E: Extension> WriteAccess<'a, E> {
    pub(crate) fn in_frame(extension: &'a mut E, edits: Edits<'a, E>) -> Self {
        Self(Terms::InFrame(extension, edits))
    }

    pub(crate) fn stopped(stopped: Stopped<'a>) -> Option<Self> {
        let is_right = stopped.model.records[stopped.vertex].value()?.is::<E>();
        is_right.then_some(Self(Terms::Stopped(stopped)))
    }

    /// Whether a frame is open, so that [`edit`](Self::edit) queues.
    pub fn is_in_frame(&self) -> bool {
        matches!(self.0, Terms::InFrame(..))
    }

    /// Runs `edit` now, or during a frame queues it as [`Edits::push`] does.
    pub fn edit(
        &mut self,
        edit: impl FnOnce(&mut WriteAccess<'_, E>) -> Result<(), Error> + Send + 'static,
    ) -> Result<(), Error> {
        match &self.0 {
            Terms::InFrame(_, edits) => edits.push(edit),
            Terms::Stopped(_) => edit(self)?,
        }
        Ok(())
    }

    /// The running writer's, under the audit.
    #[doc(hidden)]
    pub fn run_id(&self) -> Option<RunId> {
        if let Terms::InFrame(_, edits) = &self.0 { edits.sender.run_id } else { None }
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
