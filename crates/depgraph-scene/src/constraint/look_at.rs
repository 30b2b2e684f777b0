//! Turning a node towards another.

use depgraph_core::{Attached, Error, Node, NodeBuilder};
use glam::{DAffine3, DMat3, DVec3, Mat4, Quat, Vec3, Vec4};

use super::{Common, LOOK_AT, in_doubles, origin_shift, require};
use crate::graph::{Ends, Kernels, part};
use crate::kernel::{Local, World};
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

/// Up to four look-ats that wait to be computed together, one in each lane of a vector.
///
/// They work in the parent's space, so that they also aim true under uneven scale.
#[derive(Default)]
pub(super) struct Lanes<'a> {
    ends: [Option<Ends<'a>>; 4],
    len: usize,
    /// By row, then by lane.
    parents: [[Vec4; 4]; 3],
    /// From the node to its subject, along the world's axes.
    ways: [Vec4; 4],
    /// The turn that brings the node's own forward axis to +Z, and its own way up to +Y.
    from_own: [Vec4; 4],
    ups: [Vec4; 4],
}

impl<'a> Lanes<'a> {
    #[inline(always)]
    pub fn add(&mut self, kernels: &mut Kernels<'_>, ends: Ends<'a>) {
        let (worlds, shift) = (&kernels.worlds, origin_shift(kernels, &ends));
        let target = worlds.position(ends.subject);
        let parent = worlds.parent_world(ends.node);
        let own = worlds.position_under(ends.node, &parent);
        let way = if shift == DVec3::ZERO {
            target - own
        } else {
            (target.as_dvec3() + shift - own.as_dvec3()).as_vec3()
        };
        let (lane, options) = (self.len % 4, &ends.kernel.options);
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
        if self.len == 4 {
            self.run(kernels);
        }
    }

    #[inline(never)]
    pub fn run(&mut self, kernels: &mut Kernels<'_>) {
        let len = core::mem::take(&mut self.len);
        if len == 0 {
            return;
        }
        let (rotations, is_exact) = self.rotations();
        for (lane, ends) in self.ends.iter().flatten().take(len).enumerate() {
            let old = kernels.worlds.transforms.rotation(ends.node);
            let new = if is_exact >> lane & 1 != 0 {
                Some(rotations[lane].to_array())
            } else {
                self.in_doubles(lane, Quat::from_array(old))
            };
            if let Some(new) = new.filter(|&new| new != old) {
                let local = Local { rotation: new, ..Transform::IDENTITY.into() };
                kernels.write(ends, Fields::ROTATION, &local);
            }
        }
    }

    /// The rotations by lane, and a mask of the lanes for which single precision is enough.
    #[inline(always)]
    fn rotations(&self) -> ([Vec4; 4], u32) {
        let xyz = |[x, y, z, _]: [Vec4; 4]| [x, y, z];
        let [first, second, third] = self.parents.map(transpose);
        let [a, b, c] = [0, 1, 2].map(|axis| [first[axis], second[axis], third[axis]]);
        // The parent's inverse, times its determinant.
        let inverse = [cross(b, c), cross(c, a), cross(a, b)];
        let into_parent = |v: [Vec4; 3]| inverse.map(|row| dot(row, v));
        let (way, up) =
            (into_parent(xyz(transpose(self.ways))), into_parent(xyz(transpose(self.ups))));
        let (side, determinant) = (cross(up, way), dot(a, inverse[0]));
        let (way_squared, up_squared, side_squared) = (dot(way, way), dot(up, up), dot(side, side));
        let is_in_range =
            |value: Vec4| value.cmpgt(Vec4::splat(1e-16)) & value.cmplt(Vec4::splat(1e16));
        let is_exact = is_in_range(way_squared)
            & is_in_range(up_squared)
            & is_in_range(determinant.abs())
            & (determinant * determinant).cmpgt(dot(a, a) * dot(b, b) * dot(c, c) * 1e-8)
            & side_squared.cmpgt(way_squared * up_squared * 1e-3);

        let (one, negated) = (Vec4::ONE, |value: Vec4, test: Vec4| {
            Vec4::select(test.cmplt(Vec4::ZERO), -value, value)
        });
        let shrink = |squared: Vec4| one / Vec4::select(is_exact, squared, one).sqrt();
        let (way_factor, side_factor) =
            (negated(shrink(way_squared), determinant), shrink(side_squared));
        let (x, z) = (side.map(|it| it * side_factor), way.map(|it| it * way_factor));
        let y = cross(z, x);
        // Starting from the largest component keeps half turns exact.
        let by_w = [y[2] - z[1], z[0] - x[2], x[1] - y[0], (one + z[2]) + (x[0] + y[1])];
        let by_x = [(one - z[2]) + (x[0] - y[1]), x[1] + y[0], x[2] + z[0], by_w[0]];
        let by_y = [by_x[1], (one - z[2]) - (x[0] - y[1]), y[2] + z[1], by_w[1]];
        let by_z = [by_x[2], by_y[2], (one + z[2]) - (x[0] + y[1]), by_w[2]];
        let [qx, qy, qz, qw] = [0, 1, 2, 3].map(|at| {
            let behind = Vec4::select(x[0].cmpgt(y[1]), by_x[at], by_y[at]);
            Vec4::select(
                z[2].cmplt(Vec4::ZERO),
                behind,
                Vec4::select(x[0].cmplt(-y[1]), by_z[at], by_w[at]),
            )
        });
        let [ox, oy, oz, ow] = transpose(self.from_own);
        let [cx, cy, cz] = cross([qx, qy, qz], [ox, oy, oz]);
        let v = [(qw * ox + ow * qx) + cx, (qw * oy + ow * qy) + cy, (qw * oz + ow * qz) + cz];
        let w = qw * ow - dot([qx, qy, qz], [ox, oy, oz]);
        let length = negated(Vec4::select(is_exact, dot(v, v) + w * w, one).sqrt(), w);
        (transpose([v[0], v[1], v[2], w].map(|it| it / length)), is_exact.bitmask())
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
fn transpose([a, b, c, d]: [Vec4; 4]) -> [Vec4; 4] {
    let Mat4 { x_axis, y_axis, z_axis, w_axis } = Mat4::from_cols(a, b, c, d).transpose();
    [x_axis, y_axis, z_axis, w_axis]
}

#[inline(always)]
fn dot(a: [Vec4; 3], b: [Vec4; 3]) -> Vec4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn cross(a: [Vec4; 3], b: [Vec4; 3]) -> [Vec4; 3] {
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
