//! What a format must say for its files to be scanned.

mod content;
mod facts;
mod file;

pub use content::Content;
pub(crate) use facts::{Bundle, Choice, Missing, Note, Preset, Selection};
pub use facts::{Facts, Reference, Refusal, Target};
pub use file::{Engine, File};

pub use crate::base::text::Lines;

/// Finds the references in one format's files.
///
/// What it finds is cached, so it may depend only on the [`File`] and its content. It says what a
/// file names, and never looks at whether that exists.
pub trait Scanner: Send + Sync {
    /// Cached results are dropped when this changes, so it includes any version or settings.
    fn name(&self) -> &str;

    /// What a file is to its engine, whether or not this scanner reads it.
    fn role(&self, file: &File) -> Role {
        let _ = file;
        Role::Asset
    }

    /// Whether [`scan`](Self::scan) is to be called for a file.
    fn reads(&self, file: &File) -> bool;

    /// Records what a file says. What was recorded before a refusal still counts.
    fn scan(&self, file: &File, content: &mut Content, facts: &mut Facts) -> Result<(), Refusal>;
}

/// What a file is to its engine.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// It is used if something uses it.
    Asset,
    /// The engine always ships it, as it does its settings.
    Root,
    /// A root only while the config names none, such as a model in a loose folder.
    Start,
    /// The engine may use it unasked, for this reason. So it is unsure, and ships.
    Kept(&'static str),
    /// The same for the engine's editor or exporter, so it does not ship.
    Editor(&'static str),
    /// It is the program's own source, or builds it. It is never unused, and what it names is unsure.
    Program {
        /// Whether a package needs it in order to be compiled.
        ships: bool,
    },
    /// It is part of the asset or folder whose path is its own without the last extension.
    /// What it says counts as said by that asset.
    Sidecar,
    /// It is no part of the game, and is listed only if something refers to it.
    Aside,
}
