//! Why a database could not be built, opened or asked.

use std::{fmt, io, path::Path};

/// Its text names the cause, and the assets or the file concerned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system could not read or write the file, or the engine could not load an asset.
    Io,
    /// The file is not a database, or is cut short or altered.
    Damaged,
    /// The file is of a later version than this release knows.
    Newer,
    /// No asset or package has that name, or no file suits that variant.
    NotFound,
    /// A pattern, a variant or a list of packages makes no sense.
    Invalid,
    /// There are more assets, edges or bytes of names than a database holds.
    TooLarge,
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotFound, message)
    }

    pub(crate) fn io(verb: &str, path: &Path, cause: &io::Error) -> Self {
        Self::new(ErrorKind::Io, format!("cannot {verb} {}: {cause}", path.display()))
    }

    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        Self::new(self.kind, format!("{place}: {}", self.message))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
