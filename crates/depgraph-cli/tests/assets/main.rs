//! The asset commands, through the real binary.

mod bake;
mod checking;
mod corpus;
mod files;
mod packing;
mod project;
mod querying;
#[cfg(target_os = "linux")]
mod releases;
#[cfg(unix)]
mod walkthrough;
