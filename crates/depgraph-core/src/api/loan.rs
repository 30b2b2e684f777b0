//! An attachment in the hands of a writer, or of the caller.

use core::any::Any;
use core::fmt;
use core::ops::{Deref, DerefMut};

use super::{Edits, Extension, Item};
use crate::model::{Model, Value};
use crate::storage::Vertex;
use crate::{Error, Node, Ticket};

/// A datum of a graph in which nothing runs, and no edit has to wait.
pub struct Idle<'a> {
    pub(crate) model: &'a mut Model,
    pub(crate) vertex: Vertex,
}

impl<'a> Idle<'a> {
    pub(crate) fn into_value(self) -> Option<&'a mut dyn Any> {
        self.model.records[self.vertex].value_mut().map(Value::get_mut)
    }
}

/// Exclusive access to an [`Extension`], with the graph's way to edit it.
pub struct Loan<'a, E>(Terms<'a, E>);

enum Terms<'a, E> {
    InFrame(&'a mut E, Edits<'a, E>),
    /// The value is an `E`.
    Idle(Idle<'a>),
}

impl<'a, E: Extension> Loan<'a, E> {
    pub(crate) fn in_frame(extension: &'a mut E, edits: Edits<'a, E>) -> Self {
        Self(Terms::InFrame(extension, edits))
    }

    pub(crate) fn idle(idle: Idle<'a>) -> Option<Self> {
        let is_right = idle.model.records[idle.vertex].value()?.get().is::<E>();
        is_right.then_some(Self(Terms::Idle(idle)))
    }

    /// Whether a frame is open, so that [`edit`](Self::edit) queues.
    pub fn is_in_frame(&self) -> bool {
        matches!(self.0, Terms::InFrame(..))
    }

    /// Runs `edit` now, or during a frame queues it as [`Edits::push`] does.
    pub fn edit(
        &mut self,
        edit: impl FnOnce(&mut Loan<'_, E>) -> Result<(), Error> + Send + 'static,
    ) -> Result<(), Error> {
        match &self.0 {
            Terms::InFrame(_, edits) => edits.push(edit),
            Terms::Idle(_) => edit(self)?,
        }
        Ok(())
    }

    /// The running writer's, under the audit.
    #[doc(hidden)]
    pub fn ticket(&self) -> Option<Ticket> {
        if let Terms::InFrame(_, edits) = &self.0 { edits.mailbox.ticket } else { None }
    }

    /// Within an edit: refuses a node that is no fixed step of this graph.
    #[doc(hidden)]
    pub fn require_fixed_step(&self, step: Node) -> Result<(), Error> {
        match &self.0 {
            Terms::InFrame(..) => Err(Error::invalid("this edit must be queued during a frame")),
            Terms::Idle(idle) => idle.model.catalogue().step(step).map(|_| ()),
        }
    }

    /// Within an edit: reorders the graph for items that are about to get these parents, or refuses.
    #[doc(hidden)]
    pub fn reparent(&mut self, moves: &[(Item, Option<Item>)]) -> Result<(), Error> {
        match &mut self.0 {
            Terms::InFrame(..) => Err(Error::invalid("reparenting must be queued during a frame")),
            Terms::Idle(idle) => idle.model.reparent(idle.vertex, moves),
        }
    }
}

impl<E: Extension> Deref for Loan<'_, E> {
    type Target = E;

    #[inline]
    fn deref(&self) -> &E {
        match &self.0 {
            Terms::InFrame(extension, _) => extension,
            Terms::Idle(Idle { model, vertex }) => (model.records[*vertex].value())
                .and_then(|value| value.get().downcast_ref())
                .expect("the type was checked"),
        }
    }
}

impl<E: Extension> DerefMut for Loan<'_, E> {
    #[inline]
    fn deref_mut(&mut self) -> &mut E {
        match &mut self.0 {
            Terms::InFrame(extension, _) => extension,
            Terms::Idle(Idle { model, vertex }) => (model.records[*vertex].value_mut())
                .and_then(|value| value.get_mut().downcast_mut())
                .expect("the type was checked"),
        }
    }
}

impl<E: Extension + fmt::Debug> fmt::Debug for Loan<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Loan").field(&**self).finish()
    }
}
