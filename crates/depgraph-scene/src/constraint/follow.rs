//! Keeping a node at, or bringing it to, a place beside another.

use depgraph_core::{Attached, Error, Node, NodeBuilder};
use glam::Vec3;

use super::{Ends, Run, require};
use crate::graph::SceneParts;
use crate::math::length;
use crate::scene::Scene;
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
    ends: Ends,
    offset: Vec3,
    local_offset: Vec3,
    half_life: f32,
    max_speed: f32,
}

impl Follow {
    /// Puts `node` exactly where `subject` is.
    pub fn new(node: SceneNode, subject: SceneNode) -> Self {
        let (ends, offset, local_offset) = (Ends::new(node, subject), Vec3::ZERO, Vec3::ZERO);
        Self { ends, offset, local_offset, half_life: 0.0, max_speed: f32::INFINITY }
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

    /// Limits the move, in units a second, as for a homing rocket.
    pub fn max_speed(self, max_speed: f32) -> Self {
        Self { max_speed, ..self }
    }

    /// Its priority among the writers of the node's translation.
    pub fn priority(self, priority: i32) -> Self {
        Self { ends: Ends { priority, ..self.ends }, ..self }
    }

    /// Adds it as the node that `builder` describes. It runs on change, unless it takes time.
    #[allow(clippy::should_implement_trait)]
    pub fn add(self, builder: NodeBuilder<'_>, scene: Attached<Scene>) -> Result<Node, Error> {
        let Self { ends, offset, local_offset, half_life, max_speed } = self;
        require(offset.is_finite(), "an offset is finite", offset)?;
        require(local_offset.is_finite(), "an offset is finite", local_offset)?;
        require(
            half_life.is_finite() && half_life >= 0.0,
            "a half-life is finite and at least 0",
            half_life,
        )?;
        require(max_speed > 0.0, "a top speed is above 0", max_speed)?;
        let turns = local_offset != Vec3::ZERO;
        let subject = if turns { scene.world(ends.subject) } else { scene.position(ends.subject) };
        let builder = if self.takes_time() { builder } else { builder.on_change() };
        let builder = builder
            .declare(scene.translation(ends.node).write_at(ends.priority))
            .declare(subject.subject());
        ends.add(builder, scene, move |run| self.apply(run))
    }

    fn takes_time(&self) -> bool {
        self.half_life > 0.0 || self.max_speed.is_finite()
    }

    fn apply(&self, run: &Run<'_>) -> Result<bool, Error> {
        let Run { parts, node, subject, seconds } = run;
        let anchor = if self.local_offset == Vec3::ZERO {
            parts.position(*subject)?.as_dvec3()
        } else {
            parts.world(*subject)?.as_daffine3().transform_point3(self.local_offset.as_dvec3())
        };
        let mut goal = anchor + run.origin_shift()? + self.offset.as_dvec3();
        let (parent, old) = (parts.parent_world(*node)?.as_daffine3(), parts.translation(*node)?);
        if self.takes_time() && old.is_finite() {
            let way = goal - parent.transform_point3(old.as_dvec3());
            let eased = match f64::from(self.half_life) {
                0.0 => 0.0,
                half_life => libm::exp2(-seconds / half_life),
            };
            // `max` skips the NaN of no limit in no time, or of no way to go.
            goal -= way * eased.max(1.0 - f64::from(self.max_speed) * seconds / length(way));
        }
        let new = parent.inverse().transform_point3(goal).as_vec3();
        let moves = new.is_finite() && new != old;
        if moves {
            parts.set_translation(*node, new)?;
        }
        Ok(moves)
    }
}
