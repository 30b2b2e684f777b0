//! What a graph holds: nodes' calls, atoms, attachments, and what follows from a store.

mod accumulator;
mod atom;
mod attachment;
mod attachments;
mod body;
mod chain;
mod changes;
mod declared;
mod lending;
mod parts;
mod record;
mod removed;
mod value;

pub(crate) use accumulator::Accumulator;
pub(crate) use atom::AtomData;
pub use attachment::{Attachment, Auditor, Words};
pub(crate) use attachment::{AttachmentData, Phases};
pub(crate) use attachments::Attachments;
pub use body::Body;
pub(crate) use body::Call;
pub(crate) use chain::{Chain, WriterKey};
pub(crate) use changes::{Changes, Copier};
pub(crate) use declared::{Declared, Lowered};
pub(crate) use lending::{Lending, Use};
pub(crate) use parts::PartUsers;
pub use parts::{InParts, KernelRun, Parts, UserRun, Waker, Wiring};
pub(crate) use record::{Catalog, Gate, Record, Role};
pub(crate) use removed::{Departed, Removed};
pub(crate) use value::{Pointer, Value};
