//! What the users of parts have found out about one slot. With `--cfg loom`, loom checks it.

#[cfg(not(loom))]
use core::sync::atomic::AtomicU8;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use depgraph_core::internal::low_bits;
#[cfg(loom)]
use loom::sync::atomic::AtomicU8;

/// Its world is not the one that it had when the users of parts began.
const CHANGED: u8 = 1;
/// Its stored world is right, and so are those of its ancestors.
const CHECKED: u8 = 2;

#[derive(Default)]
pub(super) struct SlotState(AtomicU8);

impl SlotState {
    /// If the stored world is right, whether it has changed. The world may then be loaded.
    #[inline(always)]
    pub fn checked(&self) -> Option<bool> {
        let bits = self.0.load(Acquire);
        (bits & CHECKED != 0).then_some(bits & CHANGED != 0)
    }

    #[inline(always)]
    pub fn is_changed(&self) -> bool {
        self.0.load(Acquire) & CHANGED != 0
    }

    /// Publishes the world that this worker has just stored, or found to be right.
    #[inline(always)]
    pub fn set_checked(&self, is_changed: bool) {
        self.0.store(CHECKED | u8::from(is_changed), Release);
    }

    /// Notes that the stored world is wrong, and says whether it had been checked.
    #[inline(always)]
    pub fn set_moved(&self) -> bool {
        let was_checked = self.0.load(Relaxed) & CHECKED != 0;
        self.0.store(CHANGED, Relaxed);
        was_checked
    }

    /// Clears 64 states, and returns masks of those that were changed and those that were checked.
    #[inline]
    pub fn take_all(states: &mut [Self; 64]) -> (u64, u64) {
        #[cfg(not(loom))]
        let take = |state: &mut Self| core::mem::take(state.0.get_mut());
        #[cfg(loom)]
        let take = |state: &mut Self| state.0.swap(0, Relaxed);
        let eights = states
            .as_chunks_mut::<8>()
            .0
            .iter_mut()
            .map(|eight| u64::from_le_bytes(eight.each_mut().map(take)));
        eights.zip(0..).fold((0, 0), |(changed, checked), (bytes, at)| {
            (changed | low_bits(bytes) << (8 * at), checked | low_bits(bytes >> 1) << (8 * at))
        })
    }
}

#[cfg(all(test, loom))]
mod tests {
    use loom::sync::{Arc, atomic::AtomicU32};

    use super::*;

    /// Each reader does what `Shared::world` does, with one number for a world.
    #[test]
    fn parallel_readers_of_a_moved_slot_never_see_its_old_world() {
        loom::model(|| {
            let slot = Arc::new((SlotState::default(), AtomicU32::new(0)));
            slot.0.set_moved();
            let read = move || {
                let (state, world) = &*slot;
                if state.checked().is_none() {
                    assert!(state.is_changed());
                    world.store(7, Relaxed);
                    state.set_checked(true);
                }
                assert_eq!((world.load(Relaxed), state.checked()), (7, Some(true)));
            };
            let other = loom::thread::spawn(read.clone());
            read();
            other.join().unwrap();
        });
    }
}
