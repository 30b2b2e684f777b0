//! One small file of each format, in the folder `a`. Each names `art/é.png` on its third line, and
//! has no `/` but in that path and in XML's tags.

use crate::project::Folder;

pub const WRITTEN: &str = "../art/é.png";

pub const SAMPLES: [(&str, &str); 17] = [
    ("gltf", "{\"asset\": {\"version\": \"2.0\"},\n\"images\": [\n{\"uri\": \"../art/é.png\"}]}\n"),
    ("obj", "# é\nv 0 0 0\nmtllib ../art/é.png\nf 1 1 1\n"),
    ("mtl", "newmtl a\nKd 1 1 1\nmap_Kd -s 1 1 -clamp on ../art/é.png\n"),
    (
        "tmx",
        "<?xml version=\"1.0\"?>\n<map><imagelayer name=\"&amp;\">\n<image source=\"../art/é.png\"/></imagelayer></map>\n",
    ),
    ("tsx", "<tileset>\n<image\nsource=\"../art/é.png\"/></tileset>\n"),
    ("tx", "<template>\n<!-- é -->\n<tileset source=\"../art/é.png\"/><object/></template>\n"),
    (
        "tmj",
        "{\"type\": \"map\", \"tilewidth\": 8,\n\"layers\": [{\"data\": [1, 2]},\n{\"image\": \"../art/é.png\"}]}\n",
    ),
    ("json", "{\"type\": \"tileset\",\n\"tilewidth\": 8,\n\"image\": \"../art/é.png\"}\n"),
    ("world", "{\"maps\": [\n{\n\"fileName\": \"../art/é.png\"}], \"patterns\": []}\n"),
    (
        "ldtk",
        "{\"defs\": {\"tilesets\": [\n{\"embedAtlas\": null,\n\"relPath\": \"../art/é.png\"}]}}\n",
    ),
    ("frag", "#ifndef A\n#define A\n#include \"../art/é.png\"\n#endif\n"),
    ("wgsl", "#import a::{b::{c, d},\ne}\n#import \"../art/é.png\"::f\n"),
    ("jsonc", "{\"n\": [-1.5e3, \"\\\"\"],\n\"m\": {},\n\"icon\": \"../art/é.png\",}\n"),
    ("toml", "[[a.b]]\nn = [1, {c = 2}]\nicon = '../art/é.png'\n"),
    ("yaml", "a: &x [1, {b: 2}]\nc:\n  - icon: ../art/é.png\n    <<: {d: *x}\n"),
    ("xml", "<a>\n<icon>\n../art/é.png</icon><![CDATA[<]]></a>\n"),
    ("lua", "-- é\n\nload ../art/é.png\n"),
];

const CONFIG: &str = r#"
[[scanner]]
files = "a/*.{jsonc,toml,yaml,xml}"
keys = "icon"

[[scanner]]
files = "a/*.lua"
regex = '^load (.*)$'
"#;

/// With the rules for the samples, and the file that they name.
pub fn folder() -> Folder {
    Folder::of(&[("depgraph.toml", CONFIG)], "art/é.png")
}
