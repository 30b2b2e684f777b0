//! From glTF animations to clips: which channels move a node, and with which keys.

use alloc::{collections::BTreeMap, string::String, vec::Vec};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::accessor::Accessors;
use super::clip::{Channel, Clip, Track};
use super::curve::Interpolation;
use super::document::{Document, List};
use super::error::{Error, Place, refuse};
use super::json::{self, Whole};
use super::keys::{Curves, Times};

#[derive(Default, Deserialize)]
#[serde(expecting = "an animation object", bound(deserialize = "'de: 'a"))]
struct Animation<'a> {
    name: Option<&'a RawValue>,
    channels: Option<&'a RawValue>,
    samplers: Option<&'a RawValue>,
}

/// Its fields stay unparsed until the path shows that the channel matters.
#[derive(Default, Deserialize)]
#[serde(expecting = "a channel object", bound(deserialize = "'de: 'a"))]
struct Binding<'a> {
    sampler: Option<&'a RawValue>,
    target: Option<Target<'a>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a target object", bound(deserialize = "'de: 'a"))]
struct Target<'a> {
    node: Option<&'a RawValue>,
    path: Option<String>,
    extensions: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object of extensions")]
struct TargetExtensions {
    #[serde(rename = "KHR_animation_pointer")]
    pointer: Option<Pointer>,
}

#[derive(Deserialize)]
#[serde(expecting = "a KHR_animation_pointer object")]
struct Pointer {
    pointer: String,
}

#[derive(Deserialize)]
#[serde(expecting = "a sampler object")]
struct Sampler {
    input: Whole,
    output: Whole,
    interpolation: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Translation,
    Rotation,
    Scale,
}

pub(super) fn import<'a>(
    document: &'a Document<'a>,
    accessors: Accessors<'a>,
) -> Result<Vec<Clip>, Error> {
    let (times, vectors, rotations, declared_ends) = Default::default();
    let mut importer = Importer { document, accessors, times, vectors, rotations, declared_ends };
    (0..document.animations.len()).map(|index| importer.clip(index)).collect()
}

struct Importer<'a> {
    document: &'a Document<'a>,
    accessors: Accessors<'a>,
    times: Times,
    vectors: Curves<3>,
    rotations: Curves<4>,
    /// By input accessor, for morph weights.
    declared_ends: BTreeMap<usize, Option<f32>>,
}

/// An animation's samplers, parsed once. A broken one is an error only for a channel that matters.
struct Samplers<'a> {
    list: List<'a>,
    parsed: BTreeMap<usize, Option<Sampler>>,
}

impl<'a> Importer<'a> {
    fn clip(&mut self, index: usize) -> Result<Clip, Error> {
        let document = self.document;
        let animation: Animation = document.animations.get_or_default(index)?;
        let place = format_args!("animation {index}");
        let bindings = document.list("channel", animation.channels).at(place)?;
        let list = document.list("sampler", animation.samplers).at(place)?;
        let mut samplers = Samplers { list, parsed: BTreeMap::new() };

        // By target, so that the last of two for one target wins, and nodes are written in order.
        let mut channels = BTreeMap::new();
        let mut duration = 0.0;
        for number in 0..bindings.len() {
            let binding: Binding = bindings.get_or_default(number).at(place)?;
            let channel = self.channel(&binding, &mut samplers);
            let end = match channel.at(format_args!("{place} channel {number}"))? {
                Some((part, channel)) => {
                    let end = channel.times.last().copied();
                    channels.insert((channel.node, part), channel);
                    end
                }
                None => self.end_of_weights(&binding, &mut samplers),
            };
            duration = end.filter(|&end| end > duration).unwrap_or(duration);
        }
        Ok(Clip::new(json::name(animation.name), duration, channels.into_values()))
    }

    /// `None` if it moves no node, or has no keys.
    fn channel(
        &mut self,
        binding: &Binding<'a>,
        samplers: &mut Samplers<'a>,
    ) -> Result<Option<(Part, Channel)>, Error> {
        let Some((node, part)) = self.target(binding)? else { return Ok(None) };
        self.document.nodes.check(node)?;
        let Some(sampler) = binding.sampler else { refuse!("it names no sampler") };
        let Whole(index) = self.document.value(sampler).at("sampler")?;
        let sampler = samplers.get(index)?;
        let interpolation = match sampler.interpolation.as_deref() {
            Some("STEP") => Interpolation::Step,
            Some("LINEAR") | None => Interpolation::Linear,
            Some("CUBICSPLINE") => Interpolation::Cubic,
            Some(other) => {
                refuse!(
                    "sampler {index}: interpolation {other:?} is not STEP, LINEAR or CUBICSPLINE"
                )
            }
        };

        let Self { accessors, times, vectors, rotations, .. } = self;
        let times = times.get(accessors, sampler.input.0)?;
        let (output, keys) = (sampler.output.0, times.len());
        let track = match part {
            Part::Translation => {
                Track::Translation(vectors.get(accessors, output, interpolation, keys)?)
            }
            Part::Rotation => {
                Track::Rotation(rotations.get(accessors, output, interpolation, keys)?)
            }
            Part::Scale => Track::Scale(vectors.get(accessors, output, interpolation, keys)?),
        };
        Ok((keys > 0).then_some((part, Channel { node, times, track })))
    }

    fn target(&self, binding: &Binding<'a>) -> Result<Option<(usize, Part)>, Error> {
        let Some(target) = &binding.target else { return Ok(None) };
        match (target.path.as_deref().and_then(Part::new), target.node) {
            (Some(part), Some(node)) => {
                let Whole(node) = self.document.value(node).at("node")?;
                Ok(Some((node, part)))
            }
            (None, Some(_)) if target.extensions.is_none() => {
                refuse_misspelling(target.path.as_deref().unwrap_or_default()).map(|()| None)
            }
            _ => Ok(target.extensions.and_then(pointer_target)),
        }
    }

    /// Morph weights are not imported, but a loop must wait for them to finish.
    fn end_of_weights(
        &mut self,
        binding: &Binding<'a>,
        samplers: &mut Samplers<'a>,
    ) -> Option<f32> {
        let target = binding.target.as_ref()?;
        let is_pointed = target
            .extensions
            .and_then(pointer)
            .is_some_and(|it| it.split('/').nth(3) == Some("weights"));
        (is_pointed || target.node.is_some() && target.path.as_deref() == Some("weights"))
            .then_some(())?;
        let Whole(sampler) = serde_json::from_str(binding.sampler?.get()).ok()?;
        let input = samplers.try_get(sampler)?.input.0;
        *self.declared_ends.entry(input).or_insert_with(|| self.accessors.declared_max(input))
    }
}

impl Samplers<'_> {
    fn try_get(&mut self, index: usize) -> Option<&Sampler> {
        self.parsed.entry(index).or_insert_with(|| self.list.try_get(index)).as_ref()
    }

    fn get(&mut self, index: usize) -> Result<&Sampler, Error> {
        Ok(match self.parsed.entry(index).or_default() {
            Some(sampler) => sampler,
            unparsed => unparsed.insert(self.list.get(index)?),
        })
    }
}

/// Extensions may add paths, but to ignore a near miss would freeze the node without a word.
fn refuse_misspelling(path: &str) -> Result<(), Error> {
    let word = path.trim_matches(|c: char| !c.is_alphanumeric()).to_ascii_lowercase();
    if word.is_empty() || !word.is_ascii() || Part::new(&word).is_some() {
        refuse!("path {path:?} is not \"translation\", \"rotation\", \"scale\" or \"weights\"");
    }
    Ok(())
}

fn pointer(extensions: &RawValue) -> Option<String> {
    Some(serde_json::from_str::<TargetExtensions>(extensions.get()).ok()?.pointer?.pointer)
}

/// The target of a `KHR_animation_pointer` such as `/nodes/3/rotation`.
fn pointer_target(extensions: &RawValue) -> Option<(usize, Part)> {
    let pointer = pointer(extensions)?;
    let (node, part) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
    Some((node.parse().ok()?, Part::new(part)?))
}

impl Part {
    fn new(path: &str) -> Option<Self> {
        match path {
            "translation" => Some(Self::Translation),
            "rotation" => Some(Self::Rotation),
            "scale" => Some(Self::Scale),
            _ => None,
        }
    }
}
