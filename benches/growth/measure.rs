//! Timing on a noisy machine, and reproducible randomness.

use std::time::{Duration, Instant};

use crate::Result;

const PATIENCE: Duration = Duration::from_millis(200);

/// In nanoseconds.
pub fn time(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_nanos() as f64)
}

/// The least of at least three samples, since noise only adds.
pub fn least(mut sample: impl FnMut() -> Result<f64>) -> Result<f64> {
    let (start, mut samples) = (Instant::now(), Vec::new());
    while samples.len() < 3 || start.elapsed() < PATIENCE {
        samples.push(sample()?);
    }
    Ok(samples.into_iter().fold(f64::MAX, f64::min))
}

/// The least time that `work` takes, for each of its `items`.
pub fn each(items: usize, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    Ok(least(|| time(&mut work))? / items as f64)
}

/// The median ratio of two samples that are taken in turn.
pub fn ratio(
    mut above: impl FnMut() -> Result<f64>,
    mut below: impl FnMut() -> Result<f64>,
) -> Result<f64> {
    let (start, mut ratios) = (Instant::now(), Vec::new());
    while ratios.len() < 5 || start.elapsed() < 2 * PATIENCE {
        ratios.push(above()? / below()?);
    }
    ratios.sort_by(f64::total_cmp);
    Ok(ratios[ratios.len() / 2])
}

#[derive(Default)]
pub struct Random(u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.below(last + 1)));
    }
}
