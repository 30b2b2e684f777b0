cmake_minimum_required(VERSION 3.21)
project(depgraph_irrlicht LANGUAGES CXX)

find_package(depgraph QUIET)
if(NOT depgraph_FOUND)
    add_subdirectory(../.. depgraph)
endif()

# Irrlicht installs no CMake package.
find_path(IRRLICHT_INCLUDE_DIR irrlicht.h PATH_SUFFIXES irrlicht REQUIRED)
find_library(IRRLICHT_LIBRARY Irrlicht REQUIRED)

add_executable(rockets main.cpp)
target_compile_features(rockets PRIVATE cxx_std_17)
target_include_directories(rockets SYSTEM PRIVATE "${IRRLICHT_INCLUDE_DIR}")
target_link_libraries(rockets PRIVATE depgraph::depgraph "${IRRLICHT_LIBRARY}")
