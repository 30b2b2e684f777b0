//! What the audit reports.

use alloc::{collections::BTreeMap, string::String, vec::Vec};
use core::fmt::{self, Write};

use super::Language;
use crate::base::capture::FindingKind;
use crate::base::{Edit, Node};
use crate::data::Departed;

/// A use of data that the declared order does not protect. `Display` gives the message and the fix.
#[derive(Clone)]
pub struct Finding {
    pub(super) kind: FindingKind,
    pub(super) nodes: Vec<Node>,
    pub(in crate::inspect) named: Vec<Departed>,
    pub(super) data: String,
    pub(super) message: String,
    pub(super) edits: Vec<Edit>,
    /// By language.
    pub(super) fixes: [String; 3],
    pub(super) count: usize,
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

    /// The calls that mend it, such as `camera.reads(position of car)`, or advice if no declaration does.
    pub fn fix(&self) -> &str {
        self.fix_in(Language::Rust)
    }

    #[doc(hidden)]
    pub fn fix_in(&self, language: Language) -> &str {
        &self.fixes[language as usize]
    }

    /// The same calls for [`Graph::apply`](crate::Graph::apply). They have been tried on the graph, and
    /// put the two nodes in order. The list is empty if no declaration does.
    pub fn edits(&self) -> Vec<Edit> {
        self.edits.clone()
    }

    /// How many findings in the same words this one stands for. Its nodes are those of the first.
    pub fn count(&self) -> usize {
        self.count
    }
}

/// The findings so far. Those in the same words are one, so short-lived nodes do not pile them up.
#[derive(Default)]
pub(crate) struct Findings {
    pub list: Vec<Finding>,
    /// By message: the index, and the length of the message without its count.
    by_words: BTreeMap<String, (usize, usize)>,
}

impl Findings {
    /// From this many findings on, names that differ only in their digits count as the same.
    const MANY: usize = 1000;

    /// Returns its index, unless it was merged.
    pub(super) fn add(&mut self, finding: Finding) -> Option<usize> {
        let mut words = finding.message.clone();
        if self.list.len() >= Self::MANY && !self.by_words.contains_key(&words) {
            words.retain(|queued| !queued.is_ascii_digit());
        }
        let new = (self.list.len(), finding.message.len());
        let (index, len) = *self.by_words.entry(words).or_insert(new);
        let Some(first) = self.list.get_mut(index) else {
            self.list.push(finding);
            return Some(index);
        };
        first.message.truncate(len);
        let _ = write!(first.message, " (and {} more like it)", first.count);
        first.count += 1;
        None
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.message, self.fix())
    }
}

impl fmt::Debug for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind)
    }
}
