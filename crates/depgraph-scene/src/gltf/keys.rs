//! Key times and curves, each decoded once however many samplers share it.

use alloc::collections::{BTreeMap, btree_map::Entry};
use alloc::{sync::Arc, vec::Vec};

use super::accessor::Accessors;
use super::curve::{Curve, Interpolation};
use super::error::{Error, refuse};

/// Key times by input accessor.
#[derive(Default)]
pub(super) struct Times {
    by_accessor: BTreeMap<usize, Arc<[f32]>>,
    /// Many exporters write a copy for each channel. Equal times become one allocation.
    by_bits: BTreeMap<Vec<u32>, Arc<[f32]>>,
}

/// Curves by output accessor, with the number of its elements.
#[derive(Default)]
pub(super) struct Curves<const N: usize>(BTreeMap<(usize, Interpolation), (Curve<N>, usize)>);

impl Times {
    pub fn get(&mut self, accessors: &mut Accessors, input: usize) -> Result<Arc<[f32]>, Error> {
        if let Some(times) = self.by_accessor.get(&input) {
            return Ok(times.clone());
        }
        let times = accessors.read::<1>(input)?.into_flattened();
        if let Some(key) = times.windows(2).position(|pair| pair[0] > pair[1]) {
            let (from, to) = (times[key], times[key + 1]);
            refuse!("accessor {input}: key times go back from {from} to {to} after key {key}");
        }
        let bits = times.iter().map(|time| time.to_bits()).collect();
        let times = self.by_bits.entry(bits).or_insert_with(|| times.into());
        self.by_accessor.insert(input, times.clone());
        Ok(times.clone())
    }
}

impl<const N: usize> Curves<N> {
    /// The curve in accessor `output`, which must have `keys` keys.
    pub fn get(
        &mut self,
        accessors: &mut Accessors,
        output: usize,
        interpolation: Interpolation,
        keys: usize,
    ) -> Result<Curve<N>, Error> {
        let (curve, len) = match self.0.entry((output, interpolation)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let values = accessors.read(output)?;
                let len = values.len();
                entry.insert((Curve::new(interpolation, values), len))
            }
        };
        let needed = if interpolation == Interpolation::Cubic { 3 * keys } else { keys };
        if *len != needed {
            refuse!("accessor {output}: it has {len} elements, but {keys} keys need {needed}");
        }
        Ok(curve.clone())
    }
}
