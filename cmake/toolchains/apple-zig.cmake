# For Apple's systems without Xcode. Set ZIG to the program, and ZIG_TARGET to aarch64-macos, x86_64-macos
# or aarch64-ios.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG ZIG_TARGET)
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_VERSION 20) # macOS 11
set(CMAKE_C_COMPILER ${ZIG} cc -target ${ZIG_TARGET} -fno-sanitize=undefined)
set(CMAKE_AR ${ZIG} CACHE FILEPATH "")
set(CMAKE_C_ARCHIVE_CREATE "<CMAKE_AR> ar qcs --format=darwin <TARGET> <OBJECTS>")
set(CMAKE_C_ARCHIVE_FINISH "")
set(CMAKE_INSTALL_NAME_TOOL false CACHE FILEPATH "") # CMake wants one, which the next line leaves unused
set(CMAKE_BUILD_WITH_INSTALL_NAME_DIR ON)

if(ZIG_TARGET MATCHES "ios")
  # Zig has Apple's C headers but no iOS libraries, so only the target spfast_static can be built.
  get_filename_component(zig_folder ${ZIG} DIRECTORY)
  set(CMAKE_C_FLAGS_INIT "-isystem ${zig_folder}/lib/libc/include/any-darwin-any")
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
endif()
