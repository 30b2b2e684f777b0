//! The scene, which holds the parts and passes calls on to them.

mod clean;
mod cloning;
mod drawing;
mod extras;
mod interpolation;
mod locals;
mod reparent;
mod spawn;
mod structure;
mod worlds;

use alloc::{format, sync::Arc, vec::Vec};
use core::fmt;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use depgraph_core::internal::{Workers, prefetch};
use depgraph_core::{Error, ErrorKind, JobSystem, Node};

use crate::drawing::{Drawing, Interpolation};
use crate::extras::Extras;
use crate::kernel::InstructionSet;
use crate::transforms::Transforms;
use crate::tree::{Hierarchy, SceneNode, TOP};
pub use clean::CleanScene;
pub use reparent::Keep;
pub(crate) use reparent::{Move, Moved, Restructured};
pub use structure::Structure;
pub(crate) use structure::structure_questions;

/// A hierarchy of transforms, stored flat. It holds up to 2²⁴ nodes.
///
/// A write only marks its node dirty. Worlds are computed on read ([`world`](Self::world)), at a
/// [`checkpoint`](Self::checkpoint), or a budget at a time ([`clean_some`](Self::clean_some)).
/// Finite worlds have the same bits whichever is used. A NaN spoils only its own subtree.
pub struct Scene {
    hierarchy: Hierarchy,
    transforms: Transforms,
    extras: Extras,
    drawing: Drawing,
    interpolation: Interpolation,
    restructured: Restructured,
    /// Counts what readers must hear of, besides new worlds.
    edits: u64,
    delta_time: f32,
    fixed_step: Option<Node>,
    /// Set while a graph lends it during a frame, in which edits may name what has just been despawned.
    /// The guard shares it, so that it is cleared even if the scene has been moved out.
    is_lent: Arc<AtomicBool>,
    /// It is kept only for its memory.
    subtree: Vec<u32>,
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl Scene {
    /// An empty scene that works on the calling thread, with the best instructions there are.
    pub fn new() -> Self {
        let (hierarchy, transforms, extras, drawing, interpolation, restructured) =
            Default::default();
        let (edits, fixed_step, is_lent, subtree) = Default::default();
        let delta_time = 1.0 / 60.0;
        Self {
            hierarchy,
            transforms,
            extras,
            drawing,
            interpolation,
            restructured,
            edits,
            delta_time,
            fixed_step,
            is_lent,
            subtree,
        }
    }

    /// Lends threads to the checkpoint and to [`set_locals_with`](Self::set_locals_with). An attached
    /// scene uses its graph's instead.
    pub fn set_job_system(&mut self, job_system: impl JobSystem) {
        self.transforms.set_workers(&Workers::new(job_system));
    }

    /// The instructions that compute worlds.
    pub fn instruction_set(&self) -> InstructionSet {
        self.transforms.instruction_set()
    }

    /// Chooses other instructions, as for a test. Worlds do not change.
    pub fn set_instruction_set(&mut self, instruction_set: InstructionSet) -> Result<(), Error> {
        self.transforms.set_instruction_set(instruction_set)
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.hierarchy.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the handle names a node of this scene.
    pub fn contains(&self, node: SceneNode) -> bool {
        self.hierarchy.find(node).is_some()
    }

    /// Every node, depth first, with children in their order.
    pub fn nodes(&self) -> impl Iterator<Item = SceneNode> {
        self.hierarchy.tree().slots().map(|slot| self.hierarchy.node(slot))
    }

    /// A node's parent; `None` for a root.
    pub fn parent(&self, node: SceneNode) -> Result<Option<SceneNode>, Error> {
        let parent = self.hierarchy.tree().parent(self.slot(node)?);
        Ok((parent != TOP).then(|| self.hierarchy.node(parent)))
    }

    /// The children of a node, or with `None` the roots, in the order in which they were attached.
    pub fn children(
        &self,
        parent: Option<SceneNode>,
    ) -> Result<impl Iterator<Item = SceneNode>, Error> {
        Ok(self
            .hierarchy
            .tree()
            .children(self.hierarchy.slot_or_top(parent)?)
            .map(|child| self.hierarchy.node(child)))
    }

    /// The time that this frame stands for, in seconds, by which a [`Follow`](crate::Follow) outside a fixed step
    /// moves. It is 1/60 until it is set.
    pub fn delta_time(&self) -> f32 {
        self.delta_time
    }

    /// Sets that time, for this frame and those that follow.
    pub fn set_delta_time(&mut self, seconds: f32) -> Result<(), Error> {
        if !seconds.is_finite() || seconds < 0.0 {
            let message = format!("a delta time is finite and at least 0, not {seconds:?}");
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        self.delta_time = seconds;
        Ok(())
    }
}

/// What a graph needs of its scene.
impl Scene {
    #[inline]
    pub(crate) fn slot(&self, node: SceneNode) -> Result<u32, Error> {
        self.hierarchy.slot(node)
    }

    /// Starts to load what an edit at a slot will need, so that its cache misses overlap.
    #[inline]
    fn prefetch(&self, slot: u32) {
        self.hierarchy.tree().prefetch_slot(slot);
        prefetch(self.hierarchy.nodes().as_ptr().wrapping_add(slot as usize));
        self.transforms.prefetch(slot);
    }

    #[inline]
    pub(crate) fn hierarchy(&self) -> &Hierarchy {
        &self.hierarchy
    }

    #[inline]
    pub(crate) fn transforms(&self) -> &Transforms {
        &self.transforms
    }

    #[inline]
    pub(crate) fn transforms_mut(&mut self) -> (&Hierarchy, &mut Transforms) {
        (&self.hierarchy, &mut self.transforms)
    }

    #[inline]
    pub(crate) fn extras(&self) -> &Extras {
        &self.extras
    }

    /// Brings states and origins up to date.
    #[inline]
    pub(crate) fn resolve_extras(&mut self) {
        self.extras.resolve(self.hierarchy.tree(), self.transforms.trackers_mut());
    }

    /// Takes over what the users of parts did. Due before anything else uses the scene after them.
    #[inline]
    pub(crate) fn merge_flags(&mut self) {
        self.transforms.merge_flags(self.hierarchy.tree());
    }

    /// It is another whenever readers would see something else.
    pub(crate) fn version(&self) -> u64 {
        // The container's tag tells a scene from one that has been swapped in for it.
        (self.transforms.computed() + self.edits) ^ self.hierarchy.handles().tag() << 48
    }

    /// Whether an edit may pass over a node, because that was despawned in this very frame.
    #[inline]
    pub(crate) fn is_forgiven(&self, node: SceneNode) -> bool {
        self.is_lent.load(Relaxed) && self.hierarchy.was_removed(node)
    }

    pub(crate) fn end_frame(&mut self) {
        self.hierarchy.end_frame();
    }

    #[inline]
    pub(crate) fn restructured(&mut self) -> &mut Restructured {
        &mut self.restructured
    }

    pub(crate) fn is_lent(&self) -> &Arc<AtomicBool> {
        &self.is_lent
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene").field("len", &self.len()).finish_non_exhaustive()
    }
}
