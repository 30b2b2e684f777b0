//! The graph's calls for saving and restoring.

use super::Graph;
use crate::base::Error;
use crate::data::Cloner;
use crate::rollback::SavedState;

impl Graph {
    /// Lets [`save`](Self::save) copy the atoms of this type. It knows numbers, `bool`, `char` and `String`.
    pub fn save_atoms_of<T: Clone + Send + Sync + 'static>(&mut self) {
        self.model.saves.cloners.extend([Cloner::of::<T>()]);
    }

    /// Copies the graph and its scenes, between two frames: nodes and edges, atoms' values, pending events,
    /// what is due, locks, clocks and tick counts. What a closure keeps in itself is not copied.
    ///
    /// While a saved state exists, nodes run one at a time, so that they are given the same handles in
    /// every run. Scenes and [`parallel_for`](crate::Context::parallel_for) still use all the workers.
    pub fn save(&mut self, state: &mut SavedState) -> Result<(), Error> {
        state.save(&mut self.model)
    }

    /// Goes back to a saved state, any number of times. What was removed since then is back with its old
    /// handle. What was added is gone, and its handles will be given out again.
    pub fn restore(&mut self, state: &SavedState) -> Result<(), Error> {
        if state.restore(&mut self.model)? {
            self.frame.forget_structure();
            self.frame.refresh_attachments(&mut self.model);
        }
        self.frame.watcher.audit.forget_runs();
        Ok(())
    }
}
