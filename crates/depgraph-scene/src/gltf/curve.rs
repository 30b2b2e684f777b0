//! Interpolation between keys, with the same bits on every target: scalar arithmetic and `libm`.
//!
//! Where glTF leaves room, as for rotations that are not of unit length, this does as three.js.

use alloc::{sync::Arc, vec::Vec};
use core::array;

/// From this cosine up, slerp is ill-conditioned and a normalized line is as good.
const NEARLY_PARALLEL: f64 = 0.9995;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Interpolation {
    Step,
    Linear,
    Cubic,
}

/// Where a time falls among keys.
#[derive(Clone, Copy)]
pub(super) enum Moment {
    /// Before the first key, or from the last on.
    At(usize),
    /// This `fraction` of the `seconds` from `key` to the next.
    Between { key: usize, fraction: f32, seconds: f32 },
}

impl Moment {
    /// `times` ascend and are not empty. Of keys with one time, the last counts from then on.
    #[inline]
    pub fn find(times: &[f32], time: f32) -> Self {
        match times.partition_point(|&key| key <= time) {
            0 => Self::At(0),
            next if next == times.len() => Self::At(next - 1),
            next => {
                let (key, seconds) = (next - 1, times[next] - times[next - 1]);
                Self::Between { key, fraction: (time - times[key]) / seconds, seconds }
            }
        }
    }
}

/// The keys of a vector (`N` is 3) or a rotation (4). Clones share them.
#[derive(Clone, Debug)]
pub(super) enum Curve<const N: usize> {
    Constant([f32; N]),
    Step(Arc<[[f32; N]]>),
    Linear(Arc<[[f32; N]]>),
    /// Each key with the turn to the next.
    Spherical(Arc<[([f32; N], SlerpSegment)]>),
    /// Each key is an in-tangent, a value and an out-tangent.
    Cubic(Arc<[[[f32; N]; 3]]>),
}

/// What slerp needs to know of two rotations, whatever the time.
#[derive(Clone, Copy, Debug)]
pub(super) struct SlerpSegment {
    /// -1 where the short way leads to the next key's negation, and 0 where the keys are equal.
    sign: f32,
    /// 0 where they are nearly parallel.
    angle: f32,
    inverse_sine: f32,
}

impl<const N: usize> Curve<N> {
    const IS_ROTATION: bool = N == 4;

    /// `values` are an output accessor's elements.
    pub fn new(interpolation: Interpolation, values: Vec<[f32; N]>) -> Self {
        let constant = values.first().filter(|first| values.iter().all(|value| value == *first));
        match (interpolation, constant) {
            (Interpolation::Cubic, _) => Self::cubic(values.as_chunks().0),
            (_, Some(&value)) => Self::Constant(value),
            (Interpolation::Step, _) => Self::Step(values.into()),
            (Interpolation::Linear, _) if Self::IS_ROTATION => {
                let next = values.iter().skip(1).chain(values.last());
                Self::Spherical(
                    values.iter().zip(next).map(|(a, b)| (*a, SlerpSegment::new(a, b))).collect(),
                )
            }
            (Interpolation::Linear, _) => Self::Linear(values.into()),
        }
    }

    fn cubic(keys: &[[[f32; N]; 3]]) -> Self {
        let flat = |value| keys.iter().all(|key| *key == [[0.0; N], value, [0.0; N]]);
        match keys {
            [[_, value, _]] => Self::Constant(*value),
            // A rotation is normalized between keys, so equal keys need not make it constant.
            [[_, value, _], ..] if !Self::IS_ROTATION && flat(*value) => Self::Constant(*value),
            _ => Self::Cubic(keys.into()),
        }
    }

    /// `moment` must come from as many times as this has keys.
    #[inline]
    pub fn value(&self, moment: Moment) -> [f32; N] {
        use Moment::{At, Between};
        match (self, moment) {
            (Self::Constant(value), _) => *value,
            (Self::Step(keys), At(key) | Between { key, .. }) => keys[key],
            (Self::Linear(keys), At(key)) => keys[key],
            (Self::Linear(keys), Between { key, fraction, .. }) => {
                let (a, b) = (keys[key], keys[key + 1]);
                array::from_fn(|i| a[i] + (b[i] - a[i]) * fraction)
            }
            (Self::Spherical(keys), At(key)) => keys[key].0,
            (Self::Spherical(keys), Between { key, fraction, .. }) => {
                keys[key].1.slerp(keys[key].0, keys[key + 1].0, fraction)
            }
            (Self::Cubic(keys), At(key)) => keys[key][1],
            (Self::Cubic(keys), Between { key, fraction, seconds }) => {
                let value = hermite(&keys[key], &keys[key + 1], fraction, seconds);
                if Self::IS_ROTATION { normalize(value) } else { value }
            }
        }
    }
}

impl SlerpSegment {
    fn new<const N: usize>(a: &[f32; N], b: &[f32; N]) -> Self {
        let cosine: f64 = a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum();
        let sign = match cosine < 0.0 {
            _ if a == b => 0.0,
            true => -1.0,
            false => 1.0,
        };
        if cosine.abs() >= NEARLY_PARALLEL {
            return Self { sign, angle: 0.0, inverse_sine: 0.0 };
        }
        let angle = libm::acos(cosine.abs());
        Self { sign, angle: angle as f32, inverse_sine: (1.0 / libm::sin(angle)) as f32 }
    }

    #[inline]
    fn slerp<const N: usize>(self, a: [f32; N], b: [f32; N], fraction: f32) -> [f32; N] {
        let mix =
            |of_a: f32, of_b: f32| array::from_fn(|i| a[i] * of_a + b[i] * (of_b * self.sign));
        let weight = |share: f32| libm::sinf(share * self.angle) * self.inverse_sine;
        if self.sign == 0.0 {
            a
        } else if self.angle == 0.0 {
            normalize(mix(1.0 - fraction, fraction))
        } else {
            mix(weight(1.0 - fraction), weight(fraction))
        }
    }
}

/// Tangents are per second, so they scale with the time between the keys.
#[inline]
fn hermite<const N: usize>(
    [_, a, leaving]: &[[f32; N]; 3],
    [arriving, b, _]: &[[f32; N]; 3],
    fraction: f32,
    seconds: f32,
) -> [f32; N] {
    let (t, rest) = (fraction, 1.0 - fraction);
    let of_b = t * t * (3.0 - 2.0 * t);
    let (of_leaving, of_arriving) = (t * rest * rest * seconds, -t * t * rest * seconds);
    array::from_fn(|i| {
        a[i] + (b[i] - a[i]) * of_b + leaving[i] * of_leaving + arriving[i] * of_arriving
    })
}

/// A spline from a rotation to its negation passes through zero, which becomes no rotation.
#[inline]
fn normalize<const N: usize>(rotation: [f32; N]) -> [f32; N] {
    let inverse = 1.0 / libm::sqrtf(rotation.iter().map(|c| c * c).sum());
    if inverse.is_finite() {
        rotation.map(|c| c * inverse)
    } else {
        array::from_fn(|i| if i == 3 { 1.0 } else { 0.0 })
    }
}
