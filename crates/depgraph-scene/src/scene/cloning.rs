//! Copying a scene.

use super::Scene;

/// The handles of a scene work in its clone, and both go on to give out the same ones. Trackers and
/// the job system stay with the scene that has them.
impl Clone for Scene {
    fn clone(&self) -> Self {
        let mut clone = Self::new();
        clone.clone_from(self);
        clone
    }

    /// It reuses this scene's memory. To its trackers, every node has changed.
    fn clone_from(&mut self, other: &Self) {
        self.merge_flags();
        // The spatial index gives up its tracker here.
        self.drawing.copy_from(&other.drawing);
        self.transforms.trackers_mut().replaced(&self.hierarchy, &other.hierarchy);
        self.hierarchy.clone_from(&other.hierarchy);
        self.hierarchy.end_frame();
        self.transforms.copy_from(&other.transforms);
        self.extras.clone_from(&other.extras);
        self.interpolation.clone_from(&other.interpolation);
        self.restructured.moved.clear();
        self.restructured.outdated.clone_from(&other.restructured.outdated);
        (self.edits, self.delta_time, self.fixed_step) =
            (other.edits, other.delta_time, other.fixed_step);
    }
}

impl Scene {
    /// It is another once the scene has been replaced, even by its own clone.
    #[inline]
    pub(crate) fn identity(&self) -> u64 {
        self.drawing.identity()
    }
}
