//! What a scene node inherits: its state, and its root's origin.

use depgraph_scene::glam::DVec3;
use depgraph_scene::{Overrides, State, Visibility};

use crate::boundary::*;
use crate::scene::{Call, Lent, dg_scene, with_scene};
use crate::types::*;

/// The node is visible if its parent is. A root is visible.
pub const DG_VISIBILITY_INHERITED: u32 = 0;
/// The node is hidden, with the descendants that inherit from it.
pub const DG_VISIBILITY_HIDDEN: u32 = 1;
/// The node is visible, even under a hidden parent.
pub const DG_VISIBILITY_VISIBLE: u32 = 2;

/// What a node has, from itself or from the nearest ancestor that sets it. Set `size` before asking.
#[repr(C)]
pub struct dg_state {
    size: usize,
    /// A node that sets and inherits nothing is visible, has `layers` 1 and has `user_state` 0.
    is_visible: u32,
    layers: u32,
    user_state: u64,
}

/// What one node sets for itself. Set `size` before asking.
#[repr(C)]
pub struct dg_overrides {
    size: usize,
    /// One of the `DG_VISIBILITY_` values.
    visibility: u32,
    /// 1 if it sets `layers`, and 0 if it inherits them.
    has_layers: u32,
    layers: u32,
    has_user_state: u32,
    user_state: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers.
unsafe impl Descriptor for dg_state {
    const NAME: &str = "dg_state";
}

// SAFETY: as above.
unsafe impl Descriptor for dg_overrides {
    const NAME: &str = "dg_overrides";
}

/// Hides or shows a node, with the descendants that do not override it: a `DG_VISIBILITY_` value.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_set_visibility(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    visibility: u32,
) -> dg_status {
    with_scene(scene, Call::Changes, |scene| {
        let visibility = match visibility {
            DG_VISIBILITY_INHERITED => Visibility::Inherited,
            DG_VISIBILITY_HIDDEN => Visibility::Hidden,
            DG_VISIBILITY_VISIBLE => Visibility::Visible,
            _ => return Err(Failure::invalid(format!("{visibility} is no DG_VISIBILITY_ value"))),
        };
        Ok(scene.write()?.set_visibility(node.into(), visibility)?)
    })
}

/// Puts a node and such descendants in these layers, a bit for each. With null it inherits again.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_set_layers(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    layers: Option<&u32>,
) -> dg_status {
    with_scene(scene, Call::Changes, |scene| {
        Ok(scene.write()?.set_layers(node.into(), layers.copied())?)
    })
}

/// Gives a node and such descendants a value of your own, such as a material's id. With null it
/// inherits again.
#[unsafe(no_mangle)]
pub extern "C" fn dg_scene_set_user_state(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    user_state: Option<&u64>,
) -> dg_status {
    with_scene(scene, Call::Changes, |scene| {
        Ok(scene.write()?.set_user_state(node.into(), user_state.copied())?)
    })
}

/// Gives the visibility, the layers and the user state that are set on this very node, and not inherited.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_overrides(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    overrides: *mut dg_overrides,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| {
        let Overrides { visibility, layers, user_state, .. } =
            scene.structure().overrides(node.into())?;
        let found = dg_overrides {
            size: 0,
            visibility: match visibility {
                Visibility::Hidden => DG_VISIBILITY_HIDDEN,
                Visibility::Visible => DG_VISIBILITY_VISIBLE,
                _ => DG_VISIBILITY_INHERITED,
            },
            has_layers: layers.is_some().into(),
            layers: layers.unwrap_or(0),
            has_user_state: user_state.is_some().into(),
            user_state: user_state.unwrap_or(0),
        };
        // SAFETY: C's promise for descriptors.
        unsafe { write_descriptor(overrides, found) }
    })
}

/// Gives a node's visibility, layers and user state, each as it has set or inherited it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_state(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    state: *mut dg_state,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| {
        let State { is_visible, layers, user_state, .. } = match scene {
            Lent::Parts(parts) => parts.state(node.into())?,
            Lent::Clean(clean) => clean.state(node.into())?,
            _ => scene.write()?.state(node.into())?,
        };
        // SAFETY: C's promise for descriptors.
        unsafe {
            write_descriptor(
                state,
                dg_state { size: 0, is_visible: is_visible.into(), layers, user_state },
            )
        }
    })
}

/// Places a root and its descendants far away, at 3 doubles; null is zero. Their worlds stay relative
/// to this origin. A `dg_view` makes them relative to a camera, and constraints and reparenting that
/// keeps the world allow for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_set_origin(
    scene: Option<&dg_scene>,
    root: dg_scene_node,
    origin: *const f64,
) -> dg_status {
    // SAFETY: C's promise for vectors.
    let origin = unsafe { origin.cast::<[f64; 3]>().as_ref() }.map_or(DVec3::ZERO, |&it| it.into());
    with_scene(scene, Call::Changes, |scene| Ok(scene.write()?.set_origin(root.into(), origin)?))
}

/// Gives the origin of a node's root as 3 doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_origin(
    scene: Option<&dg_scene>,
    node: dg_scene_node,
    origin: *mut f64,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| {
        let found = match scene {
            Lent::Parts(parts) => parts.origin(node.into())?,
            Lent::Clean(clean) => clean.origin(node.into())?,
            _ => scene.write()?.origin(node.into())?,
        };
        // SAFETY: C's promise for results.
        Ok(unsafe { put_numbers(origin, found.to_array()) })
    })
}
