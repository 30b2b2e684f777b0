//! The files and edges that baking gives an asset.

use depgraph_assets::{EdgeKind, Variant};

use super::{Linker, Owner, Place};
use crate::base::{Code, Problem, Severity, path};
use crate::config::FILE;
use crate::scan::Cause;
use crate::scan::baked::{Baking, Link};
use crate::scan::index::Found;
use crate::scan::listing::Presence;

impl Linker<'_> {
    /// Comes after every other edge, as it combines an asset's variants with its step's.
    pub(super) fn add_baked(&mut self) {
        let baked = self.entries.iter().enumerate();
        for (at, baking) in baked.filter_map(|(at, entry)| Some((at, entry.baking.as_deref()?))) {
            let Owner::Asset(asset) = self.owners[at] else { continue };
            if asset == at {
                self.add_file(at, baking);
            } else {
                let file = self.entries[at].path.clone();
                self.detail(asset).baked.push(file);
            }
            baking.links.iter().for_each(|link| self.add_link(asset, link));
        }
        for (why, line) in self.unreported {
            let reason = format!("{why}; its outputs may need any file");
            self.doubt(None, "**", Cause { file: FILE.to_owned(), line: *line, reason }, false);
            let problem = Problem::error(Code::Unbaked, FILE, *line, "", why.clone());
            self.problems.push(problem.with(Severity::Warning));
        }
    }

    fn add_file(&mut self, at: usize, baking: &Baking) {
        let bytes = |at: usize| match self.entries[at].presence {
            Presence::OnDisk(stamp) => stamp.bytes,
            _ => 0,
        };
        let (asset, source_bytes) = (self.builder.asset(&self.entries[at].path), bytes(at));
        match &baking.file {
            Some(Some(file)) => _ = asset.file(file).bytes(self.index.file(file).map_or(0, bytes)),
            Some(None) => _ = asset.no_file().bytes(0),
            None => {}
        }
        let detail = self.detail(at);
        detail.is_made = baking.is_made;
        detail.source_bytes = (!baking.is_made).then_some(source_bytes);

        if let Some(reason) = &baking.doubt {
            self.doubt(Some(at), "**", Cause { reason: reason.clone(), ..Cause::default() }, false);
        }
    }

    fn add_link(&mut self, asset: usize, link: &Link) {
        let place = Place { asset, file: &link.file, line: link.line };
        let found = self.index.file(&link.to).map(Found::File);
        let to = match found.unwrap_or_else(|| self.index.find(&path::join("", &link.to))) {
            Found::File(file) | Found::Linked(file) => self.owners[file],
            _ => Owner::Gone(""),
        };
        match to {
            Owner::Asset(to) if link.kind == EdgeKind::Variant => self.add_variant(place, link, to),
            Owner::Asset(to) => {
                self.edge(place, to, link.kind);
                self.strict.extend((link.kind == EdgeKind::Hard).then_some((asset, to)));
            }
            _ if link.kind == EdgeKind::Source => {}
            _ => {
                let (from, to) = (&self.entries[asset].path, &link.to);
                let message = format!("{from} needs {to}, which is no file and no reported id");
                self.report(place, self.when_missing(), Code::MissingReference, to, message);
            }
        }
    }

    /// A source may have variants of its own, such as `hero.hd.png`. Those stay the better choice.
    fn add_variant(&mut self, place: Place, link: &Link, to: usize) {
        let (id, mut is_replaced) = (&self.entries[place.asset].path, false);
        for (offered, other) in self.offers.get(&place.asset).into_iter().flatten() {
            let agrees = |(key, value)| link.variant.get(key).is_none_or(|own| own == value);
            let with = |all: Variant, (key, value)| all.with(key, value).ok();
            let both = offered.iter().try_fold(link.variant.clone(), with);
            if let Some(both) = both.filter(|_| offered.iter().all(agrees)) {
                is_replaced |= both == link.variant;
                let other = &self.entries[*other].path;
                self.builder.variant(id, &both, other).at(place.file, place.line);
            }
        }
        if !is_replaced {
            let to = &self.entries[to].path;
            self.builder.variant(id, &link.variant, to).at(place.file, place.line);
        }
    }
}
