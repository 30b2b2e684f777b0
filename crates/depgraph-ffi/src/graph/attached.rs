//! The objects that C has attached to a graph, which may be destroyed before or after it.

use std::collections::BTreeMap;
use std::ptr::NonNull;

use std::sync::{Mutex, MutexGuard, PoisonError};

use depgraph_core::Graph;

use crate::boundary::Failure;
use crate::types::DG_ERROR_BUSY;

/// Takes the attachment with this handle from the graph, and gives it to its owner if it has one.
pub(crate) type Detach = fn(&mut Graph, u64, Option<NonNull<()>>) -> Result<(), Failure>;

#[derive(Default)]
struct Table {
    /// By handle. An owner is `None` once C has destroyed it, which takes the lock too.
    objects: BTreeMap<u64, (Option<NonNull<()>>, Detach)>,
    disowned: Vec<u64>,
}

#[derive(Default)]
pub(crate) struct AttachedObjects {
    table: Mutex<Table>,
}

impl AttachedObjects {
    fn lock(&self) -> MutexGuard<'_, Table> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, handle: u64, owner: NonNull<()>, detach: Detach) {
        self.lock().objects.insert(handle, (Some(owner), detach));
    }

    /// `unknown` is for a handle that is not listed, which it must refuse.
    pub fn detach(&self, graph: &mut Graph, handle: u64, unknown: Detach) -> Result<(), Failure> {
        let mut table = self.lock();
        let (owner, detach) = table.objects.get(&handle).copied().unwrap_or((None, unknown));
        detach(graph, handle, owner)?;
        table.objects.remove(&handle);
        Ok(())
    }

    /// An object that is busy is being destroyed, and is about to disown its content.
    pub fn detach_all(&self, graph: &mut Graph) {
        while let Some((handle, detach)) =
            { self.lock().objects.last_key_value().map(|(&key, it)| (key, it.1)) }
        {
            if self
                .detach(graph, handle, detach)
                .is_err_and(|failure| failure.status != DG_ERROR_BUSY)
            {
                self.lock().objects.remove(&handle);
            }
        }
    }

    /// Leaves a destroyed object's content to the graph.
    pub fn disown(&self, handle: u64) {
        let mut table = self.lock();
        table.objects.get_mut(&handle).into_iter().for_each(|object| object.0 = None);
        table.disowned.push(handle);
    }

    /// Frees what was disowned, unless a frame is open.
    pub fn free_disowned(&self, graph: &mut Graph) {
        while !graph.is_in_frame()
            && let Some(handle) = { self.lock().disowned.pop() }
        {
            let _ = self.detach(graph, handle, |_, _, _| Ok(()));
        }
    }
}
