//! Patches, and why they grew.

use depgraph_assets::{Change, Variant};

use crate::game::{Game, for_each_game};
use crate::{builder, database, written};

/// Each added file and its cause. Going back must remove the same, for the same reasons.
fn added(old: &str, new: &str) -> Vec<String> {
    let (old, new, variant) = (database(old), database(new), crate::choice("locale=de"));
    let lines = |changes: Vec<Change>| {
        Vec::from_iter(changes.iter().map(|it| format!("{}: {}", it.file, written(it.cause))))
    };
    let added = lines(new.patch(&old, &variant).unwrap().added);
    assert_eq!(lines(old.patch(&new, &variant).unwrap().removed), added);
    added
}

#[test]
fn all_that_one_new_reference_brings_in_has_it_as_its_cause() {
    let added =
        added("game hard map; cave hard bat", "game hard map; map soft cave; cave hard bat");
    assert_eq!(added, ["bat: map soft cave", "cave: map soft cave"]);
}

#[test]
fn a_root_with_no_file_can_be_the_cause() {
    assert_eq!(added("#game", "#game hard hero"), ["hero: #game hard hero"]);
}

#[test]
fn a_cause_is_found_through_a_prefab_that_is_both_flattened_and_spawned() {
    let added = added("game", "game inline prefab; prefab hard spawner; spawner soft prefab");
    assert_eq!(added, ["prefab: game inline prefab", "spawner: game inline prefab"]);
}

#[test]
fn a_reference_that_both_builds_have_is_never_the_cause() {
    assert_eq!(added("game hard menu; menu locale=de de", "game hard menu"), ["menu: "]);
}

#[test]
fn a_file_has_changed_if_its_size_or_its_known_digest_has() {
    let build = |assets: [(u64, u64); 4]| {
        let mut builder = builder("#game hard a; #game hard b; #game hard c; #game hard d");
        for (id, (bytes, digest)) in ["a", "b", "c", "d"].into_iter().zip(assets) {
            builder.asset(id).bytes(bytes).digest(digest);
        }
        builder.build().unwrap()
    };
    let (old, new) = (build([(1, 1); 4]), build([(1, 1), (2, 1), (1, 2), (1, 0)]));
    let changed = new.patch(&old, &Variant::new()).unwrap().changed;
    let changed: Vec<_> = changed.iter().map(|it| (it.file, it.old_bytes, it.new_bytes)).collect();
    assert_eq!(changed, [("b", 1, 2), ("c", 1, 1)]);
}

#[test]
fn a_patch_is_the_difference_of_what_two_builds_ship() {
    for_each_game(Game::without_variant_loops, |game, old, random| {
        let (next, variant) = (game.edited(random), random.partial_choice());
        let new = next.build();
        let shipped =
            game.shipped(&game.roots(), &variant).zip(next.shipped(&next.roots(), &variant));
        let patch = new.patch(old, &variant).ok();
        assert_eq!(patch.is_some(), shipped.is_some());
        let Some((patch, (before, after))) = patch.zip(shipped) else { return false };

        let files =
            |changes: &[Change]| Vec::from_iter(changes.iter().map(|it| it.file.to_owned()));
        assert_eq!(files(&patch.added), Vec::from_iter(&after - &before));
        assert_eq!(files(&patch.removed), Vec::from_iter(&before - &after));
        let differs = |file: &&str| game.content(file) != next.content(file);
        assert_eq!(
            files(&patch.changed),
            Vec::from_iter((&before & &after).into_iter().filter(differs))
        );
        for (changes, lacking) in [(&patch.added, old), (&patch.removed, &new)] {
            for cause in changes.iter().filter_map(|change| change.cause) {
                assert!(lacking.edges().all(|edge| written([edge]) != written([cause])));
            }
        }
        patch.added.iter().chain(&patch.removed).any(|change| change.cause.is_some())
    });
}
