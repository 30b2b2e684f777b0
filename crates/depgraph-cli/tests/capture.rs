//! `depgraph view` and `depgraph export`, through the real binary.

use std::fs;
use std::process::Command;

use depgraph_capture::{Capture, from_bytes, to_dot, to_page, to_trace};
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

const SAMPLE: &[u8] = include_bytes!("../../depgraph-capture/tests/version-1.json");

fn sample() -> Capture {
    from_bytes(SAMPLE).unwrap()
}

/// A folder with `frame.json`.
struct Project(TempDir);

impl Project {
    fn new(capture: &[u8]) -> Self {
        let folder = tempdir().unwrap();
        fs::write(folder.path().join("frame.json"), capture).unwrap();
        Self(folder)
    }

    fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_depgraph"));
        command.arg("-C").arg(self.0.path()).args(args.split(' '));
        command
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap()
    }

    #[track_caller]
    fn stdout(&self, args: &str) -> String {
        let output = self.command(args).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        assert!(output.status.success());
        String::from_utf8(output.stdout).unwrap()
    }
}

#[track_caller]
fn assert_cannot_run(command: &mut Command, part: &str) {
    let output = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{stderr}");
    assert!(stderr.contains(part), "{stderr}");
}

#[test]
fn view_writes_the_page_in_the_project() {
    let (project, page) = (Project::new(SAMPLE), to_page(&sample()));
    let said = project.stdout("view frame.json -o frame.html");
    assert_eq!(said, format!("wrote frame.html ({} bytes)\n", page.len()));
    assert!(project.read("frame.html") == page);
}

#[test]
fn export_prints_only_the_export_or_writes_it() {
    let project = Project::new(SAMPLE);
    for (format, text) in [("dot", to_dot(&sample())), ("trace", to_trace(&sample()))] {
        for output in ["", " -o -", " -o /dev/stdout"] {
            assert_eq!(
                project.stdout(&format!("export frame.json --format {format}{output}")),
                text
            );
        }
        project.stdout(&format!("export frame.json --format {format} -o out"));
        assert_eq!(project.read("out"), text);
    }
}

#[test]
fn with_json_the_output_is_only_json() {
    let (project, dot) = (Project::new(SAMPLE), to_dot(&sample()));
    let json = |args| serde_json::from_str::<Value>(&project.stdout(args)).unwrap();
    assert_eq!(
        json("--json export frame.json --format dot -o frame.dot"),
        json!({"output": "frame.dot", "bytes": dot.len(), "frames": 2, "findings": 6})
    );
    assert_eq!(json("export frame.json --format dot --json")["text"], dot);
    assert_eq!(json("--json view frame.json -o frame.html")["output"], "frame.html");
}

#[test]
fn the_capture_is_never_overwritten() {
    let project = Project::new(SAMPLE);
    let path = |file| project.0.path().join(file);
    fs::create_dir(path("sub")).unwrap();
    for args in
        ["view frame.json -o frame.json", "export frame.json --format dot -o sub/../frame.json"]
    {
        assert_cannot_run(&mut project.command(args), "is the capture itself");
    }
    #[cfg(target_os = "linux")]
    {
        std::os::unix::fs::symlink("frame.json", path("link")).unwrap();
        for args in ["view frame.json -o link", "view link -o frame.json"] {
            assert_cannot_run(&mut project.command(args), "is the capture itself");
        }
        let appended = fs::File::options().append(true).open(path("frame.json")).unwrap();
        let mut command = project.command("export frame.json --format dot");
        assert_cannot_run(command.stdout(appended), "is the capture itself");
    }
    fs::hard_link(path("frame.json"), path("twin")).unwrap();
    project.stdout("view frame.json -o twin");
    assert_eq!(project.read("frame.json").as_bytes(), SAMPLE);
}

#[test]
fn a_truncated_capture_is_named_and_the_old_page_stays() {
    let project = Project::new(&SAMPLE[..500]);
    fs::write(project.0.path().join("frame.html"), "old").unwrap();
    let error = "error: frame.json: the capture is truncated: it ends too soon, at byte 500";
    assert_cannot_run(&mut project.command("view frame.json -o frame.html"), error);
    assert_eq!(project.read("frame.html"), "old");
}

#[test]
fn bad_paths_and_flags_cannot_run() {
    let project = Project::new(SAMPLE);
    for (args, part) in [
        ("view other.json -o frame.html", "cannot read other.json"),
        ("view frame.json -o no/frame.html", "cannot write no/frame.html"),
        ("view frame.json -o .", "cannot write ."),
        ("view frame.json", "--output"),
        ("export frame.json --format png", "dot, trace"),
    ] {
        assert_cannot_run(&mut project.command(args), part);
    }
}
