//! Lending a scene to a callback.

use std::any::Any;
use std::cell::UnsafeCell;
use std::mem::{MaybeUninit, transmute};

use depgraph_core::internal::handle_index;
use depgraph_core::{Attached, Context, Error, ErrorKind, Mut};
use depgraph_scene::{CleanScene, PartsGuard, Scene, SceneGuard, SceneQueue};

use super::{Lent, SceneKind, dg_scene};
use crate::boundary::*;
use crate::types::*;

/// How many scenes a callback can be lent before its worker must allocate.
const READY: usize = 4;

/// What the node has declared, resolved once for its callback.
enum Access<'a> {
    Parts(PartsGuard<'a>),
    Clean(CleanScene<'a>),
    Guard(Object<SceneGuard<'a>>),
}

struct Borrow {
    context: ContextPointer,
    position: u32,
    attached: Attached<Scene>,
    /// It borrows from the context, and is dropped before that is.
    access: Access<'static>,
}

/// What a callback gets. Only its worker changes it, and only while no callback may use it.
#[derive(Default)]
pub(crate) struct View(UnsafeCell<Option<Borrow>>);

impl View {
    #[inline(always)]
    fn borrow(&self) -> Option<&Borrow> {
        // SAFETY: see the type.
        let borrow = unsafe { &*self.0.get() }.as_ref()?;
        (borrow.context.peek(|context| context.position())? == borrow.position).then_some(borrow)
    }

    /// The guard of a running node that has declared parts.
    #[inline(always)]
    pub fn parts(&self) -> Option<&PartsGuard<'_>> {
        if let Access::Parts(parts) = &self.borrow()?.access { Some(parts) } else { None }
    }

    pub fn tell_frame(&self, failure: &Failure) {
        self.borrow().into_iter().for_each(|borrow| borrow.context.tell_frame(failure));
    }

    pub fn lend(
        &self,
        body: &mut dyn FnMut(&mut Lent<'_, '_>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let over = || Failure::invalid("this scene was lent to a callback that has returned");
        let Borrow { context, attached, access, .. } = self.borrow().ok_or_else(over)?;
        let result = match access {
            Access::Parts(parts) => body(&mut Lent::Parts(parts)),
            Access::Clean(clean) => body(&mut Lent::Clean(*clean)),
            Access::Guard(guard) if context.check().is_ok() => {
                return guard.enter(|guard| body(&mut Lent::Guard(guard)));
            }
            Access::Guard(guard) => {
                // SAFETY: while pieces run, every call on this view comes here, and only reads.
                let clean = unsafe { guard.peek() }.as_clean();
                let dirty = || {
                    Failure::new(
                        DG_ERROR_ACCESS,
                        "a writer's pieces can read the scene only after a checkpoint",
                    )
                };
                return body(&mut Lent::Clean(clean.ok_or_else(dirty)?));
            }
        };
        // The audit hears of a refusal that is this layer's own. Core's have their kind, and it knows them.
        result.inspect_err(|failure| {
            if failure.status == DG_ERROR_ACCESS && failure.error.kind() != ErrorKind::Access {
                context.peek(|context| context.note_refusal(attached.to_bits(), true));
            }
        })
    }
}

/// One worker's views. The first so many are lent to the callback at one position.
pub(super) struct Views {
    /// Boxed, since C points to them.
    #[allow(clippy::vec_box)]
    views: Vec<Box<dg_scene>>,
    lent: usize,
    position: u32,
    /// By the index of a scene's handle, the view that it had last, unless that is one of the first few.
    places: Vec<u32>,
}

fn new_view() -> Box<dg_scene> {
    Box::new(dg_scene::new(SceneKind::View(View::default())))
}

/// # Safety
/// No callback is using the view.
#[inline(always)]
#[allow(clippy::mut_from_ref)]
unsafe fn borrow_of(scene: &dg_scene) -> Option<&mut Option<Borrow>> {
    // SAFETY: the caller's promise.
    if let SceneKind::View(view) = &scene.kind { Some(unsafe { &mut *view.0.get() }) } else { None }
}

impl Views {
    pub fn boxed() -> Box<dyn LentObjects> {
        let views = (0..READY).map(|_| new_view()).collect();
        Box::new(Self { views, lent: 0, position: 0, places: Vec::new() })
    }

    /// Hands the one view that the callback before had on to this one, if both have parts of it.
    #[inline(always)]
    fn reuse(&mut self, context: &Context<'_>, attached: Attached<Scene>) -> Option<&dg_scene> {
        let (view, position) = (self.views.first().filter(|_| self.lent == 1)?, context.position());
        if position == self.position {
            return None;
        }
        // SAFETY: the callback that it was lent to has returned.
        let borrow =
            unsafe { borrow_of(view) }?.as_mut().filter(|borrow| borrow.attached == attached)?;
        let Access::Parts(parts) = &mut borrow.access else { return None };
        parts.reuse(context).then(|| {
            view.error.clear();
            (borrow.position, self.position) = (position, position);
            &**view
        })
    }

    #[inline(never)]
    fn lend(
        &mut self,
        pointer: ContextPointer,
        context: &mut Context<'_>,
        attached: Attached<Scene>,
    ) -> Result<&dg_scene, Error> {
        let position = context.position();
        if std::mem::replace(&mut self.position, position) != position {
            self.recall();
        }
        if let Some(index) = self.find(attached) {
            return Ok(&self.views[index]);
        }
        if self.lent == self.views.len() {
            self.views.push(new_view());
        }
        self.fill(self.lent, pointer, context, attached)?;
        if self.lent >= READY {
            let index = handle_index(attached.to_bits());
            self.places.resize(self.places.len().max(index + 1), 0);
            self.places[index] = self.lent as u32;
        }
        self.lent += 1;
        Ok(&self.views[self.lent - 1])
    }

    fn find(&self, attached: Attached<Scene>) -> Option<usize> {
        let last = self.places.get(handle_index(attached.to_bits())).map(|&place| place as usize);
        (0..READY).chain(last).filter(|&index| index < self.lent).find(|&index| {
            let SceneKind::View(view) = &self.views[index].kind else { return false };
            view.borrow().is_some_and(|it| it.attached == attached)
        })
    }

    /// Resolves what the node has declared, for a view that no call is using.
    #[inline(always)]
    fn fill(
        &self,
        index: usize,
        pointer: ContextPointer,
        context: &mut Context<'_>,
        attached: Attached<Scene>,
    ) -> Result<(), Error> {
        let (view, position) = (&self.views[index], context.position());
        let store = |access: Access<'_>| {
            // SAFETY: no call is using the view. Only a lifetime changes: the borrow is used only by this
            // callback, and is dropped before the context. The context lends nothing else of this scene.
            unsafe {
                let access = transmute::<Access<'_>, Access<'static>>(access);
                if let Some(slot) = borrow_of(view) {
                    *slot = Some(Borrow { context: pointer, position, attached, access });
                }
            }
        };
        if let Some(parts) = context.parts_if_declared(attached) {
            store(Access::Parts(parts?));
        } else if context.may_write(attached) {
            store(Access::Guard(Object::new(context.try_borrow(Mut(attached))?)));
        } else {
            store(Access::Clean(context.try_get(attached)?));
        }
        Ok(())
    }
}

/// Queues an edit of a scene. A writer that has been lent the scene then finds the edit made.
pub(super) fn queue_edit(
    pointer: ContextPointer,
    attached: dg_attached,
    edit: impl FnOnce(SceneQueue<'_>, &Context<'_>) -> Result<(), Failure>,
) -> dg_status {
    let attached = Attached::<Scene>::from(attached);
    pointer.call(|context| {
        edit(context.try_queue(attached)?, context)?;
        if !context.may_write(attached) {
            return Ok(());
        }
        Workers::with_kept(context, |worker, context| {
            let views = worker
                .lent_objects
                .as_deref()
                .and_then(|it| (it as &dyn Any).downcast_ref::<Views>());
            let Some((views, index)) = views.and_then(|views| Some((views, views.find(attached)?)))
            else {
                return Ok(());
            };
            // SAFETY: the callback is in this call, and none of its pieces is running.
            unsafe { borrow_of(&views.views[index]) }.into_iter().for_each(|borrow| *borrow = None);
            Ok(views.fill(index, pointer, context, attached)?)
        })
    })
}

impl LentObjects for Views {
    #[inline(always)]
    fn recall(&mut self) {
        for view in &self.views[..std::mem::take(&mut self.lent)] {
            view.error.clear();
            // SAFETY: the callback that it was lent to has returned.
            unsafe { borrow_of(view) }.into_iter().for_each(|borrow| *borrow = None);
        }
    }

    fn take_error(&mut self, position: u32) -> Option<Error> {
        self.views[..self.lent]
            .iter()
            .rev()
            .filter(|_| position == self.position)
            .find_map(|view| view.error.take())
    }
}

/// Lends a scene that this node has declared, for the `dg_scene_` functions, until the callback
/// returns. A reader's may be read by many threads at once. A writer's changes take effect at once,
/// except that a despawn waits for the other edits. With parts declared, it can get, set and view those,
/// and answer all that is not about a transform; so can the node's pieces. Outside a fixed step, such a
/// node reads worlds as they are drawn between two ticks.
#[unsafe(no_mangle)]
pub extern "C" fn dg_context_scene(
    context: ContextPointer,
    attached: dg_attached,
    scene: Option<&mut MaybeUninit<*mut dg_scene>>,
) -> dg_status {
    let (pointer, attached) = (context, Attached::<Scene>::from(attached));
    let mut view = std::ptr::null_mut();
    let status = context.call(|context| {
        Workers::with_kept(context, |worker, context| {
            let views = worker.lent_objects.get_or_insert_with(Views::boxed);
            let Some(views) = (&mut **views as &mut dyn Any).downcast_mut::<Views>() else {
                return Ok(());
            };
            let lent = match views.reuse(context, attached) {
                Some(view) => std::ptr::from_ref(view),
                None => views.lend(pointer, context, attached)?,
            };
            Ok(view = lent.cast_mut())
        })
    });
    put(scene, view);
    status
}
