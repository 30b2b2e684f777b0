//! The scene, and access to one node at a time.

use alloc::{format, sync::Arc, vec, vec::Vec};
use core::{fmt, sync::atomic::AtomicBool};

use depgraph_core::storage::Handles;
use depgraph_core::{Fields, JobSystem, Workers};
use glam::{Quat, Vec3};

use crate::bulk_parallel::Run;
use crate::kernel::{Local, Waves, World};
use crate::trail::Deed;
use crate::tree::{TOP, Tree};
use crate::watch::{ROTATION, SCALE, TRANSLATION, Watch};
use crate::{Error, ErrorKind, InstructionSet, Transform, dirty::Dirty, tracker::Trackers};
use crate::{column::Column, features::Features, parts::Overlay, placing::Wanted};

/// A node of a [`Scene`]. Once it is despawned, or in another scene, using the handle is an error.
///
/// The default is null.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct SceneNode(pub(crate) u64);

impl SceneNode {
    /// The handle as an integer; zero for null.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The handle that [`to_bits`](Self::to_bits) gave. Other bits fail when they are used.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// Small, and unique among the living nodes.
    #[inline]
    pub(crate) fn index(self) -> usize {
        depgraph_core::storage::handle_index(self.0)
    }
}

impl fmt::Debug for SceneNode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SceneNode({:#x})", self.0)
    }
}

/// A hierarchy of transforms, stored flat. It holds up to 2²⁴ nodes.
///
/// A write only marks its node dirty. Worlds are computed on read ([`world`](Self::world)), at a
/// [`checkpoint`](Self::checkpoint), or a budget at a time ([`clean_some`](Self::clean_some)).
/// Finite worlds have the same bits whichever is used. A NaN spoils only its own subtree.
pub struct Scene {
    pub(crate) handles: Handles<u32>,
    pub(crate) tree: Tree,
    pub(crate) dirty: Dirty,
    /// By slot, as the next three are. Null for a hole.
    pub(crate) nodes: Vec<SceneNode>,
    pub(crate) locals: Column<Local>,
    pub(crate) worlds: Column<World>,
    /// Only as long as is needed for the values that were set.
    pub(crate) users: Vec<u64>,
    pub(crate) len: usize,
    pub(crate) trackers: Trackers,
    pub(crate) instruction_set: InstructionSet,
    pub(crate) workers: Workers,
    pub(crate) computed: u64,
    /// Counts what readers must hear of, besides new worlds.
    pub(crate) edits: u64,
    pub(crate) features: Features,
    pub(crate) watch: Watch,
    pub(crate) overlay: Overlay,
    pub(crate) delta_time: f32,
    /// Where [`clean_some`](Self::clean_some) goes on.
    pub(crate) cursor: usize,
    /// Lent during a frame, when reparenting and despawning must go through the graph's queue.
    /// The guard shares it, so that it is cleared even if the scene has been moved out.
    pub(crate) is_lent: Arc<AtomicBool>,
    pub(crate) scratch: Vec<u32>,
    pub(crate) runs: Vec<Run>,
    pub(crate) waves: Waves,
    pub(crate) wanted: Wanted,
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl Scene {
    /// An empty scene that works on the calling thread, with the best instructions there are.
    pub fn new() -> Self {
        Self {
            handles: Handles::default(),
            tree: Tree::default(),
            dirty: Dirty::default(),
            nodes: vec![SceneNode::default()],
            locals: Column::new(Transform::IDENTITY.into()),
            worlds: Column::new(World::IDENTITY),
            users: Vec::new(),
            len: 0,
            trackers: Trackers::default(),
            instruction_set: InstructionSet::default(),
            workers: Workers::default(),
            computed: 0,
            edits: 0,
            features: Features::default(),
            watch: Watch::default(),
            overlay: Overlay::default(),
            delta_time: 1.0 / 60.0,
            cursor: 0,
            is_lent: Arc::default(),
            scratch: Vec::new(),
            runs: Vec::new(),
            waves: Waves::default(),
            wanted: Wanted::default(),
        }
    }

    /// Lends threads to the checkpoint and to [`set_locals_with`](Self::set_locals_with). An attached
    /// scene uses its graph's instead.
    pub fn set_job_system(&mut self, job_system: impl JobSystem) {
        self.workers = Workers::new(job_system);
    }

    /// The instructions that compute worlds.
    pub fn instruction_set(&self) -> InstructionSet {
        self.instruction_set
    }

    /// Chooses other instructions, as for a test. Worlds do not change.
    pub fn set_instruction_set(&mut self, instruction_set: InstructionSet) -> Result<(), Error> {
        if !instruction_set.is_supported() {
            return Err(Error::new(
                ErrorKind::Invalid,
                format!("this processor has no {instruction_set}"),
            ));
        }
        self.instruction_set = instruction_set;
        Ok(())
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether the handle names a node of this scene.
    pub fn contains(&self, node: SceneNode) -> bool {
        self.handles.get(node.0).is_some()
    }

    /// Every node, depth first, with children in their order.
    pub fn nodes(&self) -> impl Iterator<Item = SceneNode> {
        self.tree.slots().map(|slot| self.nodes[slot as usize])
    }

    /// A node's parent; `None` for a root.
    pub fn parent(&self, node: SceneNode) -> Result<Option<SceneNode>, Error> {
        let parent = self.tree.parent(self.slot(node)?);
        Ok((parent != TOP).then(|| self.nodes[parent as usize]))
    }

    /// The children of a node, or with `None` the roots, in the order in which they were attached.
    pub fn children(
        &self,
        parent: Option<SceneNode>,
    ) -> Result<impl Iterator<Item = SceneNode>, Error> {
        Ok(self.tree.children(self.slot_or_top(parent)?).map(|child| self.nodes[child as usize]))
    }

    /// A node's transform relative to its parent.
    #[inline]
    pub fn local(&self, node: SceneNode) -> Result<Transform, Error> {
        let slot = self.slot(node)?;
        self.watch.trail.note(Deed::Read, slot, Fields::OWN);
        Ok(self.locals[slot as usize].into())
    }

    /// Its translation alone.
    pub fn translation(&self, node: SceneNode) -> Result<Vec3, Error> {
        self.local(node).map(|local| local.translation)
    }

    /// Its rotation alone.
    pub fn rotation(&self, node: SceneNode) -> Result<Quat, Error> {
        self.local(node).map(|local| local.rotation)
    }

    /// Its scale alone.
    pub fn scale(&self, node: SceneNode) -> Result<Vec3, Error> {
        self.local(node).map(|local| local.scale)
    }

    /// Sets a node's transform relative to its parent. For many, see [`set_locals`](Self::set_locals).
    #[inline]
    pub fn set_local(&mut self, node: SceneNode, local: Transform) -> Result<(), Error> {
        self.touch(node, Fields::OWN).map(|stored| *stored = local.into())
    }

    /// Sets one part of a local.
    #[inline]
    pub fn set_translation(&mut self, node: SceneNode, translation: Vec3) -> Result<(), Error> {
        self.touch(node, TRANSLATION).map(|stored| stored.translation = translation.into())
    }

    /// Sets one part of a local.
    #[inline]
    pub fn set_rotation(&mut self, node: SceneNode, rotation: Quat) -> Result<(), Error> {
        self.touch(node, ROTATION).map(|stored| stored.rotation = rotation.into())
    }

    /// Sets one part of a local.
    #[inline]
    pub fn set_scale(&mut self, node: SceneNode, scale: Vec3) -> Result<(), Error> {
        self.touch(node, SCALE).map(|stored| stored.scale = scale.into())
    }

    /// The value given to [`set_user`](Self::set_user), or 0.
    pub fn user(&self, node: SceneNode) -> Result<u64, Error> {
        Ok(self.users.get(self.slot(node)? as usize).copied().unwrap_or(0))
    }

    /// Gives a node a value of your own, such as an entity's id.
    pub fn set_user(&mut self, node: SceneNode, value: u64) -> Result<(), Error> {
        self.slot(node).map(|slot| self.put_user(slot, value))
    }

    pub(crate) fn put_user(&mut self, slot: u32, value: u64) {
        self.users.resize(self.users.len().max(slot as usize + 1), 0);
        self.users[slot as usize] = value;
    }

    #[inline]
    pub(crate) fn slot(&self, node: SceneNode) -> Result<u32, Error> {
        self.handles.get(node.0).ok_or_else(|| self.refusal(node))
    }

    pub(crate) fn slot_or_top(&self, node: Option<SceneNode>) -> Result<u32, Error> {
        node.map_or(Ok(TOP), |node| self.slot(node))
    }

    #[cold]
    pub(crate) fn refusal(&self, node: SceneNode) -> Error {
        self.handles.refusal(node.0, "scene node", "scene")
    }

    /// The way to a local for every single setter, so that none can forget the dirty flag.
    #[inline]
    fn touch(&mut self, node: SceneNode, fields: Fields) -> Result<&mut Local, Error> {
        self.slot(node).map(|slot| self.touch_slot(slot, fields))
    }

    #[inline]
    pub(crate) fn touch_slot(&mut self, slot: u32, fields: Fields) -> &mut Local {
        self.dirty.touched.insert(slot as usize);
        self.watch.note(slot as usize / 64, 1 << (slot % 64), fields);
        &mut self.locals[slot as usize]
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene").field("len", &self.len).finish_non_exhaustive()
    }
}
