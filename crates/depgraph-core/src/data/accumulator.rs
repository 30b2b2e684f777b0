//! The time that a fixed step has yet to run.

use core::time::Duration;

use crate::base::Edit;

/// A fixed step's time, in whole nanoseconds, so that how it is cut into frames cannot matter.
#[derive(Clone, Copy)]
pub(crate) struct Accumulator {
    period: u64,
    cap: u32,
    time: u64,
    /// The time that was left when it last ran.
    rest: u64,
    replays: u32,
}

fn nanoseconds(duration: Duration) -> u64 {
    u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX)
}

impl Accumulator {
    pub fn new(period: Duration, cap: u32) -> Self {
        Self { period: nanoseconds(period), cap, time: 0, rest: 0, replays: 0 }
    }

    pub fn apply(&mut self, edit: Edit) {
        match edit {
            Edit::Advance(_, time) => self.time = self.time.saturating_add(nanoseconds(time)),
            Edit::Replay(_, ticks) => self.replays = self.replays.saturating_add(ticks),
            _ => {}
        }
    }

    pub fn period(&self) -> u128 {
        self.period.into()
    }

    /// How long ago the first of so many ticks fell due, just after they were drained.
    pub fn age(&self, count: u32) -> Option<u128> {
        Some(u128::from(self.time) + u128::from(count.checked_sub(1)?) * self.period())
    }

    /// For ticks that were drained, and could not run.
    pub fn give_back(&mut self, count: u32) {
        self.time = self.time.saturating_add(self.period.saturating_mul(count.into()));
    }

    /// Drops the time that it was given since it last ran.
    pub fn pause(&mut self) {
        self.time = self.rest;
    }

    /// The ticks to run now, and the fraction of a period that is left.
    pub fn drain(&mut self) -> (u32, f32) {
        let whole = (self.time / self.period).min(self.cap.into()) as u32;
        self.time %= self.period;
        self.rest = self.time;
        let fraction = (self.time as f64 / self.period as f64) as f32;
        (whole.saturating_add(core::mem::take(&mut self.replays)), fraction.min(1f32.next_down()))
    }
}
