cmake_minimum_required(VERSION 3.20)
project(Thimble VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_program(CMAKE_C_COMPILER_LAUNCHER ccache)
add_compile_options(-O2 -g1 -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror)
add_compile_definitions(_GNU_SOURCE)
include_directories(src include ${CMAKE_BINARY_DIR}/generated)
find_package(Threads REQUIRED)

file(GLOB base_sources CONFIGURE_DEPENDS src/base/*.c)
add_library(thimble_base OBJECT ${base_sources})

# Each generator adds its outputs to generated_sources.
file(GLOB generators CONFIGURE_DEPENDS gen/*/generate.cmake)
foreach(generator ${generators})
  include(${generator})
endforeach()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/(base|cli)/")
add_library(thimble_library STATIC ${library_sources} ${generated_sources} $<TARGET_OBJECTS:thimble_base>)
target_link_libraries(thimble_library PUBLIC Threads::Threads m)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
if(cli_sources)
  add_executable(thimble ${cli_sources})
  target_link_libraries(thimble PRIVATE thimble_library)
endif()
