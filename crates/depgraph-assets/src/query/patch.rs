//! What a player must download to go from one build to the next.

use std::collections::BTreeMap;

use crate::hash::HashMap;
use crate::{Asset, Database, Edge, Error, Reach, Variant};

/// The files that differ between what two databases ship. Each list is by file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Patch<'a> {
    /// Files that only the new build ships.
    pub added: Vec<Change<'a>>,
    /// Files whose size or digest differs.
    pub changed: Vec<Change<'a>>,
    /// Files that only the old build ships.
    pub removed: Vec<Change<'a>>,
}

/// One file of a [`Patch`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Change<'a> {
    /// The file.
    pub file: &'a str,
    /// Its size in the old build, or 0.
    pub old_bytes: u64,
    /// Its size in the new build, or 0.
    pub new_bytes: u64,
    /// For an added file, the new reference that brings it in, directly or not; for a removed one,
    /// the reference that is gone. `None` if what differs is the content, the roots, or which
    /// variants an asset has.
    pub cause: Option<Edge<'a>>,
}

impl Database {
    /// The patch from `old` to this database, over what each one's roots ship.
    pub fn patch<'a>(&'a self, old: &'a Self, variant: &Variant) -> Result<Patch<'a>, Error> {
        let (new, old) = (Build::of(self, variant)?, Build::of(old, variant)?);
        let mut patch = Patch::default();
        let mut causes = new.causes(&old);
        for (&file, &asset) in &new.files {
            let change = Change { file, old_bytes: 0, new_bytes: asset.bytes(), cause: None };
            match old.files.get(file) {
                None => patch.added.push(Change { cause: causes(asset), ..change }),
                Some(&before) if differ(before, asset) => {
                    patch.changed.push(Change { old_bytes: before.bytes(), ..change });
                }
                Some(_) => {}
            }
        }
        let mut causes = old.causes(&new);
        for (&file, &asset) in old.files.iter().filter(|(file, _)| !new.files.contains_key(*file)) {
            let cause = causes(asset);
            patch.removed.push(Change { file, old_bytes: asset.bytes(), new_bytes: 0, cause });
        }
        Ok(patch)
    }
}

fn differ(a: Asset, b: Asset) -> bool {
    a.bytes() != b.bytes() || (a.digest() != b.digest() && a.digest() != 0 && b.digest() != 0)
}

struct Build<'a> {
    database: &'a Database,
    reach: Reach<'a>,
    files: BTreeMap<&'a str, Asset<'a>>,
}

impl<'a> Build<'a> {
    fn of(database: &'a Database, variant: &Variant) -> Result<Self, Error> {
        let reach = database.shipped(database.roots(), variant)?;
        let files = reach.assets().filter_map(|asset| Some((asset.file()?, asset))).collect();
        Ok(Self { database, reach, files })
    }

    /// For an asset, the edge by which its chain last leaves what the other build also reaches.
    /// Answers are kept, so a long chain is walked once.
    fn causes(&self, other: &Self) -> impl FnMut(Asset<'a>) -> Option<Edge<'a>> {
        let mut known = HashMap::default();
        move |asset| {
            let (mut passed, mut cause) = (Vec::new(), None);
            for (edge, from_flattened) in self.reach.back_from(asset)? {
                if other.reach.back_from(edge.from()).is_some() {
                    cause = Some(edge).filter(|&edge| !other.has(edge));
                    break;
                }
                let referrer = (edge.from().index, from_flattened);
                if let Some(&earlier) = known.get(&referrer) {
                    cause = earlier;
                    break;
                }
                passed.push(referrer);
            }
            known.extend(passed.into_iter().map(|referrer| (referrer, cause)));
            cause
        }
    }

    /// Whether this build has the same edge. It looks from the end that has fewer.
    fn has(&self, edge: Edge) -> bool {
        let [Some(from), Some(to)] = [edge.from(), edge.to()].map(|it| self.database.get(it.id()))
        else {
            return false;
        };
        let is_same = |ours: Edge| {
            (ours.to(), ours.kind(), ours.variant()) == (to, edge.kind(), edge.variant())
                && ours.from() == from
        };
        if from.deps().len() < to.users().len() {
            from.deps().any(is_same)
        } else {
            to.users().any(is_same)
        }
    }
}
