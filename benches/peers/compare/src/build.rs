//! Building the contenders. Peers get the vector flags that ours goes without.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use crate::Result;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Program {
    /// `depgraph` itself.
    Command,
    OursCpp,
    OursRust,
    OursGameCpp,
    OursBattleRust,
    HandGame,
    Taskflow,
    Tbb,
    Loop,
    Incremental,
    Salsa,
    Petgraph,
    Tree,
    BevySerial,
    BevyThreaded,
}

pub type Programs = BTreeMap<Program, PathBuf>;

impl Program {
    /// The peer that `benches/peers/install` must fetch for it.
    fn needs(self) -> Option<&'static str> {
        match self {
            Self::Taskflow => Some("taskflow"),
            Self::Tbb => Some("tbb"),
            Self::Tree | Self::OursGameCpp | Self::HandGame => Some("glm"),
            // It is timed against these two.
            Self::Command => Some("tools"),
            _ => None,
        }
    }
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..")
}

pub fn output_folder() -> PathBuf {
    repository().join("target/peers")
}

pub fn all(wanted: impl Iterator<Item = Program>) -> Result<Programs> {
    let wanted: BTreeSet<_> = wanted.collect();
    for peer in wanted.iter().filter_map(|program| program.needs()) {
        run(Command::new(repository().join("benches/peers/install")).arg(peer))?;
    }
    fs::create_dir_all(output_folder())?;
    wanted.into_iter().map(|program| Ok((program, build(program)?))).collect()
}

fn build(program: Program) -> Result<PathBuf> {
    #[cfg(target_arch = "x86_64")]
    let has_avx2 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    #[cfg(not(target_arch = "x86_64"))]
    let has_avx2 = false;
    let (vector, rust_flags): (&[&str], _) =
        if has_avx2 { (&["-mavx2", "-mfma"], "-Ctarget-cpu=x86-64-v3") } else { (&[], "") };
    let rust_peer = |name: &str| {
        Ok(cargo("benches/peers", "rust", rust_flags, &["-p", "rust-peers"])?.join(name))
    };
    let ours =
        |name| Ok(cargo("benches/peers", "ours", "", &["-p", "ours", "--bin", name])?.join(name));
    let with_library = |name, flags: &[&str]| {
        let library = cargo(".", "library", "", &["-p", "depgraph-ffi"])?.join("libdepgraph_ffi.a");
        cpp(
            name,
            &[flags, &["-Iinclude", "-Ibindings/cpp", &library.to_string_lossy(), "-ldl"]].concat(),
        )
    };
    match program {
        Program::Command => {
            Ok(cargo(".", "library", "", &["-p", "depgraph-cli"])?.join("depgraph"))
        }
        Program::OursCpp => with_library("depgraph", &[]),
        Program::OursRust => ours("ours"),
        // The game's own code has the same flags on both sides. The library has none.
        Program::OursGameCpp => with_library("game/ours", vector),
        Program::OursBattleRust => ours("battle"),
        Program::HandGame => cpp("game/hand", vector),
        Program::Taskflow => {
            let include =
                env::var("TASKFLOW_INCLUDE").unwrap_or("target/peers/taskflow/include".into());
            cpp("taskflow", &[vector, &["-isystem", &include]].concat())
        }
        Program::Tbb => cpp("tbb", &[vector, &["-ltbb"]].concat()),
        Program::Loop => cpp("loop", vector),
        Program::Incremental => rust_peer("incremental-peer"),
        Program::Salsa => rust_peer("salsa-peer"),
        Program::Petgraph => rust_peer("petgraph-peer"),
        Program::Tree => cpp("tree", vector),
        Program::BevySerial | Program::BevyThreaded => {
            let features = if program == Program::BevyThreaded { "threaded" } else { "" };
            let built = cargo(
                "benches/peers",
                "bevy",
                rust_flags,
                &["-p", "bevy-peer", "--features", features],
            )?;
            let kept = output_folder()
                .join(format!("bevy-{}", if features.is_empty() { "serial" } else { features }));
            fs::copy(built.join("bevy-peer"), &kept)?;
            Ok(kept)
        }
    }
}

/// Returns the folder with what it built.
fn cargo(workspace: &str, target: &str, rust_flags: &str, arguments: &[&str]) -> Result<PathBuf> {
    let target = output_folder().join(target);
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(repository().join(workspace)).env("RUSTFLAGS", rust_flags);
    run(cargo
        .args(["build", "--release", "--locked", "--target-dir"])
        .arg(&target)
        .args(arguments))?;
    Ok(target.join("release"))
}

pub fn cpp(name: &str, flags: &[&str]) -> Result<PathBuf> {
    let program = output_folder().join(format!("cpp-{}", name.replace('/', "-")));
    let mut compiler = Command::new(env::var_os("CXX").unwrap_or("c++".into()));
    compiler.current_dir(repository()).arg(format!("benches/peers/cpp/{name}.cpp"));
    compiler.args(["-std=c++20", "-O3", "-DNDEBUG", "-pthread", "-Wall", "-Wextra", "-Werror"]);
    run(compiler.args(flags).arg("-o").arg(&program))?;
    Ok(program)
}

/// Standard output is kept for the results.
fn run(command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    let status = command
        .stdout(io::stderr())
        .status()
        .map_err(|error| format!("cannot run {name}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{name} failed: {status}").into()) }
}
