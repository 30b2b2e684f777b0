//! Turning what C passes into safe Rust, once for every export.

mod allocator;
mod array;
mod context;
mod descriptor;
mod failure;
mod object;
mod string;
mod thread;
mod worker;

#[cfg(any(feature = "assets", feature = "gltf"))]
pub(crate) use array::bytes_of;
pub(crate) use array::{Array, Out, put, put_list, put_numbers, put_text};
pub(crate) use context::ContextPointer;
pub(crate) use descriptor::{Descriptor, UserData, read_descriptor, write_descriptor};
pub(crate) use failure::{ErrorSlot, Failure, guard};
pub(crate) use object::{Object, create, destroy};
pub(crate) use string::dg_string;
pub(crate) use thread::apart;
pub(crate) use worker::{LentObjects, Workers};
