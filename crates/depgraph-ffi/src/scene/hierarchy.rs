//! Creating a scene, and its hierarchy.

use std::{ffi::c_char, mem::MaybeUninit};

use depgraph_scene::{InstructionSet, Keep, Template, Transform};

use super::{Call, Lent, SceneKind, with_scene};
use crate::boundary::*;
use crate::types::*;

/// A hierarchy of transforms. A write only marks its node dirty, and a read is never stale. Finite
/// worlds have the same bits for every instruction set, number of workers and way to clean.
pub struct dg_scene {
    pub(crate) kind: SceneKind,
    pub(crate) error: ErrorSlot,
}

/// In a template, the parent of a root.
pub const DG_NO_PARENT: u32 = 0xffff_ffff;

/// A hierarchy to copy into a scene. A parent may come before or after its children.
#[repr(C)]
pub struct dg_template {
    pub(crate) size: usize,
    pub(crate) count: usize,
    /// Each node's parent index, or `DG_NO_PARENT`.
    pub(crate) parents: *const u32,
    pub(crate) parent_stride: usize,
    pub(crate) locals: *const dg_transform,
    pub(crate) local_stride: usize,
}

/// A node that gets another parent keeps its local, so its world moves.
pub const DG_KEEP_LOCAL: u32 = 0;
/// A node that gets another parent keeps its world. The edit is refused if that would take a local
/// with shear, or if the new parent's world has a zero scale.
pub const DG_KEEP_WORLD: u32 = 1;
/// A node that gets another parent keeps its world, apart from any shear, which a local cannot hold.
pub const DG_KEEP_WORLD_WITHOUT_SHEAR: u32 = 2;

/// Worlds are computed one at a time, which works on any processor. The other values name vector
/// instructions.
pub const DG_INSTRUCTION_SET_SCALAR: u32 = 1;
pub const DG_INSTRUCTION_SET_SSE2: u32 = 2;
pub const DG_INSTRUCTION_SET_AVX2: u32 = 3;
pub const DG_INSTRUCTION_SET_NEON: u32 = 4;
pub const DG_INSTRUCTION_SET_SIMD128: u32 = 5;

const INSTRUCTION_SETS: [(u32, InstructionSet); 5] = [
    (DG_INSTRUCTION_SET_SCALAR, InstructionSet::Scalar),
    (DG_INSTRUCTION_SET_SSE2, InstructionSet::Sse2),
    (DG_INSTRUCTION_SET_AVX2, InstructionSet::Avx2),
    (DG_INSTRUCTION_SET_NEON, InstructionSet::Neon),
    (DG_INSTRUCTION_SET_SIMD128, InstructionSet::Simd128),
];

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and pointers.
unsafe impl Descriptor for dg_template {
    const NAME: &str = "dg_template";
}

impl dg_scene {
    pub(crate) fn new(kind: SceneKind) -> Self {
        Self { kind, error: ErrorSlot::default() }
    }
}

pub(crate) fn keep_of(value: u32) -> Result<Keep, Failure> {
    match value {
        DG_KEEP_LOCAL => Ok(Keep::Local),
        DG_KEEP_WORLD => Ok(Keep::World),
        DG_KEEP_WORLD_WITHOUT_SHEAR => Ok(Keep::WorldWithoutShear),
        _ => Err(Failure::invalid(format!("{value} is no DG_KEEP_ value"))),
    }
}

fn instruction_set(value: u32) -> Option<InstructionSet> {
    INSTRUCTION_SETS.iter().find(|entry| entry.0 == value).map(|entry| entry.1)
}

/// Makes an empty scene that works on the calling thread.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_create(scene: Option<&mut MaybeUninit<*mut dg_scene>>) -> dg_status {
    create(scene, || Ok(dg_scene::new(SceneKind::new(Default::default()))))
}

/// Makes a copy that is attached to no graph. The scene's ids work in the copy, and both go on to give
/// out the same ones. Trackers and the job system stay with the original.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_clone(
    scene: Option<&dg_scene>,
    clone: Option<&mut MaybeUninit<*mut dg_scene>>,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| {
        put_object(clone, || Ok(dg_scene::new(SceneKind::new(scene.read()?.clone().into()))))
    })
}

/// Detaches and frees a scene, at any time. During a frame, the graph keeps the content until that
/// frame ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_destroy(scene: *mut dg_scene) -> dg_status {
    // SAFETY: C's promise for objects. A lent scene refuses to close.
    unsafe { destroy(scene, |scene| scene.error.call(|| scene.kind.close())) }
}

/// Copies the message of the scene's last failed call, and returns its length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_error(
    scene: Option<&dg_scene>,
    buffer: *mut c_char,
    capacity: usize,
) -> usize {
    // SAFETY: C's promise for results.
    unsafe { ErrorSlot::copy_message(scene.map(|scene| &scene.error), buffer, capacity) }
}

/// Lists the graph nodes of the cycle for which a reparenting was refused, each before the next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_error_nodes(
    scene: Option<&dg_scene>,
    nodes: *mut dg_node,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    // SAFETY: C's promise for arrays.
    unsafe { ErrorSlot::copy_nodes(scene.map(|it| &it.error), (nodes, capacity, stride), count) }
}

/// Adds a node under `parent`, or with zero as a root. A null `local` is the identity.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_spawn(
    scene: Option<&dg_scene>,
    parent: dg_scene_node,
    local: Option<&dg_transform>,
    node: Option<&mut MaybeUninit<dg_scene_node>>,
) -> dg_status {
    give_id(node, |node| {
        let local = local.map(|&local| local.into()).unwrap_or_default();
        with_scene(scene, Call::Changes, |scene| {
            Ok(put(node, scene.write()?.spawn(parent.some(), local)?.into()))
        })
    })
}

/// Adds a copy of a template under `parent`, and lists its nodes by template index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_instantiate(
    scene: Option<&dg_scene>,
    source: *const dg_template,
    parent: dg_scene_node,
    nodes: *mut dg_scene_node,
    capacity: usize,
    stride: usize,
) -> dg_status {
    let status = with_scene(scene, Call::Changes, |scene| {
        // SAFETY: C's promises for descriptors and arrays.
        let (parents, locals, slots) = unsafe {
            let source = read_descriptor(source)?;
            let parents =
                Array::new("parents", source.parents, source.count, source.parent_stride)?;
            let locals = Array::new("locals", source.locals, source.count, source.local_stride)?;
            (parents, locals, Array::new("nodes", nodes, capacity, stride)?.slots("nodes")?)
        };
        let parents =
            parents.read().map(|parent| (parent != DG_NO_PARENT).then_some(parent as usize));
        let template = Template::new(parents.zip(locals.read().map(Transform::from)))
            .map_err(depgraph_core::Error::from)?;
        let spawned = scene.write()?.instantiate(&template, parent.some())?;
        Ok(slots.zip(spawned).for_each(|(slot, node)| *slot = node.into()))
    });
    if status != DG_OK {
        // SAFETY: C's promise for arrays.
        let _ = unsafe {
            put_list(
                std::iter::repeat_n(dg_scene_node::FAILED, capacity),
                (nodes, capacity, stride),
                None,
            )
        };
    }
    status
}

/// Removes a node and all its descendants. During a frame of its graph, this comes after the other
/// edits, and twice is once.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_despawn(scene: Option<&dg_scene>, node: dg_scene_node) -> dg_status {
    with_scene(scene, Call::Changes, |scene| match scene {
        Lent::Guard(guard) => Ok(guard.despawn(node.into())?),
        _ => Ok(scene.write()?.despawn(node.into())?),
    })
}

/// `dg_scene_despawn` for a destructor, on a scene that is not a lent one. It never fails, and passes
/// over a node that is gone. It can be called at any time and from any thread, as `dg_graph_discard`.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_discard(scene: Option<&dg_scene>, node: dg_scene_node) {
    scene.into_iter().for_each(|scene| scene.kind.discard(node.into()));
}

/// Despawns one node. Its children become the last ones of its parent, in their order, and keep what a
/// `DG_KEEP_` value says.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_despawn_keeping_children(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    keep: u32,
) -> dg_status {
    with_scene(scene, Call::Changes, |scene| match scene {
        Lent::Guard(guard) => Ok(guard.despawn_keeping_children(node.into(), keep_of(keep)?)?),
        _ => Ok(scene.write()?.despawn_keeping_children(node.into(), keep_of(keep)?)?),
    })
}

/// Makes a node the last child of `parent`, or with zero a root. It keeps what a `DG_KEEP_` value
/// says. Its graph reorders the nodes that declare parts, and refuses if that gives a cycle. During a
/// frame, that refusal comes with the frame's errors.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_set_parent(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    parent: dg_scene_node,
    keep: u32,
) -> dg_status {
    with_scene(scene, Call::Changes, |scene| match scene {
        Lent::Guard(guard) => {
            Ok(guard.set_parent_keeping(node.into(), parent.some(), keep_of(keep)?)?)
        }
        _ => Ok(scene.write()?.set_parent_keeping(node.into(), parent.some(), keep_of(keep)?)?),
    })
}

/// 1 if the id names a node of the scene, and otherwise 0. It can be asked as `dg_graph_contains` can.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_contains(scene: Option<&dg_scene>, node: dg_scene_node) -> u32 {
    scene.is_some_and(|scene| scene.kind.contains(node.into())).into()
}

/// Gives a node's parent; zero for a root.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_parent(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    parent: Option<&mut MaybeUninit<dg_scene_node>>,
) -> dg_status {
    give_id(parent, |parent| {
        with_scene(scene, Call::Asks, |scene| {
            Ok(put(parent, scene.structure().parent(node.into())?.unwrap_or_default().into()))
        })
    })
}

/// Lists a node's children, or with zero the roots, in the order in which they were attached.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_children(
    scene: Option<&dg_scene>,
    parent: dg_scene_node,
    children: *mut dg_scene_node,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    let out = (children, capacity, stride);
    // SAFETY: C's promise for arrays.
    with_scene(scene, Call::Asks, |scene| unsafe {
        put_list(scene.structure().children(parent.some())?.map(Into::into), out, count)
    })
}

/// Lists every node, each after its parent. With capacity 0 it gives the count at no cost.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_nodes(
    scene: Option<&dg_scene>,
    nodes: *mut dg_scene_node,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| {
        // SAFETY: C's promise for arrays.
        unsafe {
            put_list(
                scene.structure().nodes().take(capacity).map(Into::into),
                (nodes, capacity, stride),
                None,
            )
        }?;
        Ok(put(count, scene.structure().len()))
    })
}

/// Gives a node a value of your own, such as an entity's id.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_set_user(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    value: u64,
) -> dg_status {
    with_scene(scene, Call::Changes, |scene| Ok(scene.write()?.set_user(node.into(), value)?))
}

/// Gives the value that `dg_scene_set_user` has given a node, or 0 if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_user(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    value: Option<&mut MaybeUninit<u64>>,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| Ok(put(value, scene.structure().user(node.into())?)))
}

/// Gives a node a name for the audit's findings and for refusals. An empty one is none.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_set_name(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    name: dg_string,
) -> dg_status {
    with_scene(scene, Call::Changes, |scene| {
        Ok(scene.write()?.set_name(node.into(), name.text("name")?)?)
    })
}

/// Copies the name that `dg_scene_set_name` has given a node.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_name(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    buffer: *mut c_char,
    capacity: usize,
    length: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| {
        let structure = scene.structure();
        let name = structure.name(node.into())?;
        // SAFETY: C's promise for results.
        Ok(put(length, unsafe { put_text(name, buffer, capacity) }))
    })
}

/// Gives the `DG_INSTRUCTION_SET_` value in use: by default, the fastest that the processor has.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_instruction_set(
    scene: Option<&dg_scene>,
    set: Option<&mut MaybeUninit<u32>>,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| {
        let in_use = scene.structure().instruction_set();
        let entry = INSTRUCTION_SETS.iter().find(|entry| entry.1 == in_use);
        Ok(put(set, entry.map_or(0, |entry| entry.0)))
    })
}

/// Chooses the instructions that compute worlds, as for a test. Every choice gives the same bits.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_set_instruction_set(scene: Option<&dg_scene>, set: u32) -> dg_status {
    with_scene(scene, Call::Changes, |scene| {
        let set = instruction_set(set)
            .ok_or_else(|| Failure::invalid(format!("{set} is no DG_INSTRUCTION_SET_ value")))?;
        Ok(scene.write()?.set_instruction_set(set)?)
    })
}

/// The usual name of a `DG_INSTRUCTION_SET_` value, in lower case. It is static.
#[unsafe(no_mangle)]
pub extern "C" fn dg_instruction_set_name(set: u32) -> dg_string {
    dg_string::of(instruction_set(set).map_or("unknown", InstructionSet::name))
}
