//! Baking: running the steps that are out of date, and no others.

mod cache;
mod digest;
mod disk;
mod due;
#[cfg(feature = "fuzzing")]
pub(crate) mod fuzzing;
mod listing;
mod options;
mod outcome;
mod plan;
mod product;
mod progress;
mod references;
#[cfg(feature = "remote")]
mod remote;
mod round;
mod rules;
mod run;
mod selection;
mod session;
mod state;
mod sweep;
mod verdict;
mod watch;

pub(crate) use cache::clear_cache;
pub use options::{Options, Stop};
pub use outcome::{Baked, Observer, Outcome, Status};
pub(crate) use product::products;
#[cfg(feature = "remote")]
pub use remote::{Remote, RemoteMode};
pub use rules::Rule;
pub use run::Call;
pub(crate) use session::{Request, bake};
pub(crate) use sweep::clean;

/// A panic in a rule's function is caught before it can leave anything half changed.
fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
