//! All that is wrong with a project.

mod baseline;
mod forbidden;

use depgraph_assets::{Edge, EdgeKind, Variant};
use foldhash::HashSet;

use crate::base::{Code, Error, Problem, Severity};
use crate::scan::Scan;
pub use baseline::Baseline;
pub(crate) use forbidden::Bans;

impl Scan<'_> {
    /// The problems of single files and references, which the scan met on its way.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Those, with hard cycles and forbidden content, by file and line. A fault that one file
    /// repeats is given once, at its first line.
    pub fn check(&self, added_roots: &[String]) -> Result<Vec<Problem>, Error> {
        let mut problems = self.problems.clone();
        problems.extend(self.cycles());
        problems.extend(self.export_problems());
        // A root that names nothing is among the problems already.
        if self.bad_root.is_none() && (self.has_start || !added_roots.is_empty()) {
            let packages = self.project.packages();
            // Only a ban can make doubt a problem.
            let has_bans =
                !self.project.config.forbid.is_empty() || packages.iter().any(|it| !it.is_released);
            let packing = self.plan_with(&packages, added_roots, &Variant::new(), has_bans)?;
            problems.extend(
                packing
                    .withheld()
                    .filter(|it| it.code == Code::Forbidden)
                    .chain(&packing.problems)
                    .cloned(),
            );
        }
        problems.sort();
        let mut seen = HashSet::default();
        problems.retain(|it| {
            seen.insert((it.file.clone(), it.code, it.target.clone(), it.message.clone()))
        });
        Ok(problems)
    }

    /// A knot is an error if its engine can't load it, and otherwise a warning.
    fn cycles(&self) -> Vec<Problem> {
        let strict: HashSet<_> = self.strict.iter().copied().collect();
        let fatal = self.database.cycles(|edge| {
            matches!(edge.kind(), EdgeKind::Hard | EdgeKind::Inline)
                && strict.contains(&(edge.from().index(), edge.to().index()))
        });
        let told: HashSet<_> = fatal.iter().flatten().map(|edge| edge.from().index()).collect();
        // GDScript's classes may name each other.
        let is_script = |asset: depgraph_assets::Asset| asset.id().ends_with(".gd");
        let mut others = self.database.cycles(|edge| {
            matches!(edge.kind(), EdgeKind::Hard | EdgeKind::Inline)
                && !(is_script(edge.from()) && is_script(edge.to()))
        });
        others.retain(|cycle| !cycle.iter().all(|edge| told.contains(&edge.from().index())));
        let problem = |cycle: &Vec<Edge>, advice| {
            let (first, message) = (cycle[0], format!("hard cycle: {}; {advice}", chain(cycle)));
            Problem::error(Code::HardCycle, first.file(), first.line(), first.to().id(), message)
        };
        let errors = fatal.iter().map(|cycle| problem(cycle, "load one of them on demand"));
        let warnings = others.iter().map(|cycle| problem(cycle, "they are always loaded together"));
        errors.chain(warnings.map(|problem| problem.with(Severity::Warning))).collect()
    }
}

fn chain(edges: &[Edge]) -> String {
    let ids =
        edges.first().map(|edge| edge.from()).into_iter().chain(edges.iter().map(|edge| edge.to()));
    ids.map(|asset| asset.id()).collect::<Vec<_>>().join(" -> ")
}
