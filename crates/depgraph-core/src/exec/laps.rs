//! Going round a loop, one member at a time.

use crate::plan::{Group, Lap, Repeat, Wave};
use crate::storage::Vertex;

pub(super) enum Turn {
    /// This node runs next.
    Member(Vertex),
    /// This outermost loop is over for the frame.
    Finished(Vertex),
}

pub(super) fn begin(wave: &mut Wave<'_>, vertex: Vertex, group: Group) {
    wave.open(vertex, group);
    wave.status.group(group).lap = Lap::default();
}

/// Goes on in `group`, into and out of nested loops as needed.
pub(super) fn advance(wave: &mut Wave<'_>, mut group: Group) -> Turn {
    let (layout, nest) = (wave.layout, &wave.layout.nest);
    loop {
        let seats = layout.ladder(group).levels.first().map_or(0..0, |level| level.seats.range());
        let from = seats.start + wave.status.group(group).lap.cursor as usize;
        let status = &*wave.status;
        let due =
            core::iter::successors(status.due.next(from), |position| status.due.next(position + 1));
        let mut due = due.take_while(|&position| position < seats.end);
        if let Some(position) = due.find(|at| status.planes[at / 64].skip >> (at % 64) & 1 == 0) {
            wave.status.group(group).lap.cursor = (position + 1 - seats.start) as u32;
            let member = layout.occupant(position);
            let Some(inner) = nest.owned(member) else { return Turn::Member(member) };
            begin(wave, member, inner);
            group = inner;
            continue;
        }

        let state = wave.status.group(group);
        let lap = state.lap;
        if lap.fed_back && !lap.failed {
            let finished_laps = lap.finished_laps + 1;
            if matches!(nest.repeat(group), Repeat::Loop { limit } if finished_laps < limit) {
                state.lap = Lap { finished_laps, changed: lap.changed, ..Lap::default() };
                wave.status.repeats += 1;
                continue;
            }
            if !core::mem::replace(&mut state.unsettled, true) {
                wave.status.unsettled.push(group);
            }
        }

        let vertex = nest.vertex(group).expect("a loop is not the root");
        let is_idle =
            wave.status.due.next(seats.start).is_none_or(|position| position >= seats.end);
        if let Some(seat) = layout.seat(vertex).filter(|_| is_idle) {
            wave.status.due.remove(seat.position as usize);
        }
        group = nest.home(vertex);
        // Its members have run, so a later change must be passed on to them afresh.
        wave.status.repeats += 1;
        if lap.changed {
            wave.status.group(group).lap.changed = true;
            wave.blame_dependents(vertex, Some(vertex), None);
            wave.spread(vertex);
        }
        if !nest.is_loop(group) {
            return Turn::Finished(vertex);
        }
    }
}
