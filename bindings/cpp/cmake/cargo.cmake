# Runs cargo. Sets rust_archive, which the target depgraph_cargo builds, and rust_command.

find_program(DEPGRAPH_CARGO cargo PATHS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin"
             NO_CMAKE_FIND_ROOT_PATH)
if(NOT DEPGRAPH_CARGO)
    message(FATAL_ERROR "depgraph is built by cargo, which was not found. Install Rust, set "
                        "DEPGRAPH_CARGO to the path of cargo, or use a release archive.")
endif()
if(CMAKE_CROSSCOMPILING AND NOT DEPGRAPH_RUST_TARGET)
    message(FATAL_ERROR "To build depgraph for another system, set DEPGRAPH_RUST_TARGET to that "
                        "system's Rust target, such as aarch64-unknown-linux-gnu.")
endif()

# Always the release profile: a debug build of the engine should not slow its scheduler down.
set(cargo_flags --release --locked --target-dir "${DEPGRAPH_CARGO_DIR}")
set(output_dir "${DEPGRAPH_CARGO_DIR}/release")
if(DEPGRAPH_RUST_TARGET)
    list(APPEND cargo_flags --target "${DEPGRAPH_RUST_TARGET}")
    set(output_dir "${DEPGRAPH_CARGO_DIR}/${DEPGRAPH_RUST_TARGET}/release")
endif()
set(rust_archive
    "${output_dir}/${CMAKE_STATIC_LIBRARY_PREFIX}depgraph_ffi${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(rust_command "${output_dir}/depgraph${CMAKE_EXECUTABLE_SUFFIX}")

# Cargo knows what is out of date, so it is asked on every build.
list(JOIN DEPGRAPH_FEATURES "," features)
add_custom_target(depgraph_cargo
    COMMAND "${DEPGRAPH_CARGO}" rustc ${cargo_flags} --package depgraph-ffi --lib
            --crate-type staticlib --no-default-features "--features=${features}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    BYPRODUCTS "${rust_archive}"
    COMMENT "Building depgraph"
    USES_TERMINAL VERBATIM)

if(DEPGRAPH_COMMAND)
    add_custom_target(depgraph_command ALL
        COMMAND "${DEPGRAPH_CARGO}" build ${cargo_flags} --package depgraph-cli
        WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
        BYPRODUCTS "${rust_command}"
        COMMENT "Building the depgraph command"
        USES_TERMINAL VERBATIM)
endif()
