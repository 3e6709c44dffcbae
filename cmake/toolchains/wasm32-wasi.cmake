# WebAssembly, with Debian's clang, lld, wasi-libc and libclang-rt-dev-wasm32; ctest runs the tests under Node.
set(CMAKE_SYSTEM_NAME Generic) # CMake knows WASI only from 3.31 on
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,--stack-first,-z,stack-size=1048576") # the default is 64 KB
set(CMAKE_CROSSCOMPILING_EMULATOR node --no-warnings ${CMAKE_CURRENT_LIST_DIR}/run-wasi.mjs)
