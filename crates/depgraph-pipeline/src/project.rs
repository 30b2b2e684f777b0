//! A project's folder, its config and its scanners.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::bake::Rule;
use crate::config::Config;
use crate::scanner::Scanner;
use crate::{Error, scanners};

/// The folder of what can be worked out again. It can be deleted at any time.
pub(crate) const STATE: &str = ".depgraph";
/// The file by which backup programs, and we, know a folder that holds only a cache.
pub(crate) const CACHE_TAG: &str = "CACHEDIR.TAG";

/// A game's content, and how to read it.
pub struct Project {
    /// With no link in it.
    folder: PathBuf,
    pub(crate) config: Config,
    pub(crate) scanners: Vec<Box<dyn Scanner>>,
    /// Besides those of the config.
    pub(crate) rules: Vec<Rule>,
    pub(crate) caches_scans: bool,
}

impl Project {
    /// Reads the folder's `depgraph.toml`, if it has one.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let given = folder.as_ref();
        let folder = fs::canonicalize(given).map_err(|cause| Error::io("open", given, &cause))?;
        let config = Config::read(&folder)?;
        Ok(Self {
            scanners: scanners::all(&config)?,
            folder,
            config,
            rules: Vec::new(),
            caches_scans: true,
        })
    }

    /// Adds a format of one's own. Every scanner that reads a file gets to scan it.
    pub fn add_scanner(&mut self, scanner: impl Scanner + 'static) {
        self.scanners.insert(0, Box::new(scanner));
    }

    /// Its absolute path.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Whether scans use and update the cache in `.depgraph`, as they do at first.
    pub fn set_scan_cache(&mut self, is_on: bool) {
        self.caches_scans = is_on;
    }

    /// The [`STATE`] folder, made if need be, and hidden from git.
    pub(crate) fn state(&self) -> io::Result<PathBuf> {
        let state = self.folder.join(STATE);
        if !state.join(".gitignore").exists() {
            fs::create_dir_all(&state)?;
            fs::write(state.join(".gitignore"), "*\n")?;
        }
        Ok(state)
    }

    /// Where a path ends with every link followed, if anything is there: `..` if that is outside.
    pub(crate) fn locate(&self, path: &str) -> Option<String> {
        let real = fs::canonicalize(self.folder.join(path)).ok()?;
        let Ok(inner) = real.strip_prefix(&self.folder) else { return Some("..".to_owned()) };
        Some(inner.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
    }

    pub(crate) fn forbids(&self, path: &str) -> bool {
        self.config.forbid.iter().any(|glob| glob.matches(path))
    }
}
