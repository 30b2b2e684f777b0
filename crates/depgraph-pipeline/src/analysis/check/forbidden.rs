//! Content that must not reach players, and all that was made from it.

use std::collections::{BTreeMap, VecDeque};

use depgraph_assets::{Asset, Database, Package, Plan};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::chain;
use crate::base::{Code, Problem, path};
use crate::config::{self, Glob};
use crate::scan::Scan;

/// Which files may not ship.
pub(crate) struct Bans<'a> {
    scan: &'a Scan<'a>,
    /// The roots of unreleased packages, each with its package.
    unreleased: HashMap<String, String>,
    /// For a file that holds banned content, the one from which that came, and by which verb.
    made_from: HashMap<&'a str, (String, &'static str)>,
}

impl<'a> Bans<'a> {
    /// The packages' roots are ids.
    pub fn new(scan: &'a Scan, packages: &[Package]) -> Self {
        let unreleased = packages.iter().filter(|it| !it.is_released);
        let roots =
            unreleased.flat_map(|it| it.roots.iter().map(|root| (root.clone(), it.name.clone())));
        let mut bans = Self { scan, unreleased: roots.collect(), made_from: HashMap::default() };
        (!bans.is_empty()).then(|| bans.spread());
        bans
    }

    fn is_empty(&self) -> bool {
        self.unreleased.is_empty() && self.scan.project.config.forbid.is_empty()
    }

    /// Why a path is banned in itself.
    fn of(&self, path: &str) -> Option<String> {
        let glob = self.scan.project.config.forbid.iter().find(|glob| glob.matches(path));
        let forbidden = glob.map(|glob| format!("is forbidden by `{}`", glob.as_str()));
        forbidden.or_else(|| {
            self.unreleased
                .get(path)
                .map(|name| format!("belongs to the unreleased package `{name}`"))
        })
    }

    /// The same, or else through what it was made from.
    fn why(&self, path: &str) -> Option<String> {
        let (mut words, mut path) = (String::new(), path);
        // Each file was reached from one that was reached before it, so this ends.
        loop {
            if let Some(ban) = self.of(path) {
                return Some(words + &ban);
            }
            let (source, verb) = self.made_from.get(path)?;
            (words, path) = (format!("{words}{verb} {source}, which "), source);
        }
    }

    /// Follows banned content through every step that has read it.
    fn spread(&mut self) {
        let (scan, mut readers) = (self.scan, BTreeMap::<&str, Vec<usize>>::new());
        for (at, step) in scan.products.iter().enumerate() {
            step.sources
                .iter()
                .chain(&step.reads)
                .for_each(|read| readers.entry(read).or_default().push(at));
        }
        let links = readers.par_iter().filter_map(|(&read, _)| {
            Some((read, scan.project.locate(read).filter(|real| real != read)?))
        });
        for (link, real) in links.collect::<Vec<_>>() {
            self.made_from.insert(link, (real, "is a link to"));
        }
        self.add_orphans();
        let mut links = HashMap::<_, Vec<_>>::default();
        self.made_from
            .iter()
            .for_each(|(&link, real)| links.entry(real.0.clone()).or_default().push(link));

        let mut open: VecDeque<_> =
            readers.keys().copied().filter(|read| self.why(read).is_some()).collect();
        let mut tainted = HashSet::default();
        while let Some(read) = open.pop_front() {
            for &at in readers.get(read).into_iter().flatten().filter(|&&at| tainted.insert(at)) {
                for output in scan.products[at].outputs.iter().chain(&scan.products[at].report) {
                    if self.why(output).is_none() {
                        self.made_from.insert(output, (read.to_owned(), "was made from"));
                    }
                    open.extend(
                        links.get(output).into_iter().flatten().copied().chain([output.as_str()]),
                    );
                }
            }
        }
    }

    /// With its record lost, an old output looks like a source. Its name still tells what it came from.
    fn add_orphans(&mut self) {
        let stem = |path| path::name(path).split('.').next().unwrap_or_default();
        let mut orphans = self.scan.products.iter().flat_map(|step| &step.orphans).peekable();
        let mut banned = HashMap::<_, Vec<_>>::default();
        for id in
            orphans.peek().into_iter().flat_map(|_| self.scan.database.assets()).map(|it| it.id())
        {
            self.of(id).into_iter().for_each(|_| banned.entry(stem(id)).or_default().push(id));
        }
        for (orphan, patterns) in orphans {
            let is_alike = |glob: &Glob, id: &str| {
                let name = path::name(glob.as_str());
                !name.contains('.') || Glob::new(name).is_ok_and(|it| it.matches(path::name(id)))
            };
            if let Some(id) = banned
                .get(stem(orphan))
                .into_iter()
                .flatten()
                .find(|id| patterns.iter().any(|it| is_alike(it, id)))
            {
                self.made_from.insert(orphan, ((*id).to_owned(), "looks like an old output of"));
            }
        }
    }

    pub fn why_asset(&self, asset: Asset) -> Option<String> {
        // What is baked ships as its file alone.
        self.of(asset.id()).or_else(|| self.why(asset.file().unwrap_or(asset.id())))
    }

    /// A database of the whole project holds the name of every file.
    pub fn why_database(&self, asset: Asset) -> Option<String> {
        let file = asset.file().filter(|_| !self.is_empty())?;
        let database = Database::open(self.scan.project.folder().join(file)).ok()?;
        database.assets().find_map(|named| {
            Some(format!("is a database that names {}, which {}", named.id(), self.of(named.id())?))
        })
    }
}

impl Scan<'_> {
    /// Where a released package first reaches a forbidden path, an unreleased package's root, or what
    /// was made from those. A flattened file counts, since its content ships.
    pub(crate) fn forbidden(&self, bans: &Bans, plan: &Plan) -> Vec<Problem> {
        if bans.is_empty() {
            return Vec::new();
        }
        let released = || plan.packages.iter().filter(|it| it.is_released);
        let mut banned: HashMap<_, _> =
            self.database.assets().filter_map(|it| Some((it.id(), bans.why_asset(it)?))).collect();
        let shipped: Vec<_> = released()
            .flat_map(|package| &package.files)
            .filter(|it| !banned.contains_key(it.id()))
            .collect();
        banned.extend(
            shipped
                .par_iter()
                .filter_map(|&&it| Some((it.id(), bans.why_database(it)?)))
                .collect::<Vec<_>>(),
        );

        let mut problems = Vec::new();
        for package in released() {
            for (&id, ban) in &banned {
                let (Some(reach), Some(asset)) = (&package.reach, self.database.get(id)) else {
                    continue;
                };
                if reach.cause(asset).is_some_and(|edge| banned.contains_key(edge.from().id())) {
                    continue;
                }
                let Some(edges) = reach.why(asset) else { continue };
                let (file, line) =
                    edges.last().map_or((config::FILE, 0), |edge| (edge.file(), edge.line()));
                let how = if edges.is_empty() { "it is a root".to_owned() } else { chain(&edges) };
                let message =
                    format!("{id} {ban}, but the package `{}` ships it: {how}", package.name);
                problems.push(Problem::error(Code::Forbidden, file, line, id, message));
            }
        }
        problems.sort();
        problems
    }
}
