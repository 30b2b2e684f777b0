//! The order as text. Users snapshot it, so the format is fixed.

use alloc::{string::String, vec, vec::Vec};
use core::fmt::{self, Write};

use crate::base::{Label, Node};
use crate::edit::Model;
use crate::plan::{Flags, Group};

/// The nodes as one worker runs them. `Display` gives a line for each, in a format that is stable:
///
/// ```text
/// 0 clock
/// 0 input
/// 1 physics [fixed step]
///   0 move
///   1 joints [loop]
///     0 "arm [left]" [on change]
/// 2 renderer [pinned]
/// ```
///
/// Nodes with one number do not depend on each other. A group's members are indented under it.
/// A name is quoted if it is empty, has a space at an end, or holds `[`, `"` or a control character.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Order {
    text: String,
    nodes: Vec<Node>,
}

const NOTES: [(Flags, &str); 4] = [
    (Flags::LOOP, "loop"),
    (Flags::STEP, "fixed step"),
    (Flags::ON_CHANGE, "on change"),
    (Flags::PINNED, "pinned"),
];

impl Order {
    pub(crate) fn of(model: &Model) -> Self {
        let (schedule, mut order) = (&model.schedule, Self::default());
        let numbered = |group| {
            let mut members = schedule.running_order(group);
            members.retain(|&(_, vertex)| !schedule.status.flags(vertex).contains(Flags::HIDDEN));
            let levels = members.chunk_by(|a, b| a.0 == b.0).enumerate();
            let lines = levels
                .flat_map(|(number, level)| level.iter().map(move |member| (number, member.1)));
            lines.collect::<Vec<_>>().into_iter()
        };
        let mut open = vec![numbered(Group::ROOT)];
        while let Some(members) = open.last_mut() {
            let Some((number, vertex)) = members.next() else {
                open.pop();
                continue;
            };
            let record = &model.records[vertex];
            order.text.extend(open[1..].iter().map(|_| "  "));
            let _ = write!(order.text, "{number} {}", Label(&record.name));
            for (_, note) in NOTES
                .iter()
                .filter(|note| schedule.status.flags(vertex).contains(note.0))
                .filter(|note| note.0 != Flags::ON_CHANGE || !schedule.status.is_timed(vertex))
            {
                let _ = write!(order.text, " [{note}]");
            }
            order.text.push('\n');
            order.nodes.push(Node(record.handle));
            open.extend(schedule.layout.groups.owned(vertex).map(numbered));
        }
        order
    }

    /// The node of each line.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }
}

impl fmt::Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
