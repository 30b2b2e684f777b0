//! A file's metadata, which spares reading it again.

use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// The coarsest clock of a file system in use: FAT's.
const TICK: Duration = Duration::from_secs(2);

/// Equal stamps mean equal content, if the first one [was settled](Self::is_settled).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub bytes: u64,
    /// In nanoseconds since 1970.
    modified: i64,
    changed: i64,
    inode: u64,
}

impl Stamp {
    /// `file` gives the path, which only Windows needs.
    #[cfg_attr(unix, expect(unused_variables))]
    pub fn of<P: AsRef<Path>>(metadata: &Metadata, file: impl FnOnce() -> P) -> Self {
        let modified = metadata.modified().map_or(i64::MAX, nanoseconds);
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            let seconds = metadata.ctime().saturating_mul(1_000_000_000);
            (seconds.saturating_add(metadata.ctime_nsec()), metadata.ino())
        };
        #[cfg(windows)]
        let (changed, inode) = super::windows::identity(file().as_ref()).unwrap_or((i64::MAX, 0));
        Self { bytes: metadata.len(), modified, changed, inode }
    }

    /// Of what is at a path, a link itself too.
    pub fn of_link(file: &Path) -> Option<Self> {
        file.symlink_metadata().ok().map(|it| Self::of(&it, || file))
    }

    /// Whether only its name or its number of links has changed, if anything.
    pub fn has_same_bytes(&self, other: &Self) -> bool {
        (self.bytes, self.modified, self.inode) == (other.bytes, other.modified, other.inode)
    }

    /// The same as [`of`](Self::of) gives.
    #[cfg(unix)]
    #[allow(clippy::unnecessary_cast, reason = "the types differ between systems")]
    pub fn of_status(status: &rustix::fs::Stat) -> Self {
        let time =
            |seconds: i64, nanos| seconds.saturating_mul(1_000_000_000).saturating_add(nanos);
        Self {
            bytes: status.st_size as u64,
            modified: time(status.st_mtime as i64, status.st_mtime_nsec as i64),
            changed: time(status.st_ctime as i64, status.st_ctime_nsec as i64),
            inode: status.st_ino as u64,
        }
    }

    pub fn to_words(self) -> [u64; 4] {
        [self.bytes, self.modified.cast_unsigned(), self.changed.cast_unsigned(), self.inode]
    }

    pub fn from_words([bytes, modified, changed, inode]: [u64; 4]) -> Self {
        Self { bytes, modified: modified.cast_signed(), changed: changed.cast_signed(), inode }
    }

    /// Whether the last write was surely before `time`. A round stamp betrays a coarse clock.
    pub fn is_older_than(&self, time: SystemTime) -> bool {
        let is_coarse = self.changed % 10_000_000 == 0;
        if is_coarse { self.is_settled(time) } else { self.changed < nanoseconds(time) }
    }

    /// Whether any write after `now`, a time before the stamp was taken, must give another stamp.
    pub fn is_settled(&self, now: SystemTime) -> bool {
        self.changed < nanoseconds(now - TICK)
    }
}

fn nanoseconds(time: SystemTime) -> i64 {
    let count = |span: Duration| span.as_nanos().try_into().unwrap_or(i64::MAX);
    time.duration_since(UNIX_EPOCH).map_or_else(|before| -count(before.duration()), count)
}
