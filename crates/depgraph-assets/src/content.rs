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
        file.read_to_end(&mut bytes)?;
    }
    Ok(Box::new(bytes))
}

/// Reads a file that cannot be mapped, such as a pipe. Windows would not let a mapped file be
/// replaced, so there every file is read.
///
/// # Safety
/// The file must not be changed in place while the content lives.
#[allow(unsafe_code)]
pub(crate) unsafe fn map(path: &Path) -> io::Result<Content> {
    #[cfg(unix)]
    if path.is_file() {
        let file = File::open(path)?;
        // SAFETY: the caller's promise.
        if let Ok(map) = unsafe { memmap2::MmapOptions::new().populate().map(&file) } {
            return Ok(Box::new(map));
        }
    }
    read(path)
}
