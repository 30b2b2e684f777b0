//! A seeded game: levels hold prefabs, which hold meshes, which hold materials, which hold textures.

use std::collections::BTreeSet;

use depgraph_assets::{Database, DatabaseBuilder, EdgeKind};

use crate::Result;

/// A folder, an extension, a share of a thousand assets, and edges an asset to the next layer.
/// That makes five edges an asset in all.
const LAYERS: [(&str, &str, usize, usize); 5] = [
    ("levels", "scene", 5, 60),
    ("prefabs", "prefab", 200, 12),
    ("meshes", "mesh", 250, 6),
    ("materials", "mat", 200, 4),
    ("textures", "png", 345, 0),
];
const PLACES: [&str; 7] = ["castle", "desert", "forest", "harbour", "mines", "swamp", "village"];
const THINGS: [&str; 6] = ["barrel", "door_frame", "guard", "lantern", "rock_large", "wall"];

/// SplitMix64.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn below(&mut self, end: usize) -> usize {
        (self.next() % end as u64) as usize
    }
}

/// The game, and the id of one of its levels.
pub fn generate(assets: usize) -> Result<(Database, String)> {
    if assets == 0 || !assets.is_multiple_of(1000) {
        return Err("the number of assets must be a multiple of 1000".into());
    }
    let (mut builder, mut random) = (DatabaseBuilder::new(), Random(1));
    let mut below: Vec<String> = Vec::new();
    for (folder, extension, share, edges) in LAYERS.into_iter().rev() {
        let ids = (0..assets / 1000 * share).map(|number| {
            let (place, thing) = (PLACES[number / 100 % 7], THINGS[number % 6]);
            format!("content/{place}/{folder}/set_{}/{thing}_{number}.{extension}", number / 100)
        });
        let ids: Vec<_> = ids.collect();
        for id in &ids {
            builder.asset(id).bytes(random.next() % 2_000_000).digest(random.next());
            let mut targets = BTreeSet::new();
            while targets.len() < edges {
                targets.insert(random.below(below.len()));
            }
            for target in targets {
                let kind = if random.below(4) == 0 { EdgeKind::Soft } else { EdgeKind::Hard };
                builder.edge(id, &below[target], kind).at("", 1 + random.below(400) as u32);
            }
        }
        below = ids;
    }
    Ok((builder.build()?, below.swap_remove(0)))
}
