//! Why a capture could not be opened or saved.

use std::{fmt, io, path::Path};

/// Its text names the file, the cause and the place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system could not read or write the file.
    Io,
    /// The file is empty, or ends too soon.
    Truncated,
    /// The file is not a capture.
    Foreign,
    /// The file is of a later version than this release knows.
    Newer,
    /// The file is a capture, but breaks the format's rules.
    Invalid,
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn invalid(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Invalid, format!("the capture is damaged: {cause}"))
    }

    pub(crate) fn io(verb: &str, path: &Path, cause: &io::Error) -> Self {
        Self::new(ErrorKind::Io, format!("cannot {verb} {}: {cause}", path.display()))
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self::new(self.kind, format!("{}: {}", path.display(), self.message))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
