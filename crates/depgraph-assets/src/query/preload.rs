//! Manifests: what to load, in order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cycles::components;
use crate::hash::HashMap;
use crate::{Asset, Database, EdgeKind, Entry, Error, Variant};

/// An asset to load, or one that is flattened or has no file, and only passes on order.
struct Item<'a> {
    asset: Asset<'a>,

    entry: Option<Entry<'a>>,
    needs: Vec<usize>,
}

impl Database {
    /// The root and all that must be in memory with it: dependencies first, and ties by id. The
    /// assets of a hard cycle come together, by id. The cost is in proportion to the answer.
    pub fn preload(&self, root: &str, variant: &Variant) -> Result<Vec<Entry<'_>>, Error> {
        Ok(in_load_order(&gather(self.find(root)?, variant)?))
    }
}

fn gather<'a>(root: Asset<'a>, variant: &Variant) -> Result<Vec<Item<'a>>, Error> {
    let mut met = vec![(root, false)];
    let mut numbers: HashMap<_, _> = [((root.index, false), 0)].into_iter().collect();
    let mut items = Vec::new();
    while let Some(&(asset, is_flattened)) = met.get(items.len()) {
        let (holder, owners) = asset.resolve(variant)?;
        let entry = holder.filter(|_| !is_flattened).map(|it| asset.entry(it)).transpose()?;
        let edges = owners.into_iter().flat_map(Asset::deps);
        let needs = edges
            .filter(|edge| matches!(edge.kind(), EdgeKind::Hard | EdgeKind::Inline))
            .map(|edge| {
                let (target, is_flattened) = (edge.to(), edge.kind() == EdgeKind::Inline);
                *numbers.entry((target.index, is_flattened)).or_insert_with(|| {
                    met.push((target, is_flattened));
                    met.len() - 1
                })
            });
        items.push(Item { asset, entry, needs: needs.collect() });
    }
    Ok(items)
}

fn in_load_order<'a>(items: &[Item<'a>]) -> Vec<Entry<'a>> {
    let knot_of = components(items.len(), |item| items[item].needs.iter().copied());
    let knots = knot_of.iter().max().map_or(0, |last| last + 1);
    let (mut entries, mut users) = (vec![Vec::new(); knots], vec![Vec::new(); knots]);
    let mut waiting_for = vec![0_usize; knots];
    for (item, &knot) in items.iter().zip(&knot_of) {
        entries[knot].extend(item.entry.map(|entry| (item.asset.index, entry)));
        for needed in item.needs.iter().map(|&need| knot_of[need]).filter(|&other| other != knot) {
            users[needed].push(knot);
            waiting_for[knot] += 1;
        }
    }
    entries.iter_mut().for_each(|knot| knot.sort_unstable_by_key(|&(rank, _)| rank));

    // What loads nothing has no rank and goes first, so that it holds back no earlier id.
    let ranked = |knot: usize| Reverse((entries[knot].first().map(|&(rank, _)| rank), knot));
    let mut ready: BinaryHeap<_> =
        (0..knots).filter(|&k| waiting_for[k] == 0).map(ranked).collect();
    let mut order = Vec::with_capacity(items.len());
    while let Some(Reverse((_, knot))) = ready.pop() {
        order.extend(entries[knot].iter().map(|&(_, entry)| entry));
        for &user in &users[knot] {
            waiting_for[user] -= 1;
            ready.extend((waiting_for[user] == 0).then(|| ranked(user)));
        }
    }
    order
}
