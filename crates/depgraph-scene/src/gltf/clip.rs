//! An imported animation, laid out for sampling.

use alloc::{collections::BTreeMap, string::String, sync::Arc, vec::Vec};

use glam::{Quat, Vec3};

use super::curve::{Curve, Moment};
use crate::math::Transform;

/// One glTF animation: a pure function from time to parts of nodes' local transforms.
///
/// Sampling keeps no state, allocates nothing, and gives the same bits on every target.
#[derive(Clone, Debug)]
pub struct Clip {
    name: Option<String>,
    duration: f32,
    constants: Vec<(usize, Sample)>,
    timelines: Vec<Timeline>,
}

/// The value of one part of a node's local transform.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Sample {
    /// The new [`Transform::translation`].
    Translation(Vec3),
    /// The new [`Transform::rotation`].
    Rotation(Quat),
    /// The new [`Transform::scale`].
    Scale(Vec3),
}

/// The channels with the same key times, which share one search.
#[derive(Clone, Debug)]
struct Timeline {
    times: Arc<[f32]>,
    tracks: Vec<(usize, Track)>,
}

/// A curve, and the part that it drives.
#[derive(Clone, Debug)]
pub(super) enum Track {
    Translation(Curve<3>),
    Rotation(Curve<4>),
    Scale(Curve<3>),
}

/// A node's track, with a time for each of its keys, and at least one.
pub(super) struct Channel {
    pub node: usize,
    pub times: Arc<[f32]>,
    pub track: Track,
}

impl Clip {
    /// Channels share a search if they share the allocation of their times.
    pub(super) fn new(
        name: Option<String>,
        duration: f32,
        channels: impl IntoIterator<Item = Channel>,
    ) -> Self {
        let (mut constants, mut timelines) = (Vec::new(), Vec::new());
        let mut timeline_of = BTreeMap::new();
        for Channel { node, times, track } in channels {
            if track.is_constant() {
                constants.push((node, track.sample(Moment::At(0))));
                continue;
            }
            let index = *timeline_of.entry(times.as_ptr()).or_insert_with(|| {
                timelines.push(Timeline { times, tracks: Vec::new() });
                timelines.len() - 1
            });
            timelines[index].tracks.push((node, track));
        }
        Self { name, duration, constants, timelines }
    }

    /// Its name in the file. Names need not be unique.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The time of its last key in seconds, morph weights included. It may be zero.
    pub fn duration(&self) -> f32 {
        self.duration
    }

    /// Overwrites the parts of `locals` that this clip targets, and leaves the rest.
    ///
    /// `locals` goes by glTF node index; start from the template's. A target past its end is
    /// ignored. `time` is clamped to the clip, and NaN means the start.
    pub fn sample(&self, time: f32, locals: &mut [Transform]) {
        self.sample_each(time, |node, sample| {
            let Some(local) = locals.get_mut(node) else { return };
            match sample {
                Sample::Translation(translation) => local.translation = translation,
                Sample::Rotation(rotation) => local.rotation = rotation,
                Sample::Scale(scale) => local.scale = scale,
            }
        });
    }

    /// Calls `visit` once for each part that this clip targets, with the glTF node index.
    ///
    /// The order is the same at every time. `time` is clamped to the clip, and NaN means the start.
    #[inline]
    pub fn sample_each(&self, time: f32, mut visit: impl FnMut(usize, Sample)) {
        let time = if time > 0.0 { time.min(self.duration) } else { 0.0 };
        for &(node, sample) in &self.constants {
            visit(node, sample);
        }
        for Timeline { times, tracks } in &self.timelines {
            let moment = Moment::find(times, time);
            for (node, track) in tracks {
                visit(*node, track.sample(moment));
            }
        }
    }
}

impl Track {
    fn is_constant(&self) -> bool {
        matches!(
            self,
            Self::Translation(Curve::Constant(_))
                | Self::Rotation(Curve::Constant(_))
                | Self::Scale(Curve::Constant(_))
        )
    }

    #[inline]
    fn sample(&self, moment: Moment) -> Sample {
        match self {
            Self::Translation(curve) => Sample::Translation(curve.value(moment).into()),
            Self::Rotation(curve) => Sample::Rotation(Quat::from_array(curve.value(moment))),
            Self::Scale(curve) => Sample::Scale(curve.value(moment).into()),
        }
    }
}
