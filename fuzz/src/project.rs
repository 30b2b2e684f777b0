//! The files of a project. No step is ever baked, so no input can run a command.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

use depgraph_assets::Variant;
use depgraph_pipeline::scanner::Engine;
use depgraph_pipeline::{Baseline, Packing, Project, Scan, fuzzing, read_packages};

const CONFIG: &str = r#"
roots = ["a.png"]

[[scanner]]
files = "**/*.{json,jsonc,toml,yaml,xml}"
keys = ["icon", "/a/*", "drops/*_id"]
path = ["{dir}/{value}", "{stem}/{value}.png"]
patterns = true

[[scanner]]
files = "**/*.lua"
regex = '^load (.*)$'
"#;

static SCRATCH: LazyLock<PathBuf> =
    LazyLock::new(|| env::var_os("FUZZ_SCRATCH").expect("FUZZ_SCRATCH names a folder").into());
static PROJECT: LazyLock<Project> = LazyLock::new(|| {
    save("project/a.png", b"an image");
    save("project/depgraph.toml", CONFIG.as_bytes());
    Project::open(SCRATCH.join("project")).unwrap()
});
static SCAN: LazyLock<Scan> = LazyLock::new(|| PROJECT.scan(&()).unwrap());

fn save(name: &str, bytes: &[u8]) -> PathBuf {
    let path = SCRATCH.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    path
}

/// An input's first line is its file's path, which decides the reader.
fn named(input: &[u8]) -> Option<(&str, &[u8])> {
    let end = input.iter().position(|&byte| byte == b'\n')?;
    Some((str::from_utf8(&input[..end]).ok()?, &input[end + 1..]))
}

fn plan<'a>(project: &Project, scan: &'a Scan) -> Option<Packing<'a>> {
    scan.plan(&project.packages(), &[], &Variant::new()).ok()
}

pub fn scan(engine: Engine, input: &[u8]) {
    let Some((path, content)) = named(input) else { return };
    if let Some(scan) = fuzzing::scan(&PROJECT, engine, path, content) {
        _ = scan.unused(&[path.to_owned()]);
    }
}

pub fn config(input: &[u8]) {
    match named(input) {
        Some(("baseline.json", content)) => _ = Baseline::open(save("baseline.json", content)),
        Some(("packages.json", content)) => {
            if let Ok(packages) = read_packages(save("packages.json", content)) {
                _ = SCAN.plan(&packages, &[], &Variant::new());
            }
        }
        Some(("depgraph.toml", content)) => {
            save("other/depgraph.toml", content);
            let Ok(project) = Project::open(SCRATCH.join("other")) else { return };
            fuzzing::rules(&project);
            let file = br#"{"sprite": "../a.png", "items": ["a", "*"]}"#;
            let scan = fuzzing::scan(&project, Engine::Loose, "actors/a.de.json", file).unwrap();
            _ = (scan.check(&[]), scan.unused(&[]), plan(&project, &scan));
        }
        _ => {}
    }
}

pub fn archive(input: &[u8]) {
    _ = plan(&PROJECT, &SCAN).unwrap().verify(save("game.zip", input), None, &());
}

pub fn state(input: &[u8]) {
    match named(input) {
        Some(("scan", content)) => fuzzing::scan_cache(&PROJECT, content),
        Some(("journal", content)) => fuzzing::journal(content),
        Some(("results", content)) => fuzzing::results(content),
        Some(("depfile", content)) => fuzzing::depfile(content),
        Some(("report", content)) => {
            save("step/report.json", content);
            fuzzing::report(&SCRATCH.join("step"), "report.json");
        }
        _ => {}
    }
}
