//! Keeping the cache within its size. What was used longest ago goes first.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::base::{Error, path};
use crate::walk;

pub const STEPS: &str = "steps";
pub const FILES: &str = "files";
/// The cache's size, in decimal, which spares counting it after every bake.
const SIZE: &str = "size";
const BLOCK: u64 = 4096;

/// What a file takes of a disk.
pub fn footprint(bytes: u64) -> u64 {
    bytes.max(1).next_multiple_of(BLOCK)
}

/// The size before this bake, if known. Its file is away meanwhile, so a kill leads to a recount.
pub struct Tally(Option<u64>);

impl Tally {
    pub fn take(cache: &Path) -> Self {
        Self(recorded(cache).filter(|_| fs::remove_file(cache.join(SIZE)).is_ok()))
    }

    pub fn settle(self, cache: &Path, added: u64, limit: u64) {
        // If the file is back, another project has added to the cache too.
        let known = self.0.filter(|_| recorded(cache).is_none()).map(|it| it.saturating_add(added));
        let size = known.filter(|&size| size <= limit).unwrap_or_else(|| trim(cache, limit));
        let _ = fs::write(cache.join(SIZE), format!("{size}\n"));
    }
}

/// For a bake that added nothing: the limit may have been lowered.
pub fn enforce(cache: &Path, limit: u64) {
    if recorded(cache).is_some_and(|size| size > limit) {
        Tally::take(cache).settle(cache, 0, limit);
    }
}

fn recorded(cache: &Path) -> Option<u64> {
    fs::read_to_string(cache.join(SIZE)).ok()?.strip_suffix('\n')?.parse().ok()
}

/// Each file's time of last use, its footprint and its path.
fn files(cache: &Path) -> Vec<(SystemTime, u64, PathBuf)> {
    // The user chooses the folder, so only what is named as ours is touched.
    let is_ours = |file: &&String| {
        path::name(file).as_bytes().get(..64).is_some_and(|it| it.iter().all(u8::is_ascii_hexdigit))
    };
    let all =
        [STEPS, FILES].map(|shelf| walk::below(cache, shelf).unwrap_or_default().files).concat();
    let describe = |file: PathBuf| {
        let metadata = file.symlink_metadata().ok()?;
        Some((metadata.modified().ok()?, footprint(metadata.len()), file))
    };
    all.iter().filter(is_ours).map(|file| cache.join(file)).filter_map(describe).collect()
}

/// Returns how many files it has removed.
pub fn clear(cache: &Path) -> Result<usize, Error> {
    let (_unknown, files) = (Tally::take(cache), files(cache));
    files.iter().try_for_each(|(.., file)| {
        fs::remove_file(file).map_err(|cause| Error::io("remove", file, &cause))
    })?;
    Ok(files.len())
}

/// Returns the size that is left. It makes a tenth of room, so that the next bake need not count.
fn trim(cache: &Path, limit: u64) -> u64 {
    let mut files = files(cache);
    let mut size = files.iter().map(|file| file.1).sum();
    if size > limit {
        files.sort_unstable();
        for (_, bytes, path) in files {
            if size > limit - limit / 10 && fs::remove_file(path).is_ok() {
                size -= bytes;
            }
        }
    }
    size
}
