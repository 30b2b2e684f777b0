//! `depgraph pose` on real models, against the world matrices that three.js gives.

use std::path::{Path, PathBuf};
use std::{env, fs, process::Command};

use depgraph_scene::gltf::Model;
use serde::Deserialize;

/// As a share of a matrix's largest number.
const TOLERANCE: f64 = 3e-4;

type Worlds = Vec<[f64; 16]>;

#[derive(Deserialize)]
struct Expected {
    rest: Worlds,
    animations: Vec<Animation>,
}

#[derive(Deserialize)]
struct Animation {
    index: usize,
    duration: f32,
    samples: Vec<Sample>,
}

#[derive(Deserialize)]
struct Sample {
    time: f64,
    world: Worlds,
}

/// Every glTF file under one folder of the corpus; at least one.
fn models(folder: &str) -> Vec<PathBuf> {
    let corpus = env::var_os("DEPGRAPH_CORPUS").expect("DEPGRAPH_CORPUS is not set");
    let (mut folders, mut models) = (vec![Path::new(&corpus).join(folder)], Vec::new());
    while let Some(folder) = folders.pop() {
        let entries = fs::read_dir(&folder).unwrap_or_else(|error| panic!("{folder:?}: {error}"));
        for path in entries.map(|entry| entry.unwrap().path()) {
            let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
            if path.is_dir() {
                folders.push(path);
            } else if extension == "gltf" || extension == "glb" {
                models.push(path);
            }
        }
    }
    assert!(!models.is_empty(), "the corpus has no glTF files in {folder}");
    models.sort();
    models
}

fn expected(model: &Path) -> Expected {
    serde_json::from_slice(&fs::read(model.with_extension("expected.json")).unwrap()).unwrap()
}

fn pose(model: &Path, flags: &[String]) -> Worlds {
    #[derive(Deserialize)]
    struct Pose {
        world: Worlds,
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_depgraph"));
    let output = command.args(["pose", "--json"]).arg(model).args(flags).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice::<Pose>(&output.stdout).unwrap().world
}

/// Asserts that the pose is within the tolerance, and returns its worst error.
fn compare(model: &Path, flags: &[String], expected: &Worlds) -> f64 {
    let actual = pose(model, flags);
    assert_eq!(actual.len(), expected.len(), "{model:?}");
    let errors = actual.iter().zip(expected).enumerate().map(|(node, (actual, expected))| {
        let largest = expected.iter().map(|e| e.abs()).fold(0.0, f64::max);
        let error = actual.iter().zip(expected).map(|(a, e)| (a - e).abs()).fold(0.0, f64::max);
        assert!(error <= TOLERANCE * largest, "{model:?} {flags:?}: node {node} is {error} off");
        error / largest
    });
    errors.fold(0.0, f64::max)
}

#[test]
#[ignore = "needs the corpus in DEPGRAPH_CORPUS"]
fn worlds_match_three_js_at_rest_and_at_each_sampled_time() {
    for model in models("gltf") {
        let Expected { rest, animations } = expected(&model);
        let mut worst = compare(&model, &[], &rest);
        for Animation { index, samples, .. } in animations {
            for Sample { time, world } in samples {
                let flags = [format!("--animation={index}"), format!("--time={time}")];
                worst = worst.max(compare(&model, &flags, &world));
            }
        }
        println!("{worst:.1e}  {}", model.display());
    }
}

#[test]
#[ignore = "needs the corpus in DEPGRAPH_CORPUS"]
fn durations_match_three_js() {
    for path in models("gltf") {
        let model = Model::open(&path).unwrap();
        for Animation { index, duration, .. } in expected(&path).animations {
            let actual = model.clips()[index].duration();
            assert!((actual - duration).abs() <= 1e-6 * duration, "{path:?} {index}: {actual}");
        }
    }
}

#[test]
#[ignore = "needs the corpus in DEPGRAPH_CORPUS"]
fn the_models_in_real_projects_import() {
    for model in models("projects") {
        assert!(!pose(&model, &[]).is_empty(), "{model:?} has no nodes");
    }
}
