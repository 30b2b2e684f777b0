# Builds depgraph-ffi with cargo, and defines depgraph::depgraph for it and the headers.

option(DEPGRAPH_SHARED "Link depgraph as a shared library" OFF)
set(DEPGRAPH_RUST_TARGET "" CACHE STRING "The Rust target triple, if it is not the host's")
find_program(DEPGRAPH_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin")
if(NOT DEPGRAPH_CARGO)
    message(FATAL_ERROR "depgraph is built by cargo, which was not found. "
                        "Install Rust, or set DEPGRAPH_CARGO to the path of cargo.")
endif()

get_filename_component(root "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
set(target_dir "${CMAKE_CURRENT_BINARY_DIR}/cargo")
set(output_dir "${target_dir}/release")
set(target_flag "")
if(DEPGRAPH_RUST_TARGET)
    set(output_dir "${target_dir}/${DEPGRAPH_RUST_TARGET}/release")
    set(target_flag --target "${DEPGRAPH_RUST_TARGET}")
endif()

if(DEPGRAPH_SHARED)
    set(crate_type cdylib)
    add_library(depgraph SHARED IMPORTED GLOBAL)
    if(WIN32)
        set(library "${output_dir}/depgraph_ffi.dll")
        set(import_library "${output_dir}/libdepgraph_ffi.dll.a")
        if(MSVC)
            set(import_library "${library}.lib")
        endif()
        set_target_properties(depgraph PROPERTIES IMPORTED_IMPLIB "${import_library}")
    else()
        set(library "${output_dir}/libdepgraph_ffi${CMAKE_SHARED_LIBRARY_SUFFIX}")
        set_target_properties(depgraph PROPERTIES IMPORTED_NO_SONAME TRUE)
    endif()
else()
    set(crate_type staticlib)
    add_library(depgraph STATIC IMPORTED GLOBAL)
    set(library
        "${output_dir}/${CMAKE_STATIC_LIBRARY_PREFIX}depgraph_ffi${CMAKE_STATIC_LIBRARY_SUFFIX}")
    # What Rust's standard library needs.
    if(WIN32)
        target_link_libraries(depgraph INTERFACE ntdll userenv ws2_32 dbghelp)
    else()
        target_link_libraries(depgraph INTERFACE pthread m ${CMAKE_DL_LIBS})
    endif()
endif()

# Always the release profile: a debug build of the engine should not slow its scheduler down.
# Cargo knows what is out of date, so it is asked on every build.
add_custom_target(depgraph_cargo
    COMMAND "${DEPGRAPH_CARGO}" rustc --release --locked --package depgraph-ffi --lib
            --crate-type ${crate_type} --target-dir "${target_dir}" ${target_flag}
    WORKING_DIRECTORY "${root}"
    BYPRODUCTS "${library}" ${import_library}
    COMMENT "Building depgraph"
    USES_TERMINAL VERBATIM)

add_dependencies(depgraph depgraph_cargo)
set_target_properties(depgraph PROPERTIES IMPORTED_LOCATION "${library}")
target_include_directories(depgraph INTERFACE "${root}/include" "${root}/bindings/cpp")
# A project with no C++ cannot be asked for a C++ standard.
if(CMAKE_CXX_COMPILER_LOADED)
    target_compile_features(depgraph INTERFACE cxx_std_17)
endif()
add_library(depgraph::depgraph ALIAS depgraph)
