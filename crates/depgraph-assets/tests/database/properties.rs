//! Queries on random games, against the model.

use std::collections::BTreeSet;

use depgraph_assets::{Asset, Database, Edge, EdgeKind, Variant};

use crate::game::{Game, completions, for_each_game};
use crate::model::distances;

fn shipped<'a>(database: &'a Database, variant: &Variant) -> Option<BTreeSet<&'a str>> {
    let reach = database.shipped(database.get("a00"), variant).ok()?;
    Some(reach.assets().map(|asset| asset.file().unwrap()).collect())
}

/// Where a chain starts, if each edge starts where the one before ends and the last leads to `end`.
fn start_of<'a>(chain: &[Edge<'a>], end: Asset<'a>) -> Asset<'a> {
    chain.iter().rev().fold(end, |reached, edge| {
        assert_eq!(edge.to(), reached);
        edge.from()
    })
}

#[test]
fn assets_and_their_edges_both_ways_are_those_that_were_given() {
    for_each_game(Game::any, |game, database, _| {
        let mut links = game.links.clone();
        links.sort_by_key(|it| (it.from, it.to, it.kind, it.variant.to_string(), it.line));
        links.dedup_by_key(|it| (it.from, it.to, it.kind, it.variant.clone()));
        let links = links.into_iter().map(|it| (it.from, it.to, it.kind, it.variant, it.line));
        let row = |it: Edge| {
            (it.from().index(), it.to().index(), it.kind(), crate::choice(it.variant()), it.line())
        };
        assert!(database.edges().map(row).eq(links.clone()));
        for (number, given) in game.assets.iter().enumerate() {
            let asset = database.find(&given.id).unwrap();
            assert_eq!((asset.file(), asset.is_root()), (given.file.as_deref(), given.is_root));
            assert_eq!((asset.bytes(), asset.digest()), given.content);
            assert!(asset.deps().map(row).eq(links.clone().filter(|link| link.0 == number)));
            assert!(asset.users().map(row).eq(links.clone().filter(|link| link.1 == number)));
        }
        !game.links.is_empty()
    });
}

#[test]
fn an_id_means_the_file_that_suits_the_choice_best() {
    for_each_game(Game::any, |game, database, random| {
        let choice = random.partial_choice();
        let replaced = game.assets.iter().enumerate().filter(|(number, asset)| {
            let file = database.resolve(&asset.id, &choice).ok().map(|entry| entry.file);
            assert_eq!(file, game.file(*number, &choice), "{} for {choice}", asset.id);
            file != asset.file.as_deref()
        });
        replaced.count() > 0
    });
}

#[test]
fn a_manifest_has_dependencies_first_and_ties_by_id() {
    for_each_game(Game::any, |game, database, random| {
        let choice = random.partial_choice();
        let long = (0..game.assets.len()).filter(|&root| {
            let load = database.preload(&game.assets[root].id, &choice).ok();
            let pairs = load.as_ref().map(|load| load.iter().map(|it| (it.id, it.file)).collect());
            assert_eq!(pairs, game.preload(root, &choice), "root {root} for {choice}");
            assert!(load.iter().flatten().all(|entry| entry.bytes == game.content(entry.file).0));
            load.is_some_and(|load| load.len() > 3)
        });
        long.count() > 0
    });
}

#[test]
fn a_package_with_open_keys_has_every_file_that_any_of_its_players_opens() {
    for_each_game(Game::any, |game, database, random| {
        let partial = random.partial_choice();
        let Some(shipped) = shipped(database, &partial) else { return false };
        let mut manifests = BTreeSet::new();
        for choice in completions(&partial) {
            let load = database.preload("a00", &choice).unwrap_or_default();
            let load: BTreeSet<_> = load.iter().map(|entry| entry.file).collect();
            assert!(load.is_subset(&shipped), "{choice} in {partial}");
            let opened = game.opened(0, &choice).unwrap_or_default();
            assert!(opened.is_subset(&shipped), "{choice} in {partial}");
            manifests.insert(load);
        }
        manifests.len() > 1
    });
}

#[test]
fn a_package_with_every_key_chosen_has_only_what_its_players_open() {
    for_each_game(Game::without_variant_loops, |game, database, random| {
        let choice = random.pick(&completions(&Variant::new())).clone();
        let files = shipped(database, &choice);
        assert_eq!(files, game.opened(0, &choice), "{choice}");
        files.is_some_and(|files| files.len() > 3)
    });
}

#[test]
fn what_any_edges_lead_to_is_used_and_says_why_by_a_shortest_chain() {
    for_each_game(Game::any, |game, database, _| {
        let expected = distances(&game.roots(), |asset| game.targets(asset, &EdgeKind::ALL));
        let used = database.used(database.roots());
        assert!(used.assets().map(Asset::index).eq(expected.keys().copied()));
        for asset in database.assets() {
            let chain = used.why(asset);
            assert_eq!(chain.as_ref().map(Vec::len), expected.get(&asset.index()).copied());
            assert!(chain.is_none_or(|chain| start_of(&chain, asset).is_root()));
        }
        expected.len() < game.assets.len() && expected.values().any(|&steps| steps > 1)
    });
}

#[test]
fn what_ships_says_why_by_edges_that_ship() {
    for_each_game(Game::any, |_, database, random| {
        let Ok(reach) = database.shipped(database.roots(), &random.partial_choice()) else {
            return false;
        };
        let long = reach.assets().filter(|&asset| {
            let chain = reach.why(asset).unwrap();
            assert!(start_of(&chain, asset).is_root());
            let mut kinds = chain.iter().map(|edge| edge.kind());
            assert!(
                kinds.clone().all(|kind| ![EdgeKind::Source, EdgeKind::Editor].contains(&kind))
            );
            assert_ne!(kinds.rfind(|&kind| kind != EdgeKind::Variant), Some(EdgeKind::Inline));
            assert_eq!(crate::written(reach.cause(asset)), crate::written(chain.last().copied()));
            chain.len() > 1
        });
        long.count() > 0
    });
}

#[test]
fn each_knot_has_one_shortest_cycle_through_its_first_id() {
    for_each_game(Game::any, |game, database, _| {
        let needs = |asset| game.targets(asset, &[EdgeKind::Hard, EdgeKind::Inline]);
        let below = |asset| distances(&needs(asset), needs);
        let is_first = |&asset: &usize| {
            below(asset).into_keys().find(|&other| below(other).contains_key(&asset)) == Some(asset)
        };
        let firsts = (0..game.assets.len()).filter(is_first);
        let expected: Vec<_> = firsts.map(|first| (first, below(first)[&first] + 1)).collect();
        let describe = |cycle: &Vec<Edge>| {
            assert!(
                cycle.iter().all(|edge| matches!(edge.kind(), EdgeKind::Hard | EdgeKind::Inline))
            );
            (start_of(cycle, cycle[0].from()).index(), cycle.len())
        };
        assert_eq!(Vec::from_iter(database.hard_cycles().iter().map(describe)), expected);
        !expected.is_empty()
    });
}
