//! Files that several packages hold.

use std::collections::BTreeMap;

use super::packages::total_bytes;
use crate::hash::HashSet;
use crate::{Asset, Plan, Planned};

const LONGEST_NAME: usize = 100;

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
    /// So no player gets a file that none of their packages needs. A name that would pass 100
    /// bytes is `shared-` and a hash of it, as it must do for a file.
    pub fn share(&mut self) {
        let given = self.packages.len();
        let mut taken: HashSet<_> = self.packages.iter().map(|it| it.name.clone()).collect();
        let mut moved = HashSet::default();
        for Overlap { packages, files } in self.overlaps() {
            let mut name = self.shared_name(&packages);
            while !taken.insert(name.clone()) {
                name.push('_');
            }
            packages.iter().for_each(|&holder| self.packages[holder].requires.push(name.clone()));
            let is_released = self.packages[packages[0]].is_released;
            moved.extend(files.iter().map(|asset| (asset.file(), is_released)));
            let requires = Vec::new();
            self.packages.push(Planned { name, requires, is_released, files, reach: None });
        }
        for Planned { files, is_released, .. } in &mut self.packages[..given] {
            files.retain(|asset| !moved.contains(&(asset.file(), *is_released)));
        }
    }

    fn shared_name(&self, packages: &[usize]) -> String {
        let names: Vec<_> = packages.iter().map(|&p| self.packages[p].name.as_str()).collect();
        match format!("shared-{}", names.join("-")) {
            name if name.len() <= LONGEST_NAME => name,
            name => format!("shared-{:016x}", xxhash_rust::xxh3::xxh3_64(name.as_bytes())),
        }
    }
}
