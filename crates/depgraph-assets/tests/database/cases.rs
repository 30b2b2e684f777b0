//! What a game's build must get right.

use depgraph_assets::{EdgeKind, Package, Pattern};

use crate::{builder, database, files, packaged, preloaded, written};

#[test]
fn a_chest_preloads_its_loot_table_and_ships_the_thousand_items_too() {
    let items: String = (0..1000).map(|item| format!("table soft item{item};")).collect();
    let database = database(&format!("chest hard mesh; chest hard table; {items}"));
    assert_eq!(preloaded(&database, "chest", ""), ["mesh", "table", "chest"]);
    assert_eq!(packaged(&database, "chest", "").len(), 1003);
}

#[test]
fn a_cut_level_is_not_packaged_until_a_link_to_it_which_has_a_chain() {
    let mut builder = builder("game hard map; map soft levels/1; cut/swamp hard mud");
    assert_eq!(packaged(&builder.build().unwrap(), "game", ""), ["game", "levels/1", "map"]);

    builder.edge("levels/1", "cut/swamp", EdgeKind::Soft).at("", 41);
    let database = builder.build().unwrap();
    let plan = database.plan(&[Package::new("base").root("game")]).unwrap();
    let (reach, forbidden) = (plan.packages[0].reach.as_ref().unwrap(), Pattern::new("cut/**"));
    let found = database.matching(&forbidden.unwrap()).find(|&asset| reach.contains(asset));
    let chain = reach.why(found.unwrap()).unwrap();
    assert_eq!((chain[2].file(), chain[2].line()), ("levels/1", 41));
    assert_eq!(written(chain), "game hard map; map soft levels/1; levels/1 soft cut/swamp");
}

#[test]
fn a_texture_of_two_dlcs_is_reported_with_its_bytes_and_then_stored_once() {
    let mut builder = builder("game hard ui; ice hard ui; ice hard rock; lava hard rock");
    builder.asset("rock").bytes(4096);
    let database = builder.build().unwrap();
    let dlc = |name| Package::new(name).root(name).require("base");
    let base = Package::new("base").root("game");
    let mut plan = database.plan(&[base, dlc("ice"), dlc("lava")]).unwrap();
    let overlaps: Vec<_> =
        plan.overlaps().into_iter().map(|it| (it.bytes(), it.packages)).collect();
    assert_eq!(overlaps, [(4096, vec![1, 2])]);

    plan.share();
    let held: Vec<_> = plan.packages.iter().map(files).collect();
    assert_eq!(held, [vec!["game", "ui"], vec!["ice"], vec!["lava"], vec!["rock"]]);
    assert_eq!(plan.packages[1].requires, ["base", "shared-ice-lava"]);
}

#[test]
fn a_flattened_prefab_does_not_ship_but_its_material_does() {
    let database = database("game inline prefab; prefab hard material; prefab soft sound");
    assert_eq!(preloaded(&database, "game", ""), ["material", "game"]);
    assert_eq!(packaged(&database, "game", ""), ["game", "material", "sound"]);
}

#[test]
fn a_prefab_that_is_also_spawned_ships() {
    let database = database("game inline prefab; game soft spawner; spawner hard prefab");
    assert_eq!(packaged(&database, "game", ""), ["game", "prefab", "spawner"]);
}

#[test]
fn sources_and_editor_files_are_used_but_do_not_ship() {
    let database = database("game source tile; game editor icon; icon hard font; dead hard game");
    let used: Vec<_> = database.used(database.roots()).assets().map(|asset| asset.id()).collect();
    assert_eq!(used, ["font", "game", "icon", "tile"]);
    assert_eq!(packaged(&database, "game", ""), ["game"]);
}

#[test]
fn the_german_manifest_and_package_hold_only_the_german_menu() {
    let database = database("game hard #menu; #menu locale=en_US en.ui; #menu locale=de_DE de.ui");
    assert_eq!(preloaded(&database, "game", "locale=de_DE"), ["de.ui", "game"]);
    assert_eq!(packaged(&database, "game", "locale=de_DE"), ["de.ui", "game"]);
    assert_eq!(packaged(&database, "game", ""), ["de.ui", "en.ui", "game"]);
}

#[test]
fn a_new_item_under_a_declared_pattern_is_in_the_next_package() {
    let mut builder = builder("game; items/axe; items/old/club; items2");
    builder.pattern("game", &Pattern::new("items/*").unwrap(), EdgeKind::Soft);
    assert_eq!(packaged(&builder.build().unwrap(), "game", ""), ["game", "items/axe"]);
    builder.asset("items/bow");
    assert_eq!(packaged(&builder.build().unwrap(), "game", ""), ["game", "items/axe", "items/bow"]);
}

#[test]
fn an_id_in_the_wrong_case_is_an_error_that_names_the_real_one() {
    let error = database("prefabs/P.tscn").find("Prefabs/P.tscn").unwrap_err();
    assert_eq!(error.to_string(), "no asset is named `Prefabs/P.tscn`; there is `prefabs/P.tscn`");
}

#[test]
fn scenes_that_hold_each_other_are_a_hard_cycle_unless_an_edge_is_soft() {
    let knotted = database("b hard a; a hard b; b hard z");
    let cycles: Vec<_> = knotted.hard_cycles().into_iter().map(written).collect();
    assert_eq!(cycles, ["a hard b; b hard a"]);
    assert_eq!(preloaded(&knotted, "b", ""), ["z", "a", "b"]);
    assert!(database("a hard b; b soft a").hard_cycles().is_empty());
}
