//! Nodes that have a row of plain data in place of a closure, so that a batch can run together.

use alloc::format;
use core::ops::Range;
use core::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use depgraph_core::internal::prefetch;
use depgraph_core::internal::{KernelRun, Report};
use depgraph_core::{Error, ErrorKind};
use glam::DVec3;

use super::{SharedScene, Tables, Worlds, anchors::Anchor, journal::Id, rows::Role};
use crate::kernel::{Local, in_default_float_mode};
use crate::scene::Scene;
use crate::transforms::{AccessKind, Fields};
use crate::tree::{SceneNode, TOP};

/// A pure function that moves one scene node by another.
#[derive(Default)]
#[repr(align(64))]
pub(crate) struct Kernel {
    pub node: SceneNode,
    pub subject: SceneNode,
    /// The fields that it sets.
    pub written: Fields,
    /// What these two mean is up to the function that runs it.
    pub options: [f32; 8],
    pub kind: u8,
    /// That of its node.
    pub(super) anchor: Option<Id<Anchor>>,
    /// A loop may run it again before its removal is applied.
    is_finished: AtomicBool,
    /// Whether it runs every frame, and not on change.
    pub takes_time: bool,
    /// If so, this is for the function that runs it. If not, it marks the frame or tick after the one
    /// in which it last moved its node.
    pub memory: AtomicU64,
}

const _: () = assert!(size_of::<Kernel>() == 64);

impl Clone for Kernel {
    fn clone(&self) -> Self {
        Self {
            is_finished: self.is_finished.load(Relaxed).into(),
            memory: self.memory.load(Relaxed).into(),
            ..*self
        }
    }
}

impl Kernel {
    pub fn new(
        node: SceneNode,
        subject: SceneNode,
        written: Fields,
        kind: u8,
        options: [f32; 8],
    ) -> Self {
        Self { node, subject, written, options, kind, ..Self::default() }
    }

    /// Moves the origin of a node that it has taken too far from that to keep its precision.
    pub(super) fn move_origin(&self, scene: &mut Scene) -> Result<(), Error> {
        scene.merge_flags();
        let (Ok(origin), Ok(subjects)) = (scene.origin(self.node), scene.origin(self.subject))
        else {
            return Ok(());
        };
        if scene.parent(self.node)?.is_some() {
            let [node, subject] =
                [scene.slot(self.node)?, scene.slot(self.subject)?].map(|slot| scene.label(slot));
            let message = format!(
                "{node} loses precision so far from the origin of its root; make it a root, or give that root the origin of {subject}"
            );
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        let position = origin + scene.translation(self.node)?.as_dvec3();
        let is_on_its_way = self.takes_time && is_far(position - subjects);
        let new = if is_on_its_way { position } else { subjects };
        scene.set_origin(self.node, new)?;
        scene.set_translation(self.node, (position - new).as_vec3())
    }
}

/// Whether a float there is coarser than a millimetre or two.
#[inline(always)]
fn is_far(position: DVec3) -> bool {
    position.abs().max_element() > 16_384.0
}

/// Runs all the kernels that [`Kernels::next_burst`] gives, and calls [`Kernels::write`] for each that
/// moves its node.
pub(crate) type RunKernels = fn(&mut Kernels<'_>);

/// What a node builder takes for a kernel.
pub(crate) struct NewKernel(pub Kernel, pub RunKernels);

/// A kernel of a batch, whose node and subject are both alive.
#[derive(Clone, Copy)]
pub(crate) struct Ends<'a> {
    pub kernel: &'a Kernel,
    pub node: u32,
    pub subject: u32,
    index: usize,
}

/// How many kernels go through each stage of prefetching together.
const BURST: usize = 8;

/// A batch of kernels, and what they work on.
pub(crate) struct Kernels<'a> {
    pub scene: SharedScene<'a>,
    pub worlds: Worlds<'a>,
    /// The time that this run stands for.
    pub seconds: f64,
    pub has_origins: bool,
    tables: &'a Tables,
    round: Option<u32>,
    users: &'a [u32],
    reports: &'a mut [Report],
    /// The index of the first kernel of the next burst.
    first: usize,
    /// The slots of the node and the subject, for three bursts from that one on.
    slots: [[u32; 2]; 4 * BURST],
}

impl<'a> Kernels<'a> {
    /// The indices of the next few kernels. It also loads one more link, from row to slots to
    /// parents' worlds, for each of the bursts after those.
    #[inline(never)]
    pub fn next_burst(&mut self) -> Option<Range<usize>> {
        let first = self.first;
        if first == 0 {
            self.prefetch_rows(0..4 * BURST);
            self.find_slots(0..2 * BURST);
            self.prefetch_parents(0..BURST);
        }
        self.prefetch_rows(first + 4 * BURST..first + 5 * BURST);
        self.find_slots(first + 2 * BURST..first + 3 * BURST);
        self.prefetch_parents(first + BURST..first + 2 * BURST);
        self.first += BURST;
        Some(self.within(first..self.first)).filter(|burst| !burst.is_empty())
    }

    #[inline(always)]
    fn within(&self, indices: Range<usize>) -> Range<usize> {
        indices.start.min(self.users.len())..indices.end.min(self.users.len())
    }

    #[inline(always)]
    fn prefetch_rows(&self, indices: Range<usize>) {
        let rows = self.tables.kernels.as_ptr();
        self.users[self.within(indices)]
            .iter()
            .for_each(|&user| prefetch(rows.wrapping_add(user as usize)));
    }

    #[inline(always)]
    fn find_slots(&mut self, indices: Range<usize>) {
        let (slot_of, kernels, transforms) = (
            self.scene.hierarchy().handles().lookup(),
            &*self.tables.kernels,
            self.worlds.transforms,
        );
        for index in self.within(indices) {
            let kernel = &kernels[self.users[index] as usize];
            self.slots[index % (4 * BURST)] =
                [kernel.node, kernel.subject].map(|node| slot_of(node.to_bits()).unwrap_or(TOP));
            for slot in self.slots[index % (4 * BURST)] {
                transforms.prefetch_local(slot);
                transforms.prefetch_parent(slot);
            }
        }
    }

    #[inline(always)]
    fn prefetch_parents(&self, indices: Range<usize>) {
        let transforms = self.worlds.transforms;
        for index in self.within(indices) {
            for slot in self.slots[index % (4 * BURST)] {
                transforms.parent(slot).into_iter().for_each(|it| transforms.prefetch_world(it));
            }
        }
    }

    /// A kernel of this burst, if it has work.
    #[inline(always)]
    pub fn get(&mut self, index: usize) -> Option<Ends<'a>> {
        let (kernel, [node, subject]) =
            (&self.tables.kernels[self.users[index] as usize], self.slots[index % (4 * BURST)]);
        if node == TOP && !kernel.is_finished.swap(true, Relaxed) {
            self.reports[index] |= Report::FINISHED;
        }
        (node != TOP && subject != TOP).then_some(Ends { kernel, node, subject, index })
    }

    /// Stores a kernel's result.
    ///
    /// One that moves its node in two rounds in a row stays due, so that a busy frame wakes nobody.
    /// So does one that moves it for the first time, as what is new is mostly busy. As its field's
    /// one writer, it can run once too often with no effect.
    #[inline(always)]
    pub fn write(&mut self, ends: &Ends<'_>, fields: Fields, local: &Local) {
        self.worlds.transforms.write(ends.node, fields, local);
        let (sleepers, Kernel { anchor, memory: next_round, takes_time, .. }) =
            (&self.tables.sleepers, ends.kernel);
        let mut report = Report::empty();
        if let Some(anchor) = *anchor {
            report.set(Report::MAY_WAKE, sleepers.may_wake(anchor, fields));
            if let Some(round) =
                self.round.filter(|_| !takes_time).map(|round| u64::from(round) + 1)
            {
                if [0, round].contains(&next_round.load(Relaxed))
                    && sleepers.has_single_writers(anchor)
                {
                    report |= Report::STAYS_DUE;
                    sleepers.set_listed(Id::new(self.users[ends.index]), false);
                }
                next_round.store(round + 1, Relaxed);
            }
        }
        self.reports[ends.index] = report;
    }

    /// Asks for [`Kernel::move_origin`], if a subject with another origin has led to this translation.
    /// It is due after the write.
    #[inline(always)]
    pub fn check_precision(&mut self, ends: &Ends<'_>, shift: DVec3, translation: DVec3) {
        if shift != DVec3::ZERO && is_far(translation) {
            let lost = (translation.as_vec3().as_dvec3() - translation).abs().max_element();
            if self.worlds.transforms.parent(ends.node).is_none() || lost > 1e-3 {
                self.reports[ends.index] |= Report::EDITS;
            }
        }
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
        let seconds =
            run.period.map_or(scene.structure().delta_time().into(), |period| period.as_secs_f64());
        let (worlds, round, (first, slots)) =
            (Worlds::new(scene, run.period.is_some()), run.round, Default::default());
        let has_origins = scene.extras().has_origins();
        reports.fill(Report::UNCHANGED);
        let mut kernels = Kernels {
            scene,
            worlds,
            seconds,
            has_origins,
            tables: self,
            round,
            users,
            reports,
            first,
            slots,
        };
        self.run_kernels
            .into_iter()
            .for_each(|run_kernels| in_default_float_mode(run_kernels, &mut kernels));
        for (&user, &report) in users.iter().zip(&*reports).take_while(|_| run.run_id.is_some()) {
            self.note_for_audit(scene, run, user, report);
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
        for declared in self.declared(Id::new(user)).map(|row| &self.rows[row]) {
            let slot = scene.hierarchy().find(self.anchors[declared.anchor].node);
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
