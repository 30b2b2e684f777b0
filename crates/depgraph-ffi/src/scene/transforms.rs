//! Writing a scene's locals, and reading its worlds.

use std::mem::MaybeUninit;

use depgraph_scene::glam::{Affine3A, Mat4, Quat, Vec3};
use depgraph_scene::{SceneNode, Tracker, Transform};

use super::{Call, Lent, dg_scene, with_scene, with_scene_inlined};
use crate::boundary::*;
use crate::types::*;

/// Remembers what has changed in a scene since its owner, such as a renderer, last asked.
pub struct dg_tracker {
    tracker: Object<Tracker>,
}

/// What has happened since a tracker last asked. Set `size` before asking. The arrays are packed,
/// and good until the tracker is next used.
#[repr(C)]
pub struct dg_changes {
    size: usize,
    /// The living nodes that are new, whose world was computed again, or whose state or origin is
    /// another: once each, parents first.
    changed: *const dg_scene_node,
    changed_count: usize,
    /// The nodes that are gone, including any that came and went unseen.
    despawned: *const dg_scene_node,
    despawned_count: usize,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and pointers.
unsafe impl Descriptor for dg_changes {
    const NAME: &str = "dg_changes";
}

/// The nodes of a bulk call: pointer, count and stride.
type Nodes = (*const dg_scene_node, usize, usize);

/// # Safety
/// C's promise for arrays.
#[inline]
pub(crate) unsafe fn nodes_of<'a>(
    (nodes, count, stride): Nodes,
) -> Result<impl Iterator<Item = SceneNode> + 'a, Failure> {
    // SAFETY: the caller's promise.
    Ok(unsafe { Array::new("nodes", nodes, count, stride) }?.read().map(SceneNode::from))
}

/// Pairs each node with its value, for a bulk write.
///
/// # Safety
/// C's promise for arrays.
#[inline]
unsafe fn pairs<'a, C: Copy + 'a, T>(
    nodes: Nodes,
    (values, stride): (*const C, usize),
    convert: impl Fn(C) -> T + 'a,
) -> Result<impl Iterator<Item = (SceneNode, T)> + 'a, Failure> {
    // SAFETY: the caller's promise.
    unsafe {
        Ok(nodes_of(nodes)?
            .zip(Array::new("the array of values", values, nodes.1, stride)?.read().map(convert)))
    }
}

/// Sets one part of a local, from `N` floats.
///
/// # Safety
/// C's promise for vectors.
#[inline(always)]
unsafe fn set_part<const N: usize>(
    scene: Option<&dg_scene>,
    floats: *const f32,
    set: impl Fn(&mut Lent<'_, '_>, [f32; N]) -> Result<(), Failure> + Copy,
) -> dg_status {
    with_scene_inlined(
        scene,
        Call::Changes,
        #[inline(always)]
        move |scene| {
            // SAFETY: the caller's promise.
            let floats = unsafe { floats.cast::<[f32; N]>().as_ref() };
            set(scene, *floats.ok_or_else(|| Failure::invalid("the value is null"))?)
        },
    )
}

/// Calls the method of this name on a node's parts, or else on the whole scene.
macro_rules! write {
    ($scene:expr, $method:ident($($argument:expr),*)) => {
        match $scene {
            Lent::Parts(parts) => parts.$method($($argument),*)?,
            whole => whole.write()?.$method($($argument),*)?,
        }
    };
}

fn affine(matrix: [f32; 16]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array(&matrix))
}

/// Splits a matrix of 16 floats. A mirror becomes a negative x scale. Shear is lost.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_transform_from_matrix(
    matrix: *const f32,
    transform: Option<&mut MaybeUninit<dg_transform>>,
) -> dg_status {
    // SAFETY: C's promise for matrices.
    let Some(&matrix) = (unsafe { matrix.cast::<[f32; 16]>().as_ref() }) else {
        return DG_ERROR_INVALID;
    };
    put(transform, Transform::from_matrix(affine(matrix)).into());
    DG_OK
}

/// Gives a node's transform relative to its parent.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_local(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    local: Option<&mut MaybeUninit<dg_transform>>,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| match scene {
        Lent::Parts(parts) => Ok(put(local, parts.local(node.into())?.into())),
        _ => Ok(put(local, scene.read()?.local(node.into())?.into())),
    })
}

/// Sets a node's transform relative to its parent. A null `local` is the identity.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_set_local(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    local: Option<&dg_transform>,
) -> dg_status {
    let local = local.map(|&local| local.into()).unwrap_or_default();
    with_scene_inlined(
        scene,
        Call::Changes,
        #[inline(always)]
        |scene| Ok(write!(scene, set_local(node.into(), local))),
    )
}

/// Sets a node's local translation from 3 floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_set_translation(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    translation: *const f32,
) -> dg_status {
    // SAFETY: C's promise for vectors.
    unsafe {
        set_part(
            scene,
            translation,
            #[inline(always)]
            |scene, new| Ok(write!(scene, set_translation(node.into(), Vec3::from_array(new)))),
        )
    }
}

/// Sets a node's local rotation from 4 floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_set_rotation(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    rotation: *const f32,
) -> dg_status {
    // SAFETY: C's promise for vectors.
    unsafe {
        set_part(
            scene,
            rotation,
            #[inline(always)]
            |scene, new| Ok(write!(scene, set_rotation(node.into(), Quat::from_array(new)))),
        )
    }
}

/// Sets a node's local scale from 3 floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_set_scale(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    scale: *const f32,
) -> dg_status {
    // SAFETY: C's promise for vectors.
    unsafe {
        set_part(
            scene,
            scale,
            #[inline(always)]
            |scene, new| Ok(write!(scene, set_scale(node.into(), Vec3::from_array(new)))),
        )
    }
}

/// Sets many locals. It is quickest with the nodes in the order in which they were spawned. The
/// scene's workers then share a long list, if `nodes` is packed.
///
/// Every bulk call skips a bad id, does the rest, and reports the first one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_set_locals(
    scene: Option<&dg_scene>,
    nodes: *const dg_scene_node,
    count: usize,
    node_stride: usize,
    locals: *const dg_transform,
    stride: usize,
) -> dg_status {
    // SAFETY: C's promise for arrays. A `SceneNode` has the layout of a `dg_scene_node`.
    let (items, ids, values) = unsafe {
        (
            pairs((nodes, count, node_stride), (locals, stride), Transform::from),
            Array::new("nodes", nodes.cast::<SceneNode>(), count, node_stride),
            Array::new("locals", locals, count, stride),
        )
    };
    with_scene(scene, Call::Changes, |scene| {
        match (scene, ids.ok().and_then(|ids| ids.as_slice()), values) {
            (Lent::Parts(parts), ..) => Ok(parts.set_locals(items?)?),
            (whole, Some(ids), Ok(values)) => Ok(whole
                .write()?
                .set_locals_with(ids, |at| values.get(at).map(Into::into).unwrap_or_default())?),
            (whole, ..) => Ok(whole.write()?.set_locals(items?)?),
        }
    })
}

/// Sets the local translations of many nodes, from three floats each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_set_translations(
    scene: Option<&dg_scene>,
    nodes: *const dg_scene_node,
    count: usize,
    node_stride: usize,
    translations: *const f32,
    stride: usize,
) -> dg_status {
    // SAFETY: C's promise for arrays.
    let items = unsafe {
        pairs((nodes, count, node_stride), (translations.cast(), stride), Vec3::from_array)
    };
    with_scene(scene, Call::Changes, |scene| Ok(write!(scene, set_translations(items?))))
}

/// Sets the local rotations of many nodes, from four floats each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_set_rotations(
    scene: Option<&dg_scene>,
    nodes: *const dg_scene_node,
    count: usize,
    node_stride: usize,
    rotations: *const f32,
    stride: usize,
) -> dg_status {
    // SAFETY: C's promise for arrays.
    let items =
        unsafe { pairs((nodes, count, node_stride), (rotations.cast(), stride), Quat::from_array) };
    with_scene(scene, Call::Changes, |scene| Ok(write!(scene, set_rotations(items?))))
}

/// Sets the local scales of many nodes, from three floats each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_set_scales(
    scene: Option<&dg_scene>,
    nodes: *const dg_scene_node,
    count: usize,
    node_stride: usize,
    scales: *const f32,
    stride: usize,
) -> dg_status {
    // SAFETY: C's promise for arrays.
    let items =
        unsafe { pairs((nodes, count, node_stride), (scales.cast(), stride), Vec3::from_array) };
    with_scene(scene, Call::Changes, |scene| Ok(write!(scene, set_scales(items?))))
}

/// Sets the locals that give these worlds of 16 floats each, as after a physics step. Parents and
/// children may come in any order, except for a node that declares parts, which gives parents first.
///
/// `sheared` counts those that would have needed a local with shear, and got one without. A node
/// whose parent's world cannot be inverted, or whose local would not be finite, is skipped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_set_worlds(
    scene: Option<&dg_scene>,
    nodes: *const dg_scene_node,
    count: usize,
    node_stride: usize,
    worlds: *const f32,
    stride: usize,
    sheared: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    // SAFETY: C's promise for arrays.
    let items = unsafe { pairs((nodes, count, node_stride), (worlds.cast(), stride), affine) };
    with_scene(scene, Call::Changes, |scene| Ok(put(sheared, write!(scene, set_worlds(items?)))))
}

/// Gives a node's world as 16 floats. It computes only what is out of date among its ancestors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_world(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    world: *mut f32,
) -> dg_status {
    with_scene_inlined(
        scene,
        Call::Asks,
        #[inline(always)]
        |scene| {
            let found = Mat4::from(scene.world(node.into())?).to_cols_array();
            // SAFETY: C's promise for matrices.
            Ok(unsafe { put_numbers(world, found) })
        },
    )
}

/// Computes every world that is out of date, with vector instructions and threads.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_checkpoint(scene: Option<&dg_scene>) -> dg_status {
    with_scene(scene, Call::Asks, |scene| Ok(_ = scene.clean()?))
}

/// Computes at most `budget` worlds, going on where the last call stopped. `is_clean` becomes 1 if
/// none is left, and otherwise 0.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_clean_some(
    scene: Option<&dg_scene>,
    budget: usize,
    is_clean: Option<&mut MaybeUninit<u32>>,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| {
        Ok(put(is_clean, scene.write()?.clean_some(budget).into()))
    })
}

/// Says how many times a world has been computed. Any number of changes between two cleanings add
/// one for each node that they moved.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_worlds_computed(
    scene: Option<&dg_scene>,
    count: Option<&mut MaybeUninit<u64>>,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| Ok(put(count, scene.structure().worlds_computed())))
}

/// Starts to note changes for one reader. Its first list has every node.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_track(
    scene: Option<&dg_scene>,
    tracker: Option<&mut MaybeUninit<*mut dg_tracker>>,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| {
        let out = tracker.ok_or_else(|| Failure::invalid("tracker is null"))?;
        let new = scene.write()?.track();
        create(Some(out), || Ok(dg_tracker { tracker: Object::new(new) }));
        Ok(())
    })
}

/// Makes a checkpoint, and says what has moved, appeared or gone since the tracker last asked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_changes(
    scene: Option<&dg_scene>,
    tracker: Option<&dg_tracker>,
    changes: *mut dg_changes,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| {
        let report = |changed: &[SceneNode], despawned: &[SceneNode]| {
            let (changed_count, despawned_count) = (changed.len(), despawned.len());
            let (changed, despawned) = (changed.as_ptr().cast(), despawned.as_ptr().cast());
            // SAFETY: C's promise for descriptors. Both kinds of id are one `u64`.
            unsafe {
                write_descriptor(
                    changes,
                    dg_changes { size: 0, changed, changed_count, despawned, despawned_count },
                )
            }
        };
        // First with nothing, so that a bad descriptor cannot lose a list.
        report(&[], &[])?;
        tracker.ok_or_else(|| Failure::invalid("tracker is null"))?.tracker.enter(|tracker| {
            let found = scene.clean()?.changes(tracker)?;
            report(found.changed, found.despawned)
        })
    })
}

/// Frees a tracker, before or after its scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_tracker_destroy(tracker: *mut dg_tracker) -> dg_status {
    // SAFETY: C's promise for objects.
    unsafe { destroy(tracker, |it| it.tracker.gate.close().map_or(DG_ERROR_BUSY, |()| DG_OK)) }
}
