//! The graph in Graphviz's DOT language.

use std::fmt::{self, Display, Formatter, Write};

use depgraph_core::capture::{Capture, Edge, EdgeKind, Node, NodeKind};

use crate::format::codes::Coded;

/// In characters. Graphviz refuses a string of over 16 kB, and cannot lay out a very wide node.
const LONGEST_LABEL: usize = 200;

/// The graph as it is now, for Graphviz. Node `i` is `ni`, and a group is a cluster.
pub fn to_dot(capture: &Capture) -> String {
    Dot(capture).to_string()
}

struct Dot<'a>(&'a Capture);

impl Display for Dot<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "digraph depgraph {{")?;
        writeln!(f, "  graph [rankdir=LR, style=rounded, color=gray60];")?;
        writeln!(f, "  node [shape=box, style=rounded, fontname=Helvetica];")?;
        write_nodes(f, &self.0.nodes)?;
        self.0.edges.iter().try_for_each(|edge| write_edge(f, edge))?;
        writeln!(f, "}}")
    }
}

fn write_nodes(f: &mut Formatter<'_>, nodes: &[Node]) -> fmt::Result {
    let (mut outermost, mut members) = (Vec::new(), vec![Vec::new(); nodes.len()]);
    for (index, node) in nodes.iter().enumerate().filter(|(_, node)| !node.is_removed) {
        let group = node.group.map(|group| group as usize);
        match group.filter(|&group| nodes.get(group).is_some_and(|group| !group.is_removed)) {
            Some(group) => members[group].push(index),
            None => outermost.push(index),
        }
    }
    let mut open = vec![outermost.iter()];
    while let Some(rest) = open.last_mut() {
        if let Some(&index) = rest.next() {
            // An edge cannot end on a cluster, so the group is also a node inside its own.
            if !members[index].is_empty() {
                writeln!(f, "  subgraph cluster_{index} {{")?;
                open.push(members[index].iter());
            }
            write_node(f, index, &nodes[index])?;
        } else {
            open.pop();
            if !open.is_empty() {
                writeln!(f, "  }}")?;
            }
        }
    }
    Ok(())
}

fn write_node(f: &mut Formatter<'_>, index: usize, node: &Node) -> fmt::Result {
    write!(f, "  n{index} [label=\"")?;
    write_text(f, &node.name)?;
    let is_group = matches!(node.kind, NodeKind::Loop | NodeKind::FixedStep);
    let tags = [
        (is_group, node.kind.word()),
        (node.is_on_change, "on change"),
        (node.is_pinned, "pinned"),
    ];
    for (_, tag) in tags.iter().filter(|(applies, _)| *applies) {
        write!(f, "\\n[{tag}]")?;
    }
    let style = match node.kind {
        NodeKind::Loop | NodeKind::FixedStep => ", shape=tab, style=solid",
        NodeKind::Atom => ", shape=ellipse",
        NodeKind::Hidden => ", style=\"rounded,dashed\"",
        NodeKind::Junction => ", shape=point",
        _ => "",
    };
    writeln!(f, "\"{style}];")
}

/// Graphviz reads both backslash escapes and HTML entities in a label.
fn write_text(f: &mut Formatter<'_>, text: &str) -> fmt::Result {
    for (count, c) in text.chars().enumerate() {
        match c {
            _ if count == LONGEST_LABEL => return f.write_char('…'),
            '"' | '\\' => write!(f, "\\{c}")?,
            '&' => f.write_str("&amp;")?,
            _ if is_invisible(c) => write!(f, "\\{}", c.escape_default())?,
            _ => f.write_char(c)?,
        }
    }
    Ok(())
}

/// What would break a line, reorder it, or make the SVG from Graphviz invalid.
fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

fn write_edge(f: &mut Formatter<'_>, edge: &Edge) -> fmt::Result {
    let style = match edge.kind {
        EdgeKind::Feedback => ", style=dashed, color=purple, constraint=false",
        EdgeKind::Write | EdgeKind::Read | EdgeKind::Before => ", color=steelblue",
        EdgeKind::Phase | EdgeKind::Part => ", color=gray60",
        _ => "",
    };
    writeln!(f, "  n{} -> n{} [class={}{style}];", edge.from, edge.to, edge.kind.word())
}
