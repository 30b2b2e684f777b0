//! What may be needed although no edge leads to it.
//!
//! Doubt spreads from the files that are needed for certain: to what they name in any way, to the
//! paths that they build, and on from those. A file that nothing could need makes nothing unsure.

mod names;

use std::collections::VecDeque;

use depgraph_assets::{Asset, EdgeKind, Pattern};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::base::path;
use crate::scan::{Cause, Doubt, Scan, doubt};
use crate::scanners::{is_paperwork, program};
use names::{Mention, Names};

/// Words with which programs walk a folder.
#[rustfmt::skip]
const WALKERS: [&str; 12] = [
    "load_folder", "read_dir", "WalkDir", "os.walk", " walk(", "rglob", "listdir", "iterdir",
    "getDirectoryItems", "directory_iterator", "readdir", "GetFiles",
];

/// Why an asset is unsure.
#[derive(Clone)]
pub(crate) struct Unsure<'a> {
    pub cause: Cause,
    /// The unsure asset that has an edge to it, if that is how.
    pub user: Option<Asset<'a>>,
}

impl Unsure<'_> {
    pub fn reason(&self) -> String {
        self.user.map_or_else(
            || self.cause.reason.clone(),
            |it| format!("{} needs it, and is itself unsure", it.id()),
        )
    }
}

/// What is asked of one spread.
pub(crate) struct Question<'q, 'a> {
    pub is_certain: &'q dyn Fn(Asset<'a>) -> bool,
    /// Whether only what the running game may need counts.
    pub is_for_shipping: bool,
    /// Whether it also starts from the program, and from what the engine takes unasked.
    pub has_program: bool,
    /// Doubt ends at an asset for which this is false.
    pub passes: &'q dyn Fn(Asset<'a>) -> bool,
}

/// It keeps what it has read for the next question.
pub(crate) struct Doubts<'a> {
    scan: &'a Scan<'a>,
    names: Names<'a>,
    by_asset: HashMap<Option<&'a str>, Vec<&'a Doubt>>,
    mentions: HashMap<(usize, &'a str), Vec<(Cause, Mention<'a>)>>,
}

impl<'a> Doubts<'a> {
    /// Only the assets that are `is_open` can be found by name.
    pub fn new(scan: &'a Scan, is_open: impl Fn(Asset<'a>) -> bool) -> Self {
        let (mut names, mut by_asset) =
            (Names::new(scan, is_open), HashMap::<_, Vec<_>>::default());
        scan.doubts.iter().for_each(|it| by_asset.entry(it.from.as_deref()).or_default().push(it));
        let sources = scan
            .details
            .par_iter()
            .filter(|(id, it)| scan.has_program && it.program.is_some() && program::is_source(id));
        names.lists_folders = sources.any(|(id, _)| {
            names.text(id).is_ok_and(|text| WALKERS.iter().any(|it| text.contains(it)))
        });
        Self { scan, names, by_asset, mentions: HashMap::default() }
    }

    /// By asset.
    pub fn spread(&mut self, question: &Question<'_, 'a>) -> Vec<Option<Unsure<'a>>> {
        let assets = || self.scan.database.assets();
        let mut spread = Spread {
            scan: self.scan,
            question,
            unsure: vec![None; assets().len()],
            queue: assets().filter(|&it| (question.is_certain)(it)).collect(),
            tried: HashSet::default(),
        };
        let mut unread = if question.has_program { spread.start(self) } else { Vec::new() };
        let mut is_last = !question.has_program;
        loop {
            while let Some(asset) = spread.queue.pop_front() {
                spread.follow(asset, self);
                unread.push(asset);
            }
            if !unread.is_empty() {
                self.search(&std::mem::take(&mut unread), &mut spread);
            } else if std::mem::replace(&mut is_last, true) {
                return spread.unsure;
            } else {
                spread.keep_starts();
            }
        }
    }

    fn search(&mut self, assets: &[Asset<'a>], spread: &mut Spread<'_, '_, 'a>) {
        let scan = self.scan;
        let files = assets.iter().filter(|it| !is_paperwork(it.id())).flat_map(|&asset| {
            let source = Some(asset.id()).filter(|&id| {
                !spread.question.is_for_shipping
                    && asset.file() != Some(id)
                    && scan.detail(id).source_bytes.is_some()
            });
            let sidecars = scan.detail(asset.id()).sidecars.iter().map(String::as_str);
            asset.file().into_iter().chain(source).chain(sidecars).map(move |file| (asset, file))
        });
        let files: Vec<_> = files.collect();
        let new = files
            .par_iter()
            .filter(|(asset, file)| !self.mentions.contains_key(&(asset.index(), *file)));
        let new: Vec<_> = new
            .map(|&(asset, file)| ((asset.index(), file), self.names.search(asset, file)))
            .collect();
        self.mentions.extend(new);
        for (asset, file) in files {
            let mentions = &self.mentions[&(asset.index(), file)];
            let built = mentions.iter().filter_map(|it| {
                if let Mention::Files(pattern) = &it.1 { Some(pattern) } else { None }
            });
            let (built, ids): (Vec<_>, _) =
                (built.collect(), scan.database.assets().map(|it| it.id()));
            let ids: Vec<_> = ids
                .take_while(|_| !built.is_empty() && !scan.project.config.references.is_empty())
                .collect();
            for (cause, mention) in mentions {
                match mention {
                    Mention::File(named)
                        if spread.question.is_for_shipping
                            && is_not_loaded(scan, asset, cause.line, *named) => {}
                    Mention::File(named) => {
                        let is_compiled = scan.detail(named.id()).program == Some(false)
                            && !program::is_interpreted(named.id());
                        (!is_compiled).then(|| spread.mark(*named, cause, None));
                    }
                    Mention::Files(pattern)
                        if doubt::is_declared(
                            &scan.project.config,
                            asset.id(),
                            pattern,
                            &built,
                            ids.iter().copied(),
                        ) => {}
                    Mention::Files(pattern) => spread.mark_all(pattern, cause),
                }
            }
        }
    }
}

struct Spread<'s, 'q, 'a> {
    scan: &'a Scan<'a>,
    question: &'s Question<'q, 'a>,
    unsure: Vec<Option<Unsure<'a>>>,
    queue: VecDeque<Asset<'a>>,
    tried: HashSet<Pattern>,
}

impl<'a> Spread<'_, '_, 'a> {
    /// Marks what is needed unasked. Returns the program's files, which are to be searched.
    fn start(&mut self, doubts: &Doubts<'a>) -> Vec<Asset<'a>> {
        let (scan, is_for_shipping, mut program) =
            (self.scan, self.question.is_for_shipping, Vec::new());
        let config = &scan.project.config;
        let is_compiled = |id: &str| program::is_source(id) && !program::is_interpreted(id);
        let is_all_scripts = config.roots.is_empty()
            && config.packages.is_empty()
            && !scan.details.keys().any(|id| is_compiled(id));
        for (asset, detail) in
            scan.details.iter().filter_map(|(id, it)| Some((scan.database.get(id)?, it)))
        {
            let by_rule = |reason: &str| Cause { reason: reason.to_owned(), ..Cause::default() };
            if let Some((reason, _)) =
                detail.kept.as_ref().filter(|kept| kept.1 || !is_for_shipping)
            {
                self.mark(asset, &by_rule(reason), None);
            }
            let Some(ships) = detail.program.filter(|_| !is_for_shipping || !is_tool(asset)) else {
                continue;
            };
            let stem = path::name(asset.id()).split('.').next().unwrap_or_default();
            let is_entry = ["main", "__main__", "index", "game"].contains(&stem)
                && asset.id().matches('/').count() < 2
                || is_all_scripts && !asset.id().contains('/');
            if is_for_shipping
                && (ships || scan.has_program && is_entry && program::is_interpreted(asset.id()))
            {
                self.mark(asset, &by_rule("the program may need it in order to start"), None);
            }
            for edge in asset.deps().filter(|it| !is_for_shipping || it.kind() == EdgeKind::Soft) {
                self.mark(edge.to(), &Cause::at(edge.file(), edge.line(), "names it"), None);
            }
            program.push(asset);
        }
        self.wake(None, doubts);
        program
    }

    /// A program that names none of the maps and models may be given any of them.
    fn keep_starts(&mut self) {
        let starts = self
            .scan
            .details
            .iter()
            .filter(|it| it.1.is_start)
            .filter_map(|it| self.scan.database.get(it.0));
        if !starts.clone().any(|it| self.is_live(it)) {
            let reason = "the program names no map or model, so it may be given any".to_owned();
            let cause = Cause { reason, ..Cause::default() };
            starts.for_each(|it| self.mark(it, &cause, None));
        }
    }

    fn follow(&mut self, asset: Asset<'a>, doubts: &Doubts<'a>) {
        let is_for_shipping = self.question.is_for_shipping;
        if let Some(Unsure { cause, .. }) = self.unsure[asset.index()].clone() {
            let edges = asset.deps().filter(|it| {
                !is_for_shipping || !matches!(it.kind(), EdgeKind::Source | EdgeKind::Editor)
            });
            edges.for_each(|edge| self.mark(edge.to(), &cause, Some(asset)));
        }
        if is_for_shipping
            && self.scan.detail(asset.id()).program.is_some()
            && program::is_interpreted(asset.id())
        {
            let scripts = doubt::pattern(&format!("**/*.{}", path::extension(asset.id())));
            self.mark_all(&scripts, &Cause::at(asset.id(), 0, "may import it"));
        }
        self.wake(Some(asset), doubts);
    }

    fn wake(&mut self, from: Option<Asset<'a>>, doubts: &Doubts<'a>) {
        // That a source could not be read says nothing of what is baked from it.
        let is_baked = from.is_some_and(|it| it.file() != Some(it.id()));
        for doubt in doubts.by_asset.get(&from.map(|it| it.id())).into_iter().flatten() {
            if !self.question.is_for_shipping || doubt.ships && !(is_baked && doubt.cause.line == 0)
            {
                self.mark_all(&doubt.pattern, &doubt.cause);
            }
        }
    }

    fn mark_all(&mut self, pattern: &Pattern, cause: &Cause) {
        let (scan, config) = (self.scan, &self.scan.project.config);
        let is_narrowed = config.dismissals.iter().any(|it| it.concerns(&cause.file, cause.line));
        if !is_narrowed && !self.tried.insert(pattern.clone()) {
            return;
        }
        for asset in scan.database.assets() {
            if !self.is_live(asset)
                && [Some(asset.id()), asset.file().filter(|&it| it != asset.id())]
                    .iter()
                    .flatten()
                    .any(|it| path::matches(pattern, it))
            {
                // No wide pattern takes the program's source along.
                let (detail, extension) = (scan.detail(asset.id()), path::extension(asset.id()));
                let is_meant = !extension.is_empty()
                    && pattern
                        .as_str()
                        .split(['.', '{', ',', '}'])
                        .skip(1)
                        .any(|it| it == extension)
                    && !is_tool(asset);
                (!detail.is_aside && (detail.program.is_none() || is_meant))
                    .then(|| self.mark(asset, cause, None));
            }
        }
    }

    fn is_live(&self, asset: Asset<'a>) -> bool {
        self.unsure[asset.index()].is_some() || (self.question.is_certain)(asset)
    }

    fn mark(&mut self, asset: Asset<'a>, cause: &Cause, user: Option<Asset<'a>>) {
        let from = if cause.file.is_empty() { asset.id() } else { &cause.file };
        let is_dismissed = || {
            self.scan.project.config.dismissals.iter().any(|it| {
                it.concerns(from, cause.line)
                    && it.to.as_ref().is_none_or(|to| to.matches(asset.id()))
            })
        };
        // A variant ships when it is chosen.
        let is_variant = || {
            self.question.is_for_shipping && asset.users().any(|it| it.kind() == EdgeKind::Variant)
        };
        if !self.is_live(asset) && (user.is_some() || !is_dismissed() && !is_variant()) {
            self.unsure[asset.index()] = Some(Unsure { cause: cause.clone(), user });
            self.queue.extend((self.question.passes)(asset).then_some(asset));
        }
    }
}

/// Whether a name is known to be no need of the game's. A baked file may name what it was made from.
fn is_not_loaded(scan: &Scan, asset: Asset, line: u32, named: Asset) -> bool {
    let is_input = |edge: depgraph_assets::Edge| {
        edge.kind() == EdgeKind::Source
            && edge.file() == crate::config::FILE
            && edge.from() == asset
    };
    scan.detail(asset.id()).idle_lines.contains(&line) || named.users().any(is_input)
}

/// Whether a script is run by a bake, and so is not the game's.
fn is_tool(asset: Asset) -> bool {
    asset.users().any(|it| {
        it.kind() == EdgeKind::Source && it.file() == crate::config::FILE && it.from() != asset
    })
}
