//! Drawing between two ticks of a fixed step.

use glam::{DVec3, Vec3};

use crate::kernel::Local;
use crate::{Error, Scene, SceneNode};

/// A local as it was when the last tick began; `None` if the node has jumped since.
pub(crate) struct Past(Option<Local>);

impl Past {
    pub fn cut(&mut self) {
        self.0 = None;
    }

    /// For a root whose origin has moved the other way.
    pub fn shift(&mut self, by: DVec3) {
        if let Some(Local { translation, .. }) = &mut self.0 {
            *translation = (Vec3::from(*translation).as_dvec3() + by).as_vec3().into();
        }
    }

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

impl Scene {
    /// Makes a [`View`](crate::View) show a node between its local before the last tick and its
    /// present one, from the next tick on. Its descendants follow with no setting of their own.
    pub fn set_interpolated(
        &mut self,
        node: SceneNode,
        is_interpolated: bool,
    ) -> Result<(), Error> {
        if self.is_interpolated(node)? != is_interpolated {
            self.features.pasts.set(node, is_interpolated.then_some(Past(None)));
        }
        Ok(())
    }

    /// Whether it does.
    pub fn is_interpolated(&self, node: SceneNode) -> Result<bool, Error> {
        self.slot(node).map(|_| self.features.pasts.get(node).is_some())
    }

    /// Notes the locals of the interpolated nodes. Call it before each tick of your own loop.
    pub fn begin_tick(&mut self) {
        for (node, past) in self.features.pasts.iter_mut() {
            past.0 = self.handles.get(node.0).map(|slot| self.locals[slot as usize]);
        }
    }

    /// Shows a node and its descendants with no streak until the next tick, however their locals
    /// are set before or after this call. Reparenting does the same for the one node.
    pub fn teleport(&mut self, node: SceneNode) -> Result<(), Error> {
        self.tree.walk(self.slot(node)?, |slot| {
            self.features.pasts.get_mut(self.nodes[slot as usize]).into_iter().for_each(Past::cut);
            true
        });
        self.edits += 1;
        Ok(())
    }
}
