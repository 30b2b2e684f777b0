# Holds the choice of a Rust target against compilers that this machine may not have. Run it with
# cmake -P. Given GIVEN, it chooses that target for a 32-bit MSVC, which must stop unless it matches.
cmake_minimum_required(VERSION 3.21)
include("${CMAKE_CURRENT_LIST_DIR}/../../../bindings/cpp/cmake/rust_target.cmake")

function(expect wanted system machine pointer_size is_msvc)
    depgraph_match_target(matching "${system}" "${machine}" ${pointer_size} ${is_msvc})
    depgraph_choose_target(target "${matching}" "${GIVEN}" x86_64-pc-windows-msvc)
    if(NOT target STREQUAL wanted)
        message(FATAL_ERROR "${machine} on ${system} gives '${target}', not '${wanted}'")
    endif()
endfunction()

expect(i686-pc-windows-msvc Windows X86 4 ON)
if(NOT GIVEN)
    expect("" Windows x64 8 ON)
    expect(aarch64-pc-windows-msvc Windows ARM64 8 ON)
    expect(x86_64-pc-windows-gnu Windows x86_64-w64-mingw32 8 OFF)
    expect(aarch64-pc-windows-gnullvm Windows aarch64-w64-windows-gnu 8 OFF)
    expect(i686-unknown-linux-gnu Linux x86_64-linux-gnu 4 OFF)
    expect(x86_64-unknown-linux-musl Linux x86_64-alpine-linux-musl 8 OFF)
    expect(aarch64-apple-darwin Darwin arm64 8 OFF)
    expect("" Linux riscv64-linux-gnu 8 OFF)
endif()
