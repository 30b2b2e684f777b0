//! The rules, said as plainly as can be, at any cost in time.

use std::collections::{BTreeMap, BTreeSet};

use depgraph_assets::{EdgeKind, Variant};

use crate::game::{Game, Link, completions};

/// An asset, and whether it is flattened into another.
type State = (usize, bool);

/// All that can be reached, each with its least number of steps.
pub fn distances<T: Ord + Copy>(starts: &[T], next: impl Fn(T) -> Vec<T>) -> BTreeMap<T, usize> {
    let mut found: BTreeMap<_, _> = starts.iter().map(|&start| (start, 0)).collect();
    for steps in 1.. {
        let met = found.keys().flat_map(|&from| next(from));
        let new: Vec<_> = met.filter(|to| !found.contains_key(to)).collect();
        if new.is_empty() {
            break;
        }
        found.extend(new.into_iter().map(|to| (to, steps)));
    }
    found
}

/// The variants that a choice takes, best first: `de_AT`, `de` and then none, for each key in turn.
fn preferences(choice: &Variant) -> Vec<Variant> {
    choice.iter().fold(vec![Variant::new()], |earlier, (key, value)| {
        let values = [Some(value), value.split_once('_').map(|(language, _)| language)];
        let extend = |start: Variant| {
            let longer = values.iter().flatten().map(|it| start.clone().with(key, it).unwrap());
            longer.chain([start.clone()]).collect::<Vec<_>>()
        };
        earlier.into_iter().flat_map(extend).collect()
    })
}

impl Game {
    pub fn targets(&self, from: usize, kinds: &[EdgeKind]) -> Vec<usize> {
        self.links_of(from, kinds).map(|link| link.to).collect()
    }

    fn links_of(&self, from: usize, kinds: &[EdgeKind]) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(move |link| link.from == from && kinds.contains(&link.kind))
    }

    fn references(&self, from: usize, kinds: &[EdgeKind]) -> Vec<State> {
        self.links_of(from, kinds).map(|link| (link.to, link.kind == EdgeKind::Inline)).collect()
    }

    fn stand_in(&self, asset: usize, choice: &Variant) -> Option<usize> {
        preferences(choice).iter().find_map(|wanted| {
            let offers = self.links_of(asset, &[EdgeKind::Variant]);
            offers.filter(|link| &link.variant == wanted).map(|link| link.to).min()
        })
    }

    fn needs_a_variant(&self, asset: usize) -> bool {
        self.assets[asset].file.is_none() && !self.targets(asset, &[EdgeKind::Variant]).is_empty()
    }

    /// The asset, and each that stands in for the one before. `None` if the last will not do.
    fn chain(&self, asset: usize, choice: &Variant) -> Option<Vec<usize>> {
        let mut chain = vec![asset];
        loop {
            let last = *chain.last()?;
            match self.stand_in(last, choice).filter(|next| !chain.contains(next)) {
                Some(next) => chain.push(next),
                None => return (!self.needs_a_variant(last)).then_some(chain),
            }
        }
    }

    pub fn file(&self, asset: usize, choice: &Variant) -> Option<&str> {
        self.assets[*self.chain(asset, choice)?.last()?].file.as_deref()
    }

    fn needs(&self, asset: usize, choice: &Variant, kinds: &[EdgeKind]) -> Vec<State> {
        let chain = self.chain(asset, choice).unwrap_or_default();
        let counts = |&it: &usize| Some(&it) == chain.last() || self.assets[it].file.is_none();
        chain.iter().copied().filter(counts).flat_map(|it| self.references(it, kinds)).collect()
    }

    /// Every file that a player with this choice can come to open.
    pub fn opened(&self, root: usize, choice: &Variant) -> Option<BTreeSet<&str>> {
        let kinds = [EdgeKind::Hard, EdgeKind::Soft, EdgeKind::Inline];
        let met = distances(&[(root, false)], |(asset, _)| self.needs(asset, choice, &kinds));
        met.keys().try_for_each(|&(asset, _)| self.chain(asset, choice).map(drop))?;
        Some(met.keys().filter(|it| !it.1).filter_map(|it| self.file(it.0, choice)).collect())
    }

    /// Ids and files. Of the knots whose needs are met, one that loads nothing goes first, and
    /// otherwise the one with the first id.
    pub fn preload(&self, root: usize, choice: &Variant) -> Option<Vec<(&str, &str)>> {
        let needs =
            |(asset, _): State| self.needs(asset, choice, &[EdgeKind::Hard, EdgeKind::Inline]);
        let mut left: BTreeSet<_> = distances(&[(root, false)], needs).into_keys().collect();
        left.iter().try_for_each(|&(asset, _)| self.chain(asset, choice).map(drop))?;
        let below: BTreeMap<_, _> = left.iter().map(|&it| (it, distances(&[it], needs))).collect();
        let entries = |knot: &Vec<State>| -> Vec<_> {
            let loaded = knot.iter().filter(|it| !it.1);
            loaded
                .filter_map(|it| Some((&*self.assets[it.0].id, self.file(it.0, choice)?)))
                .collect()
        };
        let mut order = Vec::new();
        while !left.is_empty() {
            let ready = left.iter().filter_map(|state| {
                let waits_for =
                    Vec::from_iter(below[state].keys().copied().filter(|it| left.contains(it)));
                waits_for.iter().all(|it| below[it].contains_key(state)).then_some(waits_for)
            });
            let knot = ready.min_by_key(entries).unwrap();
            order.extend(entries(&knot));
            left.retain(|state| !knot.contains(state));
        }
        Some(order)
    }

    /// The files of a package, in a game whose variants have no loop. Each asset ships what it
    /// means under any values of the open keys.
    pub fn shipped(&self, roots: &[usize], partial: &Variant) -> Option<BTreeSet<&str>> {
        let choices = completions(partial);
        let stand_ins = |asset| choices.iter().map(move |choice| self.stand_in(asset, choice));
        let counts = |asset: usize| {
            self.assets[asset].file.is_none() || stand_ins(asset).any(|it| it.is_none())
        };
        let next = |(asset, is_flattened): State| {
            let own = self.references(asset, &[EdgeKind::Hard, EdgeKind::Soft, EdgeKind::Inline]);
            let variants = stand_ins(asset).flatten().map(|it| (it, is_flattened));
            variants.chain(if counts(asset) { own } else { Vec::new() }).collect()
        };
        let met = distances(&Vec::from_iter(roots.iter().map(|&root| (root, false))), next);
        let lacks = |asset| self.needs_a_variant(asset) && stand_ins(asset).all(|it| it.is_none());
        let members = met.keys().filter(|it| !it.1 && counts(it.0));
        let files = members.filter_map(|it| self.assets[it.0].file.as_deref()).collect();
        (!met.keys().any(|it| lacks(it.0))).then_some(files)
    }
}
