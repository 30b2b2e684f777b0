//! Adding to packages what their games may need.

use std::collections::BTreeMap;

use depgraph_assets::{Asset, EdgeKind, Package, Plan};
use foldhash::{HashMap, HashSet};

use crate::analysis::check::Bans;
use crate::analysis::doubt::{Doubts, Question};
use crate::base::{Code, Problem, Severity};
use crate::scan::{Scan, suits};

#[derive(Default)]
pub(super) struct Additions<'a> {
    /// The assets that ship only through doubt, by id, with the reason.
    pub unsure: BTreeMap<&'a str, String>,
    /// What may be needed and yet cannot ship, with a warning for each cause.
    pub withheld: HashSet<&'a str>,
    pub warnings: Vec<Problem>,
}

/// Gives the packages more roots. `certain` is their plan without those.
pub(super) fn add<'a>(
    scan: &'a Scan,
    packages: &mut [Package],
    certain: &Plan<'a>,
    bans: &Bans,
) -> Additions<'a> {
    let reaches: Vec<_> = certain.packages.iter().filter_map(|it| it.reach.as_ref()).collect();
    let holds = |at: usize, asset| {
        reaches[at].contains(asset)
            || reaches[at].cause(asset).is_some()
            || reaches[at].why(asset).is_some()
    };
    let mut doubts = Doubts::new(scan, |asset| !(0..reaches.len()).all(|at| holds(at, asset)));
    let roots: HashSet<_> =
        packages.iter().filter(|it| it.is_released).flat_map(|it| it.roots.clone()).collect();
    let is_released: Vec<_> = packages.iter().map(|it| it.is_released).collect();
    let unreleased = |asset| {
        let mut holders = (0..reaches.len()).filter(|&at| holds(at, asset));
        let first = holders.clone().next().filter(|_| !holders.any(|at| is_released[at]))?;
        Some(format!("belongs to the unreleased package `{}`", certain.packages[first].name))
    };
    let mut additions = Additions::default();
    // The program and what the engine takes unasked go with the base game.
    let base = packages.iter().position(|it| it.is_released && it.requires.is_empty());
    for (at, package) in packages.iter_mut().enumerate() {
        let mut blocked = HashMap::default();
        for step in scan.products.iter().filter(|it| suits(&it.variant, &package.variant)) {
            if let Some(why) = step.complaint() {
                blocked.extend(
                    step.assets
                        .iter()
                        .filter_map(|id| scan.database.get(id))
                        .map(|it| (it.index(), (it, Code::Unbaked, why.clone()))),
                );
            }
        }
        for asset in scan.database.assets().filter(|_| package.is_released) {
            if let Some(why) = bans.why_asset(asset).or_else(|| unreleased(asset)) {
                blocked.insert(
                    asset.index(),
                    (asset, Code::Forbidden, format!("{} {why}", asset.id())),
                );
            }
        }
        block_users(&mut blocked, &package.variant);
        let is_elsewhere = |asset: Asset<'a>| roots.contains(asset.id()) && !holds(at, asset);
        let question = Question {
            is_certain: &|asset| holds(at, asset),
            is_for_shipping: true,
            has_program: base == Some(at),
            passes: &|asset| !blocked.contains_key(&asset.index()) && !is_elsewhere(asset),
        };
        let mut told = HashSet::default();
        for (asset, unsure) in scan.database.assets().zip(doubts.spread(&question)) {
            let Some(unsure) = unsure.filter(|it| it.user.is_some() || !is_elsewhere(asset)) else {
                continue;
            };
            let database = || {
                bans.why_database(asset)
                    .filter(|_| package.is_released)
                    .map(|why| (Code::Forbidden, format!("{} {why}", asset.id())))
            };
            if let Some((code, why)) =
                blocked.get(&asset.index()).map(|it| (it.1, it.2.clone())).or_else(database)
            {
                additions.withheld.insert(asset.id());
                if told.insert(unsure.cause.clone()) {
                    let message = format!(
                        "the package `{}` may need {} ({}), but goes without it: {why}",
                        package.name,
                        asset.id(),
                        unsure.cause.reason
                    );
                    let file =
                        if unsure.cause.file.is_empty() { asset.id() } else { &unsure.cause.file };
                    additions.warnings.push(
                        Problem::error(code, file, unsure.cause.line, asset.id(), message)
                            .with(Severity::Warning),
                    );
                }
            } else if asset.file().is_some()
                || package.variant.is_empty()
                || scan.database.shipped([asset], &package.variant).is_ok()
            {
                package.roots.extend(unsure.user.is_none().then(|| asset.id().to_owned()));
                if !(0..reaches.len()).any(|other| is_released[other] && holds(other, asset)) {
                    additions.unsure.entry(asset.id()).or_insert_with(|| unsure.reason());
                }
            }
        }
    }
    additions
}

/// What needs a blocked asset cannot ship either.
fn block_users(
    blocked: &mut HashMap<usize, (Asset, Code, String)>,
    variant: &depgraph_assets::Variant,
) {
    let mut open: Vec<_> = blocked.values().cloned().collect();
    open.sort_by_key(|it| it.0.index());
    while let Some((asset, code, why)) = open.pop() {
        let needs = |edge: &depgraph_assets::Edge| {
            !matches!(edge.kind(), EdgeKind::Source | EdgeKind::Editor)
                && edge.variant().parse().is_ok_and(|own| suits(&own, variant))
        };
        for user in asset.users().filter(needs).map(|edge| edge.from()) {
            blocked.entry(user.index()).or_insert_with(|| {
                open.push((user, code, why.clone()));
                (user, code, why.clone())
            });
        }
    }
}
