//! Turning what C passes into safe Rust, once for every export.

mod array;
mod context;
mod descriptor;
mod failure;
mod links;
mod object;
mod scene;
mod thread;

pub(crate) use array::{Array, Out, bytes_of, put, put_list, put_numbers, put_text};
pub(crate) use context::ContextPointer;
pub(crate) use descriptor::{Descriptor, UserData, read_descriptor, write_descriptor};
pub(crate) use failure::{ErrorSlot, Failure, guard};
pub(crate) use links::Links;
pub(crate) use object::{Gate, Object, create, destroy};
pub(crate) use scene::{Lent, SceneKind, with_borrowed, with_scene};
pub(crate) use thread::apart;
