//! What the page shows, in the form that `web/src/data.js` describes.

use std::borrow::Cow;

use depgraph_assets::{Asset, Edge, Planned, Reach};
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use crate::analysis::Packing;
use crate::base::{Error, Problem};

#[derive(Default, Serialize)]
pub(super) struct Data<'a> {
    project: Cow<'a, str>,
    paths: Vec<&'a str>,
    bytes: Vec<u64>,
    packages: Vec<Package<'a>>,
    unused: Vec<usize>,
    unsure: Vec<(usize, String)>,
    unshipped: Vec<usize>,
    steps: Vec<Step<'a>>,
    problems: Vec<Problem>,
    /// Each path's place in `paths`.
    #[serde(skip)]
    numbers: HashMap<&'a str, usize>,
}

#[derive(Serialize)]
struct Package<'a> {
    name: &'a str,
    requires: &'a [String],
    released: bool,
    files: Vec<usize>,
    causes: Vec<usize>,
}

/// An asset; and the step before, with the kind, line, file and variant of the edge from that.
#[derive(Serialize)]
struct Step<'a>(usize, Option<(usize, &'static str, u32, &'a str, &'a str)>);

impl<'a> Data<'a> {
    pub fn of(packing: &'a Packing) -> Result<Self, Error> {
        let project = packing.scan.project.folder().file_name().unwrap_or_default();
        let mut data = Self { project: project.to_string_lossy(), ..Self::default() };
        let packages = &packing.plan.packages;
        packages.iter().for_each(|package| data.add_package(package, packages));
        data.add_rest(packing)?;
        data.problems = [packing.scan.check(&[])?, packing.problems.clone()].concat();
        data.problems.sort();
        data.problems.dedup();
        Ok(data)
    }

    fn add_package(&mut self, package: &'a Planned, all: &'a [Planned]) {
        // A shared package has no roots, so those that require it say why it has its files.
        let is_shared = |other: &&Planned| other.reach.is_none();
        let shared = all.iter().filter(is_shared).filter(|it| package.requires.contains(&it.name));
        let files = package.files.iter().chain(shared.flat_map(|shared| &shared.files));
        let causes = package.reach.as_ref().map(|reach| self.chains(reach, files.copied()));
        let files = package.files.iter().map(|&asset| self.number(asset)).collect();
        self.packages.push(Package {
            name: &package.name,
            requires: &package.requires,
            released: package.is_released,
            files,
            causes: causes.unwrap_or_default(),
        });
    }

    /// The files that are in no package.
    fn add_rest(&mut self, packing: &'a Packing) -> Result<(), Error> {
        let Packing { plan, scan, .. } = packing;
        // The packages may not be the config's, and what they start from is used too.
        let reaches = plan.packages.iter().filter_map(|package| package.reach.as_ref());
        let roots = reaches
            .flat_map(Reach::roots)
            .filter(|root| packing.unsure(root.id()).is_none())
            .map(|root| root.id().to_owned());
        let roots: Vec<_> = roots.collect();
        let dead = scan.unused(&roots)?;
        self.unused = dead.unused.into_iter().map(|it| self.number_of(it.path, it.bytes)).collect();
        let unsure = dead.unsure.into_iter().filter_map(|it| Some((it.path, it.bytes, it.reason?)));
        self.unsure = unsure.map(|(path, bytes, why)| (self.number_of(path, bytes), why)).collect();

        let files = plan.packages.iter().flat_map(|package| &package.files);
        let shipped: HashSet<_> = files.map(|asset| asset.file()).chain([None]).collect();
        let used = scan.database.used(scan.all_roots(&roots)?);
        let rest = used.assets().filter(|asset| !shipped.contains(&asset.file()));
        self.unshipped = self.chains(&used, rest);
        Ok(())
    }

    fn number(&mut self, asset: Asset<'a>) -> usize {
        self.number_of(asset.file().unwrap_or(asset.id()), asset.bytes())
    }

    fn number_of(&mut self, path: &'a str, bytes: u64) -> usize {
        *self.numbers.entry(path).or_insert_with(|| {
            self.paths.push(path);
            self.bytes.push(bytes);
            self.paths.len() - 1
        })
    }

    /// Adds the steps to some assets, each once however many chains have it, and gives the last.
    fn chains(&mut self, reach: &Reach<'a>, to: impl Iterator<Item = Asset<'a>>) -> Vec<usize> {
        let mut known = HashMap::default();
        let mut last_step = |asset: Asset<'a>| {
            let (mut next, mut new, mut before) = (Some((asset, false)), Vec::new(), None);
            while let Some((asset, is_flattened)) = next {
                before = known.get(&(asset.index(), is_flattened)).copied();
                if before.is_some() {
                    break;
                }
                let step = reach.step(asset, is_flattened);
                new.push((asset, is_flattened, step.map(|(edge, _)| edge)));
                next = step.map(|(edge, from_flattened)| (edge.from(), from_flattened));
            }
            for (asset, is_flattened, edge) in new.into_iter().rev() {
                known.insert((asset.index(), is_flattened), self.steps.len());
                before = Some(self.add_step(asset, before.zip(edge)));
            }
            before
        };
        to.filter(|&asset| reach.contains(asset)).filter_map(&mut last_step).collect()
    }

    fn add_step(&mut self, asset: Asset<'a>, from: Option<(usize, Edge<'a>)>) -> usize {
        let edge = from.map(|(before, edge)| {
            let file = if Some(edge.file()) == edge.from().file() { "" } else { edge.file() };
            (before, edge.kind().name(), edge.line(), file, edge.variant())
        });
        let step = Step(self.number(asset), edge);
        self.steps.push(step);
        self.steps.len() - 1
    }
}
