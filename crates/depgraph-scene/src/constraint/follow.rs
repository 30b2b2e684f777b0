//! Keeping a node at, or bringing it to, a place beside another.

use core::sync::atomic::Ordering::Relaxed;

use depgraph_core::{Attached, Error, Node, NodeBuilder};
use glam::{DVec3, Vec3};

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

/// The last half-life that was met, and the share of the way that it leaves after this run.
#[derive(Default)]
pub(super) struct Easing(f32, f64);

impl Easing {
    /// The share of a way that is left after this run.
    #[inline(always)]
    fn share_left(&mut self, way: DVec3, [half_life, max_speed]: [f32; 2], seconds: f64) -> f64 {
        if half_life != self.0 {
            *self = Self(
                half_life,
                if half_life > 0.0 { libm::exp2(-seconds / f64::from(half_life)) } else { 0.0 },
            );
        }
        if max_speed == f32::INFINITY {
            return self.1;
        }
        let reach = f64::from(max_speed) * seconds;
        self.1.max(1.0 - reach / length(way).max(reach).max(f64::MIN_POSITIVE))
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

/// It works in double precision, so that origins and slow moves lose nothing.
#[inline(always)]
pub(super) fn run(kernels: &mut Kernels<'_>, ends: &Ends<'_>, easing: &mut Easing) {
    let (worlds, shift) = (&kernels.worlds, origin_shift(kernels, ends));
    let [x, y, z, u, v, w, half_life, max_speed] = ends.kernel.options;
    let anchor = if [u, v, w] == [0.0; 3] {
        worlds.position(ends.subject).as_dvec3()
    } else {
        in_doubles(worlds.world(ends.subject)).transform_point3(Vec3::new(u, v, w).as_dvec3())
    };
    let mut goal = anchor + shift + Vec3::new(x, y, z).as_dvec3();
    let parent = worlds.transforms.parent(ends.node).map(|parent| in_doubles(worlds.world(parent)));
    let (old, memory) = (worlds.transforms.translation(ends.node), &ends.kernel.memory);
    let takes_time = ends.kernel.takes_time && old.is_finite();
    if takes_time {
        let at = match memory.load(Relaxed) {
            0 => old.as_dvec3(),
            bits => Remainder(bits).add_to(old),
        };
        let way = goal - parent.map_or(at, |it| it.transform_point3(at));
        let left = easing.share_left(way, [half_life, max_speed], kernels.seconds);
        if left == 1.0 {
            return;
        }
        goal -= way * left;
    }
    let exact = parent.map_or(goal, |parent| {
        let ([x, y, z], way) =
            ([0, 1, 2].map(|axis| parent.matrix3.col(axis)), goal - parent.translation);
        let determinant = x.dot(y.cross(z));
        let determinant = if has_volume(parent.matrix3, determinant) { determinant } else { 0.0 };
        DVec3::new(y.cross(z).dot(way), z.cross(x).dot(way), x.cross(y).dot(way)) / determinant
    });
    let new = exact.as_vec3();
    if !new.is_finite() {
        return;
    }
    if takes_time {
        let is_slow = (new - old).abs().max_element() < new.abs().max_element() * 1e-4;
        let bits =
            if is_slow && exact != new.as_dvec3() { Remainder::new(exact, new).0 } else { 0 };
        if bits != memory.load(Relaxed) {
            memory.store(bits, Relaxed);
        }
    }
    if new != old {
        kernels.write(ends, Fields::TRANSLATION, &Local::from(Transform::from_translation(new)));
    }
    kernels.check_precision(ends, shift, exact);
}
