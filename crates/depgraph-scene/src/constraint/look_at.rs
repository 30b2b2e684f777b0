//! Turning a node towards another.

use depgraph_core::{Attached, Error, Node, NodeBuilder};
use glam::{DAffine3, DMat3, DVec3, Quat, Vec3, Vec4};

use super::{Common, LOOK_AT, in_doubles, origin_shift, require};
use crate::graph::{Ends, Kernels, part};
use crate::kernel::{Floats, Local, MAX_LANES, Simd, World};
use crate::math::{Transform, length, normal_to, relative, rotation};
use crate::scene::Scene;
use crate::transforms::Fields;
use crate::tree::SceneNode;

/// A constraint that turns a node so that it faces its subject's position.
///
/// It reads only positions, so two nodes can look at each other. A node at its subject's very
/// position keeps its rotation. See [`Follow`](crate::Follow) for what all constraints share.
#[derive(Clone, Copy, Debug)]
#[must_use = "the constraint is added by `add`"]
pub struct LookAt {
    common: Common,
    forward: Vec3,
    up: Vec3,
}

impl LookAt {
    /// Points the -Z axis of `node` at `subject`, with Y up, as glTF has it for cameras.
    pub fn new(node: SceneNode, subject: SceneNode) -> Self {
        Self { common: Common::new(node, subject), forward: Vec3::NEG_Z, up: Vec3::Y }
    }

    /// The node's own axis that is to point at the subject, as it is drawn with the node's scale.
    pub fn forward(self, forward: Vec3) -> Self {
        Self { forward, ..self }
    }

    /// The way up, of both the world and the node. If that is also the node's forward axis, the node's
    /// own way up is Y, or else Z. While it looks straight up or down, the node keeps its roll.
    pub fn up(self, up: Vec3) -> Self {
        Self { up, ..self }
    }

    /// Its priority among the writers of the node's rotation.
    pub fn priority(self, priority: i32) -> Self {
        Self { common: Common { priority, ..self.common }, ..self }
    }

    /// Adds it as the node that `builder` describes. It runs on change.
    #[allow(clippy::should_implement_trait)]
    pub fn add(self, builder: NodeBuilder<'_>, scene: Attached<Scene>) -> Result<Node, Error> {
        let Self { common, forward, up } = self;
        let rule = "a direction is finite and not zero";
        require(unit(forward.as_dvec3()).is_some(), rule, forward)?;
        require(unit(up.as_dvec3()).is_some(), rule, up)?;
        let own = [up, Vec3::Y, Vec3::Z]
            .into_iter()
            .find_map(|up| basis(forward.as_dvec3(), up.as_dvec3()))
            .unwrap_or_default();
        let [a, b, c, d] = turn_from(own).to_array();
        let is_along_axes =
            [own.y_axis, own.z_axis].iter().all(|axis| axis.abs().max_element() == 1.0);
        let [x, y, z] = unit(up.as_dvec3()).unwrap_or_default().as_vec3().to_array();
        let builder = builder.reads(part(scene, common.node, Fields::TRANSLATION | Fields::SCALE));
        let parts = [Fields::ROTATION, Fields::POSITION];
        common.add(
            builder,
            scene,
            parts,
            (LOOK_AT, [a, b, c, d, x, y, z, is_along_axes.into()]),
            false,
        )
    }
}

/// Look-ats that wait to be computed together, one in each lane of a vector.
///
/// They work in the parent's space, so that they also aim true under uneven scale.
#[derive(Default)]
pub(super) struct Lanes<'a> {
    ends: [Option<Ends<'a>>; MAX_LANES],
    len: usize,
    /// By row, then by lane.
    parents: [[Vec4; MAX_LANES]; 3],
    /// From the node to its subject, along the world's axes.
    ways: [Vec4; MAX_LANES],
    /// The turn that brings the node's own forward axis to +Z, and its own way up to +Y.
    from_own: [Vec4; MAX_LANES],
    ups: [Vec4; MAX_LANES],
}

impl<'a> Lanes<'a> {
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, kernels: &mut Kernels<'_>, ends: Ends<'a>) {
        let (worlds, shift) = (&kernels.worlds, origin_shift(kernels, &ends));
        let target = worlds.position(ends.subject);
        let parent = worlds.parent_world(ends.node);
        let own = worlds.position_under(ends.node, &parent);
        let way = if shift == DVec3::ZERO {
            target - own
        } else {
            (target.as_dvec3() + shift - own.as_dvec3()).as_vec3()
        };
        let (lane, options) = (self.len % MAX_LANES, &ends.kernel.options);
        self.parents.iter_mut().zip(parent.0).for_each(|(rows, row)| rows[lane] = row);
        (self.ends[lane], self.ways[lane]) = (Some(ends), way.extend(0.0));
        (self.from_own[lane], self.ups[lane]) =
            (Vec4::from_slice(options), Vec4::from_slice(&options[4..]));
        let scale = worlds.transforms.scale(ends.node);
        if scale != Vec3::ONE
            && (scale.min_element() < 0.0 || options[7] == 0.0 && scale != Vec3::splat(scale.x))
        {
            self.from_own[lane] = scaled(self.from_own[lane], scale);
        }
        self.len += 1;
        if self.len == S::LANES {
            self.finish(simd, kernels);
        }
    }

    /// Runs those that are waiting.
    #[inline(never)]
    pub fn finish(&mut self, simd: impl Simd, kernels: &mut Kernels<'_>) {
        simd.enable(
            #[inline(always)]
            || self.run(simd, kernels),
        );
    }

    #[inline(always)]
    fn run(&mut self, simd: impl Simd, kernels: &mut Kernels<'_>) {
        let len = core::mem::take(&mut self.len);
        if len == 0 {
            return;
        }
        let mut rotations = [Vec4::ZERO; MAX_LANES];
        let is_exact = self.find_rotations(simd, &mut rotations);
        for (lane, new) in rotations[..len].iter_mut().enumerate() {
            let Some(ends) = &self.ends[lane] else { continue };
            let old = Vec4::from_array(kernels.worlds.transforms.rotation(ends.node));
            if is_exact >> lane & 1 == 0 {
                let Some(exact) = self.in_doubles(lane, Quat::from_vec4(old)) else { continue };
                *new = exact.into();
            }
            if *new != old {
                let local = Local { rotation: new.to_array(), ..Transform::IDENTITY.into() };
                kernels.write(ends, Fields::ROTATION, &local);
            }
        }
    }

    /// Returns a mask of the lanes for which single precision is enough.
    ///
    /// It has no closures, since one that is not inlined is not compiled for the instruction set.
    #[inline(always)]
    fn find_rotations<S: Simd>(&self, simd: S, rotations: &mut [Vec4; MAX_LANES]) -> u32 {
        let [first, second, third] = &self.parents;
        let (first, second, third) = (simd.load(first), simd.load(second), simd.load(third));
        let a = [first[0], second[0], third[0]];
        let b = [first[1], second[1], third[1]];
        let c = [first[2], second[2], third[2]];
        // The parent's inverse, times its determinant.
        let inverse = [cross(b, c), cross(c, a), cross(a, b)];
        let (way, up) =
            (times(inverse, simd.load(&self.ways)), times(inverse, simd.load(&self.ups)));
        let (side, determinant) = (cross(up, way), dot(a, inverse[0]));
        let (way_squared, up_squared, side_squared) = (dot(way, way), dot(up, up), dot(side, side));
        let is_exact = is_in_range(simd, way_squared)
            & is_in_range(simd, up_squared)
            & is_in_range(simd, determinant.abs())
            & (dot(a, a) * dot(b, b) * dot(c, c) * simd.splat(1e-8))
                .is_below(determinant * determinant)
            & (way_squared * up_squared * simd.splat(1e-3)).is_below(side_squared);

        let (zero, one) = (simd.splat(0.0), simd.splat(1.0));
        let way_factor = one / S::Floats::select(is_exact, way_squared, one).sqrt();
        let side_factor = one / S::Floats::select(is_exact, side_squared, one).sqrt();
        let way_factor = S::Floats::select(determinant.is_below(zero), -way_factor, way_factor);
        let x = [side[0] * side_factor, side[1] * side_factor, side[2] * side_factor];
        let z = [way[0] * way_factor, way[1] * way_factor, way[2] * way_factor];
        let y = cross(z, x);
        // Starting from the largest component keeps half turns exact.
        let by_w = [y[2] - z[1], z[0] - x[2], x[1] - y[0], (one + z[2]) + (x[0] + y[1])];
        let by_x = [(one - z[2]) + (x[0] - y[1]), x[1] + y[0], x[2] + z[0], by_w[0]];
        let by_y = [by_x[1], (one - z[2]) - (x[0] - y[1]), y[2] + z[1], by_w[1]];
        let by_z = [by_x[2], by_y[2], (one + z[2]) - (x[0] + y[1]), by_w[2]];
        let behind = select(y[1].is_below(x[0]), by_x, by_y);
        let ahead = select(x[0].is_below(-y[1]), by_z, by_w);
        let [qx, qy, qz, qw] = select(z[2].is_below(zero), behind, ahead);
        let [ox, oy, oz, ow] = simd.load(&self.from_own);
        let [cx, cy, cz] = cross([qx, qy, qz], [ox, oy, oz]);
        let v = [(qw * ox + ow * qx) + cx, (qw * oy + ow * qy) + cy, (qw * oz + ow * qz) + cz];
        let w = qw * ow - dot([qx, qy, qz], [ox, oy, oz]);
        let length = S::Floats::select(is_exact, dot(v, v) + w * w, one).sqrt();
        let length = S::Floats::select(w.is_below(zero), -length, length);
        simd.store([v[0] / length, v[1] / length, v[2] / length, w / length], rotations);
        S::Floats::bits(is_exact)
    }

    /// For a way that is nearly straight up or down, and for very large or small numbers.
    #[cold]
    fn in_doubles(&self, lane: usize, old: Quat) -> Option<[f32; 4]> {
        let parent = in_doubles(World(self.parents.map(|rows| rows[lane])));
        let into_parent = relative(parent, DAffine3::IDENTITY)?.matrix3;
        let [way, up] =
            [self.ways, self.ups].map(|lanes| into_parent * lanes[lane].truncate().as_dvec3());
        let turn = Quat::from_vec4(self.from_own[lane]).as_dquat();
        let upright = basis(way, up);
        // Straight up or down, it keeps the side that it has.
        let rolled = || {
            basis(way, way.cross(old.as_dquat() * turn.conjugate() * DVec3::X))
                .or_else(|| basis(way, normal_to(unit(way)?)))
        };
        let DMat3 { x_axis, y_axis, z_axis } = upright.or_else(rolled)? * DMat3::from_quat(turn);
        let new = rotation(x_axis, y_axis, z_axis);
        // Rounding must not let the roll creep.
        let is_same =
            upright.is_none() && (new.abs_diff_eq(old, 1e-6) || new.abs_diff_eq(-old, 1e-6));
        (!is_same && new.is_finite()).then(|| new.to_array())
    }
}

#[inline(always)]
fn is_in_range<S: Simd>(simd: S, value: S::Floats) -> <S::Floats as Floats>::Mask {
    simd.splat(1e-16).is_below(value) & value.is_below(simd.splat(1e16))
}

#[inline(always)]
fn select<F: Floats>(mask: F::Mask, [a, b, c, d]: [F; 4], [e, f, g, h]: [F; 4]) -> [F; 4] {
    [F::select(mask, a, e), F::select(mask, b, f), F::select(mask, c, g), F::select(mask, d, h)]
}

/// A matrix, by its rows, times the first three numbers.
#[inline(always)]
fn times<F: Floats>([a, b, c]: [[F; 3]; 3], [x, y, z, _]: [F; 4]) -> [F; 3] {
    [dot(a, [x, y, z]), dot(b, [x, y, z]), dot(c, [x, y, z])]
}

#[inline(always)]
fn dot<F: Floats>(a: [F; 3], b: [F; 3]) -> F {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn cross<F: Floats>(a: [F; 3], b: [F; 3]) -> [F; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

fn unit(v: DVec3) -> Option<DVec3> {
    Some(v / length(v)).filter(|unit| unit.is_finite())
}

/// Right-handed axes, of which the last is `forward` and the second leans towards `up`, unless the two
/// are in line.
fn basis(forward: DVec3, up: DVec3) -> Option<DMat3> {
    let forward = unit(forward)?;
    let side = unit(up)?.cross(forward);
    let side = (length(side) > 1e-4).then(|| side / length(side))?;
    Some(DMat3::from_cols(side, forward.cross(side), forward))
}

/// The turn that brings these axes to X, Y and Z.
fn turn_from(axes: DMat3) -> Quat {
    rotation(axes.x_axis, axes.y_axis, axes.z_axis).conjugate()
}

/// That turn for a node's own axes once they are scaled. A collapsed axis counts as unscaled.
#[cold]
fn scaled(from_own: Vec4, scale: Vec3) -> Vec4 {
    let own = DMat3::from_quat(Quat::from_vec4(from_own).as_dquat().conjugate());
    let scale = Vec3::select(scale.cmpeq(Vec3::ZERO), Vec3::ONE, scale).as_dvec3();
    basis(own.z_axis * scale, own.y_axis * scale).map_or(from_own, |axes| turn_from(axes).into())
}
