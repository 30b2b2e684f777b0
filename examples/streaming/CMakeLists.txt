cmake_minimum_required(VERSION 3.21)
project(depgraph_streaming LANGUAGES CXX)

find_package(depgraph QUIET)
if(NOT depgraph_FOUND)
    add_subdirectory(../.. depgraph)
endif()
find_package(Threads REQUIRED)

add_executable(walk main.cpp)
target_compile_features(walk PRIVATE cxx_std_17)
target_link_libraries(walk PRIVATE depgraph::depgraph Threads::Threads)
