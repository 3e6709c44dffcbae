# The header, both libraries, the command, spfast.pc and the CMake package.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(FILES src/spfast.h TYPE INCLUDE)
install(FILES LICENSE ${dependency_licenses} TYPE DOC)
install(TARGETS spfast_shared spfast_static EXPORT spfast INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(TARGET spfast_cli)
  install(TARGETS spfast_cli)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/spfast)
write_basic_package_version_file(spfast-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT spfast NAMESPACE spfast:: FILE spfast-targets.cmake DESTINATION ${package_folder})
install(FILES cmake/spfast-config.cmake ${PROJECT_BINARY_DIR}/spfast-config-version.cmake
        DESTINATION ${package_folder})

# Paths start from the file itself, so that `cmake --install --prefix` and moving the tree both work.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN dependency_modules " " pc_requires)
configure_file(cmake/spfast.pc.in spfast.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/spfast.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
