//! Removing the items of attachments, which comes after all the other queued edits.

use alloc::vec::Vec;

use super::{Model, Transaction};
use crate::base::{Item, Node, catch_failure};
use crate::storage::Vertex;

#[derive(Default)]
pub(crate) struct Deaths {
    /// The attachment, its item, and the node that asked.
    pub waiting: Vec<(Vertex, Item, Node)>,
    /// Whether their users have lost edges, so that none of those may run before the items are gone.
    pub are_isolated: bool,
}

impl Transaction<'_> {
    /// An item that is about to go closes no cycle. Says whether this has dropped any edge.
    pub(super) fn isolate_dying(&mut self) -> bool {
        let mut dying = self.model.deaths.waiting.clone();
        dying.sort_by_key(|death| self.model.schedule.layout.order.born(death.0));
        let mut is_staged = false;
        for alike in dying.chunk_by(|a, b| a.0 == b.0) {
            let items: Vec<_> = alike.iter().map(|death| death.1).collect();
            let staged = self.edit_parts(alike[0].0, |parts, wiring| parts.isolate(wiring, &items));
            is_staged |= staged.unwrap_or(false);
        }
        self.rewire();
        is_staged
    }
}

impl Model {
    pub(super) fn carry_out_deaths(&mut self) {
        self.deaths.are_isolated = false;
        if self.deaths.waiting.is_empty() {
            return;
        }
        for index in 0..self.deaths.waiting.len() {
            let (vertex, item, sender) = self.deaths.waiting[index];
            if let Some(attachment) = self.records[vertex].attachment_mut()
                && let Err(error) =
                    catch_failure(|| attachment.value.get_mut().remove_item(item)).flatten()
            {
                self.refuse(sender, error);
            }
        }
        let mut transaction = Transaction::new(self);
        let reshapes = transaction.isolate_dying();
        transaction.model.deaths.waiting.clear();
        // This only frees users from the old ancestors, so the old order will do as well.
        let _ = transaction.conclude(Ok(()), reshapes);
    }
}
