//! The one error type of the graph and of what attaches to it.

use alloc::{boxed::Box, format, string::String, vec::Vec};
use core::fmt;

use crate::Node;

/// What went wrong, to what by name, and what to do. A refused call has changed nothing.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Detail>);

#[derive(Clone, PartialEq, Eq)]
struct Detail {
    kind: ErrorKind,
    message: String,
    nodes: Vec<Node>,
    problems: Vec<Error>,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A handle is null, or what it named is gone or not there yet.
    Stale,
    /// A handle belongs to another graph or scene.
    Foreign,
    /// The edit would close a cycle.
    Cycle,
    /// The edge, declaration or lock to drop is not there.
    Missing,
    /// A node reached for data that it has not declared.
    Access,
    /// An argument makes no sense, or the call comes at the wrong point of a frame.
    Invalid,
    /// A container is full.
    Limit,
    /// A node failed or panicked.
    Failed,
    /// The frame ran, but nodes failed or queued edits were refused: see [`Error::problems`].
    Frame,
}

impl Error {
    /// An error of an [`Extension`](crate::Extension)'s own.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let (nodes, problems) = Default::default();
        Self(Box::new(Detail { kind, message: message.into(), nodes, problems }))
    }

    /// What kind of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The text that `Display` prints.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// A cycle's nodes, each of which runs before the next; or the nodes that failed.
    pub fn nodes(&self) -> &[Node] {
        &self.0.nodes
    }

    /// For [`ErrorKind::Frame`], each failure and each refused edit, in the order in which one
    /// worker would have met them.
    pub fn problems(&self) -> &[Error] {
        &self.0.problems
    }

    /// Says where the error came up, such as which item of an array.
    #[cold]
    #[must_use]
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.0.message = format!("{place}: {}", self.0.message);
        self
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn with_nodes(mut self, nodes: Vec<Node>) -> Self {
        self.0.nodes = nodes;
        self
    }

    /// One error for all the problems of a frame, if there were any.
    pub(crate) fn of_frame(problems: Vec<Self>) -> Result<(), Self> {
        if problems.is_empty() {
            return Ok(());
        }
        let message = problems.iter().map(Self::message).collect::<Vec<_>>().join("\n");
        let failures = problems.iter().filter(|problem| problem.kind() == ErrorKind::Failed);
        let nodes = failures.flat_map(Self::nodes).copied().collect();
        Err(Self(Box::new(Detail { kind: ErrorKind::Frame, message, nodes, problems })))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.kind(), self.message())
    }
}

impl core::error::Error for Error {}
