//! What users learn of a fixed step.

use core::time::Duration;

/// What a fixed step has done.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Ticks {
    /// The time that one tick stands for.
    pub period: Duration,
    /// The ticks finished since the step was added. For a member, the index of this tick.
    pub total: u64,
    /// The ticks finished in this frame, or between frames in the last one.
    pub in_frame: u32,
    /// The time left over, as a fraction of a period from 0 up to 1, for interpolation.
    pub fraction: f32,
}
