//! Finding out what frames do: the history, the audit, `why`, captures and the order as text.

mod audit;
mod history;
mod inspector;
mod order_text;
mod schedule_text;
mod snapshot;
mod wakers;
mod why;

pub(crate) use audit::Audit;
pub use audit::{Finding, Language};
pub(crate) use history::History;
pub(crate) use inspector::Inspector;
pub use order_text::Order;
pub(crate) use schedule_text::schedule_text;
pub use why::Why;
