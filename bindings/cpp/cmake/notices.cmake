# Writes the licence notices of all that the libraries and the command link.

function(depgraph_cargo_output result)
    execute_process(COMMAND "${DEPGRAPH_CARGO}" ${ARGN} --locked
                    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
                    OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
    set(${result} "${output}" PARENT_SCOPE)
endfunction()

function(depgraph_append_notice file title)
    file(APPEND "${file}" "\n==== ${title}\n")
    foreach(notice IN LISTS ARGN)
        file(READ "${notice}" text)
        cmake_path(GET notice FILENAME name)
        file(APPEND "${file}" "\n---- ${name}\n\n${text}")
    endforeach()
endfunction()

function(depgraph_write_notices file)
    depgraph_cargo_output(version --version --verbose)
    string(REGEX MATCH "host: ([^\n]+)" host "${version}")
    set(target "${CMAKE_MATCH_1}")
    if(rust_target)
        set(target "${rust_target}")
    endif()
    set(packages --package depgraph-ffi)
    if(DEPGRAPH_COMMAND)
        list(APPEND packages --package depgraph-cli)
    endif()
    depgraph_cargo_output(tree tree ${packages} --target "${target}" --edges normal,no-proc-macro
                          --prefix none --no-dedupe --format "{p}|{l}|{r}")
    depgraph_cargo_output(metadata metadata --format-version 1 --filter-platform "${target}")
    string(REGEX MATCHALL "\"manifest_path\":\"[^\"]*" manifests "${metadata}")
    list(TRANSFORM manifests REPLACE "\\\\\\\\" "/")
    string(REGEX MATCHALL "[^\n]+" crates "${tree}")
    list(REMOVE_DUPLICATES crates)
    list(FILTER crates EXCLUDE REGEX "^depgraph-")
    list(SORT crates)

    file(WRITE "${file}" "depgraph's libraries and its command hold code of these projects.\n")
    depgraph_append_notice("${file}"
        "The Rust standard library: MIT OR Apache-2.0, https://github.com/rust-lang/rust")
    foreach(crate IN LISTS crates)
        string(REGEX MATCH "^([^ ]+) v([^ |]+)[^|]*\\|([^|]*)\\|(.*)" parts "${crate}")
        set(name "${CMAKE_MATCH_1}")
        set(title "${name} ${CMAKE_MATCH_2}: ${CMAKE_MATCH_3}, ${CMAKE_MATCH_4}")
        string(REPLACE "+" "." number "${CMAKE_MATCH_2}")
        # A vendored crate's folder may have no version in its name.
        string(REGEX MATCH "([^\"]*/${name}(-${number})?)/Cargo.toml" found "${manifests}")
        if(NOT found)
            message(FATAL_ERROR "cargo does not say where the sources of ${name} are")
        endif()
        file(GLOB notices LIST_DIRECTORIES false "${CMAKE_MATCH_1}/*" "${CMAKE_MATCH_1}/LICENSES/*")
        list(FILTER notices INCLUDE REGEX
             "/(LICENSES/|LICEN[CS]E|[Ll]icen[cs]e|COPYING|COPYRIGHT|NOTICE|UNLICENSE)[^/]*$")
        depgraph_append_notice("${file}" "${title}" ${notices})
    endforeach()
    if(DEPGRAPH_COMMAND)
        depgraph_append_notice("${file}" "dagre, in the page that `depgraph view` writes: MIT"
            "${PROJECT_SOURCE_DIR}/crates/depgraph-capture/web/vendor/dagre.min.js.LEGAL.txt")
    endif()
endfunction()
