//! What the manual of 0.1 shows of the Rust API, held against today's crates.

pub mod names;

#[cfg(doctest)]
#[doc = include_str!("samples.md")]
struct Samples;
