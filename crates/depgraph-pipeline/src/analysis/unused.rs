//! What is dead, and what may be.

use std::cmp::Reverse;

use depgraph_assets::Asset;
use foldhash::HashMap;
use serde::Serialize;

use super::doubt::{Doubts, Question};
use crate::base::{Code, Error, Problem};
use crate::scan::{Cause, Scan};

/// The files that no root leads to, each list largest first.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Unused<'a> {
    /// Nothing could need these.
    pub unused: Vec<Unreached<'a>>,
    /// Something might need these.
    pub unsure: Vec<Unreached<'a>>,
    /// What makes them unsure, by the number of files.
    pub causes: Vec<Uncertainty>,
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

/// One line that makes files unsure, directly or through what those need.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Uncertainty {
    /// The line's file. It is empty where the engine takes files unasked.
    pub file: String,
    /// From 1, or 0 for the whole file.
    pub line: u32,
    /// What the line does, for people.
    pub reason: String,
    /// How many files it makes unsure.
    pub files: usize,
    /// Their size.
    pub bytes: u64,
}

impl Unreached<'_> {
    /// An unused file as a [`Baseline`](super::Baseline) knows it.
    pub fn to_problem(&self) -> Problem {
        Problem::error(Code::Unused, self.path, 0, "", "nothing uses it".to_owned())
    }
}

impl Scan<'_> {
    /// Starts from [`roots`](Self::roots), from those of unreleased packages, and from the program's
    /// source. It reads every text file that may be needed.
    pub fn unused(&self, added_roots: &[String]) -> Result<Unused<'_>, Error> {
        let used = self.database.used(self.all_roots(added_roots)?);
        let is_certain = &|asset| used.contains(asset);
        let question =
            Question { is_certain, is_for_shipping: false, has_program: true, passes: &|_| true };
        let unsure = Doubts::new(self, |asset| !used.contains(asset)).spread(&question);
        let (mut result, mut causes) =
            (Unused::default(), HashMap::<&Cause, (usize, u64)>::default());
        for asset in self.database.assets().filter(|&asset| !used.contains(asset)) {
            let (path, unsure, detail) =
                (asset.id(), &unsure[asset.index()], self.detail(asset.id()));
            let bytes = detail.source_bytes.or(asset.file().map(|_| asset.bytes()));
            if let Some(bytes) =
                bytes.filter(|_| !detail.is_aside && !detail.is_made && detail.program.is_none())
            {
                let list = if unsure.is_some() { &mut result.unsure } else { &mut result.unused };
                list.push(Unreached { path, bytes, reason: unsure.as_ref().map(|it| it.reason()) });
                if let Some(sum) = unsure.as_ref().map(|it| causes.entry(&it.cause).or_default()) {
                    *sum = (sum.0 + 1, sum.1 + bytes);
                }
            }
        }
        for (cause, (files, bytes)) in causes {
            let Cause { file, line, reason } = cause.clone();
            result.causes.push(Uncertainty { file, line, reason, files, bytes });
        }
        result.causes.sort_by(|a, b| (b.files, &a.reason).cmp(&(a.files, &b.reason)));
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
