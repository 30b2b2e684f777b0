//! Keeping a node at, or bringing it to, a place beside another.

use core::sync::atomic::Ordering::Relaxed;

use depgraph_core::{Attached, Error, Node, NodeBuilder};
use glam::{DAffine3, DMat3, DVec3, Vec3, Vec3A};

use super::{Common, FOLLOW, in_doubles, origin_shift, require};
use crate::graph::{Ends, Kernels};
use crate::kernel::Local;
use crate::math::{Transform, has_volume, length};
use crate::scene::Scene;
use crate::transforms::Fields;
use crate::tree::SceneNode;

/// A constraint that moves a node to its subject's position, plus an offset.
///
/// Like every constraint it is a graph node, which can be locked, removed, or given another
/// subject by `set_subject`. With a null or despawned subject, or where its result would not be
/// finite, it leaves the node alone. Once the node is despawned, it removes itself.
///
/// ```
/// use depgraph_core::Graph;
/// use depgraph_scene::{Follow, Scene, Transform, glam::Vec3};
///
/// let mut graph = Graph::new();
/// let scene = graph.attach("scene", Scene::new())?;
/// let car = graph.get_mut(scene)?.spawn(None, Transform::from_translation(Vec3::X))?;
/// let camera = graph.get_mut(scene)?.spawn(None, Transform::IDENTITY)?;
/// Follow::new(camera, car).offset(Vec3::Y).add(graph.node("chase"), scene)?;
///
/// graph.run()?;
/// assert_eq!(graph.get_mut(scene)?.local(camera)?.translation, Vec3::new(1.0, 1.0, 0.0));
/// # Ok::<(), depgraph_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "the constraint is added by `add`"]
pub struct Follow {
    common: Common,
    offset: Vec3,
    local_offset: Vec3,
    half_life: f32,
    max_speed: f32,
}

impl Follow {
    /// Puts `node` exactly where `subject` is.
    pub fn new(node: SceneNode, subject: SceneNode) -> Self {
        let (common, offset, local_offset) = (Common::new(node, subject), Vec3::ZERO, Vec3::ZERO);
        Self { common, offset, local_offset, half_life: 0.0, max_speed: f32::INFINITY }
    }

    /// An offset along the world's axes.
    pub fn offset(self, offset: Vec3) -> Self {
        Self { offset, ..self }
    }

    /// An offset along the subject's axes, as for a chase camera. It then reads a whole world.
    pub fn local_offset(self, local_offset: Vec3) -> Self {
        Self { local_offset, ..self }
    }

    /// Smooths the move: half of the distance is left after this many seconds, at any frame rate.
    ///
    /// Time is the period of the fixed step that it is in, or else [`Scene::delta_time`].
    pub fn half_life(self, seconds: f32) -> Self {
        Self { half_life: seconds, ..self }
    }

    /// Limits the move, in units a second, as for a homing rocket. At 0 the node stays.
    pub fn max_speed(self, max_speed: f32) -> Self {
        Self { max_speed, ..self }
    }

    /// Its priority among the writers of the node's translation.
    pub fn priority(self, priority: i32) -> Self {
        Self { common: Common { priority, ..self.common }, ..self }
    }

    /// Adds it as the node that `builder` describes. It runs on change, unless it takes time.
    #[allow(clippy::should_implement_trait)]
    pub fn add(self, builder: NodeBuilder<'_>, scene: Attached<Scene>) -> Result<Node, Error> {
        let Self { common, offset, local_offset, half_life, max_speed } = self;
        require(offset.is_finite(), "an offset is finite", offset)?;
        require(local_offset.is_finite(), "an offset is finite", local_offset)?;
        require(
            half_life.is_finite() && half_life >= 0.0,
            "a half-life is finite and at least 0",
            half_life,
        )?;
        require(max_speed >= 0.0, "a top speed is at least 0", max_speed)?;
        let read = if local_offset == Vec3::ZERO { Fields::POSITION } else { Fields::WORLD };

        let ([x, y, z], [u, v, w]) = (offset.to_array(), local_offset.to_array());
        let kernel = (FOLLOW, [x, y, z, u, v, w, half_life, max_speed]);
        common.add(
            builder,
            scene,
            [Fields::TRANSLATION, read],
            kernel,
            half_life > 0.0 || max_speed < f32::INFINITY,
        )
    }
}

/// What rounding to floats has cut from a translation, as three signed numbers of 21 bits. A slow
/// move far from the origin would stall without it.
struct Remainder(u64);

impl Remainder {
    /// The unit of a number: a millionth of the gap between two floats of that size.
    fn unit(coordinate: f32) -> f64 {
        f64::from_bits((u64::from(coordinate.to_bits() >> 23 & 0xff) + 1023 - 127 - 43) << 52)
    }

    #[cold]
    fn new(exact: DVec3, rounded: Vec3) -> Self {
        let number = |axis: usize| {
            ((exact[axis] - f64::from(rounded[axis])) / Self::unit(rounded[axis])) as i64 as u64
        };
        Self((0..3).map(|axis| (number(axis) & 0x1f_ffff) << (21 * axis)).sum())
    }

    #[cold]
    fn add_to(self, rounded: Vec3) -> DVec3 {
        let number = |axis: usize| ((self.0 << (43 - 21 * axis)) as i64 >> 43) as f64;
        rounded.as_dvec3()
            + DVec3::from([0, 1, 2].map(|axis| number(axis) * Self::unit(rounded[axis])))
    }
}

/// How many followers that take time are worked out together.
const MOVES: usize = 8;

/// It works in double precision, so that origins and slow moves lose nothing.
#[derive(Default)]
pub(super) struct Followers<'a> {
    /// The last half-life that was met, and the share of the way that it leaves after this run.
    easing: (f32, f64),
    /// Those that take time wait here, so that their slow square roots and divisions overlap.
    moves: [Option<Move<'a>>; MOVES],
    len: usize,
}

#[derive(Clone, Copy)]
struct Move<'a> {
    ends: Ends<'a>,
    goal: DVec3,
    way: DVec3,
    /// The share of the way that is left after this run.
    left: f64,
}

impl<'a> Followers<'a> {
    #[inline(always)]
    pub fn add(&mut self, kernels: &mut Kernels<'_>, ends: Ends<'a>) {
        let (worlds, shift) = (&kernels.worlds, origin_shift(kernels, &ends));
        let [x, y, z, u, v, w, half_life, _] = ends.kernel.options;
        let anchor = if [u, v, w] == [0.0; 3] {
            worlds.position(ends.subject).as_dvec3()
        } else {
            in_doubles(worlds.world(ends.subject)).transform_point3(Vec3::new(u, v, w).as_dvec3())
        };
        let goal = anchor + shift + Vec3::new(x, y, z).as_dvec3();
        let old = worlds.transforms.translation(ends.node);
        if !(ends.kernel.takes_time && old.is_finite()) {
            return move_to(kernels, &ends, goal, false);
        }
        let at = match ends.kernel.memory.load(Relaxed) {
            0 => old.as_dvec3(),
            bits => Remainder(bits).add_to(old),
        };
        let way = goal - parent_world(kernels, &ends).map_or(at, |it| it.transform_point3(at));
        if half_life != self.easing.0 {
            let halvings = kernels.seconds / f64::from(half_life);
            self.easing = (half_life, if half_life > 0.0 { libm::exp2(-halvings) } else { 0.0 });
        }
        self.moves[self.len % MOVES] = Some(Move { ends, goal, way, left: self.easing.1 });
        self.len += 1;
        if self.len == MOVES {
            self.finish(kernels);
        }
    }

    /// Runs those that are waiting.
    #[inline(never)]
    pub fn finish(&mut self, kernels: &mut Kernels<'_>) {
        let moves = &mut self.moves[..core::mem::take(&mut self.len)];
        for Move { ends, way, left, .. } in moves.iter_mut().flatten() {
            let [.., max_speed] = ends.kernel.options;
            if max_speed < f32::INFINITY {
                let reach = f64::from(max_speed) * kernels.seconds;
                *left = left.max(1.0 - reach / length(*way).max(reach).max(f64::MIN_POSITIVE));
            }
        }
        for &Move { ends, goal, way, left } in moves.iter().flatten().filter(|it| it.left != 1.0) {
            move_to(kernels, &ends, goal - way * left, true);
        }
    }
}

#[inline(always)]
fn parent_world(kernels: &Kernels<'_>, ends: &Ends<'_>) -> Option<DAffine3> {
    let parent = kernels.worlds.transforms.parent(ends.node)?;
    Some(in_doubles(kernels.worlds.world(parent)))
}

/// It is not finite if the space has collapsed.
#[inline(always)]
fn into_space(DAffine3 { matrix3, translation }: DAffine3, point: DVec3) -> DVec3 {
    let (DMat3 { x_axis: x, y_axis: y, z_axis: z }, way) = (matrix3, point - translation);
    let determinant = x.dot(y.cross(z));
    let determinant = if has_volume(matrix3, determinant) { determinant } else { 0.0 };
    DVec3::new(y.cross(z).dot(way), z.cross(x).dot(way), x.cross(y).dot(way)) / determinant
}

#[inline(always)]
fn move_to(kernels: &mut Kernels<'_>, ends: &Ends<'_>, goal: DVec3, takes_time: bool) {
    let exact = match parent_world(kernels, ends) {
        Some(parent) => into_space(parent, goal),
        None => goal,
    };
    let (old, new) = (kernels.worlds.transforms.translation(ends.node), exact.as_vec3());
    let (old_lanes, new_lanes) = (Vec3A::from(old), Vec3A::from(new));
    if !new_lanes.is_finite() {
        return;
    }
    if takes_time {
        let is_slow =
            (new_lanes - old_lanes).abs().max_element() < new_lanes.abs().max_element() * 1e-4;
        let bits =
            if is_slow && exact != new.as_dvec3() { Remainder::new(exact, new).0 } else { 0 };
        if bits != ends.kernel.memory.load(Relaxed) {
            ends.kernel.memory.store(bits, Relaxed);
        }
    }
    if new != old {
        kernels.write(ends, Fields::TRANSLATION, &Local::from(Transform::from_translation(new)));
    }
    kernels.check_precision(ends, origin_shift(kernels, ends), exact);
}
