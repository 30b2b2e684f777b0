//! A graph and its last frames, as plain data. The `depgraph-capture` crate saves and shows it.
//!
//! Everything names a node by its index in [`Capture::nodes`].

use alloc::{string::String, vec::Vec};

/// What [`Graph::capture`](crate::Graph::capture) gives.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Capture {
    /// Each run's worker is below this.
    pub workers: u32,
    /// The graph as it is now, by creation, and then the nodes that only the frames still name.
    pub nodes: Vec<Node>,
    /// Without those of kind [`EdgeKind::Feedback`] they have no cycle. One may cross groups.
    pub edges: Vec<Edge>,
    /// The oldest first.
    pub frames: Vec<Frame>,
    /// All that the audit has found.
    pub findings: Vec<Finding>,
}

/// A node, or something that stands between nodes.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// The user's text. For the library's own, the attachment's name, with what it does there.
    pub name: String,
    /// What it is.
    pub kind: NodeKind,
    /// The loop or fixed step that it is a member of.
    pub group: Option<u32>,
    /// Whether it runs only on change.
    pub is_on_change: bool,
    /// Whether it runs on the caller's stack.
    pub is_pinned: bool,
    /// Whether it is no longer in the graph. It then has no edges.
    pub is_removed: bool,
}

/// The kinds of [`Node`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NodeKind {
    /// The user's code, or a constraint.
    #[default]
    Node,
    /// A group. It has no runs of its own.
    Loop,
    /// A group. It has no runs of its own.
    FixedStep,
    /// Its writers lead to it, and its readers from it. It never runs.
    Atom,
    /// The library's own work on an attachment, such as a scene's checkpoint. It has runs.
    Hidden,
    /// It only joins the edges of a set, or of an attachment's phases or parts, and never runs.
    Junction,
}

/// `to` runs after `from`. An edge that was added several times is listed once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge {
    /// What comes first.
    pub from: u32,
    /// What comes after it.
    pub to: u32,
    /// Where the edge comes from.
    pub kind: EdgeKind,
}

/// The kinds of [`Edge`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum EdgeKind {
    /// The user's own edge.
    #[default]
    Depend,
    /// From a framecaller.
    Caller,
    /// A feedback edge or read. It repeats a loop, and gives no order.
    Feedback,
    /// From a writer of an atom to the next, or to the atom.
    Write,
    /// From an atom to a reader.
    Read,
    /// Between the phases of an attachment.
    Phase,
    /// From what moves a part of an attachment to what uses it.
    Part,
    /// From a node that reads an atom before its writers, to the first of those.
    Before,
}

/// One frame. Times are nanoseconds since the capture's first frame began, and all zero if there is no clock.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// Counted from 0, where the recording began.
    pub number: u64,
    /// When it began.
    pub start_ns: u64,
    /// Until it ended, with the engine's own work between pulls.
    pub duration_ns: u64,
    /// In the order in which they started. A member of a group may have many.
    pub runs: Vec<Run>,
    /// The nodes that were held back. One with neither a run nor a skip was idle, or not yet there.
    pub skips: Vec<Skip>,
    /// The loops that reached their limit.
    pub unsettled: Vec<u32>,
}

/// One call of a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// Which node.
    pub node: u32,
    /// On which worker.
    pub worker: u32,
    /// When it began.
    pub start_ns: u64,
    /// How long it took.
    pub duration_ns: u64,
    /// Why it was due.
    pub reason: Reason,
    /// The node that made it so, if one did.
    pub by: Option<u32>,
    /// The atom or attachment through which, if any.
    pub through: Option<u32>,
    /// What came of it.
    pub outcome: Outcome,
}

/// Why a node was due. Of several reasons, this is the first that arose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// It was due before the recording began.
    #[default]
    Earlier,
    /// It is not an on-change node.
    EveryFrame,
    /// It was new.
    New,
    /// It was marked dirty.
    Marked,
    /// Its edges or declarations were edited.
    Rewired,
    /// An input changed or moved.
    Changed,
    /// What it writes was stored to before its turn.
    Overwritten,
    /// It failed when it last ran.
    Retried,
    /// Its rate gave it a turn.
    Timed,
}

/// What came of a [`Run`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// It woke what depends on it.
    #[default]
    Changed,
    /// It said that it changed nothing.
    Unchanged,
    /// It failed, panicked or threw.
    Failed,
}

/// A node that did not run in a frame, for another reason than being idle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skip {
    /// Which node.
    pub node: u32,
    /// What held it back.
    pub reason: Obstacle,
    /// The node that failed, the node or group that is locked, or the fixed step.
    pub by: Option<u32>,
}

/// What held a node back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Obstacle {
    /// No pull needed it, or it became due only after its turn.
    #[default]
    NotPulled,
    /// It, or a group around it, was locked.
    Locked,
    /// Something that it depends on failed.
    Failure,
    /// It was removed before its turn.
    Removed,
    /// Its fixed step had no tick.
    NoTick,
}

/// A [`Finding`](crate::Finding), with its nodes as indices.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// What is wrong.
    pub kind: FindingKind,
    /// The node that needs mending, then the other one, if there is one.
    pub nodes: Vec<u32>,
    /// What both use, in words.
    pub data: String,
    /// What happened, in words.
    pub message: String,
    /// What mends it, in words.
    pub fix: String,
}

/// What the audit can find.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FindingKind {
    /// A read came before the same frame's write, so it saw last frame's value.
    #[default]
    Lag,
    /// A read came after the write, but nothing says that it must.
    Luck,
    /// Two nodes write the same data, and nothing says in which order.
    UnorderedWriters,
    /// A world was computed, then moved, and computed again.
    ComputedTwice,
    /// An on-change node reads something that changed and cannot wake it.
    CannotWake,
    /// A node reached for a value or a scene that it has not declared, and was refused.
    Undeclared,
}
