//! The files that a game opens. Whatever opens is then used in every way.

use depgraph_assets::{Database, Package, Variant};
use depgraph_capture::{from_bytes, to_bytes, to_dot, to_page, to_trace};
use depgraph_scene::Scene;
use depgraph_scene::gltf::Model;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub fn gltf(input: &[u8]) {
    let Ok(model) = Model::from_bytes(input, None) else { return };
    let mut locals = model.template().locals().to_vec();
    for clip in model.clips() {
        for part in [-1.0, 0.0, 0.37, 1.0, f32::INFINITY, f32::NAN] {
            clip.sample(part * clip.duration(), &mut locals);
        }
    }
    let mut scene = Scene::new();
    let nodes = scene.instantiate(model.template(), None).unwrap();
    _ = scene.set_locals(nodes.into_iter().zip(locals));
    scene.checkpoint();
}

pub fn capture(input: &[u8]) {
    let Ok(capture) = from_bytes(input) else { return };
    _ = (to_dot(&capture), to_trace(&capture), to_page(&capture));
    let saved = to_bytes(&capture);
    assert_eq!(to_bytes(&from_bytes(&saved).unwrap()), saved);
}

pub fn database(input: &[u8]) {
    // With a checksum that is right, so that the tables are reached.
    let mut bytes = input.to_vec();
    if let Some((header, tables)) = bytes.split_at_mut_checked(40) {
        let checksum = xxh3_64_with_seed(tables, xxh3_64(&header[..32]));
        header[32..].copy_from_slice(&checksum.to_le_bytes());
    }
    let Ok(database) = Database::from_bytes(bytes) else { return };
    let (used, mut packages) = (database.used(database.roots()), Vec::new());
    let variants = [Variant::new(), "locale=de_AT".parse().unwrap()];
    for (number, asset) in database.assets().take(8).enumerate() {
        _ = (asset.file(), asset.digest(), used.why(asset), database.select(asset.id()));
        for edge in asset.deps().chain(asset.users()) {
            _ = (edge.from().id(), edge.to().id(), edge.file(), edge.line(), edge.variant());
        }
        let variant = &variants[number % 2];
        _ = (database.preload(asset.id(), variant), database.resolve(asset.id(), variant));
        packages.push(Package::new(&number.to_string()).root(asset.id()).choose(variant.clone()));
    }
    _ = (database.hard_cycles(), database.patch(&database, &variants[1]));
    if let Ok(mut plan) = database.plan(&packages) {
        _ = plan.overlaps().iter().map(|overlap| overlap.bytes()).max();
        plan.share();
        _ = plan.packages.iter().map(|package| package.bytes()).max();
    }
}
