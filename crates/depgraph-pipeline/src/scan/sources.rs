//! A project's files, read but not yet linked. A bake adds its outputs here.

use std::fs;
use std::time::SystemTime;

use foldhash::HashSet;

use super::index::Index;
use super::listing::{Entry, Listing, Presence};
use super::{Product, Scan, absent, baked, included, link, read, walk};
use crate::base::stamp::Stamp;
use crate::base::{Error, Progress};
use crate::scan::Workspace;

pub(crate) struct Sources<'p> {
    project: &'p Workspace,
    pub(super) listing: Listing,
}

impl<'p> Sources<'p> {
    /// It updates the scan's cache only if it `may_write`.
    pub fn read(
        project: &'p Workspace,
        may_write: bool,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let now = may_write.then(SystemTime::now);
        let mut listing = walk::walk(project, progress)?;
        read::read_all(project, &mut listing, now, progress);
        Ok(Self { project, listing })
    }

    /// Adds the outputs that are hidden or yet to be made, and drops those about to be removed.
    pub fn expect<'a>(&mut self, outputs: impl Iterator<Item = &'a str>, swept: HashSet<String>) {
        self.listing.entries.retain(|entry| !swept.contains(&entry.path));
        self.listing.swept = swept;
        let index = Index::new(&self.listing);
        let new = outputs.filter(|output| index.file(output).is_none()).map(|output| {
            let file = self.project.folder().join(output);
            let metadata = fs::metadata(&file);
            let presence =
                metadata.map_or(Presence::Unbaked, |it| Presence::OnDisk(Stamp::of(&it, || &file)));
            let mut entry = Entry::new(output.to_owned(), self.listing.home_of(output), presence);
            read::read(self.project, &mut entry, &mut Vec::new());
            entry
        });
        let mut new: Vec<_> = new.collect();
        if !new.is_empty() {
            self.listing.entries.append(&mut new);
            self.listing.sort();
        }
    }

    /// Adds what only references reveal.
    pub fn complete(&mut self) {
        absent::add(self.project, &mut self.listing);
        included::read(self.project, &mut self.listing);
    }

    /// Whether any scanner reads a file.
    pub fn is_read(&self, path: &str) -> bool {
        let entry = self.listing.position(path).map(|at| &self.listing.entries[at]);
        entry.is_some_and(|entry| read::is_read(self.project, entry))
    }

    pub fn link(&self) -> Result<Scan<'p>, Error> {
        link::link(self.project, &self.listing)
    }

    /// The same, with baked files in their sources' places.
    pub fn link_with(mut self, mut products: Vec<Product>) -> Result<Scan<'p>, Error> {
        if !products.is_empty() {
            let assets = baked::apply(self.project, &mut self.listing, &products);
            products.iter_mut().zip(assets).for_each(|(product, assets)| product.assets = assets);
        }
        Ok(Scan { products, ..self.link()? })
    }
}
