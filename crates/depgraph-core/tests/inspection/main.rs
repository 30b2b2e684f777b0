//! The audit, the shuffle, the history and the profiler, through the public API.

mod audit;
#[allow(dead_code)]
#[path = "../frame/fixture.rs"]
mod fixture;
mod history;
mod program;
mod property;
#[allow(dead_code)]
#[path = "../model/random.rs"]
mod random;
mod shuffle;
mod why;
