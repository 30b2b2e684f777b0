//! No query recurses, or takes the square of a chain's length.

use depgraph_assets::{Database, DatabaseBuilder, EdgeKind, Package, Variant};

use crate::{choice, database, packaged, preloaded};

fn on_a_small_stack(test: fn()) {
    std::thread::Builder::new().stack_size(256 * 1024).spawn(test).unwrap().join().unwrap();
}

fn id(link: usize) -> String {
    if link == 0 { "game".to_owned() } else { format!("{link:07}") }
}

fn chain(length: usize, link: impl Fn(&mut DatabaseBuilder, &str, &str)) -> DatabaseBuilder {
    let mut builder = DatabaseBuilder::new();
    builder.asset("game").root();
    for number in 1..length {
        builder.asset(&id(number));
        link(&mut builder, &id(number - 1), &id(number));
    }
    builder
}

fn check_chain_of(length: usize, long: &Database) {
    let (last, short) = (long.find(&id(length - 1)).unwrap(), database("game"));
    assert_eq!(long.used(long.roots()).why(last).unwrap().len(), length - 1);
    let plan = long.plan(&[Package::new("all").root("game")]).unwrap();
    assert_eq!(plan.packages[0].files.len(), length);
    let added = long.patch(&short, &Variant::new()).unwrap().added;
    assert_eq!(added.len(), length - 1);
    assert!(added.iter().all(|change| change.cause.unwrap().from().id() == "game"));
}

#[test]
fn a_chain_of_a_million_and_then_a_cycle_need_little_stack() {
    on_a_small_stack(|| {
        const LENGTH: usize = 1_000_000;
        let mut builder =
            chain(LENGTH, |builder, from, to| _ = builder.edge(from, to, EdgeKind::Hard));
        let long = builder.build().unwrap();
        assert!(preloaded(&long, "game", "").into_iter().eq((0..LENGTH).rev().map(id)));
        check_chain_of(LENGTH, &long);

        builder.edge(&id(LENGTH - 1), "game", EdgeKind::Hard);
        assert_eq!(builder.build().unwrap().hard_cycles()[0].len(), LENGTH);
    });
}

#[test]
fn a_long_chain_of_variants_ends_at_its_last_file() {
    on_a_small_stack(|| {
        let (length, hd) = (100_000, choice("quality=hd"));
        let builder = chain(length, |builder, from, to| _ = builder.variant(from, &hd, to));
        let long = builder.build().unwrap();
        assert_eq!(preloaded(&long, "game", "quality=hd"), [id(length - 1)]);
        assert_eq!(packaged(&long, "game", "quality=hd"), [id(length - 1)]);
        check_chain_of(length, &long);
    });
}
