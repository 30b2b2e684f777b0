//! A running node's access to the parts that it has declared.

use core::{any::Any, fmt};

use depgraph_core::internal::{InParts, Parts, PartsRun};
use depgraph_core::{Context, Divisible, Error};
use glam::{Affine3A, DVec3, Mat3A, Quat, Vec3};

use super::users::{Declaration, declarations_of};
use super::{SharedScene, Tables, anchors::Anchor, journal::Id, rows::Role};
use crate::kernel::Local;
use crate::math::Transform;
use crate::scene::Scene;
use crate::transforms::{AccessKind, Fields, SubtreeRoot};
use crate::tree::{SceneNode, Skipped, TOP};

/// An attached scene, for a node that has declared [parts](crate::SceneParts) of it. It comes from
/// [`Context::parts`](depgraph_core::Context::parts).
///
/// Each call checks the declarations. A read is never stale, and has the checkpoint's bits. The
/// pieces of a parallel loop can share it, if each keeps to nodes that no other one moves.
pub struct PartsGuard<'a> {
    scene: SharedScene<'a>,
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
        let declarations = tables.users.declarations(Id::new(run.user));
        Some(PartsGuard { scene: SharedScene::new(scene), tables, declarations, run })
    }
}

impl<'a> PartsGuard<'a> {
    /// Makes this the guard of the node that the same context now runs, if that has parts here too.
    #[doc(hidden)]
    #[inline]
    pub fn reuse(&mut self, context: &Context<'_>) -> bool {
        let is_reused = context.reuse_parts(&mut self.run);
        if is_reused {
            self.declarations = self.tables.users.declarations(Id::new(self.run.user));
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

    /// [`Scene::contains`]. Like the next five, it needs no declaration.
    #[inline]
    pub fn contains(&self, node: SceneNode) -> bool {
        self.scene.hierarchy().find(node).is_some()
    }

    /// [`Scene::parent`].
    pub fn parent(&self, node: SceneNode) -> Result<Option<SceneNode>, Error> {
        let hierarchy = self.scene.hierarchy();
        let parent = hierarchy.tree().parent(hierarchy.slot(node)?);
        Ok((parent != TOP).then(|| hierarchy.node(parent)))
    }

    /// [`Scene::children`].
    pub fn children(
        &self,
        parent: Option<SceneNode>,
    ) -> Result<impl Iterator<Item = SceneNode>, Error> {
        let hierarchy = self.scene.hierarchy();
        Ok(hierarchy
            .tree()
            .children(hierarchy.slot_or_top(parent)?)
            .map(|child| hierarchy.node(child)))
    }

    /// [`Scene::user`].
    pub fn user(&self, node: SceneNode) -> Result<u64, Error> {
        self.scene.hierarchy().slot(node).map(|_| self.scene.extras().user(node))
    }

    /// [`Scene::origin`].
    pub fn origin(&self, node: SceneNode) -> Result<DVec3, Error> {
        Ok(self.scene.extras().origin(self.scene.hierarchy().slot(node)?))
    }

    /// [`Scene::delta_time`].
    pub fn delta_time(&self) -> f32 {
        self.scene.delta_time()
    }

    /// A node's local translation.
    #[inline]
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
    #[inline]
    pub fn parent_world(&self, node: SceneNode) -> Result<Affine3A, Error> {
        Ok(self
            .scene
            .transforms()
            .parent_world(self.readable(node, Fields::INHERITED)?)
            .to_affine())
    }

    /// The translation of a node's world.
    #[inline(always)]
    pub fn position(&self, node: SceneNode) -> Result<Vec3, Error> {
        Ok(self.scene.transforms().position(self.readable(node, Fields::POSITION)?))
    }

    /// The three axes of a node's world, with their scale.
    #[inline]
    pub fn orientation(&self, node: SceneNode) -> Result<Mat3A, Error> {
        Ok(self
            .scene
            .transforms()
            .unstored_world(self.readable(node, Fields::ORIENTATION)?)
            .to_affine()
            .matrix3)
    }

    /// A node's world.
    #[inline]
    pub fn world(&self, node: SceneNode) -> Result<Affine3A, Error> {
        Ok(self.scene.transforms().world(self.readable(node, Fields::WORLD)?).to_affine())
    }

    /// Sets a node's local translation.
    #[inline]
    pub fn set_translation(&self, node: SceneNode, translation: Vec3) -> Result<(), Error> {
        self.write(node, Fields::TRANSLATION, Transform::from_translation(translation))
    }

    /// Sets a node's local rotation.
    #[inline]
    pub fn set_rotation(&self, node: SceneNode, rotation: Quat) -> Result<(), Error> {
        self.write(node, Fields::ROTATION, Transform { rotation, ..Transform::IDENTITY })
    }

    /// Sets a node's local scale.
    #[inline]
    pub fn set_scale(&self, node: SceneNode, scale: Vec3) -> Result<(), Error> {
        self.write(node, Fields::SCALE, Transform { scale, ..Transform::IDENTITY })
    }

    /// Sets all three.
    #[inline]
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
        self.set_local(node, local).map(|()| lost_shear)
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
        let world = |node| Ok(self.scene.transforms().world(self.readable(node, Fields::WORLD)?));
        for_each(items, |node, out| world(node).map(|world| *out = world.to_mat4().to_cols_array()))
    }

    /// [`CleanScene::export_3x4`](crate::CleanScene::export_3x4).
    pub fn export_3x4<'b>(
        &self,
        items: impl IntoIterator<Item = (SceneNode, &'b mut [f32; 12])>,
    ) -> Result<(), Error> {
        let world = |node| Ok(self.scene.transforms().world(self.readable(node, Fields::WORLD)?));
        for_each(items, |node, out| world(node).map(|world| *out = world.to_array()))
    }

    #[inline(always)]
    fn write(&self, node: SceneNode, fields: Fields, local: Transform) -> Result<(), Error> {
        let slot = self.writable(node, fields)?;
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
        if self.tables.users[Id::new(self.run.user)].writes_only_subtrees
            && self.run.run_id.is_none()
        {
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
        let held = self.declared(node).fold(Fields::empty(), |held, it| held | it.fields);
        if !held.contains(wanted) {
            self.require_through_subtrees(slot, held, wanted)?;
        }
        self.scene.log().note_by(self.run.run_id, AccessKind::Read, slot, wanted);
        Ok(slot)
    }

    /// A node may read in a subtree that it writes all that it may read of the subtree's root.
    #[inline(never)]
    fn require_through_subtrees(
        &self,
        slot: u32,
        mut held: Fields,
        wanted: Fields,
    ) -> Result<(), Error> {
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
        let mut is_held = false;
        for write in
            self.declared(node).filter(|it| it.role == Role::Write && it.fields.contains(wanted))
        {
            self.record(write, wanted);
            is_held = true;
        }
        if !is_held {
            self.require_in_pieces_or_subtree(node, slot, wanted)?;
        }
        self.scene.log().note_by(self.run.run_id, AccessKind::Moved, slot, wanted);
        Ok(slot)
    }

    /// For a write that no one declaration of the node itself holds.
    #[inline(never)]
    fn require_in_pieces_or_subtree(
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
        self.run.refusal(is_write, self.scene.part_in_words(fields, slot))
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
