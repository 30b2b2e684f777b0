//! A running node's access to the parts that it has declared.

use alloc::format;
use core::{any::Any, fmt};

use depgraph_core::internal::{InParts, Parts, PartsRun};
use depgraph_core::{Context, Divisible, Error};
use glam::{Affine3A, DVec3, Mat3A, Quat, Vec3};

use super::users::{Declaration, declarations_of};
use super::{SharedScene, Tables, Worlds, anchors::Anchor, journal::Id, rows::Role};
use crate::drawing::{Representation, View};
use crate::extras::{Overrides, State};
use crate::kernel::{InstructionSet, Local, World};
use crate::math::{Aabb, Transform};
use crate::scene::{Scene, Structure, structure_questions};
use crate::transforms::{AccessKind, Fields, SubtreeRoot};
use crate::tree::{SceneNode, Skipped};

/// An attached scene, for a node that has declared [parts](crate::SceneParts) of it. It comes from
/// [`Context::parts`](depgraph_core::Context::parts).
///
/// Each call checks the declarations, and the frame reports one that is refused. A read is never
/// stale. Outside a fixed step, a world is read as it is drawn between two ticks. The
/// pieces of a parallel loop can share it, if each keeps to nodes that no other one moves.
pub struct PartsGuard<'a> {
    scene: SharedScene<'a>,
    structure: Structure<'a>,
    tables: &'a Tables,
    declarations: &'a [Declaration],
    run: PartsRun<'a>,
}

impl Divisible for Scene {
    type Parts<'a> = PartsGuard<'a>;

    #[inline]
    fn parts<'a>(
        scene: InParts<'a, Self>,
        tables: &'a dyn Parts,
        run: PartsRun<'a>,
    ) -> Option<PartsGuard<'a>> {
        let tables: &Tables = (tables as &dyn Any).downcast_ref()?;
        let declarations = tables.users.declarations(run.user);
        let scene = SharedScene::new(scene);
        Some(PartsGuard { scene, structure: scene.structure(), tables, declarations, run })
    }
}

impl<'a> PartsGuard<'a> {
    /// Makes this the guard of the node that the same context now runs, if that has parts here too.
    #[doc(hidden)]
    #[inline(always)]
    pub fn reuse(&mut self, context: &Context<'_>) -> bool {
        let is_reused = context.reuse_parts(&mut self.run);
        if is_reused {
            self.declarations = self.tables.users.declarations(self.run.user);
        }
        is_reused
    }

    /// The node that this one has declared as its [`subject`](depgraph_core::Part::subject), if
    /// that is alive.
    #[inline]
    pub fn subject(&self) -> Option<SceneNode> {
        let subject = self.declarations.iter().find(|it| it.role == Role::Subject)?;
        Some(subject.node).filter(|&subject| self.contains(subject))
    }

    structure_questions!(structure);

    #[doc(hidden)]
    #[inline]
    pub fn structure(&self) -> Structure<'a> {
        self.structure
    }

    /// [`Scene::origin`]. It needs no declaration.
    pub fn origin(&self, node: SceneNode) -> Result<DVec3, Error> {
        Ok(self.scene.extras().origin(self.scene.hierarchy().slot(node)?))
    }

    /// [`Scene::state`]. It needs no declaration.
    pub fn state(&self, node: SceneNode) -> Result<State, Error> {
        Ok(self.scene.extras().state(self.scene.hierarchy().slot(node)?))
    }

    /// A node's local translation.
    #[inline(always)]
    pub fn translation(&self, node: SceneNode) -> Result<Vec3, Error> {
        Ok(self.scene.transforms().translation(self.readable(node, Fields::TRANSLATION)?))
    }

    /// A node's local rotation.
    #[inline]
    pub fn rotation(&self, node: SceneNode) -> Result<Quat, Error> {
        Ok(Quat::from_array(
            self.scene.transforms().rotation(self.readable(node, Fields::ROTATION)?),
        ))
    }

    /// A node's local scale.
    #[inline]
    pub fn scale(&self, node: SceneNode) -> Result<Vec3, Error> {
        Ok(self.scene.transforms().local(self.readable(node, Fields::SCALE)?).scale.into())
    }

    /// All three.
    #[inline]
    pub fn local(&self, node: SceneNode) -> Result<Transform, Error> {
        Ok(self.scene.transforms().local(self.readable(node, Fields::OWN)?).into())
    }

    /// The world of a node's parent; the identity for a root.
    #[inline(always)]
    pub fn parent_world(&self, node: SceneNode) -> Result<Affine3A, Error> {
        Ok(self.worlds().parent_world(self.readable(node, Fields::INHERITED)?).to_affine())
    }

    /// The translation of a node's world.
    #[inline(always)]
    pub fn position(&self, node: SceneNode) -> Result<Vec3, Error> {
        Ok(self.worlds().position(self.readable(node, Fields::POSITION)?))
    }

    /// The three axes of a node's world, with their scale.
    #[inline]
    pub fn orientation(&self, node: SceneNode) -> Result<Mat3A, Error> {
        Ok(self
            .worlds()
            .unstored_world(self.readable(node, Fields::ORIENTATION)?)
            .to_affine()
            .matrix3)
    }

    /// A node's world.
    #[inline]
    pub fn world(&self, node: SceneNode) -> Result<Affine3A, Error> {
        Ok(self.worlds().world(self.readable(node, Fields::WORLD)?).to_affine())
    }

    /// A node's world as a view shows it: at the view's fraction, and relative to its origin.
    pub fn view_world(&self, view: &View, node: SceneNode) -> Result<Affine3A, Error> {
        self.viewed(view, node).map(World::to_affine)
    }

    /// [`export_4x4`](Self::export_4x4), of those worlds.
    pub fn view_4x4<'b>(
        &self,
        view: &View,
        items: impl IntoIterator<Item = (SceneNode, &'b mut [f32; 16])>,
    ) -> Result<(), Error> {
        for_each(items, |node, out| {
            self.viewed(view, node).map(|world| *out = world.to_mat4().to_cols_array())
        })
    }

    /// [`export_3x4`](Self::export_3x4), of those worlds.
    pub fn view_3x4<'b>(
        &self,
        view: &View,
        items: impl IntoIterator<Item = (SceneNode, &'b mut [f32; 12])>,
    ) -> Result<(), Error> {
        for_each(items, |node, out| self.viewed(view, node).map(|world| *out = world.to_array()))
    }

    fn viewed(&self, view: &View, node: SceneNode) -> Result<World, Error> {
        view.check()?;
        let slot = self.readable(node, Fields::WORLD)?;
        Ok(view.rebase(
            self.scene.drawn_world(slot, view.fraction, false),
            self.scene.extras().origin(slot),
        ))
    }

    /// [`CleanScene::world_bounds`](crate::CleanScene::world_bounds), for a node that reads the world.
    pub fn world_bounds(&self, node: SceneNode) -> Result<Option<Aabb>, Error> {
        let world = self.world(node)?;
        Ok(self.bounds(node)?.map(|bounds| bounds.transformed(world)).filter(|it| it.is_valid()))
    }

    /// Sets a node's local translation.
    #[inline(always)]
    pub fn set_translation(&self, node: SceneNode, translation: Vec3) -> Result<(), Error> {
        self.write(node, Fields::TRANSLATION, Transform::from_translation(translation))
    }

    /// Sets a node's local rotation.
    #[inline(always)]
    pub fn set_rotation(&self, node: SceneNode, rotation: Quat) -> Result<(), Error> {
        self.write(node, Fields::ROTATION, Transform { rotation, ..Transform::IDENTITY })
    }

    /// Sets a node's local scale.
    #[inline]
    pub fn set_scale(&self, node: SceneNode, scale: Vec3) -> Result<(), Error> {
        self.write(node, Fields::SCALE, Transform { scale, ..Transform::IDENTITY })
    }

    /// Sets all three.
    #[inline(always)]
    pub fn set_local(&self, node: SceneNode, local: Transform) -> Result<(), Error> {
        self.write(node, Fields::OWN, local)
    }

    /// [`Scene::set_locals`]. The joints of a subtree may come in any order.
    #[inline]
    pub fn set_locals(
        &self,
        items: impl IntoIterator<Item = (SceneNode, Transform)>,
    ) -> Result<(), Error> {
        self.write_all::<{ Fields::OWN.bits() }, _>(items, |local| local)
    }

    /// [`Scene::set_translations`].
    #[inline]
    pub fn set_translations(
        &self,
        items: impl IntoIterator<Item = (SceneNode, Vec3)>,
    ) -> Result<(), Error> {
        self.write_all::<{ Fields::TRANSLATION.bits() }, _>(items, Transform::from_translation)
    }

    /// [`Scene::set_rotations`].
    #[inline]
    pub fn set_rotations(
        &self,
        items: impl IntoIterator<Item = (SceneNode, Quat)>,
    ) -> Result<(), Error> {
        self.write_all::<{ Fields::ROTATION.bits() }, _>(items, |rotation| Transform {
            rotation,
            ..Transform::IDENTITY
        })
    }

    /// [`Scene::set_scales`].
    #[inline]
    pub fn set_scales(
        &self,
        items: impl IntoIterator<Item = (SceneNode, Vec3)>,
    ) -> Result<(), Error> {
        self.write_all::<{ Fields::SCALE.bits() }, _>(items, |scale| Transform {
            scale,
            ..Transform::IDENTITY
        })
    }

    /// [`Scene::set_world`], for a node that writes the local and reads the parent's world.
    pub fn set_world(&self, node: SceneNode, world: Affine3A) -> Result<bool, Error> {
        let parent = self.parent_world(node)?.as_daffine3();
        let (local, lost_shear) = Transform::under(parent, world.as_daffine3(), node)?;
        self.set_local(node, local)?;
        if self.run.has_queued() {
            // The queued edits may give it another parent.
            self.run.queue_rewrite(move |scene, is_due| {
                scene
                    .downcast_mut::<Scene>()
                    .filter(|_| is_due)
                    .into_iter()
                    .for_each(|scene| _ = scene.set_world(node, world));
            });
        }
        Ok(lost_shear)
    }

    /// [`Scene::set_worlds`], for which parents must come before their children.
    pub fn set_worlds(
        &self,
        items: impl IntoIterator<Item = (SceneNode, Affine3A)>,
    ) -> Result<usize, Error> {
        let mut sheared = 0;
        for_each(items, |node, world| {
            self.set_world(node, world).map(|lost| sheared += usize::from(lost))
        })
        .map(|()| sheared)
    }

    /// [`CleanScene::export_4x4`](crate::CleanScene::export_4x4).
    pub fn export_4x4<'b>(
        &self,
        items: impl IntoIterator<Item = (SceneNode, &'b mut [f32; 16])>,
    ) -> Result<(), Error> {
        let world = |node| Ok(self.worlds().world(self.readable(node, Fields::WORLD)?));
        for_each(items, |node, out| world(node).map(|world| *out = world.to_mat4().to_cols_array()))
    }

    /// [`CleanScene::export_3x4`](crate::CleanScene::export_3x4).
    pub fn export_3x4<'b>(
        &self,
        items: impl IntoIterator<Item = (SceneNode, &'b mut [f32; 12])>,
    ) -> Result<(), Error> {
        let world = |node| Ok(self.worlds().world(self.readable(node, Fields::WORLD)?));
        for_each(items, |node, out| world(node).map(|world| *out = world.to_array()))
    }

    #[inline(always)]
    fn worlds(&self) -> Worlds<'a> {
        Worlds::new(self.scene, self.run.is_in_step())
    }

    /// Has a write that is about to be made land after the edits that this node has queued.
    #[cold]
    fn queue_rewrite(&self, node: SceneNode, slot: u32, fields: Fields) {
        let mut other = self.scene.transforms().local(slot);
        self.run.queue_rewrite(move |scene, _| {
            if let Some(scene) = scene.downcast_mut::<Scene>()
                && let Ok(slot) = scene.slot(node)
            {
                scene.merge_flags();
                scene.transforms_mut().1.swap_fields(slot, fields, &mut other);
            }
        });
    }

    #[inline(always)]
    fn write(&self, node: SceneNode, fields: Fields, local: Transform) -> Result<(), Error> {
        let slot = self.writable(node, fields)?;
        if self.run.has_queued() {
            self.queue_rewrite(node, slot, fields);
        }
        self.scene.transforms().write(slot, fields, &local.into());
        Ok(())
    }

    /// Once a joint has been allowed as part of a subtree, the others in it need no more checks.
    /// Not inlined, so that the loop has the registers to itself.
    #[inline(never)]
    fn write_all<const FIELDS: u8, T>(
        &self,
        items: impl IntoIterator<Item = (SceneNode, T)>,
        convert: impl Fn(T) -> Transform,
    ) -> Result<(), Error> {
        if self.run.has_queued() {
            return for_each(items, |node, value| {
                self.write(node, Fields::from_bits_retain(FIELDS), convert(value))
            });
        }
        let (transforms, hierarchy) = (self.scene.transforms(), self.scene.hierarchy());
        let (fields, slot_of, mut allowed) =
            (Fields::from_bits_retain(FIELDS), hierarchy.handles().lookup(), None);
        let is_in = |node, slot, root| {
            transforms.has_root(slot, root) || {
                let is_below = transforms.has_root(hierarchy.tree().parent(slot), root)
                    && self.tables.anchors.of_living(node).is_none();
                is_below.then(|| transforms.set_root(slot, root)).is_some()
            }
        };
        for_each(
            items,
            #[inline(always)]
            |node, value| {
                let slot = match (slot_of(node.to_bits()), allowed) {
                    (Some(slot), Some(root)) if is_in(node, slot, root) => slot,
                    _ => self.writable_joint(node, fields, &mut allowed)?,
                };
                // Stores wait in line, but prefetches overlap.
                transforms.prefetch_local(slot);
                transforms.write(slot, fields, &Local::from(convert(value)));
                Ok(())
            },
        )
    }

    /// Sets `allowed` to the node's subtree, if all in that would be allowed and recorded alike.
    #[inline(never)]
    fn writable_joint(
        &self,
        node: SceneNode,
        fields: Fields,
        allowed: &mut Option<SubtreeRoot>,
    ) -> Result<u32, Error> {
        let slot = self.writable(node, fields)?;
        if self.tables.users.writes_only_subtrees(self.run.user) && self.run.run_id.is_none() {
            *allowed = self
                .nearest_subtree(slot)
                .map(|root| self.scene.transforms().root(root.index() as u32));
        }
        Ok(slot)
    }

    #[inline(always)]
    fn declared(&self, node: SceneNode) -> impl Iterator<Item = &'a Declaration> {
        declarations_of(self.declarations, node)
    }

    #[inline(always)]
    fn readable(&self, node: SceneNode, wanted: Fields) -> Result<u32, Error> {
        let slot = self.scene.hierarchy().slot(node)?;
        if !self.declared(node).any(|it| it.fields.contains(wanted)) {
            self.require_read_in_pieces_or_subtree(node, slot, wanted)?;
        }
        self.scene.log().note_by(self.run.run_id, AccessKind::Read, slot, wanted);
        Ok(slot)
    }

    /// For a read that no one declaration of the node itself holds. A node may read in a subtree that
    /// it writes all that it may read of the subtree's root.
    #[inline(never)]
    fn require_read_in_pieces_or_subtree(
        &self,
        node: SceneNode,
        slot: u32,
        wanted: Fields,
    ) -> Result<(), Error> {
        let mut held: Fields = self.declared(node).map(|it| it.fields).collect();
        if held.contains(wanted) {
            return Ok(());
        }
        for write in
            self.nearest_subtree(slot).into_iter().flat_map(|root| self.written_subtrees(root))
        {
            held = self.declared(write.node).fold(held, |held, it| held | it.fields);
            if held.contains(wanted) {
                return Ok(());
            }
        }
        Err(self.refusal(false, wanted, slot))
    }

    #[inline(always)]
    fn writable(&self, node: SceneNode, wanted: Fields) -> Result<u32, Error> {
        let slot = self.scene.hierarchy().slot(node)?;
        match self.declared(node).find(|it| it.role == Role::Write && it.fields.contains(wanted)) {
            Some(write) => self.record(write, wanted),
            None => self.require_write_in_pieces_or_subtree(node, slot, wanted)?,
        }
        self.scene.log().note_by(self.run.run_id, AccessKind::Moved, slot, wanted);
        Ok(slot)
    }

    /// For a write that no one declaration of the node itself holds.
    #[inline(never)]
    fn require_write_in_pieces_or_subtree(
        &self,
        node: SceneNode,
        slot: u32,
        wanted: Fields,
    ) -> Result<(), Error> {
        let writes = || self.declared(node).filter(|it| it.role == Role::Write);
        if writes().map(|it| it.fields).collect::<Fields>().contains(wanted) {
            writes().for_each(|write| self.record(write, wanted));
        } else {
            let write =
                self.nearest_subtree(slot).and_then(|root| self.written_subtrees(root).next());
            self.record(write.ok_or_else(|| self.refusal(true, wanted, slot))?, wanted);
        }
        Ok(())
    }

    /// Notes a write, if a sleeper may be waiting for it.
    #[inline(always)]
    fn record(&self, write: &Declaration, fields: Fields) {
        let moved = write.fields & (fields | Fields::BELOW);
        if self.tables.sleepers.may_wake(write.anchor, moved) {
            write.record(moved & Fields::OWN);
            self.run.may_wake();
        }
    }

    /// This node's writes of the subtree at `root` and of those around it, from the inside out.
    fn written_subtrees(&self, root: Id<Anchor>) -> impl Iterator<Item = &'a Declaration> {
        let roots = [root].into_iter().chain(self.tables.anchors.covers(root));
        roots.filter_map(|root| {
            self.declared(self.tables.anchors[root].node)
                .find(|it| it.fields.contains(Fields::BELOW))
        })
    }

    /// The root of the nearest subtree that holds `slot` and that anyone writes. The answer is kept
    /// for all the slots on the way.
    #[inline(never)]
    fn nearest_subtree(&self, slot: u32) -> Option<Id<Anchor>> {
        let (hierarchy, transforms, anchors) =
            (self.scene.hierarchy(), self.scene.transforms(), &self.tables.anchors);
        let from_anchor =
            |slot| anchors.of_living(hierarchy.node(slot)).map(|it| anchors.nearest_subtree(it));
        let mut ancestry = hierarchy.tree().ancestry(slot).enumerate();
        let known = |slot| {
            transforms
                .known_root(slot)
                .map(|index| Some(Id::new(index)))
                .or_else(|| from_anchor(slot))
        };
        let (steps, root) = ancestry.find_map(|(steps, slot)| Some((steps, known(slot)?)))?;
        let entry = transforms.root(root?.index() as u32);
        hierarchy
            .tree()
            .ancestry(slot)
            .take(steps + 1)
            .for_each(|slot| transforms.set_root(slot, entry));
        root
    }

    #[cold]
    fn refusal(&self, is_write: bool, fields: Fields, slot: u32) -> Error {
        let node = self.scene.hierarchy().node(slot);
        self.run.refusal(
            is_write,
            (node.into(), fields.bits()),
            format!("the {}", self.scene.part_in_words(fields, node)),
        )
    }
}

/// Calls `each` for each item, with a bulk call's way of skipping and reporting.
#[inline(always)]
fn for_each<T>(
    items: impl IntoIterator<Item = (SceneNode, T)>,
    mut each: impl FnMut(SceneNode, T) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut skipped = Skipped::default();
    for (index, (node, value)) in items.into_iter().enumerate() {
        if let Err(error) = each(node, value) {
            skipped.add(index, || error);
        }
    }
    skipped.into_result()
}

impl fmt::Debug for PartsGuard<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PartsGuard").finish_non_exhaustive()
    }
}
