# The C and C++ tests as an engine's project, for the ways to get depgraph and for other targets.
cmake_minimum_required(VERSION 3.21)
project(engine LANGUAGES C CXX)
enable_testing()

set(repository "${PROJECT_SOURCE_DIR}/../../..")

# The manual's sample has a paragraph for each way. FROM is "folder", "package" or a git URL.
file(READ "${repository}/docs/c-and-cpp.md" manual)
string(REGEX MATCH "```cmake\n([^`]*)\n\n([^`]*)\n\n([^`]*)```" sample "${manual}")
if(FROM STREQUAL "folder")
    set(folder "${repository}")
    cmake_language(EVAL CODE "${CMAKE_MATCH_1}")
elseif(FROM STREQUAL "package")
    cmake_language(EVAL CODE "${CMAKE_MATCH_3}")
else()
    set(url "${FROM}")
    set(tag "${TAG}")
    cmake_language(EVAL CODE "${CMAKE_MATCH_2}")
endif()

find_package(Threads REQUIRED)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)
file(COPY "${repository}/examples/demo/walker.gltf" DESTINATION .)

# RUNNER may name a command to run the programs under, such as valgrind or an emulator.
function(check name source)
    cmake_parse_arguments(PARSE_ARGV 2 "" "" "" "LINK;ARGUMENTS;OPTIONS")
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${_LINK} Threads::Threads)
    target_compile_options(${name} PRIVATE ${_OPTIONS})
    add_test(NAME ${name} COMMAND ${RUNNER} $<TARGET_FILE:${name}> ${_ARGUMENTS})
endfunction()

check(shared c/world_hash.c LINK depgraph::shared)
check(camera cpp/camera.cpp LINK depgraph::depgraph)
if(WIN32)
    add_custom_command(TARGET shared POST_BUILD
        COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_FILE:depgraph::shared> .)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING)
    check(threads linux/threads.c LINK depgraph::shared)
    check(unloading linux/unloading.c LINK ${CMAKE_DL_LIBS} ARGUMENTS $<TARGET_FILE:depgraph::shared>)
    target_include_directories(unloading PRIVATE "${repository}/include")

    set(other "${PROJECT_BINARY_DIR}/libother.a")
    execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND
        rustc --edition=2024 --crate-type=staticlib -Dwarnings "${PROJECT_SOURCE_DIR}/linux/other.rs" -o "${other}")
    check(ours_first linux/beside.c LINK depgraph::static "${other}" ${CMAKE_DL_LIBS})
    check(ours_last linux/beside.c LINK "${other}" depgraph::static ${CMAKE_DL_LIBS})
endif()

if(ALL)
    file(GLOB sources RELATIVE "${PROJECT_SOURCE_DIR}" c/*.c cpp/*.cpp)
    list(REMOVE_ITEM sources cpp/glm.cpp cpp/tbb.cpp)
    foreach(source IN LISTS sources)
        string(MAKE_C_IDENTIFIER ${source} name)
        check(${name} ${source} LINK depgraph::depgraph)
    endforeach()
endif()
