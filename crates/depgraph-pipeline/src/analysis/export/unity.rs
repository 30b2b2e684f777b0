//! Unity's bundles. An asset that is in none by name is stored in each one that needs it.

use std::collections::BTreeMap;

use depgraph_assets::{Asset, EdgeKind};
use foldhash::HashSet;

use super::Export;
use crate::base::{Code, Problem, Severity, path};
use crate::scan::Scan;
use crate::scanner::Engine;

/// The assets that are in each by name.
fn bundles<'a>(scan: &'a Scan) -> BTreeMap<&'a str, Vec<Asset<'a>>> {
    let mut all = BTreeMap::<_, Vec<_>>::new();
    for (asset, bundle) in scan
        .details
        .iter()
        .filter_map(|(id, it)| Some((scan.database.get(id)?, it.bundle.as_ref()?)))
    {
        let entries = asset.deps().filter(|it| it.kind() == EdgeKind::Soft).map(|it| it.to());
        all.entry(bundle.name.as_str()).or_default().extend(if bundle.is_group {
            entries.collect()
        } else {
            vec![asset]
        });
    }
    all.retain(|_, assets| !assets.is_empty());
    all
}

/// Code is in the player alone.
fn stored<'a>(
    roots: &[Asset<'a>],
    is_apart: impl Fn(Asset) -> bool,
    has_soft: bool,
) -> Vec<Asset<'a>> {
    let (mut open, mut seen, mut files) =
        (Vec::from_iter(roots.iter().map(|&it| (it, false))), HashSet::default(), Vec::new());
    while let Some((asset, is_flattened)) = open.pop() {
        if seen.insert((asset.index(), is_flattened)) {
            files.extend((!is_flattened && asset.file().is_some()).then_some(asset));
            let edges = asset.deps().filter(|it| match it.kind() {
                EdgeKind::Inline => true,
                kind => {
                    (kind == EdgeKind::Hard || has_soft && kind == EdgeKind::Soft)
                        && !is_apart(it.to())
                }
            });
            open.extend(edges.map(|it| (it.to(), it.kind() == EdgeKind::Inline)));
        }
    }
    files.sort_by_key(|it| it.index());
    files
}

pub(super) fn exports<'a>(scan: &'a Scan) -> Vec<Export<'a>> {
    let bundles = bundles(scan);
    let named: HashSet<_> = bundles.values().flatten().map(|it| it.index()).collect();
    let is_apart = |it: Asset| {
        named.contains(&it.index()) || ["cs", "dll"].contains(&path::extension(it.id()))
    };
    let export = |name: &str, files, roots| Export {
        name: name.replace('/', "-"),
        files,
        roots,
        missing: Vec::new(),
    };
    let own = scan.database.roots().filter(|it| {
        scan.home(it.id()).1 == Engine::Unity && scan.detail(it.id()).bundle.is_none()
    });
    let own: Vec<_> = own.collect();
    let is_group = |it: Asset| scan.detail(it.id()).bundle.as_ref().is_some_and(|it| it.is_group);
    let is_loaded_apart = |it: Asset| {
        is_group(it)
            || named.contains(&it.index()) && it.users().all(|edge| edge.kind() != EdgeKind::Hard)
    };
    let player =
        (!bundles.is_empty()).then(|| export("player", stored(&own, is_loaded_apart, true), own));
    player
        .into_iter()
        .chain(
            bundles
                .into_iter()
                .map(|(name, roots)| export(name, stored(&roots, is_apart, false), roots)),
        )
        .collect()
}

pub(super) fn problems(scan: &Scan) -> Vec<Problem> {
    let (exports, mut holders, mut problems) =
        (exports(scan), BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for export in exports.iter().skip(1) {
        export
            .files
            .iter()
            .for_each(|it| holders.entry(it.id()).or_default().push(export.name.as_str()));
    }
    for (id, names) in holders.iter().filter(|it| it.1.len() > 1) {
        let message = format!(
            "it is stored in each of the bundles {}; put it in a bundle by name",
            names.join(", ")
        );
        problems.push(Problem::error(Code::Duplicated, id, 0, "", message).with(Severity::Warning));
    }
    let is_built = |scene: Asset| {
        holders.contains_key(scene.id())
            || scene.users().any(|it| path::name(it.from().id()) == "EditorBuildSettings.asset")
    };
    let has_build_list = |id: &str| {
        scan.database
            .get(&path::child(scan.home(id).0, "ProjectSettings/EditorBuildSettings.asset"))
            .is_some()
    };
    for script in scan
        .database
        .assets()
        .filter(|it| path::extension(it.id()) == "cs" && has_build_list(it.id()))
    {
        let loads = || {
            script.deps().filter(|it| {
                it.kind() == EdgeKind::Soft && path::extension(it.to().id()) == "unity"
            })
        };
        // Several scenes may have the name.
        for edge in
            loads().filter(|edge| !loads().any(|it| it.line() == edge.line() && is_built(it.to())))
        {
            let message =
                format!("{} is loaded, but is in no build list, bundle or group", edge.to().id());
            problems.push(
                Problem::error(
                    Code::NotExported,
                    edge.file(),
                    edge.line(),
                    edge.to().id(),
                    message,
                )
                .with(Severity::Warning),
            );
        }
    }
    problems
}
