//! What roots lead to, and by which chain.

use std::{cell::OnceCell, collections::VecDeque};

use super::cycles::components;
use super::resolve::Offers;
use crate::format::Index;
use crate::{Asset, Database, Edge, EdgeKind, Error, Variant};

/// The assets that some roots use or ship, each with a shortest chain that says why.
pub struct Reach<'a> {
    database: &'a Database,
    /// For each asset, how it was first met as itself, and as flattened into another.
    steps: Vec<[Option<Step>; 2]>,
    is_member: Vec<bool>,
    /// The first asset met that has no file for the variant.
    lack: Option<Error>,
}

#[derive(Clone, Copy)]
enum Step {
    Root,
    Edge { edge: Index, from_flattened: bool },
}

/// A breadth-first search over pairs of an asset and whether it is flattened.
struct Search<'a> {
    reach: Reach<'a>,
    queue: VecDeque<(Asset<'a>, bool)>,
}

impl<'a> Search<'a> {
    fn new(database: &'a Database, roots: impl IntoIterator<Item = Asset<'a>>) -> Self {
        let count = database.assets().len();
        let (steps, is_member) = (vec![[None; 2]; count], vec![false; count]);
        let reach = Reach { database, steps, is_member, lack: None };
        let mut search = Self { reach, queue: VecDeque::new() };
        roots.into_iter().filter_map(|root| database.own(root)).for_each(|root| {
            search.meet(root, false, Step::Root);
        });
        search
    }

    fn meet(&mut self, asset: Asset<'a>, is_flattened: bool, step: Step) {
        let slot = &mut self.reach.steps[asset.index()][usize::from(is_flattened)];
        if slot.is_none() {
            *slot = Some(step);
            self.queue.push_back((asset, is_flattened));
        }
    }

    fn follow(&mut self, edge: Edge<'a>, from_flattened: bool, is_flattened: bool) {
        self.meet(edge.to(), is_flattened, Step::Edge { edge: edge.index, from_flattened });
    }
}

impl Database {
    /// The roots and all that they lead to, by edges of every kind. The rest is unused.
    pub fn used<'a>(&'a self, roots: impl IntoIterator<Item = Asset<'a>>) -> Reach<'a> {
        let mut search = Search::new(self, roots);
        while let Some((asset, _)) = search.queue.pop_front() {
            search.reach.is_member[asset.index()] = true;
            asset.deps().for_each(|edge| search.follow(edge, false, false));
        }
        search.reach
    }

    /// The assets whose files the roots need at run time. For a key that `variant` leaves open,
    /// the files for all its values ship. Fails if an asset has no file that suits it.
    pub fn shipped<'a>(
        &'a self,
        roots: impl IntoIterator<Item = Asset<'a>>,
        variant: &Variant,
    ) -> Result<Reach<'a>, Error> {
        let mut search = Search::new(self, roots);
        let loops = Loops { variant, knots: OnceCell::new() };
        while let Some((asset, is_flattened)) = search.queue.pop_front() {
            let offers = Offers::of(asset);
            let possible: Vec<_> = offers.possible(variant).collect();
            if asset.file().is_none() && !offers.is_empty() && possible.is_empty() {
                search.reach.lack.get_or_insert_with(|| offers.lack(asset, variant));
            }
            possible.iter().for_each(|&edge| search.follow(edge, is_flattened, is_flattened));
            let is_replaced =
                offers.best(variant).is_some() && !possible.iter().any(|&edge| loops.include(edge));
            if is_replaced && asset.file().is_some() {
                continue;
            }
            search.reach.is_member[asset.index()] |= !is_flattened && asset.file().is_some();
            for edge in asset.deps() {
                match edge.kind() {
                    EdgeKind::Hard | EdgeKind::Soft => search.follow(edge, is_flattened, false),
                    EdgeKind::Inline => search.follow(edge, is_flattened, true),
                    EdgeKind::Variant | EdgeKind::Source | EdgeKind::Editor => {}
                }
            }
        }
        search.reach.lack.take().map_or(Ok(search.reach), Err)
    }

    /// The asset with the same id, if it comes from another database.
    fn own<'a>(&'a self, asset: Asset<'a>) -> Option<Asset<'a>> {
        if std::ptr::eq(self, asset.database) { Some(asset) } else { self.get(asset.id()) }
    }
}

/// Finds the assets whose chains of variants can come back to them. Such a chain may end at any of
/// its files, so none of them is replaced.
struct Loops<'v> {
    variant: &'v Variant,
    /// By asset. Few databases have a variant of a variant, and only those pay for this.
    knots: OnceCell<Vec<usize>>,
}

impl Loops<'_> {
    fn include(&self, edge: Edge) -> bool {
        let database = edge.database;
        let targets = |asset: usize| {
            let offers = Offers::of(database.at(asset as Index));
            let targets = offers.possible(self.variant).map(|edge| edge.to().index());
            targets.collect::<Vec<_>>().into_iter()
        };
        edge.to().deps().any(|next| next.kind() == EdgeKind::Variant) && {
            let knots = self.knots.get_or_init(|| components(database.assets().len(), targets));
            knots[edge.from().index()] == knots[edge.to().index()]
        }
    }
}

impl<'a> Reach<'a> {
    /// Whether the asset is used, or ships.
    pub fn contains(&self, asset: Asset<'a>) -> bool {
        self.database.own(asset).is_some_and(|asset| self.is_member[asset.index()])
    }

    /// Those that it contains, by id.
    pub fn assets(&self) -> impl Iterator<Item = Asset<'a>> {
        self.database.assets().filter(|asset| self.is_member[asset.index()])
    }

    /// Those that it started from, by id.
    pub fn roots(&self) -> impl Iterator<Item = Asset<'a>> {
        self.database
            .assets()
            .filter(|asset| matches!(self.steps[asset.index()][0], Some(Step::Root)))
    }

    /// The edges from a root to the asset: none for a root, and `None` if no chain leads there.
    /// An asset that is flattened, or replaced by its variants, has a chain but does not ship.
    pub fn why(&self, asset: Asset<'a>) -> Option<Vec<Edge<'a>>> {
        let mut chain: Vec<_> = self.back_from(asset)?.map(|(edge, _)| edge).collect();
        chain.reverse();
        Some(chain)
    }

    /// The edge by which an asset was met, and whether its referrer was flattened then. Chains
    /// share their starts, so this lists them all in linear time.
    #[doc(hidden)]
    pub fn step(&self, asset: Asset<'a>, is_flattened: bool) -> Option<(Edge<'a>, bool)> {
        match self.steps.get(asset.index())?[usize::from(is_flattened)]? {
            Step::Root => None,
            Step::Edge { edge, from_flattened } => Some((self.database.edge(edge), from_flattened)),
        }
    }

    /// The last edge of [`why`](Self::why), at no cost in the chain's length.
    pub fn cause(&self, asset: Asset<'a>) -> Option<Edge<'a>> {
        self.back_from(asset)?.next().map(|(edge, _)| edge)
    }

    /// The chain from its end, each edge with whether its referrer is flattened there.
    pub(super) fn back_from(
        &self,
        asset: Asset<'a>,
    ) -> Option<impl Iterator<Item = (Edge<'a>, bool)>> {
        let [itself, flattened] = self.steps[self.database.own(asset)?.index()];
        let open = |step| match step {
            Step::Root => None,
            Step::Edge { edge, from_flattened } => Some((self.database.edge(edge), from_flattened)),
        };
        Some(std::iter::successors(open(itself.or(flattened)?), move |&(edge, from_flattened)| {
            open(self.steps[edge.from().index()][usize::from(from_flattened)]?)
        }))
    }
}
