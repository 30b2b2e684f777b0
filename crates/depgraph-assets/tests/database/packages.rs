//! Packages, against plain set algebra.

use std::collections::BTreeSet;

use depgraph_assets::{Database, Package, Plan};

use crate::game::{Game, Random, for_each_game};
use crate::{choice, database, files};

type Files<'a> = BTreeSet<&'a str>;

fn draw_packages(game: &Game, random: &mut Random) -> Vec<Package> {
    let mut packages: Vec<Package> = Vec::new();
    for number in 0..1 + random.below(6) {
        let mut package = Package::new(&format!("p{number}")).choose(random.partial_choice());
        package.is_released = random.below(5) > 0;
        for _ in 0..random.below(4) {
            package = package.root(&random.pick(&game.assets).id);
        }
        for earlier in &packages {
            if random.below(4) == 0 && (earlier.is_released || !package.is_released) {
                package = package.require(&earlier.name);
            }
        }
        packages.push(package);
    }
    random.shuffle(&mut packages);
    packages
}

/// The files of every package that this one requires, directly or not.
fn required<'a>(plan: &Plan<'a>, package: usize) -> Files<'a> {
    let place = |name| plan.packages.iter().position(|other| &other.name == name).unwrap();
    let direct = plan.packages[package].requires.iter().map(place);
    direct.flat_map(|other| installed(plan, other)).collect()
}

fn installed<'a>(plan: &Plan<'a>, package: usize) -> Files<'a> {
    required(plan, package).into_iter().chain(files(&plan.packages[package])).collect()
}

/// What the roots of a package, and of all that it requires, ship.
fn needed<'a>(game: &'a Game, packages: &[Package], package: &Package) -> Option<Files<'a>> {
    let own = game.shipped(&game.numbers(&package.roots), &package.variant)?;
    Some(&own | &needed_below(game, packages, package)?)
}

fn needed_below<'a>(game: &'a Game, packages: &[Package], package: &Package) -> Option<Files<'a>> {
    let mut required = packages.iter().filter(|other| package.requires.contains(&other.name));
    required.try_fold(Files::new(), |all, other| Some(&all | &needed(game, packages, other)?))
}

#[test]
fn a_package_holds_its_closure_less_that_of_what_it_requires() {
    for_each_game(Game::without_variant_loops, |game, database, random| {
        let packages = draw_packages(game, random);
        let own = |package| {
            Some(Vec::from_iter(
                &needed(game, &packages, package)? - &needed_below(game, &packages, package)?,
            ))
        };
        let expected: Option<Vec<_>> = packages.iter().map(own).collect();
        let plan = database.plan(&packages).ok();
        assert_eq!(plan.map(|plan| plan.packages.iter().map(files).collect()), expected);
        expected.is_some_and(|held| held.iter().filter(|files| !files.is_empty()).count() > 1)
    });
}

#[test]
fn sharing_stores_each_file_once_and_changes_no_download() {
    for_each_game(Game::any, |game, database, random| {
        let packages = draw_packages(game, random);
        let Ok(mut plan) = database.plan(&packages) else { return false };
        let downloads = |plan: &Plan| {
            format!("{:?}", Vec::from_iter((0..packages.len()).map(|p| installed(plan, p))))
        };
        let bytes = |plan: &Plan| plan.packages.iter().map(|it| it.bytes()).sum::<u64>();
        let copies = plan.overlaps().into_iter();
        let spare: u64 = copies.map(|it| it.bytes() * (it.packages.len() as u64 - 1)).sum();
        let before = (downloads(&plan), bytes(&plan) - spare);

        plan.share();
        assert_eq!((downloads(&plan), bytes(&plan)), before);
        let mut stored = BTreeSet::new();
        for package in &plan.packages {
            assert!(files(package).into_iter().all(|it| stored.insert((it, package.is_released))));
            let mut below = plan.packages.iter().filter(|it| package.requires.contains(&it.name));
            assert!(!package.is_released || below.all(|it| it.is_released));
        }
        plan.packages.len() > packages.len()
    });
}

#[test]
fn an_hd_pack_holds_only_what_the_base_lacks() {
    let database = database("game hard rock; game hard song; rock quality=hd rock4k");
    let package = |name, variant| Package::new(name).root("game").choose(choice(variant));
    let packages = [package("hd", "quality=hd").require("base"), package("base", "quality=sd")];
    let plan = database.plan(&packages).unwrap();
    assert_eq!(files(&plan.packages[0]), ["rock4k"]);
    assert_eq!(files(&plan.packages[1]), ["game", "rock", "song"]);
}

fn shared_names(database: &Database, packages: &[Package]) -> Vec<String> {
    let mut plan = database.plan(packages).unwrap();
    plan.share();
    plan.packages.drain(packages.len()..).map(|package| package.name).collect()
}

#[test]
fn a_shared_package_has_a_new_name_that_is_short_enough_for_a_file() {
    let (database, user) = (database("rock"), |name: &str| Package::new(name).root("rock"));
    let clashing = [user("a"), user("b"), Package::new("shared-a-b")];
    assert_eq!(shared_names(&database, &clashing), ["shared-a-b_"]);
    let many: Vec<_> = (0..60).map(|number| user(&format!("costume{number}"))).collect();
    assert_eq!(shared_names(&database, &many)[0].len(), "shared-".len() + 16);
}

#[test]
fn a_list_of_packages_that_makes_no_sense_is_refused_by_name() {
    let new = Package::new;
    for (packages, message) in [
        (vec![new("a"), new("")], "package 2 has no name"),
        (vec![new("a"), new("a")], "two packages are named `a`"),
        (vec![new("a").root("gone")], "package `a`: no asset is named `gone`"),
        (vec![new("a").require("b")], "package `a` requires `b`, and there is no such package"),
        (vec![new("a").require("a")], "packages require each other: a"),
        (
            vec![new("c").require("a"), new("a").require("b"), new("b").require("a")],
            "packages require each other: a, b",
        ),
        (
            vec![new("a").require("b"), new("b").unreleased()],
            "package `a` requires `b`, which is unreleased",
        ),
    ] {
        assert_eq!(database("game").plan(&packages).err().unwrap().to_string(), message);
    }
}
