//! Running a sweep: what the workers share, and the call of each node.

use super::effects::Effects;
use super::{Frame, Inbox, World};
use crate::diagnostics::{Diagnostics, Probe, Records};
use crate::exec::{Batch, Outcome, Sweep};
use crate::jobs::Source;
use crate::model::{Call, Catalogue, Model};
use crate::plan::{Group, Layout, Schedule, Scope, Wave};
use crate::{Context, Workers};

/// All that a running node can see. None of it changes during a sweep, except the inbox.
pub(crate) struct Stage<'a> {
    pub layout: &'a Layout,
    pub catalogue: Catalogue<'a>,
    pub inbox: &'a Inbox,
    pub workers: &'a Workers,
    pub probe: &'a Probe,
    /// The root, or the fixed step that is ticking.
    pub group: Group,
    pub host: usize,
    calls: &'a [Call],
}

/// All that changes during a sweep. One worker at a time has it.
struct Progress<'a> {
    sweep: &'a mut Sweep,
    wave: Wave<'a>,
    scope: Scope<'a>,
    effects: Effects<'a>,
    /// Only while frames are watched.
    watch: Option<(&'a mut Records, &'a Probe)>,
}

impl Frame {
    /// Runs a group's sweep until it ends, or stands at a fixed step.
    pub(super) fn sweep(
        &mut self,
        model: &mut Model,
        group: Group,
        everything: bool,
        mut world: World<'_>,
    ) {
        let Model {
            schedule: Schedule { layout, status, calls, .. },
            handles,
            records,
            changes,
            accumulators,
            ..
        } = model;
        let (catalogue, inbox, is_tick) =
            (Catalogue { handles, records }, &self.inbox, group != Group::ROOT);
        let Diagnostics { probe, records: kept, .. } = &mut self.diagnostics;
        let probe = &*probe;
        let stage = Stage {
            layout,
            catalogue,
            inbox,
            workers: &self.workers,
            probe,
            group,
            host: self.host,
            calls,
        };
        self.reach.forget();
        let mut progress = Progress {
            sweep: &mut self.sweeps[usize::from(is_tick)],
            watch: probe.is_on().then_some((kept, probe)),
            wave: Wave { layout, status },
            scope: if is_tick { Scope::All } else { self.pulls.scope(everything) },
            effects: Effects {
                catalogue,
                inbox,
                read: 0,
                changes,
                accumulators,
                reach: &mut self.reach,
            },
        };
        let on_job = |batch: &mut Batch, worker| stage.run(batch, worker, None);
        self.workers
            .drive(&mut progress, &on_job, |batch| stage.run(batch, 0, world.as_deref_mut()));
    }
}

impl Stage<'_> {
    fn run(&self, batch: &mut Batch, worker: usize, world: World<'_>) {
        let mut context = Context::new(self, worker, world);
        let now = || self.workers.now().unwrap_or(0);
        if self.probe.is_on() {
            return self.run_watched(batch, &mut context, now);
        }
        batch.run(self.calls, Call::data, now, |position, call| {
            invoke(&mut context, position, call)
        });
    }

    #[inline(never)]
    fn run_watched(&self, batch: &mut Batch, context: &mut Context<'_>, now: impl Fn() -> u64) {
        batch.run(self.calls, Call::data, now, |position, call| {
            let vertex = self.layout.occupant(position as usize);
            let place = (context.worker(), self.workers);
            self.probe.watch((vertex, &self.catalogue.records[vertex]), place, |ticket| {
                context.ticket = ticket;
                invoke(context, position, call)
            })
        });
    }
}

#[inline(always)]
fn invoke(context: &mut Context<'_>, position: u32, call: Call) -> Outcome {
    context.position = position;
    let status = call.invoke(context);
    if status != 0 && context.outcome != Outcome::Failed {
        context.fail_with_status(status);
    }
    core::mem::replace(&mut context.outcome, Outcome::Changed)
}

impl Source for Progress<'_> {
    #[inline]
    fn take(&mut self, batch: &mut Batch, is_caller: bool) -> bool {
        self.sweep.take(&mut self.wave, self.scope, batch, is_caller)
    }

    #[inline]
    fn finish(&mut self, batch: &Batch) {
        if let Some((records, probe)) = &mut self.watch {
            records.collect(probe, &mut self.wave);
        }
        self.sweep.finish(&mut self.wave, self.scope, batch, &mut self.effects);
    }

    #[inline]
    fn surplus(&self) -> usize {
        self.sweep.surplus()
    }

    fn is_quiet(&self) -> bool {
        self.sweep.is_quiet()
    }
}
