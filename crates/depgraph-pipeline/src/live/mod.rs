//! Publishing the project's database to running games, after each change and each bake.

mod changes;
mod publication;

use std::sync::mpsc::{Receiver, Sender};
use std::time::Instant;

use crate::base::{Error, Progress};
use crate::scan::{Scan, Workspace};
use changes::Changes;
pub(crate) use changes::Notice;
use publication::Publisher;

/// Publishes until it is told to end. With `bakes_all`, a step that falls out of date is about to be baked,
/// and that is waited for.
pub(crate) fn publish<'p>(
    project: &'p Workspace,
    scan: impl Fn() -> Result<Scan<'p>, Error>,
    bakes_all: bool,
    notices: (Sender<Notice>, Receiver<Notice>),
    progress: &dyn Progress,
) {
    let (mut changes, mut publisher) =
        (Changes::new(project.folder(), notices), Publisher::new(project));
    let (mut last_failure, mut cost) = (String::new(), Default::default());
    while let Some(notice) = changes.wait(cost) {
        let start = Instant::now();
        let result =
            scan().and_then(|scan| publisher.publish(&scan, bakes_all && notice != Notice::Baked));
        let failure = result
            .err()
            .map(|error| format!("running games are not told of this change: {error}"))
            .unwrap_or_default();
        if !failure.is_empty() && failure != last_failure {
            progress.warn(&failure);
        }
        (last_failure, cost) = (failure, start.elapsed());
    }
}
