//! Runs the engine as a user would.

use std::process::{Command, Output};
use std::{env, fs, io::Cursor, path::Path};

fn demo(folder: &Path, arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_demo")).current_dir(folder).args(arguments).output().unwrap()
}

/// What a short run prints, and the pixels that it draws.
fn short_run(arguments: &[&str]) -> (String, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let output = demo(folder.path(), &[&["--frames", "5", "--nodes", "12000"], arguments].concat());
    assert!(output.status.success(), "{arguments:?}: {output:?}");
    let file = fs::read(folder.path().join("frame.png")).unwrap();
    let mut png = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
    let mut pixels = vec![0; png.output_buffer_size().unwrap()];
    png.next_frame(&mut pixels).unwrap();
    (String::from_utf8(output.stdout).unwrap(), pixels)
}

/// The whole numbers in the report's line with this label.
fn numbers(report: &str, label: &str) -> Vec<usize> {
    let line = report.lines().find_map(|line| line.strip_prefix(label)).unwrap();
    line.split([' ', ',']).filter_map(|word| word.parse().ok()).collect()
}

/// Nothing else is crimson.
fn rocket_pixels(pixels: &[u8]) -> usize {
    pixels.chunks(3).filter(|pixel| pixel[0] > 190 && pixel[1] < 80 && pixel[2] > pixel[1]).count()
}

const NO_LAG: &str = "0.200 m in creation order, 0.000 m in graph order";

/// The lag of the plain list, and then that in graph order.
fn lags(report: &str, label: &str) -> Vec<f32> {
    let line = report.lines().find_map(|line| line.strip_prefix(label)).unwrap();
    line.split(' ').filter_map(|word| word.parse().ok()).collect()
}

fn assert_crowd_lags_only_in_creation_order(report: &str) {
    for (label, least) in [("plate lag:", 0.1), ("head lag:", 10.0)] {
        assert!(matches!(lags(report, label)[..], [list, 0.0] if list > least), "{report}");
    }
}

#[test]
fn heads_and_plates_lag_only_in_creation_order_on_any_number_of_workers() {
    for workers in ["1", "4"] {
        let (report, pixels) = short_run(&["--workers", workers]);
        assert_crowd_lags_only_in_creation_order(&report);
        let is_green = |pixel: &&[u8]| pixel[0] < 110 && pixel[1] > 150 && pixel[2] < 120;
        assert!(pixels.chunks(3).filter(is_green).count() > 100);
    }
}

#[test]
fn the_camera_lags_only_in_creation_order_and_the_hero_is_in_the_picture() {
    let (report, pixels) = short_run(&[]);
    assert!(report.contains(NO_LAG), "{report}");
    let is_orange =
        |pixel: &&[u8]| pixel[0] > 220 && pixel[1] > 80 && pixel[1] < 130 && pixel[2] < 70;
    assert!(pixels.chunks(3).filter(is_orange).count() > 1000);
}

#[test]
fn constraints_run_after_what_they_follow_though_they_were_made_first() {
    let (report, _) = short_run(&[]);
    let order = "\
0 clock
1 input
1 figure poses (480 of them)
1 drones
2 plate follows [on change] (479 of them)
2 hero
3 rocket flies (10 of them)
3 camera follows [on change]
3 head looks [on change] (480 of them)
3 plate follows [on change]
4 rocket aims [on change] (10 of them)
4 targeting
4 camera aims [on change]
5 transforms
6 renderer
";
    assert!(report.contains(&format!("order:\n{order}time a frame:")), "{report}");
}

#[test]
fn rockets_change_target_and_stay_in_the_picture() {
    let (report, pixels) = short_run(&["--frames", "120"]);
    assert!(matches!(numbers(&report, "rockets:")[..], [10, changes] if changes > 0), "{report}");
    assert!(rocket_pixels(&pixels) > 500);
}

#[test]
fn culling_leaves_figures_out_and_changes_no_pixel() {
    let (report, pixels) = short_run(&["--frames", "60"]);
    let (full_report, all_pixels) = short_run(&["--frames", "60", "--no-culling"]);
    let figures = numbers(&report, "crowd:")[0];
    assert_eq!(numbers(&full_report, "drawn:"), [figures, figures]);
    assert!((1..figures / 2).contains(&numbers(&report, "drawn:")[0]), "{report}");
    assert!(pixels == all_pixels);
}

#[test]
fn the_picture_is_the_same_for_any_number_of_workers() {
    let [one, eight] =
        ["1", "8"].map(|workers| short_run(&["--frames", "120", "--workers", workers]).1);
    assert!(one == eight);
}

#[test]
fn the_audit_finds_nothing_until_the_cameras_edge_is_forgotten() {
    assert!(short_run(&["--audit", "--frames", "130"]).0.contains("audit:           0 findings"));
    let folder = tempfile::tempdir().unwrap();
    let flags = "--forget-camera-edge --audit --capture frames.json";
    assert!(include_str!("../../../README.md").contains(&format!("-p demo -- {flags}")));
    let output = demo(folder.path(), &Vec::from_iter(flags.split(' ').chain(["--nodes", "2000"])));
    let report = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1), "{report}");
    assert!(report.contains("0.200 m in graph order"), "{report}");
    assert!(
        report.contains("camera follows read the world of hero before hero moved it"),
        "{report}"
    );
    assert!(report.contains("fix: camera follows.reads(world of hero)"), "{report}");
    let capture = depgraph_capture::open(folder.path().join("frames.json")).unwrap();
    assert_eq!((capture.frames.len(), capture.findings.len()), (30, 1));
}

#[test]
fn bad_input_is_named() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("empty.gltf"), r#"{"asset": {"version": "2.0"}}"#).unwrap();
    for (arguments, cause) in [
        (&["missing.glb"][..], "missing.glb"),
        (&["empty.gltf"], "empty.gltf has no nodes"),
        (&["--animation", "3"], "there is no clip 3"),
        (&["--frames=0"], "--frames takes a whole number"),
        (&["--nodes", "9", "--image", "no/such/folder.png"], "cannot write no/such/folder.png"),
    ] {
        let output = demo(folder.path(), arguments);
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
}

#[test]
#[ignore = "needs the corpus in DEPGRAPH_CORPUS"]
fn every_model_of_the_corpus_runs_with_no_lag_and_loses_nothing_to_culling() {
    let corpus = env::var_os("DEPGRAPH_CORPUS").expect("DEPGRAPH_CORPUS is set");
    let files =
        fs::read_dir(Path::new(&corpus).join("gltf")).unwrap().map(|file| file.unwrap().path());
    let models: Vec<_> = files
        .filter(|file| file.extension().is_some_and(|it| it == "glb" || it == "gltf"))
        .collect();
    assert!(!models.is_empty());
    for model in models {
        let model = model.canonicalize().unwrap();
        let (report, pixels) = short_run(&[model.to_str().unwrap()]);
        assert!(report.contains(NO_LAG) && rocket_pixels(&pixels) > 500, "{report}");
        assert_crowd_lags_only_in_creation_order(&report);
        assert!(pixels == short_run(&[model.to_str().unwrap(), "--no-culling"]).1, "{report}");
    }
}
