//! Why a command could not run. What is wrong with a project's content is a
//! [`Problem`](crate::Problem) instead.

use std::{fmt, io, path::Path};

/// Its text names the cause and the place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system could not read or write a file.
    Io,
    /// The config, another file that was given, or an argument makes no sense.
    Invalid,
    /// No asset, package or variant has that name.
    NotFound,
    /// What was asked for has to be baked first.
    Unbaked,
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

    pub(crate) fn io(verb: &str, path: impl AsRef<Path>, cause: &io::Error) -> Self {
        Self::new(ErrorKind::Io, format!("cannot {verb} {}: {cause}", path.as_ref().display()))
    }

    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        Self::new(self.kind, format!("{place}: {}", self.message))
    }
}

impl From<depgraph_assets::Error> for Error {
    fn from(error: depgraph_assets::Error) -> Self {
        let kind = match error.kind() {
            depgraph_assets::ErrorKind::Io => ErrorKind::Io,
            depgraph_assets::ErrorKind::NotFound => ErrorKind::NotFound,
            _ => ErrorKind::Invalid,
        };
        Self::new(kind, error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
