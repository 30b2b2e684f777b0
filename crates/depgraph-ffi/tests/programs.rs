//! Compiles the C and C++ tests, and runs them. They take the shared library, which links in a tenth
//! of the time; the demo and `.ci/linking` take the static one.

mod every_export;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The changelog's upgrade step, for a program that drops results and treats warnings as errors.
const DROPS_RESULTS: &str = "-DDEPGRAPH_LOG_ERRORS";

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

fn compiler(source: &Path, flags: &[&str]) -> Command {
    let is_cpp = source.extension().is_some_and(|extension| extension == "cpp");
    let (variable, usual) = if is_cpp { ("CXX", "c++") } else { ("CC", "cc") };
    let mut compile = Command::new(env::var_os(variable).unwrap_or(usual.into()));
    compile.arg(if is_cpp { "-std=c++17" } else { "-std=c99" });
    compile.args(["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]);
    // Those of `flags` come first, as they may name another folder of headers.
    compile.args(flags.iter().filter(|flag| flag.starts_with("-I")));
    for include in ["include", "bindings/cpp", "crates/depgraph-ffi/tests"] {
        compile.arg("-I").arg(repository().join(include));
    }
    compile
}

/// `DEPGRAPH_RUNNER` names a command to run the programs under, such as `valgrind -q`.
fn run(source: &Path, flags: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    let library = format!("{DLL_PREFIX}depgraph_ffi{DLL_SUFFIX}");
    let library = env::current_exe().unwrap().with_file_name(library);
    succeed(
        compiler(source, flags)
            .arg(source)
            .arg(library)
            .args(flags)
            .args(["-pthread", "-lm", "-ldl", "-o"])
            .arg(&program),
    );

    let runner = env::var("DEPGRAPH_RUNNER").unwrap_or_default();
    let mut words = runner.split_whitespace().map(PathBuf::from).chain([program]);
    let mut command = Command::new(words.next().unwrap());
    fs::copy(repository().join("examples/demo/walker.gltf"), folder.path().join("walker.gltf"))
        .unwrap();
    succeed(command.args(words).current_dir(&folder))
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
fn cpp_has_sets_rates_events_and_rollback() {
    passes("cpp/schedule.cpp", &["-fno-exceptions", "-fno-rtti"]);
}

#[test]
fn cpp_streams_assets_into_a_graph() {
    passes("cpp/streaming.cpp", &["-fno-exceptions", "-fno-rtti"]);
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
fn cpp_constraints_keep_to_their_definitions_with_floating_point_traps_on() {
    passes("cpp/constraint_properties.cpp", &[]);
}

#[test]
fn cpp_handles_own_their_nodes_and_one_handler_hears_every_error() {
    passes("cpp/ownership.cpp", &[]);
}

#[test]
fn cpp_takes_an_engines_own_types_and_compiles_after_its_macros() {
    passes("cpp/engine.cpp", &[]);
}

#[test]
#[ignore = "needs glm and Xlib"]
fn cpp_takes_glms_types_and_compiles_after_xlib() {
    passes("cpp/glm.cpp", &[]);
    passes(
        "cpp/glm.cpp",
        &[
            "-DGLM_FORCE_QUAT_DATA_WXYZ",
            "-DGLM_FORCE_DEFAULT_ALIGNED_GENTYPES",
            "-DGLM_FORCE_INTRINSICS",
        ],
    );
}

#[test]
#[ignore = "needs ThreadSanitizer"]
fn cpp_is_clean_under_thread_sanitizer() {
    for name in ["cpp/ownership.cpp", "cpp/parts.cpp"] {
        passes(name, &["-fsanitize=thread"]);
    }
}

#[test]
fn cpp_warns_of_a_dropped_result_or_builder() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("careless.cpp");
    let calls =
        ["graph.run()", "graph.atom(\"a\")", "graph.node(\"b\")", "graph.node(\"c\").pinned()"];
    let body = calls.map(|call| format!("{call};\n")).concat();
    fs::write(
        &file,
        format!("#include <depgraph/graph.hpp>\nvoid f(dg::Graph& graph) {{\n{body}}}"),
    )
    .unwrap();
    let output = compiler(&file, &[]).arg("-fsyntax-only").arg(&file).output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    for line in 3..3 + calls.len() {
        let is_named = |it: &str| {
            it.contains(&format!("careless.cpp:{line}:")) && it.contains("unused-result")
        };
        assert!(log.lines().any(is_named), "line {line}:\n{log}");
    }
}

#[test]
#[ignore = "needs oneTBB"]
fn cpp_runs_on_onetbb() {
    passes("cpp/tbb.cpp", &["-ltbb"]);
}

/// Returns the flag with which GCC takes the wrapper from this folder, for a program that defines
/// the same macro before it. That halves the time to compile a short one.
fn precompile_wrapper(folder: &Path) -> String {
    let header = folder.join("wrapper.cpp");
    fs::write(&header, "#include <depgraph.hpp>\n").unwrap();
    let flags = ["-DDEPGRAPH_LOG_ERRORS=", "-pthread", "-xc++-header", "-o"];
    succeed(compiler(&header, &[]).args(flags).arg(folder.join("depgraph.hpp.gch")).arg(&header));
    format!("-I{}", folder.display())
}

/// A sample is a whole program, followed by a `text` block with what it prints. Those of
/// earlier releases are run too.
#[test]
fn the_c_and_cpp_samples_in_the_docs_print_what_the_docs_say() {
    let pages = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let releases = fs::read_dir(repository().join("compat")).unwrap();
    let releases = releases.map(|release| release.unwrap().path().join("samples.md"));
    let (folder, mut samples) = (tempfile::tempdir().unwrap(), 0);
    let precompiled = precompile_wrapper(folder.path());
    for page in pages
        .filter(|page| page.extension().is_some_and(|it| it == "md"))
        .chain([repository().join("README.md")])
        .chain(releases.filter(|samples| samples.exists()))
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
            let flag = if page.ends_with("samples.md") { DROPS_RESULTS } else { &precompiled };
            assert_eq!(
                Some(&("text", &*run(&file, &[flag]))),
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
fn c_gets_the_pinned_world_hash_on_any_number_of_threads() {
    passes("c/world_hash.c", &[]);
}

#[test]
#[cfg(target_os = "linux")]
fn c_starts_no_thread_unasked_and_leaves_none() {
    passes("linux/threads.c", &[]);
}

#[test]
fn every_export_refuses_what_is_null_stale_foreign_failed_unknown_or_busy() {
    let folder = tempfile::tempdir().unwrap();
    let header = fs::read_to_string(repository().join("include/depgraph.h")).unwrap();
    fs::write(folder.path().join("calls.inc"), every_export::calls(&header)).unwrap();
    passes("every_export/main.c", &[&format!("-I{}", folder.path().display())]);
}

/// Each release's C game gets that release's header, and its C++ game today's wrapper.
#[test]
fn games_of_every_release_print_what_they_did() {
    let folders = fs::read_dir(repository().join("compat")).unwrap().map(|it| it.unwrap().path());
    let releases: Vec<_> = folders.filter(|folder| folder.join("depgraph.h").exists()).collect();
    assert!(!releases.is_empty());
    for release in releases {
        let printed = |name| fs::read_to_string(release.join(name)).unwrap();
        let old_header = format!("-I{}", release.display());
        assert_eq!(run(&release.join("game.c"), &[&old_header]), printed("game.c.txt"));
        assert_eq!(run(&release.join("game.cpp"), &[DROPS_RESULTS]), printed("game.cpp.txt"));

        // To the game, a header that differs from the library is a library that has changed.
        let planted = tempfile::tempdir().unwrap();
        let header = printed("depgraph.h").replace("DG_NODE_ON_CHANGE 1", "DG_NODE_ON_CHANGE 2");
        fs::write(planted.path().join("depgraph.h"), header).unwrap();
        let flag = format!("-I{}", planted.path().display());
        assert_ne!(run(&release.join("game.c"), &[&flag]), printed("game.c.txt"));
    }
}
