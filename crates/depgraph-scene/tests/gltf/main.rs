//! The glTF importer, on files that each test makes.
#![cfg(feature = "gltf")]

mod accessors;
mod buffers;
mod channels;
mod containers;
mod fixture;
mod hierarchy;
mod interpolation;
mod meshopt;
