//! The loader.

mod cases;
mod engine;
mod model;
