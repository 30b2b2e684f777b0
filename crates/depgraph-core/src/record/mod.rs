//! What workers note while their nodes run.

mod notes;
mod probe;

pub use notes::Datum;
pub(crate) use notes::{Key, Note, Notes, Refusal};
pub use probe::Profiler;
pub(crate) use probe::{FinishedRun, Probe};
