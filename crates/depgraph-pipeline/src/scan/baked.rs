//! Putting baked files in their sources' places. `docs/baking.md` has the rules.

use std::collections::BTreeMap;

use depgraph_assets::{EdgeKind, Variant};
use foldhash::HashMap;

use super::listing::{Entry, Listing, Presence};
use super::{Product, Reported, read};
use crate::base::path;
use crate::base::{Code, Problem};
use crate::config::FILE;
use crate::scan::Workspace;
use crate::scanner::{Choice, Facts, Note, Reference, Role};
use crate::scanners::{is_built_in, is_shader};

/// What baking means for one path or id.
#[derive(Default)]
pub(super) struct Baking {
    /// No user made it, so it is never unused.
    pub is_made: bool,
    /// It is only the file of this asset, and a reference to it means that.
    pub stands_for: Option<String>,
    /// Its file, if not itself; the inner `None` if it only leads to others.
    pub file: Option<Option<String>>,
    pub links: Vec<Link>,
    /// Outputs that go by their own paths, and have its run-time edges too.
    pub heirs: Vec<String>,

    /// Why it may use any file.
    pub doubt: Option<String>,
    /// Its own references were read by its step, and are no longer needed at run time.
    is_consumed: bool,
    /// It is an output whose references the scanners are to tell.
    is_scanned: bool,
}

pub(super) struct Link {
    pub to: String,
    pub kind: EdgeKind,
    pub variant: Variant,
    pub file: String,
    pub line: u32,
}

struct Replacer<'a> {
    project: &'a Workspace,
    listing: &'a mut Listing,
    all: BTreeMap<String, Baking>,
    /// The first rule that each source has, whose outputs stand for it.
    rules: HashMap<&'a str, usize>,
    /// Whose heir each is.
    parents: HashMap<String, String>,
    /// The step that reported each id, for each variant.
    claims: HashMap<(&'a str, &'a Variant), &'a Product>,
}

/// Returns, for each step, the assets that hold its outputs.
pub(super) fn apply(
    project: &Workspace,
    listing: &mut Listing,
    products: &[Product],
) -> Vec<Vec<String>> {
    let (all, rules, parents, claims) = Default::default();
    let mut replacer = Replacer { project, listing, all, rules, parents, claims };
    let assets = products.iter().map(|product| replacer.add(product)).collect();
    replacer.finish();
    assets
}

/// The output that stands for the source, of a step with no report.
fn main(product: &Product) -> Option<&String> {
    let has_main = product.report.is_none() && (product.declared > 0 || product.outputs.len() == 1);
    product.outputs.first().filter(|_| has_main)
}

impl<'a> Replacer<'a> {
    fn at(&mut self, path: &str) -> &mut Baking {
        self.all.entry(path.to_owned()).or_default()
    }

    /// The asset that a file is, or is the file of.
    fn id(&self, path: &str) -> String {
        self.all.get(path).and_then(|it| it.stands_for.as_deref()).unwrap_or(path).to_owned()
    }

    fn link(&mut self, product: &Product, from: &str, to: &str, kind: EdgeKind) -> &mut Link {
        let (to, file, line) = (to.to_owned(), FILE.to_owned(), product.line);
        let links = &mut self.at(from).links;
        let at = links.len();
        links.push(Link { to, kind, variant: Variant::new(), file, line });
        &mut links[at]
    }

    fn add(&mut self, product: &'a Product) -> Vec<String> {
        let mut made: Vec<_> = product.outputs.iter().chain(&product.report).cloned().collect();
        if product.staleness.is_some() {
            made.extend(product.out_dir.iter().flat_map(|folder| self.listing.below(folder)));
        }
        made.iter().for_each(|output| self.at(output).is_made = true);
        let reported = product.reported.iter().flatten();
        let ids: Vec<_> = reported.map(|output| self.add_reported(product, output)).collect();
        let source = &product.sources[0];
        product
            .outputs
            .iter()
            .for_each(|output| self.at(output).is_scanned = product.report.is_none());
        let is_understood = !product.gathers
            && main(product).is_some_and(|main| self.read_in_place_of(source, main));
        if product.gathers {
        } else if *self.rules.entry(source).or_insert(product.rule) == product.rule {
            made.extend(self.replace(product, &self.id(source), &ids, is_understood));
        } else if let Some(main) = main(product).filter(|_| !is_understood) {
            self.bequeath(&self.id(source), main);
        }
        made.extend(ids);
        let mut assets: Vec<_> = made.iter().map(|output| self.id(output)).collect();
        assets.sort_unstable();
        assets.dedup();
        assets.iter().for_each(|asset| self.add_origin(product, asset));
        if let Some(why) = product.complaint().filter(|_| product.is_open()) {
            self.listing.unreported.push((why, product.line));
        }
        assets
    }

    /// Says whether the scanners have told all that an output needs, so that it inherits nothing.
    ///
    /// A tool may leave paths as the source had them. One that names nothing from the output's place is
    /// taken from the source's.
    fn read_in_place_of(&mut self, source: &str, output: &str) -> bool {
        let (project, listing) = (self.project, &mut *self.listing);
        let (Some(from), Some(at)) = (listing.position(source), listing.position(output)) else {
            return false;
        };
        let (source, made) = (&listing.entries[from], &listing.entries[at]);
        let is_refused = made
            .facts
            .notes
            .iter()
            .any(|note| matches!(note, Note::Refused(_) | Note::Faulty { .. }));
        if !matches!(made.presence, Presence::OnDisk(_))
            || is_refused
            || !read::is_read(project, made)
        {
            return false;
        }
        let is_alike = path::extension(&source.path) == path::extension(output);
        // What the user's own scanner found in the source may be in the output still.
        let is_understood =
            (is_alike || made.role == Role::Start || !made.facts.references.is_empty())
                && project.scanners.iter().all(|it| {
                    it.reads(&made.file()) || !it.reads(&source.file()) || is_built_in(&**it)
                });
        let is_there = |it: &Reference| matches!(&it.target.first, Choice::Path(path) if listing.position(path).is_some());
        if !made.facts.references.iter().all(is_there) {
            let moved = path::child(path::folder(&source.path), path::name(output));
            let mut twin = Entry::new(moved, source.home.clone(), made.presence);
            read::read_from(project, output, &mut twin, &mut Vec::new());
            let better = |(own, twin): (&Reference, Reference)| {
                if !is_there(own) && is_there(&twin) { twin } else { own.clone() }
            };
            if twin.facts.references.len() == made.facts.references.len() {
                listing.entries[at].facts.references =
                    made.facts.references.iter().zip(twin.facts.references).map(better).collect();
            }
        }
        is_understood
    }

    fn bequeath(&mut self, source: &str, heir: &str) {
        let mut ancestor = Some(source.to_owned());
        while let Some(id) = ancestor {
            self.at(&id).heirs.push(heir.to_owned());
            ancestor = self.parents.get(&id).cloned();
        }
        self.parents.insert(heir.to_owned(), source.to_owned());
    }

    fn add_origin(&mut self, product: &Product, asset: &str) {
        for read in product.sources.iter().chain(&product.reads).chain(&product.words) {
            if self.listing.position(read).is_some() {
                self.link(product, asset, read, EdgeKind::Source);
            }
        }
        let is_scanned = |source: &String| {
            let entry = self.listing.position(source).map(|at| &self.listing.entries[at]);
            entry.is_some_and(|entry| super::read::is_read(self.project, entry))
        };
        let is_unknown = product.reads_more && !product.sources.iter().all(is_scanned);
        if let Some(why) = product.complaint().filter(|_| is_unknown) {
            self.at(asset).doubt.get_or_insert(format!("{why}; it may read any file"));
        }
    }

    /// Returns the asset that has the output as its file.
    fn add_reported(&mut self, product: &'a Product, output: &'a Reported) -> String {
        let (path, report) = (&output.path, product.report.as_deref().unwrap_or(FILE));
        let mut asset = path.clone();
        if let Some(written) = output.id.as_deref().filter(|id| id != path) {
            let first = *self.claims.entry((written, &product.variant)).or_insert(product);
            if !std::ptr::eq(first, product) {
                let (first, second) = (&first.step, &product.step);
                let message = format!("`{first}` and `{second}` both report the id {written}");
                self.listing.problems.push(Problem::error(
                    Code::DuplicateId,
                    report,
                    0,
                    written,
                    message,
                ));
            }
            let id = self.id(written);
            let is_new = self.listing.position(&id).is_none();
            let baking = self.at(&id);
            (baking.is_consumed, baking.is_made) = (true, baking.is_made || is_new);
            asset = self.give(product, &id, path);
        }
        for (targets, kind) in [(&output.hard, EdgeKind::Hard), (&output.soft, EdgeKind::Soft)] {
            for target in targets {
                let link = self.link(product, &asset, target, kind);
                (link.file, link.line) = (report.to_owned(), 0);
            }
        }
        asset
    }

    /// Makes an output the file of an id, or of its step's variant. Returns the asset that has it.
    fn give(&mut self, product: &Product, id: &str, output: &str) -> String {
        if product.variant.is_empty() {
            self.at(id).file = Some(Some(output.to_owned()));
            self.at(output).stands_for.get_or_insert_with(|| id.to_owned());
            return id.to_owned();
        }
        self.at(id).file = Some(None);
        self.link(product, id, output, EdgeKind::Variant).variant = product.variant.clone();
        output.to_owned()
    }

    /// Makes a step's outputs stand for its source. Returns the asset that leads to them all.
    fn replace(
        &mut self,
        product: &Product,
        source: &str,
        reported: &[String],
        is_understood: bool,
    ) -> Option<String> {
        let mut ids = product.reported.iter().flatten().filter_map(|it| it.id.as_deref());
        if ids.any(|id| self.id(id) == source) {
            return None;
        }
        let main = main(product);
        let is_compiled = is_shader(source) && !main.is_some_and(|main| is_shader(main));
        self.at(source).is_consumed |= product.report.is_some() || is_compiled || is_understood;
        let holder = match (main, product.out_dir.as_ref().or(product.report.as_ref())) {
            (Some(main), _) => self.give(product, source, main),
            (None, Some(place)) if !product.variant.is_empty() => {
                let group = self.give(product, source, &format!("{place}/"));
                (self.at(&group).file, self.at(&group).is_made) = (Some(None), true);
                group
            }
            (None, _) => {
                self.at(source).file = Some(None);
                source.to_owned()
            }
        };
        if !is_understood && main.is_some_and(|main| *main == holder) {
            self.bequeath(source, &holder);
        }
        for part in if product.report.is_some() { reported } else { &product.outputs } {
            self.link(product, &holder, part, EdgeKind::Hard);
        }
        Some(holder)
    }

    fn finish(self) {
        let Self { listing, all, .. } = self;
        let ids = all.keys().filter(|id| listing.position(id).is_none());
        let new = ids.map(|id| Entry::new(id.clone(), listing.home_of(id), Presence::Unbaked));
        let mut new: Vec<_> = new.collect();
        listing.entries.append(&mut new);
        listing.sort();
        for (id, baking) in all {
            let Some(at) = listing.position(&id) else { continue };
            let entry = &mut listing.entries[at];
            if baking.is_made {
                // An output that a scanner cannot read is opaque, and no output answers to its source's names.
                let Facts { references, notes, .. } = std::mem::take(&mut entry.facts);
                let is_read =
                    baking.is_scanned && !notes.iter().any(|it| matches!(it, Note::Refused(_)));
                let notes = notes
                    .into_iter()
                    .filter(|it| matches!(it, Note::Builds { .. } | Note::MayUse { .. }))
                    .collect();
                entry.facts = if is_read {
                    Facts { references, notes, names: Vec::new() }
                } else {
                    Facts::default()
                };
            }
            if entry.role == Role::Sidecar || baking.is_made && entry.role != Role::Root {
                entry.role = Role::Asset;
            }
            if !baking.is_made && entry.presence == Presence::Unbaked {
                // It is a source that the scan is to skip.
                entry.role = Role::Aside;
            }
            let references = entry.facts.references.iter_mut().filter(|_| baking.is_consumed);
            references
                .filter(|it| matches!(it.kind, EdgeKind::Hard | EdgeKind::Soft | EdgeKind::Inline))
                .for_each(|it| it.kind = EdgeKind::Source);
            entry.baking = Some(Box::new(baking));
        }
    }
}
