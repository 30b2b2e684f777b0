//! What the audit reports.

use alloc::{string::String, vec::Vec};
use core::fmt;

use crate::Node;
use crate::capture::FindingKind;
use crate::diagnostics::Departed;

/// A use of data that the declared order does not protect. `Display` gives the message and the fix.
#[derive(Clone)]
pub struct Finding {
    pub(super) kind: FindingKind,
    pub(super) nodes: Vec<Node>,
    pub(in crate::diagnostics) named: Vec<Departed>,
    pub(super) data: String,
    pub(super) message: String,
    pub(super) fix: String,
}

impl Finding {
    /// What is wrong.
    pub fn kind(&self) -> FindingKind {
        self.kind
    }

    /// The node that needs mending, then the other one. Only a refused access may have no other.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// What both use, in words.
    pub fn data(&self) -> &str {
        &self.data
    }

    /// What happened, in words.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The declaration that mends it, in words.
    pub fn fix(&self) -> &str {
        &self.fix
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.message, self.fix)
    }
}

impl fmt::Debug for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind)
    }
}
