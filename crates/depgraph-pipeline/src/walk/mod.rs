//! The one way to list folders: a depth at a time, and in parallel.

use std::fs::{self, DirEntry};
use std::io;
use std::path::Path;

use rayon::prelude::*;

use crate::base::path;

pub(crate) struct Item {
    /// As well as it can be shown, if it is garbled.
    pub name: String,
    /// Whether the name is not UTF-8.
    pub is_garbled: bool,
    pub entry: DirEntry,
}

/// What a folder holds, by name.
pub(crate) fn list(folder: &Path) -> io::Result<Vec<Item>> {
    let item = |entry: DirEntry| match entry.file_name().into_string() {
        Ok(name) => Item { name, is_garbled: false, entry },
        Err(name) => Item { name: name.to_string_lossy().into_owned(), is_garbled: true, entry },
    };
    let mut items =
        fs::read_dir(folder)?.map(|entry| entry.map(item)).collect::<io::Result<Vec<_>>>()?;
    items.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Ok(items)
}

/// Gives `visit` each folder's path, what its parent passed on, and its items. It adds the folders to
/// enter next. A folder's result comes before those of the folders in it.
pub(crate) fn walk<S: Send, T: Send>(
    root: &Path,
    top: (String, S),
    visit: impl Fn(&str, S, io::Result<Vec<Item>>, &mut Vec<(String, S)>) -> T + Sync,
) -> Vec<T> {
    let enter = |(folder, passed): (String, S)| {
        let mut deeper = Vec::new();
        (visit(&folder, passed, list(&root.join(&folder)), &mut deeper), deeper)
    };
    let (first, mut depth) = enter(top);
    let mut results = vec![first];
    while !depth.is_empty() {
        let visits: Vec<_> = std::mem::take(&mut depth).into_par_iter().map(enter).collect();
        for (result, deeper) in visits {
            results.push(result);
            depth.extend(deeper);
        }
    }
    results
}

/// All that is below a folder, hidden or not. Links are not followed.
#[derive(Default)]
pub(crate) struct Below {
    /// By path.
    pub files: Vec<String>,
    /// Each before those in it.
    pub folders: Vec<String>,
}

/// A folder that is not there is empty.
pub(crate) fn below(root: &Path, top: &str) -> io::Result<Below> {
    let visits = walk(root, (top.to_owned(), ()), |folder, (), items, deeper| {
        let mut found = Below::default();
        let items = items.or_else(|it| {
            if it.kind() == io::ErrorKind::NotFound { Ok(Vec::new()) } else { Err(it) }
        });
        for Item { name, is_garbled, entry } in items? {
            if is_garbled {
                return Err(io::Error::other(format!("the name {name} is not UTF-8")));
            }
            let list =
                if entry.file_type()?.is_dir() { &mut found.folders } else { &mut found.files };
            list.push(path::child(folder, &name));
        }
        deeper.extend(found.folders.iter().map(|folder| (folder.clone(), ())));
        Ok(found)
    });
    let mut all = Below::default();
    for found in visits {
        let Below { files, folders } = found?;
        all.files.extend(files);
        all.folders.extend(folders);
    }
    all.files.sort_unstable();
    Ok(all)
}
