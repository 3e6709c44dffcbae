# What a wheel holds: the shared library inside the package, and the command on the PATH.
install(TARGETS spfast_shared LIBRARY DESTINATION spfast RUNTIME DESTINATION spfast
        ARCHIVE DESTINATION ${SKBUILD_NULL_DIR})
install(TARGETS spfast_cli RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
install(FILES ${dependency_licenses} DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
# The system's copies may be where the loader does not look, as in a conda environment.
set_target_properties(spfast_shared spfast_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
