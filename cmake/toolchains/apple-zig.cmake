# Another name for zig.cmake.
include(${CMAKE_CURRENT_LIST_DIR}/zig.cmake)
