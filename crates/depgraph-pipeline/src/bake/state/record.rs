//! What a step read and wrote when it last ran.

use super::FileId;
use crate::bake::digest::Mark;

/// A file, and what it held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub file: FileId,
    pub mark: Mark,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Done,
    /// It succeeded, but something that it read changed meanwhile.
    Disturbed,
    /// It failed or was stopped, or its outputs have been taken from it. None of them is there.
    Void,
    /// It was about to write in place. Its outputs are ours only where they have the listed content.
    Started,
    /// Likewise, and whatever is in its folder and not among its `reads` may be its work.
    Opened,
}

impl Stage {
    pub const ALL: [Self; 5] =
        [Self::Done, Self::Disturbed, Self::Void, Self::Started, Self::Opened];

    pub fn has_outputs(self) -> bool {
        matches!(self, Self::Done | Self::Disturbed)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub stage: Stage,
    /// A hash of its rule's name, which only tells whether that rule is still there.
    pub rule: u32,
    /// A hash of its arguments and of where its results go.
    pub command: u64,
    /// Where the reads and the outputs start in `versions`.
    pub(super) starts: [u32; 2],
    pub(super) versions: Box<[Version]>,
}

impl Record {
    pub fn new(stage: Stage, rule: u32, command: u64, lists: [&[Version]; 3]) -> Self {
        let starts = [lists[0].len() as u32, (lists[0].len() + lists[1].len()) as u32];
        Self { stage, rule, command, starts, versions: lists.concat().into() }
    }

    /// What it was known to read before it ran.
    pub fn inputs(&self) -> &[Version] {
        &self.versions[..self.starts[0] as usize]
    }

    /// What else its depfile named.
    pub fn reads(&self) -> &[Version] {
        &self.versions[self.starts[0] as usize..self.starts[1] as usize]
    }

    /// The files that the bake may remove.
    pub fn outputs(&self) -> &[Version] {
        &self.versions[self.starts[1] as usize..]
    }

    pub fn versions(&self) -> &[Version] {
        &self.versions
    }
}
