# The header, both libraries, the command, spfast.pc and the CMake package.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(FILES src/spfast.h TYPE INCLUDE)
install(FILES LICENSE ${dependency_licenses} TYPE DOC)
list(TRANSFORM kinds PREPEND spfast_ OUTPUT_VARIABLE libraries)
install(TARGETS ${libraries} EXPORT spfast INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(TARGET spfast_cli)
  install(TARGETS spfast_cli)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/spfast)
write_basic_package_version_file(spfast-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT spfast NAMESPACE spfast:: FILE spfast-targets.cmake DESTINATION ${package_folder})
configure_file(cmake/spfast-config.cmake.in spfast-config.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/spfast-config.cmake ${PROJECT_BINARY_DIR}/spfast-config-version.cmake
        DESTINATION ${package_folder})

# Paths start from the file itself, so that `cmake --install --prefix` and moving the tree both work.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN dependency_modules " " pc_requires)
list(TRANSFORM system_libraries REPLACE "^m$" -lm OUTPUT_VARIABLE pc_libraries)
list(TRANSFORM pc_libraries REPLACE Threads::Threads -pthread)
list(JOIN pc_libraries " " pc_libraries)
configure_file(cmake/spfast.pc.in spfast.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/spfast.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
