//! The database as a game or a later comparison gets it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use depgraph_assets::{Asset, Database, DatabaseBuilder, EdgeKind};
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use crate::base::path;
use crate::base::{Error, Progress};
use crate::scan::{Scan, require_baked};

impl Scan<'_> {
    /// The database with more roots, and with a digest of every file and its sidecars, by which a
    /// patch sees what changed. It reads every file, and so needs all to be baked.
    pub fn with_digests(
        &self,
        roots: &[String],
        progress: &dyn Progress,
    ) -> Result<Database, Error> {
        self.digested(roots, None, progress)
    }

    /// Writes [that database](Self::with_digests). If the file is in the project, the database has no
    /// size or digest for it, and lists it only if something needs it.
    pub fn save(
        &self,
        file: impl AsRef<Path>,
        roots: &[String],
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        let real =
            dunce::canonicalize(&file).ok().and_then(|it| path::inside(self.project.folder(), &it));
        Ok(self
            .digested(roots, real.and_then(|it| self.database.get(&it)), progress)?
            .save(file.as_ref())?)
    }

    fn digested(
        &self,
        roots: &[String],
        own: Option<Asset>,
        progress: &dyn Progress,
    ) -> Result<Database, Error> {
        require_baked(&self.products)?;
        let mut builder = self.to_builder(own)?;
        for root in roots {
            self.select(root)?.iter().for_each(|asset| _ = builder.asset(asset.id()).root());
        }
        let files = Vec::from_iter(
            self.database.assets().filter(|&it| Some(it) != own && it.file().is_some()),
        );
        for (asset, digest) in files.iter().zip(self.digests(&files, progress)?) {
            builder.asset(asset.id()).digest(digest);
        }
        Ok(builder.build()?)
    }

    pub(crate) fn digests(
        &self,
        assets: &[Asset],
        progress: &dyn Progress,
    ) -> Result<Vec<u64>, Error> {
        progress.begin("hashing", assets.len() as u64);
        let digest = |buffer: &mut Vec<u8>, &asset| {
            self.digest(asset, buffer).inspect(|_| progress.advance(1))
        };
        assets.par_iter().map_init(|| vec![0; 1 << 16], digest).collect()
    }

    /// A hash of an asset's file and its sidecars.
    pub(crate) fn digest(&self, asset: Asset, buffer: &mut [u8]) -> Result<u64, Error> {
        let (mut hash, sidecars) = (Xxh3::new(), &self.detail(asset.id()).sidecars);
        for file in asset.file().into_iter().chain(sidecars.iter().map(String::as_str)) {
            absorb(&mut hash, &self.project.folder().join(file), buffer)
                .map_err(|cause| Error::io("read", file, &cause))?;
        }
        Ok(hash.digest())
    }

    /// A builder that holds the database, to be added to.
    fn to_builder(&self, own: Option<Asset>) -> Result<DatabaseBuilder, Error> {
        let mut builder = DatabaseBuilder::new();
        for asset in self
            .database
            .assets()
            .filter(|&it| Some(it) != own || it.is_root() || it.users().next().is_some())
        {
            let copy =
                builder.asset(asset.id()).bytes(if Some(asset) == own { 0 } else { asset.bytes() });
            let copy = match asset.file() {
                Some(file) => copy.file(file),
                None => copy.no_file(),
            };
            if asset.is_root() {
                copy.root();
            }
            for edge in asset.deps() {
                match edge.kind() {
                    EdgeKind::Variant => {
                        builder.variant(asset.id(), &edge.variant().parse()?, edge.to().id())
                    }
                    kind => builder.edge(asset.id(), edge.to().id(), kind),
                }
                .at(edge.file(), edge.line());
            }
        }
        Ok(builder)
    }
}

fn absorb(hash: &mut Xxh3, path: &Path, buffer: &mut [u8]) -> io::Result<()> {
    let mut file = File::open(path)?;
    loop {
        match file.read(buffer) {
            Ok(0) => return Ok(()),
            Ok(count) => hash.update(&buffer[..count]),
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            Err(cause) => return Err(cause),
        }
    }
}
