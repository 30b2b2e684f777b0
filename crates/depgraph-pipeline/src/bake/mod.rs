//! Baking: running the steps that are out of date, and no others.

mod cache;
mod digest;
mod disk;
mod due;
#[cfg(fuzzing)]
pub(crate) mod fuzzing;
mod ledger;
mod listing;
mod options;
mod outcome;
mod plan;
mod product;
mod references;
#[cfg(feature = "remote")]
mod remote;
mod round;
mod rules;
mod run;
mod session;
mod state;
mod sweep;
mod verdict;
mod watch;

pub(crate) use cache::Settings as CacheSettings;
pub use options::{Options, Stop};
pub use outcome::{Baked, Observer, Outcome, Status};
pub(crate) use product::{Product, products};
#[cfg(feature = "remote")]
pub use remote::{Remote, RemoteMode};
pub use rules::Rule;
pub use run::Call;
pub(crate) use run::Reported;

use crate::{Error, Project};

impl Project {
    /// Adds a rule to those of `depgraph.toml`.
    pub fn add_rule(&mut self, rule: Rule) {
        self.rules.push(rule);
    }

    /// Brings every output up to date. A step that fails is counted in the result; an error means
    /// that the bake could not run, or could not go on.
    pub fn bake(&self, options: &Options, observer: &dyn Observer) -> Result<Baked, Error> {
        session::bake(self, options, observer)
    }
}

/// A panic in a rule's function is caught before it can leave anything half changed.
fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
