//! Replacing a file whole or not at all. Only the other depgraph crates use this one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use tempfile::TempPath;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Renames a temporary file that was filled beside it.
///
/// A link is followed. A device, a pipe or a stream such as `/dev/stdout` is written in place.
pub fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match regular_file(path) {
        Some(file) => replace(&file, bytes),
        None => File::options().append(true).open(path).and_then(|mut out| out.write_all(bytes)),
    }
}

/// Windows refuses to replace or remove a file while a game or a virus scanner is reading it. There this
/// tries for three seconds.
pub fn patiently(change: impl Fn() -> io::Result<()>) -> io::Result<()> {
    /// Access denied, and a sharing violation.
    const IN_USE: [i32; 2] = [5, 32];
    for _ in (0..300).filter(|_| cfg!(windows)) {
        match change() {
            Err(cause) if cause.raw_os_error().is_some_and(|it| IN_USE.contains(&it)) => {
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
            done => return done,
        }
    }
    change()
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
    let (temporary, mut file) = create_beside(path)?;
    if let Ok(old) = fs::metadata(path) {
        // Some file systems have no permissions, and can still take the file.
        let _ = file.set_permissions(old.permissions());
    }
    file.write_all(bytes)?;
    file.sync_all()?;
    drop(file);
    patiently(|| fs::rename(&temporary, path))
}

/// The random names of `tempfile` would leave thread-local state on the engine's thread, which a
/// library that may be unloaded must not do.
fn create_beside(path: &Path) -> io::Result<(TempPath, File)> {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    loop {
        let (process, count) = (std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let temporary = path.with_file_name(format!(".depgraph-{process}-{count}.tmp"));
        match File::create_new(&temporary) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error),
            Ok(file) => return Ok((TempPath::try_from_path(temporary)?, file)),
        }
    }
}
