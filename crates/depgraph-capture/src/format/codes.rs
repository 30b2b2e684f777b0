//! The number that stores each kind, and the word that shows it.

use depgraph_core::capture::{EdgeKind, FindingKind, NodeKind, Obstacle, Outcome, Reason};

pub(crate) trait Coded: Copy + PartialEq + 'static {
    /// A value's code is its place here. Files hold these, so no row ever moves.
    const TABLE: &'static [(Self, &'static str)];

    /// A value that the table lacks gets a code that is refused, so it is never taken for another.
    fn code(self) -> u32 {
        Self::TABLE.iter().take_while(|(value, _)| *value != self).count() as u32
    }

    fn word(self) -> &'static str {
        Self::TABLE.get(self.code() as usize).map_or("unknown", |(_, word)| word)
    }

    fn from_code(code: u32) -> Option<Self> {
        Self::TABLE.get(code as usize).map(|(value, _)| *value)
    }
}

impl Coded for NodeKind {
    const TABLE: &'static [(Self, &'static str)] = &[
        (Self::Node, "node"),
        (Self::Loop, "loop"),
        (Self::FixedStep, "fixed step"),
        (Self::Atom, "atom"),
        (Self::Hidden, "hidden"),
        (Self::Junction, "junction"),
    ];
}

impl Coded for EdgeKind {
    const TABLE: &'static [(Self, &'static str)] = &[
        (Self::Depend, "depend"),
        (Self::Caller, "caller"),
        (Self::Feedback, "feedback"),
        (Self::Write, "write"),
        (Self::Read, "read"),
        (Self::Phase, "phase"),
        (Self::Part, "part"),
        (Self::Before, "before"),
    ];
}

impl Coded for Reason {
    const TABLE: &'static [(Self, &'static str)] = &[
        (Self::Earlier, "earlier"),
        (Self::EveryFrame, "every frame"),
        (Self::New, "new"),
        (Self::Marked, "marked"),
        (Self::Rewired, "rewired"),
        (Self::Changed, "changed"),
        (Self::Overwritten, "overwritten"),
        (Self::Retried, "retried"),
        (Self::Timed, "timed"),
    ];
}

impl Coded for Outcome {
    const TABLE: &'static [(Self, &'static str)] =
        &[(Self::Changed, "changed"), (Self::Unchanged, "unchanged"), (Self::Failed, "failed")];
}

impl Coded for Obstacle {
    const TABLE: &'static [(Self, &'static str)] = &[
        (Self::NotPulled, "not pulled"),
        (Self::Locked, "locked"),
        (Self::Failure, "failure"),
        (Self::Removed, "removed"),
        (Self::NoTick, "no tick"),
    ];
}

impl Coded for FindingKind {
    const TABLE: &'static [(Self, &'static str)] = &[
        (Self::Lag, "lag"),
        (Self::Luck, "luck"),
        (Self::UnorderedWriters, "unordered writers"),
        (Self::ComputedTwice, "computed twice"),
        (Self::CannotWake, "cannot wake"),
        (Self::Undeclared, "undeclared"),
    ];
}
