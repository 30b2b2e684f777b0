//! A frame on 2 workers over the same on 1, with no cost hints. Above 1.1, threads lose too much.
//!
//! In the `rested` rows a pause comes before each frame, so that the other worker is asleep, as
//! it is when a game's frame starts.

use std::{hint::black_box, thread, time::Duration};

use depgraph_core::Pool;

use crate::measure::{ratio, time};
use crate::{Result, Row, graph};

pub const SIZES: [usize; 4] = [100, 1_000, 10_000, 100_000];

const UNIT: &str = "times 1 worker";
const REST: Duration = Duration::from_millis(1);

/// Each is named by the rounds of mixing that a node does, which take about a nanosecond each.
pub const ROWS: &[Row] = &[
    ("threads/0", UNIT, |size| compare(size, 0, Duration::ZERO)),
    ("threads/50", UNIT, |size| compare(size, 50, Duration::ZERO)),
    ("threads/500", UNIT, |size| compare(size, 500, Duration::ZERO)),
    ("threads/rested/0", UNIT, |size| compare(size, 0, REST)),
    ("threads/rested/50", UNIT, |size| compare(size, 50, REST)),
    ("threads/rested/500", UNIT, |size| compare(size, 500, REST)),
];

fn compare(size: usize, rounds: u32, rest: Duration) -> Result<f64> {
    ratio(sampler(size, rounds, rest, 2)?, sampler(size, rounds, rest, 1)?)
}

/// A sample is the sum of several frames, so that those in which the nodes are timed count too.
fn sampler(
    size: usize,
    rounds: u32,
    rest: Duration,
    workers: usize,
) -> Result<impl FnMut() -> Result<f64>> {
    let (mut graph, _) = graph::layers(size, |node| {
        let mut value = 1_u64;
        let mix = |value: u64, _| (value ^ value >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Ok(node.add(move |_| value = black_box((0..rounds).fold(value, mix)))?)
    })?;
    graph.set_job_system(Pool::new(workers)?)?;
    let frames = if rest.is_zero() { (100_000 / size).max(8) } else { 8 };
    Ok(move || {
        graph.run()?;
        let frame = |_| {
            if !rest.is_zero() {
                thread::sleep(rest);
            }
            time(|| Ok(graph.run()?))
        };
        (0..frames).map(frame).sum()
    })
}
