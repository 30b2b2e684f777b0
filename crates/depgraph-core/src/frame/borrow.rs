//! A running node's access to the values that it has declared.
//!
//! No lock is needed. A declaration is lowered to edges that put a writer apart from every other
//! user of that value, and the context's own borrows keep the node from aliasing itself.
#![allow(unsafe_code)]

use alloc::format;

use super::{Context, Data};
use crate::base::{Atom, Error, ErrorKind, External, Label, Store};
use crate::data::{Declared, Use};
use crate::storage::Vertex;

/// Asks [`Context::borrow`] for a writer's access.
#[derive(Clone, Copy, Debug)]
pub struct Mut<D>(pub D);

pub trait Sealed: Copy {}

/// What [`Context::borrow`] takes: data to read, data in [`Mut`] to write, or a tuple of these.
pub trait Borrow: Sealed {
    /// The references, in the same shape.
    type Output<'a>;

    #[doc(hidden)]
    fn visit(self, each: &mut impl FnMut(u64, bool));

    /// # Safety
    /// For `'a`, nothing else that this node borrows may alias a mutable part, or the reverse.
    #[doc(hidden)]
    unsafe fn fetch<'a>(self, context: &'a Context<'_>) -> Result<Self::Output<'a>, Error>;
}

impl Context<'_> {
    /// The value of an atom, or the view of an attachment, that this node has declared.
    ///
    /// # Panics
    /// Where [`try_get`](Self::try_get) gives an error. That fails the node, and nothing else.
    #[inline]
    #[track_caller]
    pub fn get<D: Data>(&self, data: D) -> D::Ref<'_> {
        granted(self.try_get(data))
    }

    /// A writer's access. For an atom it counts as a store and a change.
    ///
    /// # Panics
    /// Where [`try_borrow`](Self::try_borrow) gives an error. That fails the node, and nothing else.
    #[inline]
    #[track_caller]
    pub fn get_mut<D: Data>(&mut self, data: D) -> D::Mut<'_> {
        self.borrow(Mut(data))
    }

    /// Stores a value, which counts as a change. It panics as [`get_mut`](Self::get_mut) does.
    #[inline]
    #[track_caller]
    pub fn set<T: 'static>(&mut self, atom: Atom<T>, value: T) {
        *self.get_mut(atom) = value;
    }

    /// Stores a value, and says whether it differs. An equal one does not wake the readers.
    /// It panics as [`get_mut`](Self::get_mut) does.
    #[inline]
    #[track_caller]
    pub fn set_if_changed<T: PartialEq + 'static>(&mut self, atom: Atom<T>, value: T) -> bool {
        granted(self.declared(atom.0, true)).record(Store::Same);
        let differs = *self.get(atom) != value;
        if differs {
            self.set(atom, value);
        }
        differs
    }

    /// Several values at once, as in `let (position, speed) = f.borrow((Mut(position), speed))`.
    /// It panics as [`get_mut`](Self::get_mut) does.
    #[inline]
    #[track_caller]
    pub fn borrow<B: Borrow>(&mut self, wanted: B) -> B::Output<'_> {
        granted(self.try_borrow(wanted))
    }

    /// [`get`](Self::get), with an error if the handle's graph, type or declaration is wrong.
    #[inline]
    pub fn try_get<D: Data>(&self, data: D) -> Result<D::Ref<'_>, Error> {
        // SAFETY: every mutable borrow holds the context mutably, so none is alive.
        unsafe { data.fetch(self) }
    }

    /// [`borrow`](Self::borrow), with an error if a handle's graph, type or declaration is wrong,
    /// or if something that is borrowed mutably is named twice.
    #[inline]
    pub fn try_borrow<B: Borrow>(&mut self, wanted: B) -> Result<B::Output<'_>, Error> {
        if !self.own_edits.get_mut().is_empty() {
            self.apply_own_edits();
        }
        let mut aliased = None;
        wanted.visit(&mut |data, mutably| {
            let mut uses = 0;
            wanted.visit(&mut |other, _| uses += u32::from(other == data));
            aliased = aliased.or((mutably && uses > 1).then_some(data));
        });
        if let Some(data) = aliased {
            let name = Label(&self.stage.catalog.records[self.declared(data, true)?.datum].name);
            return Err(Error::new(
                ErrorKind::Access,
                format!("{name} is borrowed mutably and once more; name it once"),
            ));
        }
        // SAFETY: the mutable parts are distinct, and the context is held mutably.
        unsafe { wanted.fetch(self) }
    }

    /// Says what this node did to data that the engine keeps. The strongest report counts.
    pub fn report(&mut self, atom: Atom<External>, store: Store) -> Result<(), Error> {
        self.declared(atom.0, true).map(|declared| declared.record(store))
    }

    /// Whether this node has declared that it writes `data`.
    #[doc(hidden)]
    pub fn may_write(&self, data: impl Data) -> bool {
        let declared = self.stage.catalog.records[self.vertex()].declaration(data.bits());
        declared.is_some_and(|declared| declared.mode.is_write())
    }

    #[inline]
    fn declared(&self, data: u64, to_write: bool) -> Result<&Declared, Error> {
        let found = self.stage.catalog.records[self.vertex()].declaration(data);
        found
            .filter(|declared| !to_write || declared.mode.is_write())
            .ok_or_else(|| self.undeclared(data, to_write))
    }

    #[cold]
    pub(super) fn undeclared(&self, data: u64, to_write: bool) -> Error {
        self.note_refusal(data, to_write);
        let catalog = self.stage.catalog;
        let name = |vertex: Vertex| Label(&catalog.records[vertex].name);
        let verb = if to_write { "writes" } else { "reads" };
        catalog.datum(data).map_or_else(
            |error| error,
            |datum| {
                let (node, datum) = (name(self.vertex()), name(datum));
                Error::new(
                    ErrorKind::Access,
                    format!(
                        "{node} {verb} {datum} without declaring it; declare that it {verb} {datum}"
                    ),
                )
            },
        )
    }
}

#[inline]
#[track_caller]
pub(super) fn granted<T>(result: Result<T, Error>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

impl<D: Data> Sealed for D {}

impl<D: Data> Borrow for D {
    type Output<'a> = D::Ref<'a>;

    fn visit(self, each: &mut impl FnMut(u64, bool)) {
        each(self.bits(), false);
    }

    #[inline]
    unsafe fn fetch<'a>(self, context: &'a Context<'_>) -> Result<D::Ref<'a>, Error> {
        let declared = context.declared(self.bits(), false)?;
        if D::IS_ATTACHED {
            context.take(
                declared.datum,
                if declared.mode.is_write() { Use::Write } else { Use::Read },
            )?;
        }
        // SAFETY: no other node writes it now, and the caller answers for this one.
        let value = unsafe { declared.value.as_ref() };
        D::share(value).ok_or_else(|| context.stage.catalog.unreadable(declared.datum))
    }
}

impl<D: Data> Sealed for Mut<D> {}

impl<D: Data> Borrow for Mut<D> {
    type Output<'a> = D::Mut<'a>;

    fn visit(self, each: &mut impl FnMut(u64, bool)) {
        each(self.0.bits(), true);
    }

    #[inline]
    unsafe fn fetch<'a>(self, context: &'a Context<'_>) -> Result<D::Mut<'a>, Error> {
        let declared = context.declared(self.0.bits(), true)?;
        if D::IS_ATTACHED {
            context.take(declared.datum, Use::Write)?;
        }
        // SAFETY: no other node uses it now, and the caller answers for this one.
        let value = unsafe { declared.value.as_mut() };
        let lent = self.0.lend(value, context.sender());
        let lent = lent.ok_or_else(|| context.stage.catalog.unreadable(declared.datum))?;
        declared.record(Store::Changed);
        Ok(lent)
    }
}

macro_rules! borrow_tuple {
    ($($part:ident $index:tt),+) => {
        impl<$($part: Borrow),+> Sealed for ($($part,)+) {}

        impl<$($part: Borrow),+> Borrow for ($($part,)+) {
            type Output<'a> = ($($part::Output<'a>,)+);

            fn visit(self, each: &mut impl FnMut(u64, bool)) {
                $(self.$index.visit(each);)+
            }

            #[inline]
            unsafe fn fetch<'a>(self, context: &'a Context<'_>) -> Result<Self::Output<'a>, Error> {
                // SAFETY: the caller's promise covers every part.
                unsafe { Ok(($(self.$index.fetch(context)?,)+)) }
            }
        }
    };
}

borrow_tuple!(A 0, B 1);
borrow_tuple!(A 0, B 1, C 2);
borrow_tuple!(A 0, B 1, C 2, D 3);
borrow_tuple!(A 0, B 1, C 2, D 3, E 4);
borrow_tuple!(A 0, B 1, C 2, D 3, E 4, F 5);
