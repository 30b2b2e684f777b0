# Gives the target depgraph::depgraph to add_subdirectory and FetchContent.
cmake_minimum_required(VERSION 3.21)
project(depgraph LANGUAGES C)

include(bindings/cpp/depgraph.cmake)
