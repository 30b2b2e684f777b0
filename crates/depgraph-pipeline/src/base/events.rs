//! The system's file events.

use std::path::Path;

use notify::event::{AccessKind, AccessMode};
use notify::{Event, EventKind, RecommendedWatcher};

/// A watcher that passes on all but reads, unless the system has no events for a project's folder.
pub(crate) fn file_events(
    root: &Path,
    mut each: impl FnMut(notify::Result<Event>) + Send + 'static,
) -> Option<RecommendedWatcher> {
    let is_change = |event: &Event| !matches!(event.kind, EventKind::Access(how) if how != AccessKind::Close(AccessMode::Write));
    let pass_on = move |event: notify::Result<Event>| {
        _ = event.as_ref().map_or(true, is_change).then(|| each(event))
    };
    notify::recommended_watcher(pass_on).ok().filter(|_| !is_on_network(root))
}

/// What other machines write there gives no event.
#[cfg(target_os = "linux")]
fn is_on_network(root: &Path) -> bool {
    /// NFS, SMB, CIFS, SMB2, FUSE, 9P and VirtualBox's shared folders.
    const KINDS: [u32; 7] =
        [0x6969, 0x517b, 0xff53_4d42, 0xfe53_4d42, 0x6573_5546, 0x0102_1997, 0x786f_4256];
    rustix::fs::statfs(root).is_ok_and(|it| KINDS.contains(&(it.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn is_on_network(root: &Path) -> bool {
    root.to_string_lossy().starts_with(r"\\")
}
