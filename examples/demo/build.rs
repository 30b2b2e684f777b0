//! Compiles the engine, so that `cargo run` needs no other build system.

use std::{env, fs, path::PathBuf};

fn main() {
    let includes = ["../../include", "../../bindings/cpp"];
    for folder in includes.iter().chain(&["engine", "walker.gltf"]) {
        println!("cargo::rerun-if-changed={folder}");
    }
    // The default model is compiled in, so the program runs from any folder.
    let generated = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let model = fs::read("walker.gltf").expect("walker.gltf is beside this script");
    let bytes: String = model.iter().map(|byte| format!("{byte},\n")).collect();
    fs::write(generated.join("walker.inc"), bytes).expect("OUT_DIR is writable");

    let files = fs::read_dir("engine").expect("engine/ is beside this script").flatten();
    let sources =
        files.map(|file| file.path()).filter(|path| path.extension().is_some_and(|it| it == "cpp"));
    let mut build = cc::Build::new();
    build
        .cpp(true)
        .std("c++17")
        .includes(includes)
        .include(generated)
        .files(sources)
        .compile("engine");
}
