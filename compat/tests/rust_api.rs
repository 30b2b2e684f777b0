//! The Rust API holds all that each release's did. `DEPGRAPH_WRITE_API=FILE` writes it out.

mod releases;

use std::collections::BTreeSet;
use std::process::Command;
use std::{env, fs, path::Path};

const CRATES: [&str; 5] = ["core", "scene", "assets", "capture", "pipeline"];

fn current() -> String {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("..");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.env("RUSTDOC", Path::new(env!("CARGO_MANIFEST_DIR")).join("rustdoc"));
    cargo.args(["doc", "--quiet", "--no-deps", "--all-features", "--target-dir"]).arg(&target);
    cargo.args(CRATES.map(|name| format!("--package=depgraph-{name}")));
    assert!(cargo.status().unwrap().success());
    let items = CRATES.iter().flat_map(|name| {
        let json = target.join(format!("doc/depgraph_{name}.json"));
        let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true);
        api.build().unwrap().into_items().map(|item| short(&item.to_string()) + "\n")
    });
    let mut seen = BTreeSet::new();
    items.filter(|item| is_promised(item) && seen.insert(item.clone())).collect()
}

/// Where the standard library keeps a name is not ours to promise.
fn short(item: &str) -> String {
    let parts = item.split_inclusive(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | ':'));
    let is_foreign = |part: &str| !part.starts_with("::") && !part.starts_with("depgraph_");
    parts.map(|it| if is_foreign(it) { it.rsplit("::").next().unwrap() } else { it }).collect()
}

/// An implementation's own line stands for the methods of a standard trait.
fn is_promised(item: &str) -> bool {
    let traits =
        ["Freeze", "Unpin", "UnsafeUnpin", "UnwindSafe", "StructuralPartialEq", "TrivialClone"];
    let methods = ["clone", "cmp", "default", "drop", "eq", "fmt", "hash", "partial_cmp"];
    !traits.iter().any(|name| item.contains(&format!("{name} for ")))
        && !methods.iter().any(|name| {
            item.contains(&format!("::{name}(")) || item.contains(&format!("::{name}<"))
        })
        && !(item.starts_with("impl") && (item.contains(" !") || !item.contains(" for ")))
}

/// What is gone or changed, and new variants and fields of types that were closed.
fn breaks<'a>(old: &'a str, new: &'a str) -> Vec<&'a str> {
    let [old, new] = [old, new].map(|text| text.lines().collect::<BTreeSet<_>>());
    let name = |item: &'a str| item.split([' ', '(', '<']).next().unwrap().trim_end_matches(':');
    let closed =
        old.iter().filter_map(|it| it.strip_prefix("pub enum ").or(it.strip_prefix("pub struct ")));
    let closed: BTreeSet<_> = closed.map(name).collect();
    let widens = |item: &&&'a str| {
        let owner = item.strip_prefix("pub ").and_then(|rest| name(rest).rsplit_once("::"));
        owner.is_some_and(|(owner, _)| closed.contains(owner))
    };
    old.difference(&new).chain(new.difference(&old).filter(widens)).copied().collect()
}

#[test]
#[ignore = "needs a shell, and a rustdoc whose JSON public-api reads"]
fn rust_api_keeps_every_release() {
    let current = current();
    if let Some(file) = env::var_os("DEPGRAPH_WRITE_API") {
        fs::write(file, &current).unwrap();
    }
    releases::read("rust-api.txt").for_each(|old| assert_eq!(breaks(&old, &current), [""; 0]));
}

#[test]
fn planted_breaks_are_found_and_additions_pass() {
    let old = releases::read("rust-api.txt").next().unwrap();
    let plants = [
        old.replace("Graph::run(&mut self)", "Graph::run(self)"),
        old.replace("impl Send for depgraph_scene::Scene\n", ""),
        old.replace("depgraph_core::Pool", "depgraph_core::ThreadPool"),
        format!("{old}pub depgraph_scene::Transform::shear: f32\n"),
    ];
    plants.iter().enumerate().for_each(|(at, new)| assert!(!breaks(&old, new).is_empty(), "{at}"));
    let grown =
        format!("{old}pub fn depgraph_core::Graph::rest()\npub depgraph_core::ErrorKind::New\n");
    assert_eq!(breaks(&old, &grown), [""; 0]);
}
