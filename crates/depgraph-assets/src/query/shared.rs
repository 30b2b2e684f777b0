//! Files that several packages hold.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::packages::total_bytes;
use crate::{Asset, Plan, Planned};

/// The files that exactly these packages hold, each its own copy.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Overlap<'a> {
    /// Their places in [`Plan::packages`].
    pub packages: Vec<usize>,
    /// By file.
    pub files: Vec<Asset<'a>>,
}

impl Overlap<'_> {
    /// The size of one copy.
    pub fn bytes(&self) -> u64 {
        total_bytes(&self.files)
    }
}

impl<'a> Plan<'a> {
    /// What is stored more than once, among the released packages or among the unreleased.
    pub fn overlaps(&self) -> Vec<Overlap<'a>> {
        let mut holders = BTreeMap::new();
        for (number, package) in self.packages.iter().enumerate() {
            for &asset in &package.files {
                let key = (asset.file(), package.is_released);
                holders.entry(key).or_insert((asset, Vec::new())).1.push(number);
            }
        }
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (asset, packages) in holders.into_values().filter(|(_, packages)| packages.len() > 1) {
            groups.entry(packages).or_default().push(asset);
        }
        groups.into_iter().map(|(packages, files)| Overlap { packages, files }).collect()
    }

    /// Moves each overlap to a package of its own, named `shared-A-B`, which A and B then require.
    /// So no player gets a file that none of their packages needs.
    pub fn share(&mut self) {
        for Overlap { packages, files } in self.overlaps() {
            let names: Vec<_> = packages.iter().map(|&p| self.packages[p].name.as_str()).collect();
            let mut name = format!("shared-{}", names.join("-"));
            while self.packages.iter().any(|package| package.name == name) {
                name.push('_');
            }
            let moved: HashSet<_> = files.iter().map(|asset| asset.file()).collect();
            for &package in &packages {
                self.packages[package].files.retain(|asset| !moved.contains(&asset.file()));
                self.packages[package].requires.push(name.clone());
            }
            let is_released = self.packages[packages[0]].is_released;
            self.packages.push(Planned {
                name,
                requires: Vec::new(),
                is_released,
                files,
                reach: None,
            });
        }
    }
}
