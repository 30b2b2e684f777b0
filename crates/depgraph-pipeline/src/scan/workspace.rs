//! A project's folder, its config and its scanners.

use std::path::{Path, PathBuf};
use std::{fs, io};

use depgraph_assets::Package;

use crate::base::{Error, STATE, path};
use crate::config::Config;
use crate::scanner::Scanner;
use crate::scanners;

pub(crate) struct Workspace {
    /// With no link in it.
    folder: PathBuf,
    /// Where tools start. On Windows that keeps the letter of a mapped drive, which `cmd.exe` needs.
    pub start_folder: PathBuf,
    pub config: Config,
    pub scanners: Vec<Box<dyn Scanner>>,
    pub caches_scans: bool,
}

impl Workspace {
    pub fn open(given: &Path) -> Result<Self, Error> {
        let failed = |cause| Error::io("open", given, &cause);
        let folder = dunce::canonicalize(given).map_err(failed)?;
        let start_folder = if cfg!(windows) {
            std::path::absolute(given).map_err(failed)?
        } else {
            folder.clone()
        };
        let config = Config::read(&folder)?;
        Ok(Self {
            scanners: scanners::all(&config)?,
            folder,
            start_folder,
            config,
            caches_scans: true,
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The [`STATE`] folder, made if need be, and hidden from git.
    pub fn state(&self) -> io::Result<PathBuf> {
        let state = self.folder.join(STATE);
        if !state.join(".gitignore").exists() {
            fs::create_dir_all(&state)?;
            fs::write(state.join(".gitignore"), "*\n")?;
        }
        Ok(state)
    }

    /// Where a path ends with every link followed, if anything is there: `..` if that is outside.
    pub fn locate(&self, path: &str) -> Option<String> {
        let real = dunce::canonicalize(self.folder.join(path)).ok()?;
        Some(path::inside(&self.folder, &real).unwrap_or_else(|| "..".to_owned()))
    }

    /// A path or a pattern that a user typed, from the project's folder.
    pub fn in_project(&self, typed: &str) -> String {
        let mut folders = [&self.folder, &self.start_folder].into_iter();
        let inner = folders.find_map(|folder| path::inside(folder, Path::new(typed)));
        path::typed(inner.as_deref().or(typed.strip_prefix("res://")).unwrap_or(typed))
    }

    pub fn forbids(&self, path: &str) -> bool {
        self.config.forbid.iter().any(|glob| glob.matches(path))
    }

    pub fn packages(&self) -> Vec<Package> {
        self.config.packages.iter().map(|entry| entry.get_ref().to_package()).collect()
    }
}
