//! Getting a file's bytes into memory.

use std::io::{self, Read};
use std::{fs::File, path::Path};

use crate::format::MAGIC;

pub(crate) type Content = Box<dyn AsRef<[u8]> + Send + Sync>;

/// Stops after the head of a foreign file, which may be huge or a device that never ends.
pub(crate) fn read(path: &Path) -> io::Result<Content> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    (&mut file).take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
    if bytes == MAGIC {
        // Windows would not let a mapped file be replaced.
        #[cfg(unix)]
        if let Some(map) = map(&file) {
            return Ok(Box::new(map));
        }
        file.read_to_end(&mut bytes)?;
    }
    Ok(Box::new(bytes))
}

/// `None` for a file that cannot be mapped, or that is quick to copy, which is safer.
#[cfg(unix)]
#[allow(unsafe_code)]
fn map(file: &File) -> Option<memmap2::Mmap> {
    const LARGEST_COPY: u64 = 16 << 20;
    file.metadata().ok().filter(|metadata| metadata.len() > LARGEST_COPY)?;
    // SAFETY: the bytes hold still unless the file is written over in place, which `Database::open`
    // forbids. `Database::save` renames a new file over it, and that leaves the mapped one alone.
    unsafe { memmap2::MmapOptions::new().populate().map(file) }.ok()
}
