# Gives the target depgraph::depgraph to add_subdirectory and FetchContent, and installs it.
cmake_minimum_required(VERSION 3.21)

file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(depgraph VERSION ${version} LANGUAGES C
        DESCRIPTION "Scheduling, transforms and assets for games")

option(DEPGRAPH_SHARED "Make depgraph::depgraph the shared library" OFF)
option(DEPGRAPH_INSTALL "Install depgraph's libraries and headers" ${PROJECT_IS_TOP_LEVEL})
option(DEPGRAPH_COMMAND "Build the depgraph command too" OFF)
set(DEPGRAPH_FEATURES "assets;capture;gltf" CACHE STRING "The optional parts to build")
set(DEPGRAPH_RUST_TARGET "" CACHE STRING "The Rust target, if it does not follow from the compiler")
set(DEPGRAPH_CARGO_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")

include(bindings/cpp/cmake/cargo.cmake)
include(bindings/cpp/cmake/libraries.cmake)
if(DEPGRAPH_INSTALL)
    include(bindings/cpp/cmake/install.cmake)
endif()
