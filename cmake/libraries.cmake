# spfast::shared and spfast::static, from one set of objects.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     src/base/*.c src/simd/*.c src/spec/*.c src/engine/*.c src/formats/*.c src/api/*.c proto/*.c)
add_library(spfast_objects OBJECT ${sources})
target_include_directories(spfast_objects PRIVATE src proto)
target_link_libraries(spfast_objects PRIVATE spfast_dependencies Threads::Threads)

# A parent project sees the public header alone.
configure_file(src/spfast.h include/spfast.h COPYONLY)

foreach(kind shared static)
  string(TOUPPER ${kind} type)
  add_library(spfast_${kind} ${type} $<TARGET_OBJECTS:spfast_objects> ${dependency_objects})
  add_library(spfast::${kind} ALIAS spfast_${kind})
  set_target_properties(spfast_${kind} PROPERTIES OUTPUT_NAME spfast EXPORT_NAME ${kind})
  target_include_directories(spfast_${kind} INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
  target_link_libraries(spfast_${kind} PRIVATE ${dependency_libraries} Threads::Threads m)
endforeach()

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
