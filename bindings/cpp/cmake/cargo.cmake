# Runs cargo. Sets rust_archive, which the target depgraph_cargo builds, and rust_command.

find_program(DEPGRAPH_CARGO cargo PATHS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin"
             NO_CMAKE_FIND_ROOT_PATH)
if(NOT DEPGRAPH_CARGO)
    message(FATAL_ERROR "depgraph is built by cargo, which was not found. Install Rust, set "
                        "DEPGRAPH_CARGO to the path of cargo, or use a release archive.")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/rust_target.cmake")
depgraph_rust_target(rust_target)

# Always the release profile: a debug build of the engine should not slow its scheduler down.
set(cargo_flags --release --locked --target-dir "${DEPGRAPH_CARGO_DIR}")
set(output_dir "${DEPGRAPH_CARGO_DIR}/release")
if(rust_target)
    list(APPEND cargo_flags --target "${rust_target}")
    set(output_dir "${DEPGRAPH_CARGO_DIR}/${rust_target}/release")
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
