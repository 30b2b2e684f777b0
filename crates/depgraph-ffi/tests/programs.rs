//! Compiles the C and C++ tests against the static library, and runs them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)
}

/// Returns what the command printed.
fn succeed(command: &mut Command) -> String {
    let words: Vec<_> = [command.get_program()].into_iter().chain(command.get_args()).collect();
    let line = words.join(" ".as_ref()).display().to_string();
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {line}: {error}"));
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{line}: {}\n{stdout}{stderr}", output.status);
    stdout
}

/// `DEPGRAPH_RUNNER` names a command to run the programs under, such as `valgrind -q`.
fn run(source: &Path, flags: &[&str]) -> String {
    let is_cpp = source.extension().is_some_and(|extension| extension == "cpp");
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    let mut build = cc::Build::new();
    build
        .target(env!("DEPGRAPH_TARGET"))
        .host(env!("DEPGRAPH_HOST"))
        .opt_level(1)
        .cpp(is_cpp)
        .cargo_metadata(false);
    let mut compile = build.get_compiler().to_command();
    compile.arg(if is_cpp { "-std=c++17" } else { "-std=c99" });
    compile.args(["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]);
    for include in ["include", "bindings/cpp"] {
        compile.arg("-I").arg(repository().join(include));
    }
    let library = env::current_exe().unwrap().with_file_name("libdepgraph_ffi.a");
    succeed(
        compile
            .arg(source)
            .arg(library)
            .args(flags)
            .args(["-pthread", "-lm", "-ldl", "-o"])
            .arg(&program),
    );

    let runner = env::var("DEPGRAPH_RUNNER").unwrap_or_default();
    let mut words = runner.split_whitespace().map(PathBuf::from).chain([program]);
    let mut command = Command::new(words.next().unwrap());
    succeed(command.args(words).current_dir(repository()))
}

/// Each program prints this last, so one that stops early cannot pass.
fn passes(name: &str, flags: &[&str]) {
    assert_eq!(run(&source(name), flags).trim_end(), "all checks hold");
}

#[test]
fn c_schedules_frames() {
    passes("c/frames.c", &[]);
}

#[test]
fn c_computes_scenes() {
    passes("c/scenes.c", &[]);
}

#[test]
fn c_declares_parts() {
    passes("c/parts.c", &[]);
}

#[test]
fn c_adds_constraints() {
    passes("c/constraints.c", &[]);
}

#[test]
fn c_edits_scenes_at_once_and_queued() {
    passes("c/scene_edits.c", &[]);
}

#[test]
fn c_gets_a_draw_list() {
    passes("c/drawing.c", &[]);
}

#[test]
fn c_finds_grid_cells() {
    passes("c/grid.c", &[]);
}

#[test]
fn c_inspects_frames() {
    passes("c/inspection.c", &[]);
}

#[test]
fn cpp_audits_its_own_fields() {
    passes("cpp/inspection.cpp", &[]);
}

#[test]
fn cpp_fields_are_plain_with_the_audit_compiled_out() {
    passes("cpp/inspection.cpp", &["-DDEPGRAPH_NO_AUDIT", "-fno-exceptions", "-fno-rtti"]);
}

#[test]
fn c_builds_and_asks_a_database_on_the_engines_allocator() {
    passes("c/database.c", &[]);
}

#[test]
fn c_misuse_of_a_database_is_refused() {
    passes("c/database_misuse.c", &[]);
}

#[test]
fn cpp_asks_a_database_from_many_threads_without_exceptions_or_rtti() {
    passes("cpp/database.cpp", &["-fno-exceptions", "-fno-rtti"]);
}

#[test]
fn c_misuse_is_refused() {
    passes("c/misuse.c", &[]);
}

#[test]
fn c_allocator_sees_every_byte_come_back_and_none_go_in_a_steady_frame() {
    passes("c/allocator.c", &[]);
}

#[test]
fn cpp_schedules_frames() {
    passes("cpp/frames.cpp", &[]);
}

#[test]
fn cpp_schedules_frames_without_exceptions_or_rtti() {
    passes("cpp/frames.cpp", &["-fno-exceptions", "-fno-rtti"]);
}

#[test]
fn cpp_exceptions_are_thrown_again_after_the_run() {
    passes("cpp/exceptions.cpp", &[]);
}

#[test]
fn cpp_computes_scenes_without_exceptions_or_rtti() {
    passes("cpp/scenes.cpp", &["-fno-exceptions", "-fno-rtti"]);
}

#[test]
fn cpp_declares_parts_and_constraints_without_exceptions_or_rtti() {
    passes("cpp/parts.cpp", &["-fno-exceptions", "-fno-rtti"]);
}

#[test]
fn cpp_edits_scenes_at_once_and_queued() {
    passes("cpp/scene_edits.cpp", &[]);
}

#[test]
fn cpp_edits_scenes_without_exceptions_or_rtti() {
    passes("cpp/scene_edits.cpp", &["-fno-exceptions", "-fno-rtti"]);
}

#[test]
fn cpp_gets_a_draw_list_without_exceptions_or_rtti() {
    passes("cpp/drawing.cpp", &["-fno-exceptions", "-fno-rtti"]);
}

#[test]
fn cpp_finds_grid_cells_without_exceptions_or_rtti() {
    passes("cpp/grid.cpp", &["-fno-exceptions", "-fno-rtti"]);
}

#[test]
fn cpp_camera_made_before_its_car_has_no_lag() {
    assert_eq!(run(&source("cpp/camera.cpp"), &[]), "33.3\n");
}

#[test]
#[ignore = "needs oneTBB"]
fn cpp_runs_on_onetbb() {
    passes("cpp/tbb.cpp", &["-ltbb"]);
}

/// A sample is a whole program, followed by a `text` block with what it prints.
#[test]
fn the_c_and_cpp_samples_in_the_docs_print_what_the_docs_say() {
    let pages = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let (folder, mut samples) = (tempfile::tempdir().unwrap(), 0);
    for page in pages
        .filter(|page| page.extension().is_some_and(|it| it == "md"))
        .chain([repository().join("README.md")])
    {
        let text = fs::read_to_string(&page).unwrap().replace("\r\n", "\n");
        let blocks: Vec<_> = text
            .split("```")
            .skip(1)
            .step_by(2)
            .filter_map(|block| block.split_once('\n'))
            .collect();
        for (index, &(language, code)) in
            blocks.iter().enumerate().filter(|(_, block)| ["c", "cpp"].contains(&block.0))
        {
            let file = folder.path().join("sample").with_extension(language);
            fs::write(&file, code).unwrap();
            assert_eq!(
                Some(&("text", &*run(&file, &[]))),
                blocks.get(index + 1),
                "{}",
                page.display()
            );
            samples += 1;
        }
    }
    assert!(samples >= 3, "only {samples} samples were found");
}

#[test]
#[ignore = "needs CMake"]
fn a_cmake_project_links_the_target_statically_and_shared() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cmake");
    for shared in ["OFF", "ON"] {
        let mut configure = Command::new("cmake");
        configure.arg("-S").arg(source("cmake")).arg("-B").arg(&folder);
        succeed(configure.arg(format!("-DDEPGRAPH_SHARED={shared}")));
        succeed(Command::new("cmake").arg("--build").arg(&folder));
        assert_eq!(succeed(&mut Command::new(folder.join("camera"))), "33.3\n");
        assert_eq!(succeed(&mut Command::new(folder.join("frames"))), "all checks hold\n");
    }
}
