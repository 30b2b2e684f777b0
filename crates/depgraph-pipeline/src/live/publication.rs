//! The database that running games mount. What is out of date keeps its last good version in it.

use std::path::Path;
use std::time::SystemTime;
use std::{fs, io};

use depgraph_assets::{Asset, Database, DatabaseBuilder, EdgeKind};
use foldhash::{HashMap, HashSet};

use crate::base::stamp::Stamp;
use crate::base::{Error, STATE, path};
use crate::scan::{Scan, Workspace};
use crate::walk;

const DATABASE: &str = "live.db";
/// A step that fails leaves no outputs. So this folder has a second link to each, named by its digest.
const KEPT: &str = "live";

pub(super) struct Publisher<'p> {
    project: &'p Workspace,
    last: Option<Database>,
    /// By file, for those whose stamps can be trusted.
    digests: HashMap<String, (Stamp, u64)>,
    /// By step: the assets that it made when it was last up to date.
    made: HashMap<String, Vec<String>>,
    /// The steps that were out of date at the last publication.
    stale: HashSet<String>,
}

fn kept_name(asset: Asset, digest: u64) -> String {
    format!("{digest:016x}.{}", path::extension(asset.file().unwrap_or_default()))
}

impl<'p> Publisher<'p> {
    pub fn new(project: &'p Workspace) -> Self {
        let last = Database::open(project.folder().join(STATE).join(DATABASE)).ok();
        Self {
            project,
            last,
            digests: HashMap::default(),
            made: HashMap::default(),
            stale: HashSet::default(),
        }
    }

    /// With `awaits_bake`, nothing is published if another step has fallen out of date.
    pub fn publish(&mut self, scan: &Scan, awaits_bake: bool) -> Result<(), Error> {
        let (stale, fresh): (Vec<_>, Vec<_>) =
            scan.products.iter().partition(|it| it.staleness.is_some());
        if awaits_bake && stale.iter().any(|it| !self.stale.contains(&it.key)) {
            return Ok(());
        }
        self.stale = stale.iter().map(|it| it.key.clone()).collect();
        self.made.extend(fresh.iter().map(|it| (it.key.clone(), it.assets.clone())));
        let made = stale
            .iter()
            .flat_map(|it| it.assets.iter().chain(self.made.get(&it.key).into_iter().flatten()));
        let mut outdated: HashSet<String> = made.cloned().collect();

        let state = self.project.state().map_err(|cause| Error::io("create", STATE, &cause))?;
        let folder = state.join(KEPT);
        fs::create_dir_all(&folder).map_err(|cause| Error::io("create", &folder, &cause))?;
        let listed = walk::list(&folder).map_err(|cause| Error::io("list", &folder, &cause))?;
        let mut kept: HashMap<_, _> = listed.into_iter().map(|it| (it.name, false)).collect();
        let (mut builder, mut added) = (DatabaseBuilder::new(), Vec::new());
        for asset in scan.database.assets() {
            let digest = (!outdated.contains(asset.id()))
                .then(|| self.digest(scan, asset, &folder, &mut kept).ok())
                .flatten();
            match digest {
                Some(digest) => added.push(copy(&mut builder, asset, asset.file(), digest)?),
                None => _ = outdated.insert(asset.id().to_owned()),
            }
        }
        let mut open = Vec::from_iter(outdated);
        let mut seen: HashSet<_> = added.into_iter().map(str::to_owned).collect();
        while let Some(id) = open.pop() {
            if !seen.insert(id.clone()) {
                continue;
            }
            let Some(old) =
                self.last.as_ref().and_then(|it| it.get(&id)).filter(|it| it.elsewhere().is_none())
            else {
                builder.asset(&id).elsewhere("");
                continue;
            };
            let name = kept_name(old, old.digest());
            let spare = kept
                .get_mut(&name)
                .map(|is_used| *is_used = true)
                .map(|()| format!("{STATE}/{KEPT}/{name}"));
            copy(
                &mut builder,
                old,
                old.file().map(|file| spare.as_deref().unwrap_or(file)),
                old.digest(),
            )?;
            open.extend(old.deps().map(|edge| edge.to().id().to_owned()));
        }
        let (database, file) = (builder.build()?, state.join(DATABASE));
        if !file.exists()
            || self.last.as_ref().is_none_or(|last| last.as_bytes() != database.as_bytes())
        {
            database.save(file)?;
        }
        self.last = Some(database);
        kept.iter().filter(|it| !it.1).for_each(|(name, _)| _ = fs::remove_file(folder.join(name)));
        Ok(())
    }

    /// Hashes an asset's file, and keeps it if it is baked.
    fn digest(
        &mut self,
        scan: &Scan,
        asset: Asset,
        folder: &Path,
        kept: &mut HashMap<String, bool>,
    ) -> io::Result<u64> {
        let Some(file) = asset.file() else { return Ok(0) };
        let (path, now, detail) =
            (self.project.folder().join(file), SystemTime::now(), scan.detail(asset.id()));
        let stamp = Stamp::of(&path.metadata()?, || &path);
        let digest =
            match self.digests.get(file).filter(|it| it.0 == stamp && detail.sidecars.is_empty()) {
                Some(&(_, digest)) => digest,
                None => scan.digest(asset, &mut [0; 1 << 14]).map_err(io::Error::other)?,
            };
        if stamp.is_settled(now) {
            self.digests.insert(file.to_owned(), (stamp, digest));
        }
        let name = kept_name(asset, digest);
        if (detail.is_made || file != asset.id()) && kept.insert(name.clone(), true).is_none() {
            let link = folder.join(&name);
            if fs::hard_link(&path, &link).is_err() {
                fs::copy(&path, &link)?;
            }
            if !Stamp::of_link(&path).is_some_and(|it| it.has_same_bytes(&stamp)) {
                kept.insert(name, false);
                return Err(io::Error::other("it was replaced while it was read"));
            }
        }
        Ok(digest)
    }
}

/// Adds an asset with its run-time edges, and gives its id.
fn copy<'a>(
    builder: &mut DatabaseBuilder,
    asset: Asset<'a>,
    file: Option<&str>,
    digest: u64,
) -> Result<&'a str, Error> {
    builder.asset(asset.id()).file(file.unwrap_or_default()).bytes(asset.bytes()).digest(digest);
    for edge in asset.deps() {
        match edge.kind() {
            EdgeKind::Variant => {
                _ = builder.variant(asset.id(), &edge.variant().parse()?, edge.to().id())
            }
            EdgeKind::Source | EdgeKind::Editor => {}
            kind => _ = builder.edge(asset.id(), edge.to().id(), kind),
        }
    }
    Ok(asset.id())
}
