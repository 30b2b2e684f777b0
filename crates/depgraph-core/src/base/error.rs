//! The one error type of the graph and of what attaches to it.

use alloc::{boxed::Box, collections::BTreeMap, format, string::String, vec::Vec};
use core::fmt;

use super::Node;

/// What went wrong, to what by name, and what to do. A refused call has changed nothing.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Detail>);

#[derive(Clone, PartialEq, Eq)]
struct Detail {
    kind: ErrorKind,
    message: String,
    /// The message ends with a reason of this length. What comes before says where it came up.
    reason_len: usize,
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
        let (message, (nodes, problems)) = (message.into(), Default::default());
        Self(Box::new(Detail { kind, reason_len: message.len(), message, nodes, problems }))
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
    /// worker would have met them. The list is complete, even where the message merges them.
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
        let mut error = Self::new(ErrorKind::Frame, summary(&problems));
        let failures = problems.iter().filter(|problem| problem.kind() == ErrorKind::Failed);
        error.0.nodes = failures.flat_map(Self::nodes).copied().collect();
        error.0.problems = problems;
        Err(error)
    }
}

/// A line for each problem, or if they are many, for the first with each reason.
fn summary(problems: &[Error]) -> String {
    const MAX_LINES: usize = 100;
    if problems.len() <= MAX_LINES {
        return problems.iter().map(Error::message).collect::<Vec<_>>().join("\n");
    }
    let (mut firsts, mut counts, mut others) = (Vec::new(), BTreeMap::new(), 0);
    for Error(problem) in problems {
        let reason = &problem.message[problem.message.len() - problem.reason_len..];
        if let Some(count) = counts.get_mut(reason) {
            *count += 1;
        } else if firsts.len() < MAX_LINES {
            counts.insert(reason, 0);
            firsts.push((&problem.message, reason));
        } else {
            others += 1;
        }
    }
    let lines = firsts.into_iter().map(|(message, reason)| match counts[reason] {
        0 => message.clone(),
        more => format!("{message} (and {more} more for the same reason)"),
    });
    let rest = (others > 0).then(|| format!("and {others} more for other reasons"));
    lines.chain(rest).collect::<Vec<_>>().join("\n")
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
