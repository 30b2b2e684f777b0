//! `depgraph pose`, through the real binary.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

/// A folder with `model.gltf`, whose animation moves node 1 to (2, 4, 6) in two seconds.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        Self::with_nodes(json!([
            {"name": "hand", "translation": [1, 0, 0]},
            {"name": "arm\n\u{1b}[2J", "children": [0], "rotation": [0, 0, 1, 0], "scale": [3, 3, 3]},
        ]))
    }

    fn with_nodes(nodes: Value) -> Self {
        let model = json!({
            "asset": {"version": "2.0"},
            "nodes": nodes,
            "animations": [{
                "name": "slide",
                "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
                "samplers": [{"input": 0, "output": 1}],
            }],
            "accessors": [
                {"bufferView": 0, "componentType": 5126, "type": "SCALAR", "count": 2},
                {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "type": "VEC3", "count": 2},
            ],
            "bufferViews": [{"buffer": 0, "byteLength": 32}],
            "buffers": [{"uri": "keys.bin", "byteLength": 32}],
        });
        let folder = tempdir().unwrap();
        let keys = [0., 2., 0., 0., 0., 2., 4., 6.].map(f32::to_le_bytes).concat();
        fs::write(folder.path().join("keys.bin"), keys).unwrap();
        fs::write(folder.path().join("model.gltf"), model.to_string()).unwrap();
        Self(folder)
    }

    fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_depgraph"));
        command.arg("-C").arg(self.0.path()).args(args.split(' '));
        command
    }

    #[track_caller]
    fn stdout(&self, args: &str) -> String {
        let output = self.command(args).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, args: &str) -> Value {
        serde_json::from_str(&self.stdout(args)).unwrap()
    }

    #[track_caller]
    fn assert_cannot_run(&self, args: &str, cause: &str) {
        let output = self.command(args).output().unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
}

#[test]
fn json_holds_only_column_major_worlds_by_node_index() {
    let world = |x| json!([-3., 0., 0., 0., 0., -3., 0., 0., 0., 0., 3., 0., x, 0., 0., 1.]);
    let expected = json!({"world": [world(-3.), world(0.)]});
    assert_eq!(Project::new().json("pose model.gltf --json"), expected);
    assert_eq!(Project::new().json("--json pose model.gltf"), expected);
}

#[test]
fn time_is_clamped_and_defaults_to_the_start() {
    let project = Project::new();
    let x = |time| {
        project.json(&format!("pose model.gltf --json --animation 0{time}"))["world"][0][12].clone()
    };
    let times = ["", " --time -1", " --time -.5e-3", " --time=0.5", " --time 99", " --time 1e99"];
    assert_eq!(times.map(x), [-3., -3., -3., -2.5, -1., -1.]);
}

#[test]
fn the_table_escapes_control_characters_in_names() {
    let expected = r"
index  name            parent            x            y            z
    0  hand                 1      -2.0000       2.0000       3.0000
    1  arm\n\u{1b}[2J       -       1.0000       2.0000       3.0000
";
    assert_eq!(Project::new().stdout("pose model.gltf --animation 0 --time 1"), expected[1..]);
}

#[test]
fn a_bad_animation_index_lists_the_valid_ones() {
    let project = Project::new();
    let choices = "no animation 1; choose one of:\n  0  slide (2 s)";
    project.assert_cannot_run("pose model.gltf --animation 1 --json", choices);
    fs::write(project.0.path().join("still.gltf"), r#"{"asset": {"version": "2.0"}}"#).unwrap();
    project.assert_cannot_run("pose still.gltf --animation 0", "has no animations");
}

#[test]
fn bad_flags_cannot_run() {
    let project = Project::new();
    project.assert_cannot_run("pose", "<FILE>");
    project.assert_cannot_run("pose model.gltf --time 1", "--animation");
    project.assert_cannot_run("pose model.gltf --animation -1", "--animation");
    project.assert_cannot_run("pose model.gltf --animation 0 --time nan", "number of seconds");
}

#[test]
fn a_bad_file_or_folder_is_named() {
    let project = Project::new();
    project.assert_cannot_run("pose gone.glb --json", "error: gone.glb: ");
    project.assert_cannot_run("pose keys.bin", "keys.bin: not a glTF file");
    fs::remove_dir_all(project.0.path()).unwrap();
    project.assert_cannot_run("pose model.gltf", "cannot enter");
}

#[test]
fn a_world_that_overflows_is_an_error() {
    let scale = [1e30; 3];
    let project = Project::with_nodes(json!([{"scale": scale, "children": [1]}, {"scale": scale}]));
    project.assert_cannot_run("pose model.gltf --json", "node 1: its world transform overflows");
}

#[test]
fn a_closed_pipe_ends_the_output_quietly() {
    // More output than a pipe holds, so that a write must meet the closed end.
    let project = Project::with_nodes(json!(vec![json!({}); 20_000]));
    for args in ["pose model.gltf", "pose model.gltf --json"] {
        let mut command = project.command(args);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}
