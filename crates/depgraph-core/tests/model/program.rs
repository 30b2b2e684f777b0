//! The language of the test: what a user does to a graph, and what a node does when it runs.

use depgraph_core::{ErrorKind, Store};

/// Names a node, a group or an atom. Ids are never reused, so that of a removed one is stale.
pub type Id = usize;

/// The attached extension.
pub const SCENE: Id = 0;

/// Odd atoms only name a value that the test keeps itself.
pub fn is_external(atom: Id) -> bool {
    atom % 2 == 1
}

/// For the scene, priority 0 is early and 1 is late.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Feedback,
    Read,
    Write(i32),
}

#[derive(Clone, Copy, Debug)]
pub enum Change {
    Depend(Id, Id),
    Undepend(Id, Id),
    DependFeedback(Id, Id),
    UndependFeedback(Id, Id),
    SetCaller(Id, Option<Id>),
    Declare(Id, Id, Use),
    Undeclare(Id, Id, Use),
    Join(Id, Id),
    Remove(Id),
    RemoveAtom(Id),
    MarkDirty(Id),
    Lock(Id),
    Unlock(Id),
    /// In milliseconds.
    Advance(Id, u64),
    Replay(Id, u32),
}

impl Change {
    /// What it changes, and what else it names.
    pub fn ends(self) -> (Id, Option<Id>) {
        use Change::*;
        match self {
            Depend(id, other) | Undepend(id, other) | Join(id, other) => (id, Some(other)),
            DependFeedback(id, other) | UndependFeedback(id, other) => (id, Some(other)),
            Declare(id, other, _) | Undeclare(id, other, _) => (id, Some(other)),
            SetCaller(id, other) => (id, other),
            Remove(id) | RemoveAtom(id) | MarkDirty(id) | Lock(id) | Unlock(id) => (id, None),
            Advance(id, _) | Replay(id, _) => (id, None),
        }
    }

    pub fn is_mark(self) -> bool {
        use Change::*;
        matches!(self, MarkDirty(_) | Lock(_) | Unlock(_) | Advance(..) | Replay(..))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Spawn {
    pub on_change: bool,
    pub pinned: bool,
    pub cost_us: u64,
    pub group: Option<Id>,
    pub inputs: Vec<Id>,
    pub uses: Vec<(Id, Use)>,
}

/// What is applied or refused by itself.
#[derive(Clone, Debug)]
pub enum Op {
    Node(Id, Spawn),
    Atom(Id),
    Previous {
        id: Id,
        of: Id,
    },
    Loop {
        id: Id,
        limit: u32,
    },
    CloseLoop {
        id: Id,
        node: Id,
        on: Id,
        limit: u32,
    },
    FixedStep {
        id: Id,
        period: u64,
        cap: u32,
    },
    One(Change),
    Batch(Vec<Change>),
    /// An edit of the scene through its queue. Only nodes make it.
    Nudge(u64),
}

impl Op {
    pub fn created(&self) -> Option<Id> {
        match *self {
            Self::Node(id, _) | Self::Atom(id) | Self::Previous { id, .. } => Some(id),
            Self::Loop { id, .. } | Self::CloseLoop { id, .. } => Some(id),
            Self::FixedStep { id, .. } => Some(id),
            Self::One(_) | Self::Batch(_) | Self::Nudge(_) => None,
        }
    }

    /// The nodes that it removes.
    pub fn removals(&self) -> impl Iterator<Item = Id> {
        let changes = match self {
            Self::One(change) => std::slice::from_ref(change),
            Self::Batch(changes) => changes,
            _ => &[],
        };
        changes
            .iter()
            .filter_map(|change| if let Change::Remove(id) = *change { Some(id) } else { None })
    }
}

/// One line of a program.
#[derive(Clone, Debug)]
pub enum Call {
    Edit(Op),
    /// In the next frame, this node makes this request in its nth run.
    Script(Id, u32, Op),
    Set(Id, u64),
    Compact,
    Unneeded(Vec<Id>),
    Run,
    Begin,
    Pull(Vec<Id>),
    PullRest,
    End,
}

/// An order-dependent edit of the scene's one number.
pub fn stir(value: u64, by: u64) -> u64 {
    (value * 31 + by + 1) % 1_000_003
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Changed,
    Unchanged,
    Fail,
    Panic,
}

#[derive(Clone, Copy, Debug)]
pub enum Write {
    Set(u64),
    SetIfChanged(u64),
    /// An external atom's new value, and what is said about it, if anything.
    External(u64, Option<Store>),
    Stir(u64),
}

/// One run of a node: what the rules say that it finds, and what it then does.
#[derive(Clone, Debug)]
pub struct Act {
    pub node: Id,
    /// How often it has run before in this frame.
    pub nth: u32,
    /// Nodes that cannot be running now, with how often each has run in this frame.
    pub at_rest: Vec<(Id, u32)>,
    /// Its fixed step, and the index of the tick.
    pub tick: Option<(Id, u64)>,
    pub finds: Vec<(Id, Use, u64)>,
    pub writes: Vec<(Id, Write)>,
    pub requests: Vec<Op>,
    pub spin_us: u64,
    pub ending: Ending,
}

/// An error that the rules call for.
#[derive(Clone, Debug)]
pub struct Problem {
    pub kind: ErrorKind,
    /// The node that failed, or the one that a refused edit would have added.
    pub node: Option<Id>,
    /// For a cycle, the edges that the edit would have left.
    pub edges: Vec<(Id, Id)>,
}

impl From<ErrorKind> for Problem {
    fn from(kind: ErrorKind) -> Self {
        Self { kind, node: None, edges: Vec::new() }
    }
}
