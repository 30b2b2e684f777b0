//! Whether the disk has been full. Some tools take no notice of a failed write, and exit as if all
//! were well; and by then another step may have made room again.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

/// How often this process has seen a disk full.
static SEEN: AtomicU64 = AtomicU64::new(0);

/// Gives a number that is higher after each look at a full disk. Call it before making room.
pub(super) fn look(folder: &Path) -> u64 {
    if is_full(folder) { SEEN.fetch_add(1, SeqCst) + 1 } else { SEEN.load(SeqCst) }
}

#[cfg(unix)]
fn is_full(folder: &Path) -> bool {
    rustix::fs::statvfs(folder).is_ok_and(|disk| {
        let is_root = || rustix::process::geteuid().is_root();
        disk.f_blocks > 0 && disk.f_bavail == 0 && (disk.f_bfree == 0 || !is_root())
    })
}

#[cfg(not(unix))]
fn is_full(_: &Path) -> bool {
    false
}
