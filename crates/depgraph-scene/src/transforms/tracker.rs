//! Telling each reader what changed since it last asked.

use alloc::{sync::Arc, vec::Vec};
use core::fmt;

use depgraph_core::internal::{BitSet, Lock};

use depgraph_core::{Error, ErrorKind};

use crate::tree::{Hierarchy, SceneNode};

/// One reader's place in a scene's history, for [`CleanScene::changes`](crate::CleanScene::changes).
///
/// It costs a bit a node, and a handle for each despawn not yet collected. Drop it when done.
pub struct Tracker {
    subscription: Subscription,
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

/// What one reader has yet to collect.
#[derive(Default)]
struct Log {
    changed: BitSet,
    /// `None` if the reader does not ask for them.
    despawned: Option<Vec<SceneNode>>,
}

/// A reader's hold on its log. The scene stops keeping the log when this is dropped.
pub(crate) struct Subscription(Arc<Lock<Log>>);

/// The lock lets parallel readers collect through a shared scene.
#[derive(Default)]
pub(crate) struct Trackers(Lock<Logs>);

#[derive(Default)]
struct Logs {
    all: Vec<Arc<Lock<Log>>>,
    /// The changes that no log has yet. So noting one costs the same for any number of readers.
    pending: BitSet,
    /// How many slots that has room for.
    slots: usize,
}

impl Logs {
    /// Visits the logs, and drops those whose reader is gone.
    fn each(all: &mut Vec<Arc<Lock<Log>>>, mut visit: impl FnMut(&mut Log)) {
        all.retain(|log| Arc::strong_count(log) > 1);
        all.iter().for_each(|log| log.with(&mut visit));
    }

    fn deliver(&mut self) {
        if self.pending.is_empty() {
            return;
        }
        Self::each(&mut self.all, |log| {
            log.changed.grow(self.slots);
            log.changed.insert_all(&self.pending);
        });
        self.pending.clear();
    }

    fn grow(&mut self, slots: usize) {
        self.slots = slots;
        self.pending.grow(slots);
    }
}

impl Trackers {
    /// Starts a log of the slots that change from now on.
    pub fn subscribe(&self, hierarchy: &Hierarchy) -> Subscription {
        let log = Arc::<Lock<Log>>::default();
        self.0.with(|logs| {
            logs.deliver();
            logs.all.retain(|log| Arc::strong_count(log) > 1);
            logs.all.push(Arc::clone(&log));
            logs.grow(hierarchy.tree().len());
            log.with(|log| log.changed.grow(logs.slots));
        });
        Subscription(log)
    }

    /// Starts a log of despawned nodes too, in which every living node has changed.
    pub fn add(&self, hierarchy: &Hierarchy) -> Tracker {
        let subscription = self.subscribe(hierarchy);
        subscription.0.with(|log| {
            hierarchy.tree().slots().for_each(|slot| log.changed.insert(slot as usize));
            log.despawned = Some(Vec::new());
        });
        Tracker { subscription, slots: Vec::new(), changed: Vec::new(), despawned: Vec::new() }
    }

    /// Lends the set of changed slots to `mark`, if anyone reads it.
    #[inline(always)]
    pub fn changed(&mut self, slots: usize, mark: impl FnOnce(&mut BitSet)) {
        let logs = self.0.get_mut();
        if !logs.all.is_empty() {
            logs.grow(slots);
            mark(&mut logs.pending);
        }
    }

    pub fn despawned(&mut self, slots: &[u32], nodes: &[SceneNode]) {
        let Logs { all, pending, .. } = self.0.get_mut();
        Logs::each(all, |log| {
            for slot in slots.iter().map(|&slot| slot as usize) {
                log.despawned.iter_mut().for_each(|despawned| despawned.push(nodes[slot]));
                log.changed.remove(slot);
                pending.remove(slot);
            }
        });
    }

    /// Tells the readers that the scene has been given other nodes, all of which count as changed.
    pub fn replaced(&mut self, old: &Hierarchy, new: &Hierarchy) {
        let logs = self.0.get_mut();
        logs.pending.clear();
        Logs::each(&mut logs.all, |log| {
            log.changed.clear();
            if let Some(despawned) = &mut log.despawned {
                despawned.extend(
                    old.nodes()
                        .iter()
                        .filter(|&&node| node != SceneNode::default())
                        .filter(|&&node| new.find(node).is_none()),
                );
                despawned.retain(|&node| new.find(node).is_none());
            }
        });
        let living = new.nodes().iter().enumerate().filter(|it| *it.1 != SceneNode::default());
        self.changed(new.tree().len(), |changed| living.for_each(|(slot, _)| changed.insert(slot)));
    }

    /// Empties a log of this scene's, a word of slots at a time.
    pub fn drain(&self, log: &Subscription, mut visit: impl FnMut(usize, u64)) {
        self.0.with(Logs::deliver);
        log.0.with(|log| {
            log.changed.words().for_each(|(word, mask)| visit(word, mask));
            log.changed.clear();
        });
    }

    pub fn collect<'a>(
        &self,
        tracker: &'a mut Tracker,
        hierarchy: &Hierarchy,
    ) -> Result<Changes<'a>, Error> {
        let Tracker { subscription: Subscription(log), slots, changed, despawned } = tracker;
        let is_own = self.0.with(|logs| {
            logs.deliver();
            logs.all.iter().any(|own| Arc::ptr_eq(own, log))
        });
        if !is_own {
            return Err(Error::new(ErrorKind::Foreign, "the tracker belongs to another scene"));
        }
        changed.clear();
        despawned.clear();
        log.with(|log| {
            hierarchy.tree().drain_parents_first(&mut log.changed, slots);
            changed.extend(slots.drain(..).map(|slot| hierarchy.node(slot)));
            log.despawned.iter_mut().for_each(|gone| despawned.append(gone));
        });
        Ok(Changes { changed, despawned })
    }
}

impl fmt::Debug for Tracker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tracker").finish_non_exhaustive()
    }
}
