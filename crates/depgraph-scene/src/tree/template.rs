//! A hierarchy that is described once and spawned many times.

use alloc::{vec, vec::Vec};
use core::fmt;

use crate::math::Transform;

/// A hierarchy to copy into a scene, such as a character's skeleton.
///
/// Its nodes are known by index. A parent may come before or after its children.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template {
    parents: Vec<Option<usize>>,
    locals: Vec<Transform>,
    parents_first: Vec<usize>,
}

/// Why a list of nodes is not a hierarchy.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TemplateError {
    /// A parent index is past the last node.
    NoSuchParent {
        /// The node that names it.
        node: usize,
        /// The index that it names.
        parent: usize,
    },
    /// Each of these nodes is the parent of the next, and the last of the first.
    Cycle(Vec<usize>),
}

impl Template {
    /// A template from each node's parent index and local transform.
    pub fn new(
        nodes: impl IntoIterator<Item = (Option<usize>, Transform)>,
    ) -> Result<Self, TemplateError> {
        let (parents, locals): (Vec<_>, Vec<_>) = nodes.into_iter().unzip();
        let parents_first = parents_first(&parents)?;
        Ok(Self { parents, locals, parents_first })
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.locals.len()
    }

    /// Whether it has no nodes.
    pub fn is_empty(&self) -> bool {
        self.locals.is_empty()
    }

    /// Each node's parent index; `None` for a root.
    pub fn parents(&self) -> &[Option<usize>] {
        &self.parents
    }

    /// Each node's local transform: the rest pose.
    pub fn locals(&self) -> &[Transform] {
        &self.locals
    }

    /// Every index once, each after its parent.
    pub fn parents_first(&self) -> &[usize] {
        &self.parents_first
    }
}

/// Keeps index order where it can, so that writes by index stay close to storage order.
fn parents_first(parents: &[Option<usize>]) -> Result<Vec<usize>, TemplateError> {
    let mut order = Vec::with_capacity(parents.len());
    let mut reached_from = vec![None; parents.len()];
    for start in 0..parents.len() {
        let first = order.len();
        let mut next = Some(start);
        while let Some(node) = next {
            match reached_from[node] {
                None => reached_from[node] = Some(start),
                Some(walk) if walk != start => break,
                Some(_) => {
                    let ancestry = order[first..].iter().copied().skip_while(|&n| n != node);
                    let mut cycle: Vec<_> = ancestry.collect();
                    cycle[1..].reverse();
                    return Err(TemplateError::Cycle(cycle));
                }
            }
            order.push(node);
            next = parents[node];
            if let Some(parent) = next.filter(|&parent| parent >= parents.len()) {
                return Err(TemplateError::NoSuchParent { node, parent });
            }
        }
        order[first..].reverse();
    }
    Ok(order)
}

impl fmt::Display for TemplateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSuchParent { node, parent } => {
                write!(f, "node {node} names parent {parent}, which does not exist")
            }
            Self::Cycle(nodes) => {
                f.write_str("node cycle:")?;
                for (i, node) in nodes.iter().chain(nodes.first()).enumerate() {
                    write!(f, "{} {node}", if i == 0 { "" } else { " ->" })?;
                }
                f.write_str("; a node cannot be its own ancestor")
            }
        }
    }
}

impl core::error::Error for TemplateError {}

impl From<TemplateError> for depgraph_core::Error {
    fn from(error: TemplateError) -> Self {
        use depgraph_core::ErrorKind::{Cycle, Invalid};
        let kind = if matches!(error, TemplateError::Cycle(_)) { Cycle } else { Invalid };
        Self::new(kind, alloc::format!("{error}"))
    }
}
