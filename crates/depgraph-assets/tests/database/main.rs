//! The database, through its public API.
//!
//! `DEPGRAPH_CASES` sets how many games each property test draws, and `DEPGRAPH_SEED` the first
//! one's seed. With only a seed, just that game runs.

mod building;
mod cases;
mod file;
mod game;
mod long_chains;
mod missing_ids;
mod model;
mod packages;
mod patches;
mod properties;
mod streaming;
mod variants;

use depgraph_assets::{Database, DatabaseBuilder, Edge, Package, Planned, Variant};

/// From lines such as `chest hard mesh` and `menu locale=de menu.de`. Every word at an end is an
/// asset of 10 bytes. One that starts with `#` has no file, and `game` and `#game` are roots.
fn builder(edges: &str) -> DatabaseBuilder {
    let mut builder = DatabaseBuilder::new();
    for line in edges.split([';', '\n']) {
        let words: Vec<_> = line.split_whitespace().collect();
        for &id in words.iter().step_by(2) {
            let asset = builder.asset(id).bytes(10);
            let asset = if id.starts_with('#') { asset.no_file() } else { asset };
            if id.trim_start_matches('#') == "game" {
                asset.root();
            }
        }
        match words[..] {
            [from, how, to] if how.contains('=') => _ = builder.variant(from, &choice(how), to),
            [from, how, to] => _ = builder.edge(from, to, how.parse().unwrap()),
            _ => assert!(words.len() < 2, "{line}"),
        }
    }
    builder
}

fn database(edges: &str) -> Database {
    builder(edges).build().unwrap()
}

fn choice(text: &str) -> Variant {
    text.parse().unwrap()
}

fn preloaded<'a>(database: &'a Database, root: &str, variant: &str) -> Vec<&'a str> {
    database.preload(root, &choice(variant)).unwrap().iter().map(|entry| entry.file).collect()
}

fn packaged<'a>(database: &'a Database, root: &str, variant: &str) -> Vec<&'a str> {
    let package = Package::new("package").root(root).choose(choice(variant));
    files(&database.plan(&[package]).unwrap().packages[0])
}

fn files<'a>(package: &Planned<'a>) -> Vec<&'a str> {
    package.files.iter().map(|asset| asset.file().unwrap()).collect()
}

/// As `builder` takes them.
fn written<'a>(edges: impl IntoIterator<Item = Edge<'a>>) -> String {
    let line = |edge: Edge| {
        let how = Some(edge.variant()).filter(|it| !it.is_empty()).unwrap_or(edge.kind().name());
        format!("{} {how} {}", edge.from().id(), edge.to().id())
    };
    edges.into_iter().map(line).collect::<Vec<_>>().join("; ")
}
