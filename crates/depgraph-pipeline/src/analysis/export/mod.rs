//! The packages that an engine's own exporter makes.

mod godot;
mod unity;

use depgraph_assets::{Asset, Edge};

use crate::base::Problem;
use crate::scan::Scan;

/// A Godot export preset, or a Unity player, bundle or Addressables group.
#[non_exhaustive]
pub struct Export<'a> {
    /// What the engine calls it.
    pub name: String,
    /// What the engine puts in it, by id.
    pub files: Vec<Asset<'a>>,
    /// For each file that it needs and leaves out, the edge that leads there.
    pub missing: Vec<Edge<'a>>,
    /// What the engine starts from.
    pub(crate) roots: Vec<Asset<'a>>,
}

impl Scan<'_> {
    /// Empty if the project has no export preset, bundle or group.
    pub fn exports(&self) -> Vec<Export<'_>> {
        let mut all = godot::exports(self);
        all.extend(unity::exports(self));
        for at in 1..all.len() {
            while all[..at].iter().any(|it| it.name.eq_ignore_ascii_case(&all[at].name)) {
                all[at].name.push('+');
            }
        }
        all
    }

    /// What works in the editor, and not once it is exported.
    pub(crate) fn export_problems(&self) -> Vec<Problem> {
        [godot::problems(self), unity::problems(self)].concat()
    }
}
