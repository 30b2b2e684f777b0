//! What is dead, and what may be.

use std::cmp::Reverse;
use std::collections::VecDeque;

use depgraph_assets::{Asset, Pattern};
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use crate::base::{Error, path};
use crate::scan::Doubt;
use crate::scan::Scan;

/// The files that no root leads to, each list largest first.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Unused<'a> {
    /// Nothing could need these.
    pub unused: Vec<Unreached<'a>>,
    /// Something might need these.
    pub unsure: Vec<Unreached<'a>>,
}

/// A source file that no root leads to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Unreached<'a> {
    /// Its path, which is its asset's id.
    pub path: &'a str,
    /// Its size, and not that of what is baked from it.
    pub bytes: u64,
    /// Why something might need it, if it is unsure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Scan<'_> {
    /// Starts from [`roots`](Self::roots), and from those of unreleased packages too.
    pub fn unused(&self, added_roots: &[String]) -> Result<Unused<'_>, Error> {
        let used = self.database.used(self.all_roots(added_roots)?);
        let mut spread = Spread::new(self, |asset| used.contains(asset));
        let mut result = Unused::default();
        for asset in self.database.assets().filter(|&asset| !used.contains(asset)) {
            let (path, reason) = (asset.id(), spread.reasons[asset.index()].take());
            let detail = self.detail(path);
            let bytes = detail.source_bytes.or(asset.file().map(|_| asset.bytes()));
            if let Some(bytes) = bytes.filter(|_| !detail.is_aside && !detail.is_made) {
                let list = if reason.is_some() { &mut result.unsure } else { &mut result.unused };
                list.push(Unreached { path, bytes, reason });
            }
        }
        result.unused.sort_by_key(|file| Reverse(file.bytes));
        result.unsure.sort_by_key(|file| Reverse(file.bytes));
        Ok(result)
    }

    /// All that counts as used in itself: [`roots`](Self::roots), and unreleased packages' roots.
    pub fn all_roots(&self, added: &[String]) -> Result<Vec<Asset<'_>>, Error> {
        let mut roots = self.roots(added)?;
        for package in self.project.packages().iter().filter(|package| !package.is_released) {
            for root in &package.roots {
                roots.extend(self.select(root)?);
            }
        }
        Ok(roots)
    }
}

/// Doubt spreads along edges, and wakes the doubts of each file that it reaches. A file that
/// nothing could need makes nothing unsure.
struct Spread<'a> {
    /// For each asset. A used one has an empty reason.
    reasons: Vec<Option<String>>,
    queue: VecDeque<Asset<'a>>,
    tried: HashSet<&'a Pattern>,
}

impl<'a> Spread<'a> {
    fn new(scan: &'a Scan, is_used: impl Fn(Asset<'a>) -> bool) -> Self {
        let reasons =
            scan.database.assets().map(|asset| is_used(asset).then(String::new)).collect();
        let queue = scan.database.assets().filter(|&asset| is_used(asset)).collect();
        let mut spread = Self { reasons, queue, tried: HashSet::default() };
        for (id, detail) in &scan.details {
            if let (Some(asset), Some(reason)) = (scan.database.get(id), &detail.kept) {
                spread.mark(asset, || reason.clone());
            }
        }
        let mut doubts = HashMap::<_, Vec<_>>::default();
        scan.doubts
            .iter()
            .for_each(|doubt| doubts.entry(doubt.from.as_deref()).or_default().push(doubt));
        doubts.get(&None).into_iter().flatten().for_each(|doubt| spread.wake(scan, doubt));
        while let Some(asset) = spread.queue.pop_front() {
            for edge in asset.deps() {
                spread.mark(edge.to(), || format!("{} needs it, and is itself unsure", asset.id()));
            }
            doubts
                .get(&Some(asset.id()))
                .into_iter()
                .flatten()
                .for_each(|doubt| spread.wake(scan, doubt));
        }
        spread
    }

    fn wake(&mut self, scan: &'a Scan, doubt: &'a Doubt) {
        if self.tried.insert(&doubt.pattern) {
            for asset in scan.database.assets() {
                if self.reasons[asset.index()].is_none()
                    && path::matches(&doubt.pattern, asset.id())
                {
                    self.mark(asset, || doubt.reason.clone());
                }
            }
        }
    }

    fn mark(&mut self, asset: Asset<'a>, reason: impl FnOnce() -> String) {
        if self.reasons[asset.index()].is_none() {
            self.reasons[asset.index()] = Some(reason());
            self.queue.push_back(asset);
        }
    }
}
