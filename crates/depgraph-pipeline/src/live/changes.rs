//! Waiting until a bake has ended, or any file of the project may have changed.

use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use notify::event::{CreateKind, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::base::{CACHE_TAG, PACKAGES, file_events, path};
use crate::walk;

/// An editor may delete a file before it writes the new one, so a save is over only after this much silence.
const QUIET: Duration = Duration::from_millis(40);
/// The longest wait for that silence, and the shortest between two looks where there are no events.
const PAUSE: Duration = Duration::from_millis(400);
/// Looking rests this many times as long as it takes, so that a large project costs no more.
const REST: u32 = 8;

/// Of several, the last kind here counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Notice {
    File,
    /// A folder may have come.
    Folder,
    Baked,
    End,
}

pub(super) struct Changes<'a> {
    root: &'a Path,
    notices: Receiver<Notice>,
    watcher: Option<RecommendedWatcher>,
    has_baked: bool,
}

fn notice_of(event: notify::Result<Event>) -> Option<Notice> {
    let Some(event) = event.ok().filter(|it| !it.need_rescan()) else {
        return Some(Notice::Folder);
    };
    let mut shown = event
        .paths
        .iter()
        .filter(|it| it.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b".")));
    let first = shown.next()?;
    let may_be_new = matches!(
        event.kind,
        EventKind::Create(CreateKind::Folder | CreateKind::Any)
            | EventKind::Modify(ModifyKind::Name(_))
    );
    Some(if may_be_new && shown.chain([first]).any(|it| it.is_dir()) {
        Notice::Folder
    } else {
        Notice::File
    })
}

impl<'a> Changes<'a> {
    pub fn new(root: &'a Path, (sender, notices): (Sender<Notice>, Receiver<Notice>)) -> Self {
        let watcher = file_events(root, move |event| {
            notice_of(event).into_iter().for_each(|it| _ = sender.send(it))
        });
        Self { root, notices, watcher, has_baked: false }
    }

    /// The first answer comes after the first bake. `cost` is how long the last look at the project took.
    pub fn wait(&mut self, cost: Duration) -> Option<Notice> {
        let patience = if self.watcher.is_none() && self.has_baked {
            PAUSE.max(cost * REST)
        } else {
            Duration::MAX
        };
        let mut notice = match self.notices.recv_timeout(patience) {
            Err(RecvTimeoutError::Disconnected) => Notice::End,
            notice => notice.unwrap_or(Notice::File),
        };
        let (start, mut has_new_folders) =
            (Instant::now(), notice == Notice::Folder || !self.has_baked);
        while notice != Notice::End
            && start.elapsed() < PAUSE
            && let Ok(next) = self.notices.recv_timeout(QUIET)
        {
            (notice, has_new_folders) =
                (notice.max(next), has_new_folders || next == Notice::Folder);
        }
        self.has_baked = true;
        if has_new_folders && notice != Notice::End {
            self.watch_folders();
        }
        (notice != Notice::End).then_some(notice)
    }

    /// A system that takes no more watches is polled instead.
    fn watch_folders(&mut self) {
        let Some(watcher) = &mut self.watcher else { return };
        let folders = walk::walk(self.root, (String::new(), ()), |folder, (), items, deeper| {
            let items = items
                .ok()
                .filter(|all| !all.iter().any(|it| [PACKAGES, CACHE_TAG].contains(&&*it.name)))?;
            let shown =
                items.iter().filter(|it| !it.name.starts_with('.') && it.name != "node_modules");
            let inner = shown.filter(|it| it.entry.file_type().is_ok_and(|it| it.is_dir()));
            deeper.extend(inner.map(|it| (path::child(folder, &it.name), ())));
            Some(self.root.join(folder))
        });
        let is_refused = folders
            .iter()
            .flatten()
            .any(|it| watcher.watch(it, RecursiveMode::NonRecursive).is_err() && it.exists());
        self.watcher.take_if(|_| is_refused);
    }
}
