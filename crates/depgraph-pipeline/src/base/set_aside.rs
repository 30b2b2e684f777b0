//! Keeping a file that is in the way and that we did not write. It goes where its owner will see it.

use std::path::Path;
use std::sync::Mutex;
use std::{fs, io};

use depgraph_file::patiently;

use super::path;

/// In the project's folder. Nothing in it is scanned, baked or deleted.
pub(crate) const FOLDER: &str = "depgraph-set-aside";

/// Held while a place is chosen and filled, or emptied, since steps share the folders there.
static TURN: Mutex<()> = Mutex::new(());

/// A free place for a file that is known by this path. The folders are made.
fn free_place(root: &Path, known_as: &str) -> io::Result<String> {
    if !root.join(FOLDER).exists() {
        fs::create_dir_all(root.join(FOLDER))?;
        fs::write(root.join(FOLDER).join(".gdignore"), "")?;
    }
    let mut place = format!("{FOLDER}/{known_as}");
    for number in 2.. {
        match root.join(&place).symlink_metadata() {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => break,
            Err(cause) if cause.kind() != io::ErrorKind::NotADirectory => return Err(cause),
            _ => place = format!("{FOLDER}/{number}/{known_as}"),
        }
    }
    fs::create_dir_all(root.join(path::folder(&place))).map(|()| place)
}

/// Moves a file there, and returns its new path.
pub(crate) fn take(root: &Path, file: &Path, known_as: &str) -> io::Result<String> {
    let (_turn, place) = (TURN.lock(), free_place(root, known_as)?);
    rename(file, &root.join(&place)).map(|()| place)
}

/// The same for a copy of one of the project's files.
pub(crate) fn copy(root: &Path, file: &str) -> io::Result<String> {
    let (_turn, place) = (TURN.lock(), free_place(root, file)?);
    fs::copy(root.join(file), root.join(&place))
        .inspect_err(|_| _ = fs::remove_file(root.join(&place)))?;
    Ok(place)
}

/// For a copy that has turned out not to be needed.
pub(crate) fn discard(root: &Path, place: &str) -> io::Result<()> {
    let _turn = TURN.lock();
    fs::remove_file(root.join(place))?;
    let _ = path::folders(place).try_for_each(|folder| fs::remove_dir(root.join(folder)));
    Ok(())
}

/// Removes the folder if it holds nothing of the user's.
pub(crate) fn tidy(root: &Path) {
    let folder = root.join(FOLDER);
    let is_mark =
        |entry: io::Result<fs::DirEntry>| entry.is_ok_and(|it| it.file_name() == ".gdignore");
    if fs::read_dir(&folder).is_ok_and(|mut entries| entries.all(is_mark)) {
        let _ = fs::remove_file(folder.join(".gdignore"));
        let _ = fs::remove_dir(folder);
    }
}

/// The file appears whole, on another file system too.
pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    match patiently(|| fs::rename(from, to)) {
        Err(cause) if cause.kind() == io::ErrorKind::CrossesDevices => {
            let mut beside = tempfile::Builder::new();
            let beside = beside
                .prefix(".depgraph-")
                .tempfile_in(to.parent().unwrap_or(to))?
                .into_temp_path();
            fs::copy(from, &beside)?;
            patiently(|| fs::rename(&beside, to))?;
            fs::remove_file(from)
        }
        renamed => renamed,
    }
}
