//! Packages as folders and as zip files.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use depgraph_assets::Database;
use rayon::prelude::*;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use super::folder::{PackageFolder, is_plain};
use super::{DATABASE, Packing};
use crate::base::{Error, Progress};

/// Where a package is made, before it takes its name.
const PARTIAL: &str = ".partial";
/// From here on, an entry might need 64-bit sizes once deflated.
const LARGE: u64 = 4_000_000_000;

/// How a package is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// As a folder of its name.
    Folder,
    /// As `NAME.zip`, whose bytes depend only on the files' paths and content.
    Zip,
}

struct Contents<'a> {
    /// Each path, and the project's file that it is a copy of.
    files: BTreeMap<&'a str, &'a str>,
    database: Option<Database>,
}

impl Packing<'_> {
    /// Writes the released packages into a folder, or all if `with_unreleased`, and returns their
    /// paths. The folder must be new, empty or written by an earlier call, whose packages are
    /// replaced or removed. What has changed in those since is set aside, with a warning.
    pub fn write(
        &self,
        folder: impl AsRef<Path>,
        format: Format,
        with_unreleased: bool,
        progress: &dyn Progress,
    ) -> Result<Vec<PathBuf>, Error> {
        if let Some(problem) = self.problems.first() {
            return Err(Error::invalid(problem.to_string()));
        }
        self.require_baked(with_unreleased)?;
        let mut packages = BTreeMap::new();
        for package in self.plan.packages.iter().filter(|it| it.is_released || with_unreleased) {
            let name = file_name(&package.name, format)?;
            if packages.keys().any(|other: &String| other.eq_ignore_ascii_case(&name)) {
                return Err(Error::invalid(format!(
                    "two packages differ only in case: `{}`",
                    package.name
                )));
            }
            let files = self.contents(package);
            if self.has_databases && files.keys().any(|path| path.eq_ignore_ascii_case(DATABASE)) {
                return Err(Error::invalid(format!(
                    "the package `{}` ships a file named {DATABASE}, where its database belongs",
                    package.name
                )));
            }
            let database =
                self.has_databases.then(|| self.database(package, progress)).transpose()?;
            packages.insert(name, Contents { files, database });
        }
        let folder = folder.as_ref();
        let names = packages.keys().cloned().collect();
        let claimed = PackageFolder::claim(self.scan.project.folder(), folder, &names)?;
        progress.begin("packing", packages.values().map(|it| it.files.len() as u64).sum());
        let from = self.scan.project.folder();
        let partial = folder.join(PARTIAL);
        let made = remove(&partial).and_then(|()| create(&partial)).and_then(|()| {
            packages.par_iter().try_for_each(|(name, files)| match format {
                Format::Folder => copy(from, files, &partial.join(name), progress),
                Format::Zip => zip(from, files, &partial.join(name), progress),
            })
        });
        made.and_then(|()| claimed.replace(&partial, &names, progress)).and(remove(&partial))?;
        Ok(packages.keys().map(|name| folder.join(name)).collect())
    }
}

fn file_name(package: &str, format: Format) -> Result<String, Error> {
    if !is_plain(package) {
        return Err(Error::invalid(format!(
            "the package `{package}` needs a name that a file can have"
        )));
    }
    Ok(format!("{package}{}", if format == Format::Zip { ".zip" } else { "" }))
}

fn create(folder: &Path) -> Result<(), Error> {
    fs::create_dir_all(folder).map_err(|cause| Error::io("create", folder, &cause))
}

fn remove(path: &Path) -> Result<(), Error> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
    .map_err(|cause| Error::io("remove", path, &cause))
}

fn copy(
    from: &Path,
    Contents { files, database }: &Contents,
    to: &Path,
    progress: &dyn Progress,
) -> Result<(), Error> {
    create(to)?;
    database.iter().try_for_each(|it| it.save(to.join(DATABASE)))?;
    files.par_iter().try_for_each(|(path, file)| {
        create(&to.join(crate::base::path::folder(path)))?;
        fs::copy(from.join(file), to.join(path))
            .map_err(|cause| Error::io("copy", file, &cause))?;
        progress.advance(1);
        Ok(())
    })
}

fn zip(
    from: &Path,
    Contents { files, database }: &Contents,
    to: &Path,
    progress: &dyn Progress,
) -> Result<(), Error> {
    let failed = |cause: io::Error| Error::io("write", to, &cause);
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::default())
        .system(System::Unix)
        .unix_permissions(0o644);
    let mut archive = ZipWriter::new(BufWriter::new(File::create_new(to).map_err(failed)?));
    if let Some(database) = database {
        archive.start_file(DATABASE, options).map_err(|cause| failed(cause.into()))?;
        io::Write::write_all(&mut archive, database.as_bytes()).map_err(failed)?;
    }
    for (path, file) in files {
        let mut add = || {
            let mut source = File::open(from.join(file))?;
            archive.start_file(*path, options.large_file(source.metadata()?.len() >= LARGE))?;
            io::copy(&mut source, &mut archive)
        };
        add().map_err(|cause| Error::io("pack", file, &cause))?;
        progress.advance(1);
    }
    let buffered = archive.finish().map_err(|cause| failed(cause.into()))?;
    buffered.into_inner().map_err(|cause| failed(cause.into_error()))?.sync_all().map_err(failed)
}
