//! The programs are in `src/bin`. This library only makes the docs' Rust samples run as tests.
#![cfg(doctest)]

#[doc = include_str!("../../../README.md")]
struct Readme;

#[doc = include_str!("../../../docs/choosing.md")]
struct Choosing;

#[doc = include_str!("../../../docs/frames.md")]
struct Frames;

#[doc = include_str!("../../../docs/scenes.md")]
struct Scenes;

#[doc = include_str!("../../../docs/gltf.md")]
struct Gltf;

#[doc = include_str!("../../../docs/grid.md")]
struct Grid;

#[doc = include_str!("../../../docs/parts.md")]
struct Parts;

#[doc = include_str!("../../../docs/drawing.md")]
struct Drawing;

#[doc = include_str!("../../../docs/debugging.md")]
struct Debugging;

#[doc = include_str!("../../../docs/database.md")]
struct Database;

#[doc = include_str!("../../../docs/tutorial.md")]
struct Tutorial;

#[doc = include_str!("../../../docs/scheduling.md")]
struct Scheduling;

#[doc = include_str!("../../../docs/rollback.md")]
struct Rollback;

#[doc = include_str!("../../../docs/streaming.md")]
struct Streaming;
