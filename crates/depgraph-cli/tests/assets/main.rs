//! The asset commands, through the real binary.

mod bake;
mod checking;
mod corpus;
mod files;
mod packing;
mod project;
mod querying;
#[cfg(unix)]
mod releases;
#[cfg(unix)]
mod walkthrough;
