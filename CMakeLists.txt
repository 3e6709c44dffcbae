cmake_minimum_required(VERSION 3.18)
project(spfast VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(DEPS REQUIRED IMPORTED_TARGET libprotobuf-c libcjson libutf8proc)

file(GLOB library_sources CONFIGURE_DEPENDS src/base/*.c src/simd/*.c src/spec/*.c src/engine/*.c
     src/formats/*.c src/formats/*/*.c src/api/*.c proto/*.c)
add_library(spfast_objects OBJECT ${library_sources})
set_target_properties(spfast_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(spfast_objects PUBLIC src PRIVATE proto)
# Unigram scores must round as SentencePiece's do, so no fused multiply-add.
target_compile_options(spfast_objects PRIVATE -Wall -Wextra -Wshadow -ffp-contract=off)
target_link_libraries(spfast_objects PUBLIC PkgConfig::DEPS Threads::Threads m)

add_library(spfast_shared SHARED)
add_library(spfast_static STATIC)
foreach(library spfast_shared spfast_static)
  target_link_libraries(${library} PUBLIC spfast_objects)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME spfast)
endforeach()

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
if(cli_sources)
  add_executable(spfast_cli ${cli_sources})
  set_target_properties(spfast_cli PROPERTIES OUTPUT_NAME spfast)
  target_link_libraries(spfast_cli PRIVATE spfast_static)
endif()

enable_testing()
file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/*_test.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE spfast_static)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
