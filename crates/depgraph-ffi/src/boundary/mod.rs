//! Turning what C passes into safe Rust, once for every export.

mod allocator;
mod array;
mod context;
mod descriptor;
mod failure;
mod object;
mod release;
mod sanitizer;
mod string;
mod thread;
mod worker;

pub(crate) use array::{Array, Out, bytes_of, give_id, put, put_list, put_numbers, put_text};
pub(crate) use context::ContextPointer;
pub(crate) use descriptor::{Descriptor, UserData, read_descriptor, write_descriptor};
pub(crate) use failure::{ErrorSlot, Failure, guard};
pub(crate) use object::{Object, create, create_raw, destroy, put_object};
pub(crate) use release::{Kept, Releases};
pub(crate) use string::dg_string;
pub(crate) use thread::{apart, this_thread};
pub(crate) use worker::{HOST, LentObjects, Workers};
