//! Which values of a document a rule takes.

use depgraph_assets::Pattern;

use crate::base::Error;
use crate::document::Node;

/// `drops/item`: an `item` in a `drops`, at any depth unless it starts with `/`.
pub(super) struct Key {
    /// Innermost first.
    parts: Vec<Pattern>,
    is_from_top: bool,
}

impl Key {
    pub fn new(text: &str) -> Result<Self, Error> {
        let part = |part: &str| match part {
            "" => Err(Error::invalid(format!("the key `{text}` has an empty part"))),
            "**" => Err(Error::invalid(format!("`{text}`: keys match at any depth, with no `**`"))),
            _ => Ok(Pattern::new(part)?),
        };
        let below_top = text.strip_prefix('/');
        let parts = below_top.unwrap_or(text).rsplit('/').map(part).collect::<Result<_, _>>()?;
        Ok(Self { parts, is_from_top: below_top.is_some() })
    }

    pub fn matches(&self, node: Node) -> bool {
        // The outermost table has no key, and what YAML merges with `<<` is its owner's.
        let above = node.ancestors().map(Node::key).filter(|key| !matches!(*key, "" | "<<"));
        let mut keys = std::iter::once(node.key()).chain(above);
        // A `*` stops at a `/`, which a key may have.
        let fits = |part: &Pattern, key| part.as_str() == "*" || part.matches(key);
        self.parts.iter().all(|part| keys.next().is_some_and(|key| fits(part, key)))
            && !(self.is_from_top && keys.next().is_some())
    }
}
