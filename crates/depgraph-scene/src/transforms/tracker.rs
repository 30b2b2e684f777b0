//! Telling each reader what changed since it last asked.

use alloc::{sync::Arc, vec::Vec};
use core::fmt;

use depgraph_core::storage::{BitSet, Lock};

use depgraph_core::{Error, ErrorKind};

use crate::tree::{Hierarchy, SceneNode};

/// One reader's place in a scene's history, for [`CleanScene::changes`](crate::CleanScene::changes).
///
/// It costs a bit a node, and a handle for each despawn not yet collected. Drop it when done.
pub struct Tracker {
    log: Arc<Lock<Log>>,
    slots: Vec<u32>,
    changed: Vec<SceneNode>,
    despawned: Vec<SceneNode>,
}

/// What has happened since a [`Tracker`] last asked.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Changes<'a> {
    /// The living nodes that are new, whose world was computed again, or whose state or origin is
    /// another: once each, parents first.
    pub changed: &'a [SceneNode],
    /// The nodes that are gone, including any that came and went unseen.
    pub despawned: &'a [SceneNode],
}

/// The lock is never contended. It lets parallel readers collect through a shared scene.
#[derive(Default)]
struct Log {
    changed: BitSet,
    despawned: Vec<SceneNode>,
}

#[derive(Default)]
pub(crate) struct Trackers(Vec<Arc<Lock<Log>>>);

impl Trackers {
    pub fn add(&mut self, hierarchy: &Hierarchy) -> Tracker {
        let mut log = Log::default();
        log.changed.grow(hierarchy.nodes().len());
        hierarchy
            .nodes()
            .iter()
            .enumerate()
            .filter(|(_, node)| node.to_bits() != 0)
            .for_each(|(slot, _)| log.changed.insert(slot));
        let log = Arc::new(Lock::new(log));
        self.each(|_| {});
        self.0.push(Arc::clone(&log));
        Tracker { log, slots: Vec::new(), changed: Vec::new(), despawned: Vec::new() }
    }

    /// Visits the logs, and drops those whose tracker is gone.
    #[inline]
    fn each(&mut self, mut visit: impl FnMut(&mut Log)) {
        self.0.retain(|log| Arc::strong_count(log) > 1);
        self.0.iter().for_each(|log| log.with(&mut visit));
    }

    #[inline]
    pub fn changed(&mut self, slots: usize, mark: impl Fn(&mut BitSet)) {
        self.each(|log| {
            log.changed.grow(slots);
            mark(&mut log.changed);
        });
    }

    pub fn despawned(&mut self, slots: &[u32], nodes: &[SceneNode]) {
        self.each(|log| {
            for slot in slots.iter().map(|&slot| slot as usize) {
                log.despawned.push(nodes[slot]);
                log.changed.remove(slot);
            }
        });
    }

    pub fn collect<'a>(
        &self,
        tracker: &'a mut Tracker,
        hierarchy: &Hierarchy,
    ) -> Result<Changes<'a>, Error> {
        let Tracker { log, slots, changed, despawned } = tracker;
        if !self.0.iter().any(|own| Arc::ptr_eq(own, log)) {
            return Err(Error::new(ErrorKind::Foreign, "the tracker belongs to another scene"));
        }
        changed.clear();
        despawned.clear();
        log.with(|log| {
            hierarchy.tree().drain_parents_first(&mut log.changed, slots);
            changed.extend(slots.drain(..).map(|slot| hierarchy.node(slot)));
            despawned.append(&mut log.despawned);
        });
        Ok(Changes { changed, despawned })
    }
}

impl fmt::Debug for Tracker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tracker").finish_non_exhaustive()
    }
}
