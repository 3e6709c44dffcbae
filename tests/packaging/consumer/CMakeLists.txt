# An outside project: spfast comes from the folder SPFAST_CHECKOUT if that is set, else from find_package.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C CXX)

if(SPFAST_CHECKOUT)
  add_subdirectory(${SPFAST_CHECKOUT} spfast)
else()
  find_package(spfast 0.1 REQUIRED)
endif()

configure_file(main.c main.cpp COPYONLY)
foreach(kind shared static)
  add_executable(c_${kind} main.c)
  add_executable(cpp_${kind} ${PROJECT_BINARY_DIR}/main.cpp)
  target_link_libraries(c_${kind} PRIVATE spfast::${kind})
  target_link_libraries(cpp_${kind} PRIVATE spfast::${kind})
endforeach()
