//! Random programs, run on a naive interpreter of the frame rules and on real graphs.
//!
//! `DEPGRAPH_CASES` sets how many programs there are, and `DEPGRAPH_SEED` the first one's seed.
//! With only a seed, just that program runs. `DEPGRAPH_NO_SHRINK` spares shrinking a failure.
#![cfg(not(loom))]
#![cfg(feature = "std")]

/// Returns a fault instead of panicking, so that the program can be shrunk.
macro_rules! ensure {
    ($holds:expr, $($fault:tt)+) => {
        if !$holds {
            return Err(format!($($fault)+));
        }
    };
}

macro_rules! same {
    ($what:expr, $found:expr, $expected:expr) => {{
        let (found, expected) = (&$found, &$expected);
        ensure!(found == expected, "{}: found {found:?}, expected {expected:?}", $what);
    }};
}

mod actor;
mod churn;
mod coverage;
mod edits;
mod frames;
mod generator;
mod interpreter;
mod listing;
mod lockstep;
mod program;
mod random;
mod regressions;
mod scene;
mod subject;
mod systems;
mod world;

fn seeds(default_cases: u64) -> std::ops::Range<u64> {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let (first, cases) = (number("DEPGRAPH_SEED"), number("DEPGRAPH_CASES"));
    let start = first.unwrap_or(0);
    start..start + cases.unwrap_or(if first.is_some() { 1 } else { default_cases })
}
