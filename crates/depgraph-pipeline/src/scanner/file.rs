//! Where a file is.

use crate::base::path;

/// Whose rules hold in a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// No engine's.
    Loose,
    /// Those of the nearest `project.godot`.
    Godot,
    /// Those of the folder that holds `Assets`, or of one with `.meta` files.
    Unity,
}

/// A file of the project. Every path here starts from the project's folder, and has `/`.
#[derive(Clone, Copy, Debug)]
pub struct File<'a> {
    path: &'a str,
    extension: &'a str,
    home: &'a str,
    engine: Engine,
}

impl<'a> File<'a> {
    /// `home` is the engine's own folder: `""` if that is the project's, or for loose files.
    pub(crate) fn new(path: &'a str, home: &'a str, engine: Engine) -> Self {
        Self { path, extension: path::extension(path), home, engine }
    }

    /// Its path.
    pub fn path(&self) -> &'a str {
        self.path
    }

    /// The last part of its path.
    pub fn name(&self) -> &'a str {
        path::name(self.path)
    }

    /// Whether it ends in a dot and one of these, in any case.
    pub fn has_extension(&self, extensions: &[&str]) -> bool {
        extensions.iter().any(|extension| extension.eq_ignore_ascii_case(self.extension))
    }

    /// The engine whose folder it is in.
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// Its path from the engine's folder.
    pub fn in_home(&self) -> &'a str {
        path::below(self.path, self.home).unwrap_or(self.path)
    }

    /// The path meant by one that is written from this file's folder, with `/` or `\`.
    pub fn beside(&self, written: &str) -> String {
        path::join(path::folder(self.path), written)
    }

    /// The path meant by one that is written from the engine's folder.
    pub fn at_home(&self, written: &str) -> String {
        path::join(self.home, written)
    }
}
