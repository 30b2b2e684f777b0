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

const NO_LAG: &str = "0.200 m in creation order, 0.000 m in graph order";

#[test]
fn the_camera_lags_only_in_creation_order_and_the_hero_is_in_the_picture() {
    let (report, pixels) = short_run(&[]);
    assert!(report.contains(NO_LAG), "{report}");
    assert!(
        report.contains("0 clock\n1 input\n2 animation\n3 transforms\n4 camera\n5 renderer\n"),
        "{report}"
    );
    let is_orange = |pixel: &&[u8]| pixel[0] > 220 && pixel[1] < 130 && pixel[2] < 70;
    assert!(pixels.chunks(3).filter(is_orange).count() > 1000);
}

#[test]
fn the_picture_is_the_same_for_any_number_of_workers() {
    let [one, eight] = ["1", "8"].map(|workers| short_run(&["--workers", workers]).1);
    assert!(one == eight);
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
fn every_model_of_the_corpus_runs_with_no_lag() {
    let corpus = env::var_os("DEPGRAPH_CORPUS").expect("DEPGRAPH_CORPUS is set");
    let files =
        fs::read_dir(Path::new(&corpus).join("gltf")).unwrap().map(|file| file.unwrap().path());
    let models: Vec<_> = files
        .filter(|file| file.extension().is_some_and(|it| it == "glb" || it == "gltf"))
        .collect();
    assert!(!models.is_empty());
    for model in models {
        let (report, _) = short_run(&[model.canonicalize().unwrap().to_str().unwrap()]);
        assert!(report.contains(NO_LAG), "{report}");
    }
}
