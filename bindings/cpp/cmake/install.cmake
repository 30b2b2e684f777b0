# Installs a tree that needs no Rust and can be moved, and packs it as the release archive.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS depgraph_static depgraph_shared EXPORT depgraph
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES include/depgraph.h bindings/cpp/depgraph.hpp TYPE INCLUDE)
install(DIRECTORY bindings/cpp/depgraph TYPE INCLUDE)
if(DEPGRAPH_COMMAND)
    install(PROGRAMS "${rust_command}" TYPE BIN)
endif()

# The sources are not installed, so the manual's links to them become plain text.
file(GLOB pages CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     README.md CHANGELOG.md docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
file(REMOVE_RECURSE "${PROJECT_BINARY_DIR}/manual")
foreach(page IN LISTS pages)
    file(READ "${page}" text)
    string(REGEX REPLACE "\\[([^]]*)\\]\\((\\.\\.|examples|compat)/[^)]*\\)" "\\1" text "${text}")
    file(WRITE "${PROJECT_BINARY_DIR}/manual/${page}" "${text}")
endforeach()
install(DIRECTORY "${PROJECT_BINARY_DIR}/manual/" TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN *.md EXCLUDE)

include("${CMAKE_CURRENT_LIST_DIR}/notices.cmake")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Cargo.lock)
depgraph_write_notices("${PROJECT_BINARY_DIR}/NOTICES.txt")
install(FILES "${PROJECT_BINARY_DIR}/NOTICES.txt" TYPE DOC)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/depgraph")
install(EXPORT depgraph NAMESPACE depgraph:: FILE depgraph-targets.cmake
        DESTINATION "${package_dir}")
configure_package_config_file("${CMAKE_CURRENT_LIST_DIR}/depgraph-config.cmake.in"
    depgraph-config.cmake INSTALL_DESTINATION "${package_dir}")
# What was written against a release works in every later one.
write_basic_package_version_file(depgraph-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/depgraph-config.cmake"
              "${PROJECT_BINARY_DIR}/depgraph-config-version.cmake"
        DESTINATION "${package_dir}")

file(RELATIVE_PATH include_from_lib
     "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM system_libraries PREPEND -l OUTPUT_VARIABLE system_flags)
list(JOIN system_flags " " system_flags)
# The plain name links statically, so that a program starts with nothing more set up.
set(library_flags "\${libdir}/libdepgraph.a ${drop_unused} ${system_flags}")
configure_file("${CMAKE_CURRENT_LIST_DIR}/depgraph.pc.in" depgraph.pc @ONLY)
set(library_flags "-L\${libdir} -ldepgraph")
configure_file("${CMAKE_CURRENT_LIST_DIR}/depgraph.pc.in" depgraph-shared.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/depgraph.pc" "${PROJECT_BINARY_DIR}/depgraph-shared.pc"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
    string(TOLOWER "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_SYSTEM_NAME)
    set(CPACK_GENERATOR TGZ)
    if(WIN32)
        set(CPACK_GENERATOR ZIP)
    endif()
    include(CPack)
endif()
