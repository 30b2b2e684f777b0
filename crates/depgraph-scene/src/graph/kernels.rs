//! Nodes that have a row of plain data in place of a closure, so that a batch can run together.

use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use depgraph_core::internal::{KernelRun, Report};
use depgraph_core::storage::prefetch;

use super::{SharedScene, Tables, journal::Id, rows::Role};
use crate::kernel::Local;
use crate::transforms::{AccessKind, Fields, Shared};
use crate::tree::SceneNode;

/// A pure function that moves one scene node by another.
#[derive(Default)]
pub(crate) struct Kernel {
    pub node: SceneNode,
    pub subject: SceneNode,
    /// What these two mean is up to the function that runs it.
    pub options: [f32; 8],
    pub kind: u8,
    /// A loop may run it again before its removal is applied.
    is_finished: AtomicBool,
    /// The frame or tick after the one in which it last moved its node.
    next_round: AtomicU32,
}

impl Kernel {
    pub fn new(node: SceneNode, subject: SceneNode, kind: u8, options: [f32; 8]) -> Self {
        Self {
            node,
            subject,
            options,
            kind,
            next_round: AtomicU32::new(u32::MAX),
            ..Self::default()
        }
    }
}

/// Runs some kernels, and sets the report of each that moves its node.
pub(crate) type RunKernels = fn(&Kernels<'_>, &[Ends<'_>], &mut [Report]);

/// What a node builder takes for a kernel.
pub(crate) struct NewKernel(pub Kernel, pub RunKernels);

/// A kernel of a batch, whose node and subject are both alive.
#[derive(Clone, Copy)]
pub(crate) struct Ends<'a> {
    pub kernel: &'a Kernel,
    pub node: u32,
    pub subject: u32,
    /// That of its report.
    pub index: usize,
}

/// What kernels work on.
pub(crate) struct Kernels<'a> {
    pub scene: SharedScene<'a>,
    pub transforms: Shared<'a>,
    /// The time that this run stands for.
    pub seconds: f64,
    tables: &'a Tables,
    round: Option<u32>,
}

/// How many kernels are looked up at a time, so that their cache misses overlap.
const BURST: usize = 32;

impl Kernels<'_> {
    /// Stores a kernel's result, and gives its report.
    ///
    /// One that moves its node in two rounds in a row stays due, so that a busy frame wakes nobody.
    /// As its field's one writer, it can run once too often with no effect.
    #[inline(always)]
    pub fn write(&self, ends: &Ends<'_>, fields: Fields, local: &Local) -> Report {
        self.transforms.write(ends.node, fields, local);
        let Some(anchor) = self.tables.anchors.of_living(ends.kernel.node) else {
            return Report::empty();
        };
        let (sleepers, next_round) = (&self.tables.sleepers, &ends.kernel.next_round);
        let mut report =
            if sleepers.may_wake(anchor, fields) { Report::MAY_WAKE } else { Report::empty() };
        if let Some(round) = self.round {
            report.set(
                Report::STAYS_DUE,
                next_round.load(Relaxed) == round && sleepers.has_single_writers(anchor),
            );
            next_round.store(round.wrapping_add(1), Relaxed);
        }
        report
    }
}

impl Tables {
    pub(super) fn run_all(
        &self,
        scene: SharedScene<'_>,
        run: &KernelRun<'_>,
        users: &[u32],
        reports: &mut [Report],
    ) {
        let (Some(run_kernels), Some(&first)) = (self.run_kernels, users.first()) else { return };
        let seconds = run.period.map_or(scene.delta_time().into(), |period| period.as_secs_f64());
        let (transforms, slot_of) = (scene.transforms(), scene.hierarchy().handles().lookup());
        let kernels = Kernels { scene, transforms, seconds, tables: self, round: run.round };
        let mut burst =
            [Ends { kernel: &self.kernels[first as usize], node: 0, subject: 0, index: 0 }; BURST];
        reports.fill(Report::UNCHANGED);
        for start in (0..users.len()).step_by(BURST) {
            for &ahead in users.iter().skip(start + BURST).take(BURST) {
                let row = self.kernels.as_ptr().wrapping_add(ahead as usize);
                prefetch(row);
                prefetch(row.wrapping_add(1).wrapping_byte_sub(1));
            }
            let mut len = 0;
            for (index, &user) in users.iter().enumerate().skip(start).take(BURST) {
                let kernel = &self.kernels[user as usize];
                match (slot_of(kernel.node.to_bits()), slot_of(kernel.subject.to_bits())) {
                    (Some(node), Some(subject)) => {
                        transforms.prefetch_local(node);
                        transforms.prefetch_local(subject);
                        burst[len] = Ends { kernel, node, subject, index };
                        len += 1;
                    }
                    (None, _) if !kernel.is_finished.swap(true, Relaxed) => {
                        reports[index] |= Report::FINISHED
                    }
                    _ => {}
                }
            }
            for ends in &burst[..len] {
                transforms.prefetch_parent(ends.node);
                transforms.prefetch_parent(ends.subject);
            }
            run_kernels(&kernels, &burst[..len], reports);
            for ends in burst[..len].iter().take_while(|_| run.run_id.is_some()) {
                self.note_for_audit(scene, run, users[ends.index], reports[ends.index]);
            }
        }
    }

    #[cold]
    fn note_for_audit(
        &self,
        scene: SharedScene<'_>,
        run: &KernelRun<'_>,
        user: u32,
        report: Report,
    ) {
        for declared in self.users.declarations(Id::new(user)) {
            let slot = declared
                .anchor
                .and_then(|anchor| scene.hierarchy().find(self.anchors[anchor].node));
            let kind = match declared.role {
                Role::Write if report.contains(Report::UNCHANGED) => continue,
                Role::Write => AccessKind::Moved,
                _ => AccessKind::Read,
            };
            slot.into_iter()
                .for_each(|slot| scene.log().note_by(run.run_id, kind, slot, declared.fields));
        }
    }
}
