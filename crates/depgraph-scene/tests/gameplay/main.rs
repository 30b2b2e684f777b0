//! Random gameplay inside nodes, against the same calls made in program order on a naive scene.
//! Each frame compares what a renderer would draw.
//!
//! `DEPGRAPH_CASES` sets how many games there are, and `DEPGRAPH_SEED` the first one's seed.
//! With only a seed, just that game runs, and prints its calls.

#[path = "../fixture/mod.rs"]
mod fixture;
mod naive;
mod real;
mod script;

use std::collections::BTreeSet;
use std::time::Duration;

use fixture::Random;
use script::{Director, PERIOD};

const FRAMES: usize = 24;

/// A rate of 0 gives frames of random lengths.
fn play(seed: u64, rate: u32, workers: usize, is_verbose: bool) -> BTreeSet<String> {
    let (mut director, mut clock) = (Director::new(seed), Random(!seed));
    let mut game = real::Game::new(&director, workers);
    for frame in 0..FRAMES {
        let time = match rate {
            0 => PERIOD * clock.below(35) as u32 / 10,
            _ => Duration::from_secs(1) / rate,
        };
        let (runs, expected) = director.frame(time);
        if is_verbose {
            println!("frame {frame}: {runs:?}");
        }
        let drawn = game.frame(time, runs);
        assert!(drawn.keys().eq(expected.keys()), "frame {frame} draws {:?}", drawn.keys());
        for ((node, drawn), expected) in drawn.iter().zip(expected.values()) {
            let size = expected.to_cols_array().into_iter().map(f64::abs).fold(1.0, f64::max);
            assert!(
                drawn.as_daffine3().abs_diff_eq(*expected, 1e-3 * size),
                "frame {frame} draws {node} at {drawn}, not {expected}"
            );
        }
    }
    director.met
}

#[test]
fn random_programs_draw_what_program_order_would() {
    let (seeds, mut met) = (fixture::seeds(200), BTreeSet::new());
    for seed in seeds.clone() {
        for (turn, rate) in [20, 50, 144, 0].into_iter().enumerate() {
            for workers in [1, [2, 8][(seed as usize + turn) % 2]] {
                let game = || play(seed, rate, workers, seeds.end == seeds.start + 1);
                let Ok(calls) = std::panic::catch_unwind(game) else {
                    panic!("DEPGRAPH_SEED={seed} fails at {rate} Hz on {workers} workers");
                };
                met.extend(calls);
            }
        }
    }
    // Five kinds of node, in and out of the step, make each of eight calls.
    // Only users of parts quit, and late writers leave the three calls about followers to others.
    assert!(seeds.end - seeds.start < 200 || met.len() == 10 * 8 + 2 - 2 * 3, "{met:#?}");
}
