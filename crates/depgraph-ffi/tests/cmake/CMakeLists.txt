cmake_minimum_required(VERSION 3.21)
project(engine LANGUAGES C CXX)

include(FetchContent)
FetchContent_Declare(depgraph SOURCE_DIR "${CMAKE_CURRENT_LIST_DIR}/../../../..")
FetchContent_MakeAvailable(depgraph)

add_executable(camera ../cpp/camera.cpp)
target_link_libraries(camera PRIVATE depgraph::depgraph)
add_executable(frames ../c/frames.c)
target_link_libraries(frames PRIVATE depgraph::depgraph)
