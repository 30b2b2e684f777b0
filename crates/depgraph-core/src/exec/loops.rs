//! Going round a loop, one member at a time.

use crate::plan::{Group, LoopProgress, Propagation, Repeat};
use crate::storage::Vertex;

pub(super) enum LoopStep {
    /// This node runs next.
    Member(Vertex),
    /// This outermost loop is over for the frame.
    Finished(Vertex),
}

pub(super) fn begin(propagation: &mut Propagation<'_>, vertex: Vertex, group: Group) {
    propagation.open(vertex, group);
    propagation.status.group(group).progress = LoopProgress::default();
    propagation.status.begin_lap(group);
}

/// Goes on in `group`, into and out of nested loops as needed.
pub(super) fn advance(propagation: &mut Propagation<'_>, mut group: Group) -> LoopStep {
    let (layout, groups) = (propagation.layout, &propagation.layout.groups);
    loop {
        let seats = layout.levels(group).list.first().map_or(0..0, |level| level.seats.range());
        let from = seats.start + propagation.status.group(group).progress.cursor as usize;
        let status = &*propagation.status;
        let due =
            core::iter::successors(status.due.next(from), |position| status.due.next(position + 1));
        let mut due = due.take_while(|&position| position < seats.end);
        if let Some(position) = due.find(|at| status.masks[at / 64].skip >> (at % 64) & 1 == 0) {
            propagation.status.group(group).progress.cursor = (position + 1 - seats.start) as u32;
            let member = layout.occupant(position);
            let Some(inner) = groups.owned(member) else { return LoopStep::Member(member) };
            begin(propagation, member, inner);
            group = inner;
            continue;
        }

        let state = propagation.status.group(group);
        let progress = state.progress;
        if progress.fed_back && !progress.failed {
            let iterations = progress.iterations + 1;
            if matches!(groups.repeat(group), Repeat::Loop { limit } if iterations < limit) {
                state.progress = LoopProgress {
                    iterations,
                    changed: progress.changed,
                    ..LoopProgress::default()
                };
                propagation.status.begin_lap(group);
                continue;
            }
            if !core::mem::replace(&mut state.unsettled, true) {
                propagation.status.unsettled.push(group);
            }
        }

        let vertex = groups.vertex(group).expect("a loop is not the root");
        let is_idle =
            propagation.status.due.next(seats.start).is_none_or(|position| position >= seats.end);
        if let Some(seat) = layout.seat(vertex).filter(|_| is_idle) {
            propagation.status.due.remove(seat.position as usize);
        }
        group = groups.home(vertex);

        if progress.changed {
            propagation.status.group(group).progress.changed = true;
            propagation.record_cause_of_dependents(vertex, Some(vertex), None);
            propagation.spread(vertex);
        }
        if !groups.is_loop(group) {
            return LoopStep::Finished(vertex);
        }
    }
}
