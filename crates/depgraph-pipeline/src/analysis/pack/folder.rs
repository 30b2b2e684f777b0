//! A folder of packages, and the list of what was written there. Only those bytes are ever removed.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use depgraph_file::write_file;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::base::{Error, PACKAGES, Progress, json, set_aside};
use crate::walk;

const VERSION: u32 = 2;

/// A path in the folder, and the XXH3 of a file that was written there.
type Version = (String, String);

/// The content of [`PACKAGES`].
#[derive(Default, Serialize, Deserialize)]
struct Written {
    version: u32,
    names: BTreeSet<String>,
    /// Version 1 has none.
    #[serde(default)]
    files: BTreeSet<Version>,
}

pub struct PackageFolder<'a> {
    project: &'a Path,
    folder: &'a Path,
    written: Written,
}

pub fn is_plain(name: &str) -> bool {
    let is_odd = |c: char| c.is_control() || "/\\:*?\"<>|".contains(c);
    !(name.is_empty() || name.starts_with('.') || name.contains(is_odd))
}

fn digest(file: &Path) -> io::Result<String> {
    let mut hash = Xxh3::new();
    io::copy(&mut File::open(file)?, &mut hash).map(|_| format!("{:016x}", hash.digest()))
}

/// The files of one package, which is a file or a folder. One that cannot be read has no digest.
fn versions(folder: &Path, name: &str) -> Result<Vec<Version>, Error> {
    let files = match folder.join(name).symlink_metadata() {
        Ok(found) if found.is_dir() => {
            walk::below(folder, name).map_err(|it| Error::io("list", folder.join(name), &it))?.files
        }
        found => Vec::from_iter(found.map(|_| name.to_owned())),
    };
    let version = |file: String| {
        let is_plain = folder.join(&file).symlink_metadata().is_ok_and(|it| it.is_file());
        let digest = is_plain.then(|| digest(&folder.join(&file)).ok()).flatten();
        (file, digest.unwrap_or_default())
    };
    Ok(files.into_par_iter().map(version).collect())
}

impl<'a> PackageFolder<'a> {
    /// Makes a folder ours for these names. It must be new, empty or ours already.
    pub fn claim(
        project: &'a Path,
        folder: &'a Path,
        names: &BTreeSet<String>,
    ) -> Result<Self, Error> {
        fs::create_dir_all(folder).map_err(|cause| Error::io("create", folder, &cause))?;
        let (list, mut written) = (folder.join(PACKAGES), Written::default());
        if list.exists() {
            written = json::read(&list)?;
            written.names.retain(|name| is_plain(name));
        } else if !walk::list(folder).map_err(|cause| Error::io("list", folder, &cause))?.is_empty()
        {
            let message = "it holds other files; give a new or empty folder for the packages";
            return Err(Error::invalid(message).within(folder.display()));
        }
        if written.version > VERSION {
            let message = format!(
                "it is of version {}, and this release reads up to {VERSION}",
                written.version
            );
            return Err(Error::invalid(message).within(list.display()));
        }
        if let Some(path) = names
            .difference(&written.names)
            .map(|it| folder.join(it))
            .find(|it| it.symlink_metadata().is_ok())
        {
            return Err(Error::invalid("it is in the way, and is no earlier package")
                .within(path.display()));
        }
        written.names.extend(names.iter().cloned());
        let claimed = Self { project, folder, written };
        claimed.save().map(|()| claimed)
    }

    /// Puts the packages that are in `partial` in place of all the earlier ones.
    pub fn replace(
        mut self,
        partial: &Path,
        names: &BTreeSet<String>,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        let new = names
            .iter()
            .map(|name| versions(partial, name))
            .collect::<Result<Vec<_>, _>>()?
            .concat();
        self.written.files.extend(new.iter().cloned());
        self.save()?;
        for name in &self.written.names {
            self.remove(name, progress)?;
            if names.contains(name) {
                let path = self.folder.join(name);
                depgraph_file::patiently(|| fs::rename(partial.join(name), &path))
                    .map_err(|cause| Error::io("write", &path, &cause))?;
            }
        }
        self.written =
            Written { version: VERSION, names: names.clone(), files: new.into_iter().collect() };
        self.save()
    }

    fn remove(&self, name: &str, progress: &dyn Progress) -> Result<(), Error> {
        for version @ (file, found) in &versions(self.folder, name)? {
            let path = self.folder.join(file);
            // The first version of the list has no digests, but most of its files are still the project's.
            let is_copy = || {
                file.split_once('/')
                    .is_some_and(|it| digest(&self.project.join(it.1)).is_ok_and(|it| it == *found))
            };
            if self.written.files.contains(version) || is_copy() {
                fs::remove_file(&path).map_err(|cause| Error::io("remove", &path, &cause))?;
            } else {
                let aside = set_aside::take(self.project, &path, &format!("packages/{file}"));
                let aside = aside.map_err(|cause| Error::io("set aside", &path, &cause))?;
                progress.warn(&format!(
                    "{} is not as it was packed, so it is kept as {aside}",
                    path.display()
                ));
            }
        }
        let inner = walk::below(self.folder, name).unwrap_or_default().folders;
        inner
            .iter()
            .rev()
            .map(String::as_str)
            .chain([name])
            .for_each(|it| _ = fs::remove_dir(self.folder.join(it)));
        Ok(())
    }

    fn save(&self) -> Result<(), Error> {
        let (path, Written { names, files, .. }) = (self.folder.join(PACKAGES), &self.written);
        let text =
            serde_json::json!({ "version": VERSION, "names": names, "files": files }).to_string();
        write_file(&path, text.as_bytes()).map_err(|cause| Error::io("write", &path, &cause))
    }
}
