//! The inputs that nodes ask for while they run.

use super::{Model, Transaction};
use crate::base::{Access, Error, Mode, Node, Store};

impl Model {
    /// Gives a node the input, and another turn. If that is refused, it is skipped like one that failed.
    pub(super) fn add_need(&mut self, node: Node, atom: u64) -> Result<(), Error> {
        let Ok(vertex) = self.node(node) else { return Ok(()) };
        self.schedule.propagation().make_due(vertex);
        let is_there =
            self.records[vertex].declared().iter().any(|row| row.key() == (atom, Mode::Need));
        if is_there || self.catalog().atom(atom).is_err() {
            return Ok(());
        }
        let mut transaction = Transaction::new(self);
        let staged = transaction.declare(vertex, Access::whole(atom, Mode::Need), true);
        transaction.conclude(staged, true).inspect_err(|_| self.schedule.propagation().skip(vertex))
    }

    /// Drops the inputs that their nodes did not ask for when they last ran. That wakes nobody.
    pub(super) fn drop_unneeded(&mut self) {
        while let Some((node, atom)) = self.changes.unneeded.pop() {
            let Ok(vertex) = self.node(Node(node)) else { continue };
            let row =
                self.records[vertex].declared().iter().find(|row| row.key() == (atom, Mode::Need));
            if row.and_then(|row| row.take_store()) == Some(Store::Same) {
                let mut transaction = Transaction::new(self);
                let staged = transaction.declare(vertex, Access::whole(atom, Mode::Need), false);
                transaction.model.journal.woken.clear();
                let _ = transaction.conclude(staged, true);
            }
        }
    }
}
