# Defines the target spfast_dependencies, for the headers and flags of protobuf-c, cJSON and utf8proc, and:
#   dependency_objects     those compiled from source, which go inside both libraries
#   dependency_libraries   the paths of the system's, with dependency_names for the linker and
#                          dependency_modules for pkg-config
#   dependency_licenses    the licence of each that is compiled in
include(FetchContent)
find_package(PkgConfig QUIET)

if(NOT SPFAST_DEPENDENCIES MATCHES "^(auto|system|source)$")
  message(FATAL_ERROR "SPFAST_DEPENDENCIES is '${SPFAST_DEPENDENCIES}'; use auto, system or source.")
endif()

add_library(spfast_dependencies INTERFACE)
set(dependency_objects "")
set(dependency_libraries "")
set(dependency_names "")
set(dependency_modules "")
set(dependency_licenses "")
set(renames "")

function(spfast_fail_for_want_of name cause)
  message(FATAL_ERROR "spfast needs protobuf-c, cJSON and utf8proc. For ${name}: ${cause}.\n"
    "Install them and build again:\n"
    "  Debian, Ubuntu: apt-get install pkg-config libprotobuf-c-dev libcjson-dev libutf8proc-dev\n"
    "  Fedora:         dnf install pkgconf protobuf-c-devel cjson-devel utf8proc-devel\n"
    "  macOS:          brew install pkgconf protobuf-c cjson utf8proc\n"
    "Or give their unpacked sources as -DFETCHCONTENT_SOURCE_DIR_SPFAST_PROTOBUF_C=DIR, ..._SPFAST_CJSON=DIR "
    "and ..._SPFAST_UTF8PROC=DIR.")
endfunction()

function(spfast_fetch name repository commit folder)
  string(TOUPPER spfast_${name} upper)
  if(NOT FETCHCONTENT_SOURCE_DIR_${upper} AND NOT EXISTS ${FETCHCONTENT_BASE_DIR}/spfast_${name}-src)
    # FetchContent's own failure is a page of build log that names no cure.
    execute_process(COMMAND git ls-remote ${repository} HEAD TIMEOUT 30 RESULT_VARIABLE failed
                    OUTPUT_QUIET ERROR_QUIET)
    if(failed)
      spfast_fail_for_want_of(${name} "no copy of the system's is in use, and git cannot fetch ${repository}")
    endif()
  endif()
  # Each is one C file, so a SOURCE_SUBDIR that does not exist keeps its own build out of ours.
  FetchContent_Declare(spfast_${name} GIT_REPOSITORY ${repository} GIT_TAG ${commit} SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(spfast_${name})
  FetchContent_GetProperties(spfast_${name} SOURCE_DIR fetched)
  set(${folder} ${fetched} PARENT_SCOPE)
endfunction()

# Puts spf_ before the names of a library that is compiled in, so that a host keeps its own copy of it.
function(spfast_rename_symbols source prefix)
  string(REGEX REPLACE "c$" "h" header ${source})
  file(READ ${source} code)
  file(READ ${header} declarations)
  string(REGEX MATCHALL "${prefix}[A-Za-z0-9_]+" names "${code}")
  list(REMOVE_DUPLICATES names)
  foreach(name ${names})
    if(NOT declarations MATCHES "#define ${name}[ (]")
      string(APPEND renames "#define ${name} spf_${name}\n")
    endif()
  endforeach()
  set(renames "${renames}" PARENT_SCOPE)
endfunction()

function(spfast_dependency name)
  cmake_parse_arguments(PARSE_ARGV 1 the "" "MODULE;REPOSITORY;COMMIT;SOURCE;PREFIX;LICENSE_FILE" "DEFINITIONS")
  # In a cross build, pkg-config would answer for the host.
  if(PKG_CONFIG_FOUND AND (SPFAST_DEPENDENCIES STREQUAL "system" OR
                           (SPFAST_DEPENDENCIES STREQUAL "auto" AND NOT CMAKE_CROSSCOMPILING)))
    pkg_check_modules(spfast_${name} ${the_MODULE})
    if(spfast_${name}_FOUND)
      target_include_directories(spfast_dependencies SYSTEM INTERFACE ${spfast_${name}_INCLUDE_DIRS})
      set(dependency_libraries ${dependency_libraries} ${spfast_${name}_LINK_LIBRARIES} PARENT_SCOPE)
      set(dependency_names ${dependency_names} ${spfast_${name}_LIBRARIES} PARENT_SCOPE)
      set(dependency_modules ${dependency_modules} ${the_MODULE} PARENT_SCOPE)
      return()
    endif()
  endif()
  if(SPFAST_DEPENDENCIES STREQUAL "system")
    spfast_fail_for_want_of(${name} "pkg-config does not find ${the_MODULE}")
  endif()
  spfast_fetch(${name} ${the_REPOSITORY} ${the_COMMIT} folder)
  target_include_directories(spfast_dependencies SYSTEM INTERFACE ${folder})
  target_compile_definitions(spfast_dependencies INTERFACE ${the_DEFINITIONS})
  add_library(spfast_${name} OBJECT ${folder}/${the_SOURCE})
  target_link_libraries(spfast_${name} PRIVATE spfast_dependencies)
  target_compile_options(spfast_${name} PRIVATE ${no_warnings})
  spfast_rename_symbols(${folder}/${the_SOURCE} ${the_PREFIX})
  set(renames "${renames}" PARENT_SCOPE)
  configure_file(${folder}/${the_LICENSE_FILE} licenses/${name}.txt COPYONLY)
  set(dependency_objects ${dependency_objects} $<TARGET_OBJECTS:spfast_${name}> PARENT_SCOPE)
  set(dependency_licenses ${dependency_licenses} ${PROJECT_BINARY_DIR}/licenses/${name}.txt PARENT_SCOPE)
endfunction()

spfast_dependency(protobuf_c MODULE libprotobuf-c SOURCE protobuf-c/protobuf-c.c LICENSE_FILE LICENSE
  PREFIX protobuf_c_
  REPOSITORY https://github.com/protobuf-c/protobuf-c.git
  COMMIT 4719fdd7760624388c2c5b9d6759eb6a47490626) # v1.5.2
if(NOT SPFAST_CORE)
  spfast_dependency(cjson MODULE libcjson SOURCE cJSON.c LICENSE_FILE LICENSE
    PREFIX cJSON_ DEFINITIONS CJSON_HIDE_SYMBOLS
    REPOSITORY https://github.com/DaveGamble/cJSON.git
    COMMIT c859b25da02955fef659d658b8f324b5cde87be3) # v1.7.19
  spfast_dependency(utf8proc MODULE libutf8proc SOURCE utf8proc.c LICENSE_FILE LICENSE.md
    PREFIX utf8proc_ DEFINITIONS UTF8PROC_STATIC
    REPOSITORY https://github.com/JuliaStrings/utf8proc.git
    COMMIT e5e799221b45bbb90f5fdc5c69b6b8dfbf017e78) # v2.11.3
endif()

if(renames)
  file(CONFIGURE OUTPUT renames.h CONTENT "${renames}")
  target_compile_options(spfast_dependencies INTERFACE ${force_include}${PROJECT_BINARY_DIR}/renames.h)
endif()
