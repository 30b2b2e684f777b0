//! A project's folder, its config and its scanners.

use std::fs;
use std::path::{Path, PathBuf};

use crate::config::Config;
use crate::scanner::Scanner;
use crate::{Error, scanners};

/// The folder of what can be worked out again. It can be deleted at any time.
pub(crate) const STATE: &str = ".depgraph";

/// A game's content, and how to read it.
pub struct Project {
    /// With no link in it.
    folder: PathBuf,
    pub(crate) config: Config,
    pub(crate) scanners: Vec<Box<dyn Scanner>>,
}

impl Project {
    /// Reads the folder's `depgraph.toml`, if it has one.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let given = folder.as_ref();
        let folder = fs::canonicalize(given).map_err(|cause| Error::io("open", given, &cause))?;
        let config = Config::read(&folder)?;
        Ok(Self { scanners: scanners::all(&config)?, folder, config })
    }

    /// Adds a format of one's own. Every scanner that reads a file gets to scan it.
    pub fn add_scanner(&mut self, scanner: impl Scanner + 'static) {
        self.scanners.insert(0, Box::new(scanner));
    }

    /// Its absolute path.
    pub fn folder(&self) -> &Path {
        &self.folder
    }
}
