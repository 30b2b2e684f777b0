//! Drawing between two ticks of a fixed step.

use glam::{DVec3, Vec3};

use super::Drawing;
use crate::kernel::Local;
use crate::tree::{Hierarchy, SceneNode};

/// A local as it was when the last tick began; `None` if the node has jumped since.
pub(super) struct Past(Option<Local>);

impl Past {
    /// Where it comes from, unless that is where it is.
    #[inline]
    pub fn before(&self, now: &Local) -> Option<&Local> {
        self.0.as_ref().filter(|&past| past != now)
    }
}

/// A rotation takes the shorter way, and is normalised.
pub(super) fn blend(from: &Local, to: &Local, fraction: f32) -> Local {
    fn mix<const N: usize>(from: [f32; N], to: [f32; N], fraction: f32) -> [f32; N] {
        core::array::from_fn(|index| from[index] + (to[index] - from[index]) * fraction)
    }
    let dot = |a: [f32; 4], b: [f32; 4]| (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]);
    let mut rotation = to.rotation;
    if from.rotation != rotation {
        let sign = if dot(from.rotation, rotation) < 0.0 { -1.0 } else { 1.0 };
        let mixed = mix(from.rotation.map(|c| c * sign), rotation, fraction);
        let length = libm::sqrtf(dot(mixed, mixed));
        rotation = mixed.map(|c| c / length);
    }
    let translation = mix(from.translation, to.translation, fraction);
    Local { rotation, translation, scale: mix(from.scale, to.scale, fraction) }
}

impl Drawing {
    pub fn set_interpolated(&mut self, node: SceneNode, is_interpolated: bool) {
        if self.is_interpolated(node) != is_interpolated {
            self.pasts_mut().set(node, is_interpolated.then_some(Past(None)));
        }
    }

    pub fn is_interpolated(&self, node: SceneNode) -> bool {
        self.pasts.get(node).is_some()
    }

    pub fn begin_tick(&mut self, hierarchy: &Hierarchy, locals: &[Local]) {
        for (node, past) in self.pasts_mut().iter_mut() {
            past.0 = hierarchy.find(node).map(|slot| locals[slot as usize]);
        }
    }

    /// For a node that has jumped.
    pub fn cut_past(&mut self, node: SceneNode) {
        self.pasts_mut().get_mut(node).into_iter().for_each(|past| past.0 = None);
    }

    /// For a root whose origin has moved the other way.
    pub fn shift_past(&mut self, root: SceneNode, by: DVec3) {
        if let Some(Past(Some(Local { translation, .. }))) = self.pasts_mut().get_mut(root) {
            *translation = (Vec3::from(*translation).as_dvec3() + by).as_vec3().into();
        }
    }
}
