//! Reading and writing files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use crate::{Capture, Error, format};

/// How much is read before deciding whether the rest is worth reading.
const HEAD_BYTES: u64 = 4096;
/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Reads a file that [`save`] wrote, in this release or an earlier one.
pub fn open(path: impl AsRef<Path>) -> Result<Capture, Error> {
    let path = path.as_ref();
    let bytes = read(path).map_err(|cause| Error::io("read", path, &cause))?;
    format::from_bytes(&bytes).map_err(|error| error.in_file(path))
}

/// Writes [`to_bytes`](crate::to_bytes) to a file, as [`write_file`] does.
pub fn save(capture: &Capture, path: impl AsRef<Path>) -> Result<(), Error> {
    write_file(path, &format::to_bytes(capture))
}

/// Replaces a file whole or not at all, by renaming a temporary file beside it.
///
/// A link is followed. A device, a pipe or a stream such as `/dev/stdout` is written in place.
pub fn write_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> {
    let path = path.as_ref();
    let written = match regular_file(path) {
        Some(file) => replace(&file, bytes),
        None => File::options().append(true).open(path).and_then(|mut out| out.write_all(bytes)),
    };
    written.map_err(|cause| Error::io("write", path, &cause))
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    (&mut file).take(HEAD_BYTES).read_to_end(&mut bytes)?;
    // A foreign file may be huge, or a device that never ends.
    if format::content(&bytes).first().is_none_or(|&first| first == b'{') {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// Where the links from `path` end, unless that is something that a rename must not replace.
fn regular_file(path: &Path) -> Option<PathBuf> {
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return None;
    }
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        // These lead to an open stream, which stays on the old file after a rename.
        if path.starts_with("/dev/fd") || path.starts_with("/proc") {
            return None;
        }
        let Ok(target) = fs::read_link(&path) else { return Some(path) };
        path = path.parent()?.join(target);
    }
    None
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (temporary, file) = create_beside(path)?;
    let replaced = fill(file, path, bytes).and_then(|()| fs::rename(&temporary, path));
    if replaced.is_err() {
        // The first error is the one to report.
        let _ = fs::remove_file(&temporary);
    }
    replaced
}

fn create_beside(path: &Path) -> io::Result<(PathBuf, File)> {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    loop {
        let (process, count) = (std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let temporary = path.with_file_name(format!(".depgraph-{process}-{count}.tmp"));
        match File::create_new(&temporary) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            created => return Ok((temporary, created?)),
        }
    }
}

fn fill(mut file: File, replaced: &Path, bytes: &[u8]) -> io::Result<()> {
    if let Ok(old) = fs::metadata(replaced) {
        // Some file systems have no permissions, and can still take the file.
        let _ = file.set_permissions(old.permissions());
    }
    file.write_all(bytes)?;
    file.sync_all()
}
