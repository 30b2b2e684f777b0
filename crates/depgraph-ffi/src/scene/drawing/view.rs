//! A scene as one camera sees it, and the draw list.

use std::mem::MaybeUninit;

use depgraph_scene::glam::Mat4;
use depgraph_scene::{Draw, View, Viewer};

use super::geometry::dg_frustum;
use crate::boundary::*;
use crate::scene::transforms::nodes_of;
use crate::scene::{Call, Lent, dg_scene, with_scene};
use crate::types::*;

/// What one camera remembers between frames: each node's level of detail, and room to work in. It
/// serves one call at a time, so threads that share a viewer wait for each other.
pub struct dg_viewer {
    viewer: Object<Camera>,
}

#[derive(Default)]
struct Camera {
    viewer: Viewer,
    /// The draws for which the last cull had no room.
    rest: Vec<dg_draw>,
}

/// Interpolated nodes are shown at the view's `fraction` of the way between their last two ticks.
pub const DG_VIEW_INTERPOLATE: u32 = 1;

/// From where and when a scene is seen. With every field zero, it is shown as it is.
#[repr(C)]
pub struct dg_view {
    size: usize,
    /// The point that worlds, the frustum and the eye are relative to. In a large world, the camera.
    origin: [f64; 3],
    /// `DG_VIEW_` bits.
    flags: u32,
    /// How far interpolated nodes have come, from 0 before the last tick to 1 after it.
    fraction: f32,
    /// The space that the camera sees. Culling keeps the nodes that may be in it.
    frustum: dg_frustum,
    /// The point from which levels of detail measure the distance to a node's position.
    eye: [f32; 3],
    /// The layers that the camera does not see. Culling keeps a node that is in any other.
    skipped_layers: u32,
    /// A node keeps its level of detail until it is past a limit by this share of it.
    hysteresis: f32,
    reserved: u32,
}

/// One thing to draw.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct dg_draw {
    node: dg_scene_node,
    /// The id of the representation that its switch and its distance have chosen.
    representation: u64,
    /// Its state, as it has set or inherited it.
    user_state: u64,
    layers: u32,
    /// Its distance from the eye, for sorting.
    distance: f32,
    /// Its world in this view.
    world: [f32; 16],
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers.
unsafe impl Descriptor for dg_view {
    const NAME: &str = "dg_view";
}

impl dg_view {
    fn checked(self) -> Result<View, Failure> {
        if self.flags & !DG_VIEW_INTERPOLATE != 0 || self.reserved != 0 {
            return Err(Failure::invalid(
                "the dg_view sets a flag or field that this library does not know",
            ));
        }
        let mut view = View::default();
        (view.origin, view.eye, view.hysteresis) =
            (self.origin.into(), self.eye.into(), self.hysteresis);
        view.fraction = if self.flags & DG_VIEW_INTERPOLATE != 0 { self.fraction } else { 1.0 };
        view.layers = !self.skipped_layers;
        view.frustum = Some(self.frustum.checked()?);
        Ok(view)
    }
}

/// # Safety
/// C's promise for descriptors.
unsafe fn with_view(
    (scene, view, viewer): (Option<&dg_scene>, *const dg_view, Option<&dg_viewer>),
    body: impl FnOnce(&mut Lent<'_, '_>, &View, &mut Camera) -> Result<(), Failure>,
) -> dg_status {
    with_scene(scene, Call::Asks, |scene| {
        // SAFETY: the caller's promise.
        let view = unsafe { read_descriptor(view) }?.checked()?;
        let viewer = viewer.ok_or_else(|| Failure::invalid("viewer is null"))?;
        viewer.viewer.enter(|camera| body(scene, &view, camera))
    })
}

/// Makes a viewer. Keep one for each camera.
#[unsafe(no_mangle)]
pub extern "C" fn dg_viewer_create(viewer: Option<&mut MaybeUninit<*mut dg_viewer>>) -> dg_status {
    create(viewer, || Ok(dg_viewer { viewer: Object::new(Camera::default()) }))
}

/// Frees a viewer, before or after any scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_viewer_destroy(viewer: *mut dg_viewer) -> dg_status {
    // SAFETY: C's promise for objects.
    unsafe { destroy(viewer, |it| it.viewer.gate.close().map_or(DG_ERROR_BUSY, |()| DG_OK)) }
}

/// Makes a checkpoint, and lists the nodes that have a representation, are visible, and are in the
/// view's layers and frustum. One whose world is not finite is left out. The same edits give the
/// same order, and asking again with more room gives the same list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_cull(
    scene: Option<&dg_scene>,
    view: *const dg_view,
    viewer: Option<&dg_viewer>,
    draws: *mut dg_draw,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    let convert = |Draw { node, representation, state, distance, world, .. }| dg_draw {
        node: node.into(),
        representation,
        user_state: state.user_state,
        layers: state.layers,
        distance,
        world: Mat4::from(world).to_cols_array(),
    };
    // SAFETY: C's promises for descriptors and arrays.
    unsafe {
        with_view((scene, view, viewer), |scene, view, Camera { viewer, rest }| {
            let mut viewed = scene.clean()?.view(view, viewer)?;
            rest.clear();
            let list = viewed.cull().enumerate().map(|(index, draw)| {
                let draw = convert(draw);
                if index >= capacity {
                    rest.push(draw);
                }
                draw
            });
            put_list(list, (draws, capacity, stride), count)
        })
    }
}

/// Gives the draws for which this viewer's last `dg_scene_cull` had no room, so that a list can
/// grow without a second cull.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_viewer_remaining_draws(
    viewer: Option<&dg_viewer>,
    draws: *mut dg_draw,
    capacity: usize,
    stride: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> dg_status {
    let Some(viewer) = viewer else { return DG_ERROR_INVALID };
    let listed = viewer.viewer.enter(|camera| {
        // SAFETY: C's promise for arrays.
        unsafe { put_list(camera.rest.iter().copied(), (draws, capacity, stride), count) }
    });
    listed.map_or_else(|failure| failure.status, |()| DG_OK)
}

/// Writes many nodes' worlds as `dg_scene_export_4x4` does, but as a view shows them: interpolated,
/// and relative to the view's origin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_view_4x4(
    scene: Option<&dg_scene>,
    view: *const dg_view,
    viewer: Option<&dg_viewer>,
    nodes: *const dg_scene_node,
    count: usize,
    node_stride: usize,
    worlds: *mut f32,
    stride: usize,
) -> dg_status {
    // SAFETY: C's promises for descriptors and arrays.
    unsafe {
        with_view((scene, view, viewer), |scene, view, camera| {
            let worlds = Array::new("worlds", worlds.cast(), count, stride)?.slots("worlds")?;
            let items = nodes_of((nodes, count, node_stride))?.zip(worlds);
            match scene {
                Lent::Parts(parts) => Ok(parts.view_4x4(view, items)?),
                _ => Ok(scene.clean()?.view(view, &mut camera.viewer)?.export_4x4(items)?),
            }
        })
    }
}

/// Does what `dg_scene_view_4x4` does, in the layout of `dg_scene_export_3x4`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dg_scene_view_3x4(
    scene: Option<&dg_scene>,
    view: *const dg_view,
    viewer: Option<&dg_viewer>,
    nodes: *const dg_scene_node,
    count: usize,
    node_stride: usize,
    worlds: *mut f32,
    stride: usize,
) -> dg_status {
    // SAFETY: C's promises for descriptors and arrays.
    unsafe {
        with_view((scene, view, viewer), |scene, view, camera| {
            let worlds = Array::new("worlds", worlds.cast(), count, stride)?.slots("worlds")?;
            let items = nodes_of((nodes, count, node_stride))?.zip(worlds);
            match scene {
                Lent::Parts(parts) => Ok(parts.view_3x4(view, items)?),
                _ => Ok(scene.clean()?.view(view, &mut camera.viewer)?.export_3x4(items)?),
            }
        })
    }
}
