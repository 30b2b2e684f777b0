//! Lending an attachment to a running node, a gate or a batch of kernels.
#![allow(unsafe_code)]

use alloc::{boxed::Box, format};
use core::any::Any;

use super::borrow::granted;
use super::{Context, Divisible, PartsRun, extension::QueuesEdits};
use crate::base::{Attached, Edit, Error, ErrorKind, Label, Node, catch_failure};
use crate::data::{AttachmentData, Gate, InParts, KernelRun, Parts, Use};
use crate::edit::{Effect, ExtensionEdit, Lent, Op, Request, Stopped};
use crate::exec::Report;
use crate::storage::{Vertex, prefetch, prefetch_bytes};

/// How many kernels are handed to their attachment at a time.
const KERNELS: usize = 512;

impl<'a> Context<'a> {
    /// The parts of an attachment that this node has declared.
    ///
    /// # Panics
    /// Where [`try_parts`](Self::try_parts) gives an error. That fails the node, and nothing else.
    #[inline]
    #[track_caller]
    pub fn parts<E: Divisible>(&self, attached: Attached<E>) -> E::Parts<'_> {
        granted(self.try_parts(attached))
    }

    /// [`parts`](Self::parts), with an error if this node has declared no part of the attachment.
    #[inline]
    pub fn try_parts<E: Divisible>(&self, attached: Attached<E>) -> Result<E::Parts<'_>, Error> {
        self.parts_if_declared(attached).unwrap_or_else(|| Err(self.no_parts(attached.0)))
    }

    /// [`try_parts`](Self::try_parts), or `None` if the node has declared none.
    #[doc(hidden)]
    #[inline]
    pub fn parts_if_declared<E: Divisible>(
        &self,
        attached: Attached<E>,
    ) -> Option<Result<E::Parts<'_>, Error>> {
        let (stage, node) = (self.stage, self.vertex());
        let attachment = stage.catalog.handles.get(attached.0)?;
        let user = stage.part_users.get(node, attachment)?;
        Some(self.take_parts(attachment).and_then(|(value, tables)| {
            let (run_id, worker, report) = (self.run_id, self.worker(), self.report);
            let run = PartsRun { user, run_id, node, attachment, worker, report, stage };
            let parts = value.downcast().and_then(|value| E::parts(value, tables, run));
            parts.ok_or_else(|| stage.catalog.unreadable(attachment))
        }))
    }

    #[cold]
    fn no_parts(&self, data: u64) -> Error {
        self.note_refusal(data, false);
        let refusal = |datum| {
            let message = format!(
                "{} has declared no part of {}",
                self.label(self.vertex()),
                self.label(datum)
            );
            Error::new(ErrorKind::Access, message)
        };
        self.stage.catalog.datum(data).map_or_else(|error| error, refusal)
    }

    fn label(&self, vertex: Vertex) -> Label<'a> {
        Label(&self.stage.catalog.records[vertex].name)
    }

    /// Takes an attachment until this batch ends. It fails only if the order is wrong.
    #[inline]
    pub(super) fn take(
        &self,
        attachment: Vertex,
        wanted: Use,
    ) -> Result<&'a AttachmentData, Error> {
        match self.stage.catalog.records[attachment].attachment() {
            Some(data) if data.lending.is_held(self.worker(), wanted) => Ok(data),
            data => self.take_anew(attachment, data, wanted),
        }
    }

    #[inline(never)]
    fn take_anew(
        &self,
        attachment: Vertex,
        data: Option<&'a AttachmentData>,
        wanted: Use,
    ) -> Result<&'a AttachmentData, Error> {
        if self.last_taken.get().is_some() {
            self.prefetch_attachments();
        }
        data.into_iter().filter(|_| wanted != Use::Read).for_each(AttachmentData::note_use);
        let data =
            data.filter(|data| data.lending.take(self.worker(), wanted, self.last_taken.get()));
        data.inspect(|_| self.last_taken.set(Some(attachment))).ok_or_else(|| {
            let name = self.label(attachment);
            Error::new(
                ErrorKind::Access,
                format!("{name} is in another use, by a bug in depgraph; please report it"),
            )
        })
    }

    /// A batch that goes from one attachment to another will probably go on so. This starts to load
    /// those of the next seats. The nearer a seat is, the more of the pointers to them are followed.
    fn prefetch_attachments(&self) {
        let (layout, records) = (self.stage.layout, self.stage.catalog.records);
        let record = |ahead: usize| {
            let vertex = layout.try_occupant(self.position as usize + ahead);
            vertex.filter(|it| it.index() < records.len()).map(|it| &records[it])
        };
        let declared = |ahead| record(ahead).map_or(&[][..], |it| it.declared()).iter().take(2);
        let attachments = |ahead| declared(ahead).filter_map(|row| records[row.datum].attachment());
        record(6).into_iter().for_each(|it| prefetch(it));
        record(5).into_iter().for_each(|it| prefetch(it.declared().as_ptr()));
        declared(4).for_each(|row| records.prefetch(row.datum));
        attachments(3).for_each(|data| prefetch_bytes(data, size_of_val(data)));
        attachments(2).for_each(AttachmentData::prefetch);
    }

    pub(super) fn give_back_attachments(&mut self) {
        while let Some(data) =
            self.last_taken.get().and_then(|it| self.stage.catalog.records[it].attachment())
        {
            self.last_taken.set(data.lending.give_back(self.worker()));
        }
    }

    #[inline]
    fn take_parts(
        &self,
        attachment: Vertex,
    ) -> Result<(InParts<'_, dyn Any>, &'a dyn Parts), Error> {
        let data = self.take(attachment, Use::Parts)?;
        let tables =
            data.parts.as_deref().ok_or_else(|| self.stage.catalog.unreadable(attachment))?;
        // SAFETY: until this context goes, the attachment is lent only to users of parts.
        Ok((InParts(unsafe { data.value.erased().as_ref() }), tables))
    }

    /// Makes the edits that this writer has queued for the attachments that it has to itself.
    #[cold]
    pub(super) fn apply_own_edits(&mut self) {
        self.is_busy.set(true);
        for (handle, edit) in core::mem::take(self.own_edits.get_mut()) {
            let result = self.stage.catalog.datum(handle).and_then(|attachment| {
                // SAFETY: this batch has the attachment to itself, and the context is held mutably.
                let value = unsafe { self.take(attachment, Use::Write)?.value.erased().as_mut() };
                catch_failure(|| edit(Lent::InFrame(value, self.sender())))?
            });
            result.unwrap_or_else(|error| self.sender().post(Request::Refusal("an edit", error)));
        }
        self.is_busy.set(false);
    }

    /// The work of a gate: preparing for the users of parts, or for the readers.
    pub(crate) fn run_gate(&mut self, gate: Gate, attachment: Vertex) -> Result<(), Error> {
        let (records, home) =
            (self.stage.catalog.records, self.stage.layout.groups.home(self.vertex()));

        let is_needed = |data: &&AttachmentData| {
            if gate == Gate::Open { data.must_open(home) } else { data.has_readers(home) }
        };
        let Some(data) = records[attachment].attachment().filter(is_needed) else {
            self.unchanged();
            return Ok(());
        };
        // SAFETY: this batch has the attachment to itself, and a gate borrows nothing else.
        let value = unsafe { self.take(attachment, Use::Write)?.value.pointer().as_mut() };
        if gate == Gate::Open {
            data.parts.iter().for_each(|parts| parts.open(value, None));
        } else if !data.note_revision(home, value.settle()) {
            self.unchanged();
        }
        Ok(())
    }

    /// Makes `run` that of the running node, if that uses the parts of the same attachment.
    #[doc(hidden)]
    #[inline(always)]
    pub fn reuse_parts(&self, run: &mut PartsRun<'_>) -> bool {
        let node = self.vertex();
        let user = self.stage.part_users.get(node, run.attachment);
        user.map(|user| (run.user, run.node, run.run_id) = (user, node, self.run_id)).is_some()
    }

    /// The attachment whose parts the node at a position declared first, and its number there.
    #[inline(always)]
    fn user_at(&self, position: u32) -> Option<(Vertex, u32)> {
        self.stage.part_users.first(self.stage.layout.occupant(position as usize))
    }

    /// Takes the attachment of the first user of parts at these positions, and gives each node's
    /// number in it. The others get the last such number.
    pub(crate) fn list_users(&self, positions: &[u32], users: &mut [u32]) -> Option<Vertex> {
        let (attachment, mut last) =
            positions.iter().find_map(|&position| self.user_at(position))?;
        for (to, &position) in users.iter_mut().zip(positions) {
            last = self.user_at(position).filter(|it| it.0 == attachment).map_or(last, |it| it.1);
            *to = last;
        }
        Some(attachment)
    }

    pub(crate) fn prefetch_parts(&self, attachment: Vertex, users: [&[u32]; 2]) {
        self.take_parts(attachment)
            .into_iter()
            .for_each(|(value, tables)| tables.prefetch(value, users));
    }

    /// Runs the kernels at these positions. `round` is as for [`KernelRun`].
    pub(crate) fn run_kernels(
        &mut self,
        mut positions: &[u32],
        mut reports: &mut [Report],
        round: Option<u32>,
    ) {
        let (period, mut users) = (self.period(), [0; KERNELS]);
        while let Some((attachment, _)) =
            positions.first().and_then(|&position| self.user_at(position))
        {
            let mut count = 0;
            for (to, &position) in users.iter_mut().zip(positions) {
                let Some((_, user)) = self.user_at(position).filter(|it| it.0 == attachment) else {
                    break;
                };
                (*to, count) = (user, count + 1);
            }
            let (these, their_reports);
            ((these, positions), (their_reports, reports)) =
                (positions.split_at(count), reports.split_at_mut(count));
            let result = self.take_parts(attachment).and_then(|(value, tables)| {
                let run = KernelRun { value, period, round, run_id: self.run_id };
                catch_failure(|| tables.run_kernels(&run, &users[..count], their_reports))
            });
            let all = their_reports.iter().fold(Report::empty(), |all, &report| all | report);
            if result.is_err() || all.intersects(Report::FINISHED | Report::EDITS) {
                self.post_for_kernels(these, their_reports, result);
            }
        }
    }

    #[cold]
    fn post_for_kernels(
        &mut self,
        positions: &[u32],
        reports: &mut [Report],
        result: Result<(), Error>,
    ) {
        for (&position, report) in positions.iter().zip(reports) {
            self.position = position;
            if let Err(error) = &result {
                *report = Report::FAILED;
                self.sender().post(Request::Failure(error.message().into()));
            } else if report.contains(Report::FINISHED) {
                self.sender().post(Request::Op(Op::Edit(Edit::Remove(self.this()))));
            } else if let Some((attachment, _)) =
                self.user_at(position).filter(|_| report.contains(Report::EDITS))
            {
                let (handle, node) = (self.stage.catalog.records[attachment].handle, self.this());
                let edit = Box::new(move |lent: Lent<'_>| edit_for_kernel(lent, node));
                self.sender().post(Request::Extension(handle, Effect::Moves, edit));
            }
        }
    }
}

impl QueuesEdits for Context<'_> {
    fn queue_edit(&self, attachment: u64, effect: Effect, edit: ExtensionEdit) {
        let declared = self.stage.catalog.records[self.vertex()].declaration(attachment);
        let is_own = declared.is_some_and(|declared| declared.mode.is_write());
        if is_own || effect != Effect::Adds {
            self.add_to_report(Report::QUEUED);
        }
        match is_own {
            true => self.own_edits.borrow_mut().push((attachment, edit)),
            false => self.sender().post(Request::Extension(attachment, effect, edit)),
        }
    }
}

/// An earlier edit may have removed the kernel.
fn edit_for_kernel(lent: Lent<'_>, kernel: Node) -> Result<(), Error> {
    let Lent::Stopped(Stopped { model, vertex }) = lent else { return Ok(()) };
    let user = model.handles.get(kernel.0).and_then(|kernel| model.part_users.get(kernel, vertex));
    match (model.records[vertex].attachment_mut(), user) {
        (Some(AttachmentData { parts: Some(parts), value, .. }), Some(user)) => {
            parts.edit_for_kernel(value.get_mut(), user)
        }
        _ => Ok(()),
    }
}
