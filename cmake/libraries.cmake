# spfast::static and, where the platform has such libraries, spfast::shared, from one set of objects.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     src/base/*.c src/simd/*.c src/spec/*.c src/engine/*.c src/formats/*.c src/api/*.c src/cpython/*.c
     src/train/*.c proto/*.c)
if(SPFAST_CORE)
  include(cmake/core.cmake)
endif()

set(system_libraries "")
if(NOT WIN32)
  set(system_libraries m)
  if(SPFAST_THREADS)
    find_package(Threads REQUIRED)
    list(APPEND system_libraries Threads::Threads)
  endif()
endif()

add_library(spfast_objects OBJECT ${sources})
target_include_directories(spfast_objects PRIVATE src proto)
target_link_libraries(spfast_objects PRIVATE spfast_dependencies ${system_libraries})

# A parent project sees the public header alone.
configure_file(src/spfast.h include/spfast.h COPYONLY)

get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
set(kinds static)
if(has_shared_libraries)
  list(APPEND kinds shared)
endif()

foreach(kind ${kinds})
  string(TOUPPER ${kind} type)
  add_library(spfast_${kind} ${type} $<TARGET_OBJECTS:spfast_objects> ${dependency_objects})
  add_library(spfast::${kind} ALIAS spfast_${kind})
  set_target_properties(spfast_${kind} PROPERTIES OUTPUT_NAME spfast EXPORT_NAME ${kind})
  target_include_directories(spfast_${kind} INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
  # The installed package finds the dependencies again, wherever they are then.
  target_link_libraries(spfast_${kind} PRIVATE "$<BUILD_INTERFACE:${dependency_libraries}>" ${system_libraries})
endforeach()

if(NOT has_shared_libraries)
  return()
endif()
if(MSVC) # whose import library is spfast.lib
  set_target_properties(spfast_static PROPERTIES OUTPUT_NAME spfast_static)
endif()
if(NOT SKBUILD) # a wheel cannot hold the symbolic links
  set_target_properties(spfast_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
endif()

if(WIN32)
  # dllexport would mark the static library's objects too.
  file(READ cmake/symbols.txt symbols)
  file(CONFIGURE OUTPUT spfast.def CONTENT "EXPORTS\n${symbols}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cmake/symbols.txt)
  target_sources(spfast_shared PRIVATE ${PROJECT_BINARY_DIR}/spfast.def)
  set_target_properties(spfast_shared PROPERTIES PREFIX "")
elseif(APPLE)
  target_link_options(spfast_shared PRIVATE LINKER:-dead_strip)
else()
  target_link_options(spfast_shared PRIVATE LINKER:--gc-sections LINKER:-Bsymbolic-functions)
endif()
