//! What the users of parts can reach of a scene.

use alloc::string::String;

use depgraph_core::internal::InParts;

use super::audit::part_in_words;
use crate::drawing::Interpolation;
use crate::extras::Extras;
use crate::scene::{Scene, Structure};
use crate::transforms::{AccessLog, Fields, Shared};
use crate::tree::{Hierarchy, SceneNode};

/// It keeps the scene to itself, so that locals and worlds can be reached only as atomics.
#[derive(Clone, Copy)]
pub(crate) struct SharedScene<'a>(InParts<'a, Scene>);

impl<'a> SharedScene<'a> {
    #[inline]
    pub(super) fn new(scene: InParts<'a, Scene>) -> Self {
        Self(scene)
    }

    #[inline(always)]
    pub fn transforms(self) -> Shared<'a> {
        Shared::new(self.0, |scene| (scene.hierarchy().tree(), scene.transforms()))
    }

    #[inline]
    pub fn hierarchy(self) -> &'a Hierarchy {
        self.0.get().hierarchy()
    }

    #[inline]
    pub fn extras(self) -> &'a Extras {
        self.0.get().extras()
    }

    #[inline]
    pub fn log(self) -> &'a AccessLog {
        self.0.get().transforms().log()
    }

    #[inline]
    pub fn structure(self) -> Structure<'a> {
        self.0.get().structure()
    }

    #[inline]
    pub fn interpolation(self) -> &'a Interpolation {
        self.0.get().interpolation()
    }

    pub fn part_in_words(self, fields: Fields, node: SceneNode) -> String {
        part_in_words(self.0.get(), fields, node)
    }
}
