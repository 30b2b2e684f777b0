//! The questions about a scene that need no declaration.

use depgraph_core::Error;

use super::Scene;
use crate::drawing::Representation;
use crate::extras::Overrides;
use crate::kernel::InstructionSet;
use crate::math::Aabb;
use crate::tree::SceneNode;

/// All of a scene but its transforms. None of it changes while nodes that declare parts run.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Structure<'a>(&'a Scene);

impl Scene {
    #[doc(hidden)]
    #[inline]
    pub fn structure(&self) -> Structure<'_> {
        Structure(self)
    }
}

/// Writes the methods that pass each question on to a field.
macro_rules! structure_questions {
    ($field:tt) => {
        structure_questions! {
            $field;
            len() -> usize;
            is_empty() -> bool;
            contains(node: SceneNode) -> bool;
            nodes() -> impl Iterator<Item = SceneNode>;
            parent(node: SceneNode) -> Result<Option<SceneNode>, Error>;
            children(parent: Option<SceneNode>) -> Result<impl Iterator<Item = SceneNode>, Error>;
            name(node: SceneNode) -> Result<&str, Error>;
            user(node: SceneNode) -> Result<u64, Error>;
            overrides(node: SceneNode) -> Result<Overrides, Error>;
            representations(node: SceneNode) -> Result<&[Representation], Error>;
            switch_case(node: SceneNode) -> Result<u32, Error>;
            bounds(node: SceneNode) -> Result<Option<Aabb>, Error>;
            is_interpolated(node: SceneNode) -> Result<bool, Error>;
            delta_time() -> f32;
            instruction_set() -> InstructionSet;
            worlds_computed() -> u64;
        }
    };
    ($field:tt; $($name:ident($($argument:ident: $kind:ty),*) -> $answer:ty;)*) => {$(
        #[doc = concat!("[`Scene::", stringify!($name), "`]. It needs no declaration.")]
        #[inline]
        pub fn $name(&self, $($argument: $kind),*) -> $answer {
            self.$field.$name($($argument),*)
        }
    )*};
}

pub(crate) use structure_questions;

impl Structure<'_> {
    structure_questions!(0);
}
