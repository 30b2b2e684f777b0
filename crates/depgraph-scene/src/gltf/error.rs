//! Why an import failed, and where.

use alloc::{format, string::String};
use core::fmt;

/// Why a file could not be imported. The message names the place, then the cause.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file, or an external buffer that an animation needs, could not be read.
    Io,
    /// The content is malformed, is not glTF 2.0, or is past a limit.
    Format,
}

impl Error {
    /// Whether reading failed, or the content is at fault.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(super) fn io(cause: impl fmt::Display) -> Self {
        Self { kind: ErrorKind::Io, message: format!("{cause}") }
    }

    pub(super) fn format(cause: impl fmt::Display) -> Self {
        Self { kind: ErrorKind::Format, message: format!("{cause}") }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl core::error::Error for Error {}

/// Each layer names its own place, so a message reads from the file down to the cause.
pub(super) trait Place {
    fn at(self, place: impl fmt::Display) -> Self;
}

impl<T> Place for Result<T, Error> {
    fn at(self, place: impl fmt::Display) -> Self {
        self.map_err(|error| Error { message: format!("{place}: {}", error.message), ..error })
    }
}

/// Returns a format error with this message.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::gltf::Error::format(format_args!($($message)+)))
    };
}
pub(super) use refuse;

impl From<Error> for depgraph_core::Error {
    fn from(error: Error) -> Self {
        Self::new(depgraph_core::ErrorKind::Invalid, alloc::format!("{error}"))
    }
}
