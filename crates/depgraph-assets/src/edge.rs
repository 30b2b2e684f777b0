//! Edges and their kinds.

use std::{fmt, str::FromStr};

use crate::format::Index;
use crate::{Asset, Database, Error};

/// How one asset needs another. Every kind counts as use, but they ship differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum EdgeKind {
    /// The target is preloaded, and ships: a material's texture.
    Hard,
    /// The target ships, and is loaded when the game asks: a loot table's items.
    Soft,
    /// The target stands for the referrer when its variant is chosen.
    Variant,
    /// The target is flattened into the referrer, whose references its own become: a prefab.
    Inline,
    /// Only a bake reads the target: a tile sheet's loose images.
    Source,
    /// Only the editor reads the target: a script's icon.
    Editor,
}

impl EdgeKind {
    /// By their numbers in a database's file.
    #[doc(hidden)]
    pub const ALL: [Self; 6] =
        [Self::Hard, Self::Soft, Self::Variant, Self::Inline, Self::Source, Self::Editor];

    /// The name in lower case, as in JSON and in `depgraph.toml`.
    pub fn name(self) -> &'static str {
        ["hard", "soft", "variant", "inline", "source", "editor"][self as usize]
    }
}

impl FromStr for EdgeKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|kind| kind.name() == name).ok_or_else(|| {
            let kinds = Self::ALL.map(Self::name).join(", ");
            Error::invalid(format!("`{name}` is no kind of edge; the kinds are {kinds}"))
        })
    }
}

impl fmt::Display for EdgeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One asset's need of another, and where that is written.
#[derive(Clone, Copy)]
pub struct Edge<'a> {
    pub(crate) database: &'a Database,
    pub(crate) index: Index,
}

impl<'a> Edge<'a> {
    /// The referrer.
    pub fn from(self) -> Asset<'a> {
        self.database.at(self.database.tables().referrer(self.index))
    }

    /// The target.
    pub fn to(self) -> Asset<'a> {
        self.database.at(self.database.tables().link(self.index).0)
    }

    /// How the target is needed.
    pub fn kind(self) -> EdgeKind {
        self.database.tables().link(self.index).1
    }

    /// The file that holds the reference: the referrer's id, unless it is a sidecar or the like.
    pub fn file(self) -> &'a str {
        match self.database.tables().notes(self.index) {
            ["", _] => self.from().id(),
            [file, _] => file,
        }
    }

    /// The line in that file, from 1; or 0 if there is none to give.
    pub fn line(self) -> u32 {
        self.database.tables().line(self.index)
    }

    /// What a [`EdgeKind::Variant`] edge's target is for, as [`Variant`](crate::Variant) writes it.
    /// Empty for other kinds.
    pub fn variant(self) -> &'a str {
        self.database.tables().notes(self.index)[1]
    }
}

impl fmt::Debug for Edge<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} -{}-> {:?}", self.from(), self.kind(), self.to())
    }
}
