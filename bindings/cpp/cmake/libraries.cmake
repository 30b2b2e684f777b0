# Makes a static and a shared library of Rust's archive, with only the header's functions in sight.

set(header "${PROJECT_SOURCE_DIR}/include/depgraph.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
file(READ "${header}" declarations)
string(REGEX REPLACE "(//|typedef )[^\n]*" "" declarations "${declarations}")
string(REGEX MATCH "DG_ABI_VERSION ([0-9]+)" abi_version "${declarations}")
set(abi_version ${CMAKE_MATCH_1})
string(REGEX MATCHALL "dg_[a-z0-9_]+\\(" exports "${declarations}")
list(TRANSFORM exports REPLACE "\\(" "")

set(assets_exports "^dg_(database|reach|plan)_")
set(capture_exports "^dg_graph_(save_)?capture$")
set(gltf_exports "^dg_model_")
foreach(feature assets capture gltf)
    if(NOT feature IN_LIST DEPGRAPH_FEATURES)
        list(FILTER exports EXCLUDE REGEX "${${feature}_exports}")
    endif()
endforeach()

# Writes the exports to a file, a line each.
function(depgraph_list_exports file head prefix)
    list(TRANSFORM exports PREPEND "${prefix}")
    list(JOIN exports "\n" lines)
    file(CONFIGURE OUTPUT "${file}" CONTENT "${head}${lines}\n")
endfunction()

set(sealed "${PROJECT_BINARY_DIR}/depgraph${CMAKE_C_OUTPUT_EXTENSION}")
set(export_list "${PROJECT_BINARY_DIR}/exports.txt")
if(WIN32)
    # What Rust's standard library needs.
    set(system_libraries ntdll userenv ws2_32 dbghelp)
    set(export_list "${PROJECT_BINARY_DIR}/depgraph.def")
    depgraph_list_exports("${export_list}" "EXPORTS\n" "")

    # No Windows linker can seal an archive, so the static library is Rust's own.
    set(nothing "${PROJECT_BINARY_DIR}/nothing.c")
    file(CONFIGURE OUTPUT "${nothing}" CONTENT "typedef int depgraph_nothing;\n")
    set_source_files_properties("${nothing}" PROPERTIES OBJECT_DEPENDS "${rust_archive}")
    add_library(depgraph_static STATIC "${nothing}")
    add_custom_command(TARGET depgraph_static POST_BUILD
        COMMAND "${CMAKE_COMMAND}" -E copy "${rust_archive}" "$<TARGET_FILE:depgraph_static>"
        VERBATIM)
    add_library(depgraph_shared SHARED "${nothing}" "${export_list}")
    target_link_libraries(depgraph_shared PRIVATE "${rust_archive}")
    set(content depgraph_cargo)
else()
    # Sealing links the archive into one object, and hides all but the exports. Rust's runtime and
    # our allocator then cannot meet those of another Rust library in the same program.
    if(APPLE)
        set(system_libraries "")
        depgraph_list_exports("${export_list}" "" "_")
        set(seal COMMAND "${CMAKE_C_COMPILER}" -r -nostdlib "${rust_archive}" -o "${sealed}"
                         "-Wl,-exported_symbols_list,${export_list}")
    else()
        set(system_libraries m ${CMAKE_DL_LIBS})
        if(NOT ANDROID)
            list(APPEND system_libraries pthread)
        endif()
        depgraph_list_exports("${export_list}" "" "--undefined=")
        set(seal COMMAND "${CMAKE_LINKER}" -r --gc-sections "@${export_list}" "${rust_archive}"
                         -o "${sealed}"
                 COMMAND "${CMAKE_OBJCOPY}" --wildcard "--keep-global-symbol=dg_*" --strip-debug
                         -R .group -R .llvmbc -R .llvmcmd "${sealed}")
    endif()
    add_custom_command(OUTPUT "${sealed}" ${seal}
        DEPENDS "${rust_archive}" "${export_list}"
        COMMENT "Sealing depgraph"
        VERBATIM)
    add_custom_target(depgraph_sealed DEPENDS "${sealed}")
    add_dependencies(depgraph_sealed depgraph_cargo)
    add_library(depgraph_static STATIC "${sealed}")
    add_library(depgraph_shared SHARED "${sealed}")
    set(content depgraph_sealed)
endif()

# Each function has a section of its own, so the linker can drop what a program does not call.
if(CMAKE_C_SIMULATE_ID STREQUAL MSVC OR MSVC)
    # Its linker does so by itself in a release build.
    set(drop_unused "")
elseif(APPLE)
    set(drop_unused -Wl,-dead_strip)
else()
    set(drop_unused -Wl,--gc-sections)
endif()
target_link_options(depgraph_static INTERFACE ${drop_unused})
target_link_libraries(depgraph_static INTERFACE ${system_libraries})
target_link_libraries(depgraph_shared PRIVATE ${system_libraries})
set_target_properties(depgraph_shared PROPERTIES SOVERSION ${abi_version})

foreach(kind static shared)
    add_dependencies(depgraph_${kind} ${content})
    add_library(depgraph::${kind} ALIAS depgraph_${kind})
    set_target_properties(depgraph_${kind} PROPERTIES
        OUTPUT_NAME depgraph EXPORT_NAME ${kind} LINKER_LANGUAGE C)
    if(NOT DEPGRAPH_INSTALL)
        set_target_properties(depgraph_${kind} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
    target_include_directories(depgraph_${kind} INTERFACE
        "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
        "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/bindings/cpp>")
    # A project with no C++ cannot be asked for a C++ standard.
    if(CMAKE_CXX_COMPILER_LOADED)
        target_compile_features(depgraph_${kind} INTERFACE "$<BUILD_INTERFACE:cxx_std_17>")
    endif()
endforeach()
if(MSVC)
    # depgraph.lib is the DLL's.
    set_target_properties(depgraph_static PROPERTIES OUTPUT_NAME depgraph_static)
endif()

if(DEPGRAPH_SHARED)
    add_library(depgraph::depgraph ALIAS depgraph_shared)
else()
    add_library(depgraph::depgraph ALIAS depgraph_static)
endif()
