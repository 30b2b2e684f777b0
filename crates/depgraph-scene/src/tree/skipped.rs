//! How a call on many nodes reports the bad ones.

use depgraph_core::Error;

/// The first bad item of a bulk call, which carries on with the others.
#[derive(Default)]
pub(crate) struct Skipped(Option<(usize, Error)>, usize);

impl Skipped {
    #[cold]
    pub fn add(&mut self, index: usize, error: impl FnOnce() -> Error) {
        if self.0.as_ref().is_none_or(|(first, _)| index < *first) {
            self.0 = Some((index, error()));
        }
        self.1 += 1;
    }

    #[inline]
    pub fn into_result(self) -> Result<(), Error> {
        let Self(Some((index, error)), count) = self else { return Ok(()) };
        Err(error.at(format_args!("skipped {count} of the items, first item {index}")))
    }
}
