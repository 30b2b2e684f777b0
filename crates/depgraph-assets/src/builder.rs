//! Making a database from an engine's own data.

use std::sync::Arc;

use crate::format::{self, AssetRow, EdgeRow, Index};
use crate::hash::HashMap;
use crate::{Database, EdgeKind, Error, Pattern, Variant};

/// Takes assets and edges in any order. Nothing is checked until [`build`](Self::build).
#[derive(Default)]
pub struct DatabaseBuilder {
    names: Names,
    /// By the number of the id.
    assets: HashMap<Index, Declared>,
    edges: Vec<Reference>,
    patterns: Vec<Pattern>,
}

/// Every string once. Number 0 is the empty one.
#[derive(Default)]
struct Names {
    numbers: HashMap<Arc<str>, Index>,
    all: Vec<Arc<str>>,
}

impl Names {
    fn number(&mut self, name: &str) -> Index {
        if name.is_empty() {
            return 0;
        }
        self.numbers.get(name).copied().unwrap_or_else(|| {
            let (name, number) = (Arc::<str>::from(name), self.all.len() as Index + 1);
            self.all.push(name.clone());
            self.numbers.insert(name, number);
            number
        })
    }

    fn get(&self, number: Index) -> &str {
        number.checked_sub(1).map_or("", |index| &self.all[index as usize])
    }
}

struct Declared {
    file: Index,
    bytes: u64,
    digest: u64,
    is_root: bool,
    package: Option<Index>,
}

#[derive(Clone, Copy)]
enum Target {
    Id(Index),
    Pattern(Index),
}

struct Reference {
    from: Index,
    to: Target,
    kind: EdgeKind,
    variant: Index,
    file: Index,
    line: u32,
}

impl DatabaseBuilder {
    /// Holds nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an asset whose file is its id, or returns the one that has this id.
    pub fn asset(&mut self, id: &str) -> AssetBuilder<'_> {
        let id = self.names.number(id);
        let new = Declared { file: id, bytes: 0, digest: 0, is_root: false, package: None };
        AssetBuilder { asset: self.assets.entry(id).or_insert(new), names: &mut self.names }
    }

    /// Says that one asset needs another. Of equal edges the one written first in its file is
    /// kept, and an edge from an asset to itself is dropped.
    pub fn edge(&mut self, from: &str, to: &str, kind: EdgeKind) -> EdgeBuilder<'_> {
        let to = Target::Id(self.names.number(to));
        self.push(from, to, kind, 0)
    }

    /// Says that an asset needs every asset whose id matches, those added later too.
    pub fn pattern(&mut self, from: &str, to: &Pattern, kind: EdgeKind) -> EdgeBuilder<'_> {
        self.patterns.push(to.clone());
        self.push(from, Target::Pattern(self.patterns.len() as Index - 1), kind, 0)
    }

    /// Says that when `variant` is chosen, the asset `to` stands for `id`: its file and its
    /// dependencies replace those of `id`. If `id` has no file, its dependencies hold for all.
    /// `to` may be `id`, so that `de_AT` keeps the default file although there is one for `de`.
    pub fn variant(&mut self, id: &str, variant: &Variant, to: &str) -> EdgeBuilder<'_> {
        let (to, variant) = (self.names.number(to), self.names.number(&variant.to_string()));
        self.push(id, Target::Id(to), EdgeKind::Variant, variant)
    }

    fn push(&mut self, from: &str, to: Target, kind: EdgeKind, variant: Index) -> EdgeBuilder<'_> {
        let from = self.names.number(from);
        let index = self.edges.len();
        self.edges.push(Reference { from, to, kind, variant, file: 0, line: 0 });
        EdgeBuilder { edge: &mut self.edges[index], names: &mut self.names }
    }

    /// Fails if an id is empty, an edge names an asset that was not added, or a variant edge does
    /// not say which variant. The builder is left as it was, so what it lacks can be added.
    pub fn build(&self) -> Result<Database, Error> {
        if self.assets.contains_key(&0) {
            return Err(Error::invalid("an asset's id is empty"));
        }
        let mut sorted: Vec<_> =
            self.assets.iter().map(|(&id, asset)| (self.names.get(id), id, asset)).collect();
        sorted.sort_unstable_by_key(|&(id, ..)| id);
        let mut ranks = vec![None; self.names.all.len() + 1];
        (0..).zip(&sorted).for_each(|(rank, &(_, id, _))| ranks[id as usize] = Some(rank));
        let assets: Vec<_> = sorted
            .into_iter()
            .map(|(id, _, &Declared { file, bytes, digest, is_root, package })| {
                let file = (file != 0).then(|| self.names.get(file));
                AssetRow {
                    id,
                    file,
                    bytes,
                    digest,
                    is_root,
                    package: package.map(|it| self.names.get(it)),
                }
            })
            .collect();

        let mut edges = Vec::with_capacity(self.edges.len());
        for edge in &self.edges {
            self.lower(edge, &assets, &ranks, &mut edges)?;
        }
        edges.sort_unstable_by_key(|edge| {
            (edge.from, edge.to, edge.kind, edge.variant, edge.line == 0, edge.file, edge.line)
        });
        edges.dedup_by_key(|edge| (edge.from, edge.to, edge.kind, edge.variant));
        edges.retain(|edge| edge.from != edge.to || edge.kind == EdgeKind::Variant);
        Database::from_bytes(format::write(&assets, &edges)?)
    }

    fn lower<'a>(
        &'a self,
        edge: &Reference,
        assets: &[AssetRow],
        ranks: &[Option<Index>],
        rows: &mut Vec<EdgeRow<'a>>,
    ) -> Result<(), Error> {
        let ends = || {
            let to = match edge.to {
                Target::Id(id) => self.names.get(id),
                Target::Pattern(pattern) => self.patterns[pattern as usize].as_str(),
            };
            format!("the edge from `{}` to `{to}`", self.names.get(edge.from))
        };
        let rank = |id: Index| {
            ranks[id as usize].ok_or_else(|| {
                Error::not_found(format!("{}: no asset is named `{}`", ends(), self.names.get(id)))
            })
        };
        if edge.kind == EdgeKind::Variant && edge.variant == 0 {
            return Err(Error::invalid(format!("{} does not say which variant it is", ends())));
        }
        let row = EdgeRow {
            from: rank(edge.from)?,
            to: 0,
            kind: edge.kind,
            variant: self.names.get(edge.variant),
            file: if edge.file == edge.from { "" } else { self.names.get(edge.file) },
            line: edge.line,
        };
        match edge.to {
            Target::Id(id) => rows.push(EdgeRow { to: rank(id)?, ..row }),
            Target::Pattern(pattern) => {
                let pattern = &self.patterns[pattern as usize];
                let first = assets.partition_point(|asset| asset.id < pattern.prefix());
                let matches = (first as Index..)
                    .zip(&assets[first..])
                    .take_while(|(_, asset)| asset.id.starts_with(pattern.prefix()))
                    .filter(|(_, asset)| pattern.matches(asset.id));
                rows.extend(matches.map(|(to, _)| EdgeRow { to, ..row }));
            }
        }
        Ok(())
    }
}

/// Sets the rest of an asset.
pub struct AssetBuilder<'a> {
    asset: &'a mut Declared,
    names: &'a mut Names,
}

impl AssetBuilder<'_> {
    /// Its default file, where that is not its id.
    pub fn file(self, file: &str) -> Self {
        self.asset.file = self.names.number(file);
        self
    }

    /// It has no file of its own: it only has variants, or only groups others.
    pub fn no_file(self) -> Self {
        self.file("")
    }

    /// Its file is in another package, whose name may be empty. A [`Loader`](crate::Loader) looks for it in
    /// the other databases that are mounted.
    pub fn elsewhere(self, package: &str) -> Self {
        self.asset.package = Some(self.names.number(package));
        self.no_file()
    }

    /// The size of its file.
    pub fn bytes(self, bytes: u64) -> Self {
        self.asset.bytes = bytes;
        self
    }

    /// Any hash of its file's content, by which [`Database::patch`] sees a change.
    pub fn digest(self, digest: u64) -> Self {
        self.asset.digest = digest;
        self
    }

    /// The game starts from it.
    pub fn root(self) -> Self {
        self.asset.is_root = true;
        self
    }
}

/// Sets the rest of an edge.
pub struct EdgeBuilder<'a> {
    edge: &'a mut Reference,
    names: &'a mut Names,
}

impl EdgeBuilder<'_> {
    /// Where the reference is written. An empty file means the referrer, and line 0 no line.
    pub fn at(self, file: &str, line: u32) -> Self {
        (self.edge.file, self.edge.line) = (self.names.number(file), line);
        self
    }
}
