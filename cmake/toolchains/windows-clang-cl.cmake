# clang-cl without Visual Studio, on the headers of Debian's mingw-w64-common. It has no libraries to link, so only
# the target spfast_static can be built.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
file(GLOB llvm_folders /usr/lib/llvm-*/bin)
find_program(CMAKE_C_COMPILER clang-cl PATHS ${llvm_folders})
set(CMAKE_C_FLAGS_INIT "/clang:-fgnuc-version=12 /imsvc /usr/share/mingw-w64/include")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
