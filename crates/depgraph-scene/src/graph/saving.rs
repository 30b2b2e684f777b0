//! What frames change in the tables, for a graph that is saved and restored.

use alloc::{boxed::Box, vec::Vec};
use core::{any::Any, sync::atomic::Ordering::Relaxed};

use super::{Tables, anchors::Anchor, journal::Id, waking::Sleepers};
use crate::transforms::Fields;

#[derive(Default)]
struct State {
    sleepers: Sleepers,
    /// That of each kernel.
    memories: Vec<u64>,
    moved: Vec<(Id<Anchor>, Fields, u64)>,
}

impl Tables {
    pub(super) fn save_state(&self, copy: &mut Option<Box<dyn Any + Send>>) {
        let mut state: Box<State> =
            copy.take().and_then(|it| it.downcast().ok()).unwrap_or_default();
        state.sleepers.clone_from(&self.sleepers);
        state.memories.clear();
        state.memories.extend(self.kernels.iter().map(|kernel| kernel.memory.load(Relaxed)));
        self.moved.with(|moved| state.moved.clone_from(moved));
        *copy = Some(state);
    }

    pub(super) fn restore_state(&mut self, copy: &dyn Any) {
        let Some(State { sleepers, memories, moved }) = copy.downcast_ref() else { return };
        self.sleepers.clone_from(sleepers);
        self.kernels
            .iter_mut()
            .zip(memories)
            .for_each(|(kernel, &memory)| *kernel.memory.get_mut() = memory);
        self.moved.get_mut().clone_from(moved);
    }
}
