//! Who has each node and atom while a batch is out, for the `checked` feature.
//!
//! Lending an atom with no lock is sound only if the schedule keeps its users apart. All the nodes
//! of a batch count as running at once, so one worker shows most conflicts too.

use crate::data::Record;
use crate::exec::Batch;
use crate::plan::Layout;
use crate::storage::{Table, Vertex};

const EXCLUSIVE: i32 = -1;

/// For each vertex, the number of its readers, or [`EXCLUSIVE`].
#[derive(Default)]
pub(super) struct BorrowStates(Table<i32>);

impl BorrowStates {
    /// Takes or gives back all that the nodes of a batch may use. It panics on a conflict.
    pub fn update(
        &mut self,
        layout: &Layout,
        records: &Table<Record>,
        batch: &Batch,
        is_taken: bool,
    ) {
        self.0.grow(layout.order.bound());
        for node in batch.positions().map(|position| layout.occupant(position)) {
            self.count(node, true, is_taken);
            for rows in records[node].declared().chunk_by(|a, b| a.data == b.data) {
                self.count(rows[0].datum, rows[0].mode.is_write(), is_taken);
            }
        }
    }

    fn count(&mut self, vertex: Vertex, is_exclusive: bool, is_taken: bool) {
        let (state, step) = (&mut self.0[vertex], if is_exclusive { EXCLUSIVE } else { 1 });
        let is_free = *state == 0 || *state > 0 && !is_exclusive;
        assert!(is_free || !is_taken, "two nodes that conflict were started together");
        *state += if is_taken { step } else { -step };
    }
}
