//! A transform hierarchy for games.
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "gltf")]
pub mod gltf;
mod template;
mod transform;

pub use glam;
pub use template::{Template, TemplateError};
pub use transform::Transform;
