cmake_minimum_required(VERSION 3.20)
project(Thimble VERSION 0.1.0 DESCRIPTION "Optimizing compiler from LLVM IR to 32-bit ARM" LANGUAGES C)

set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(Threads REQUIRED)

# Release is the build that is shipped and measured, Sanitize runs under ASan and UBSan, Fuzz adds libFuzzer's
# coverage to that, Coverage counts the lines that run, Debug is not optimized, and any other build type
# trades a little speed for quick rebuilds.
set(CMAKE_C_FLAGS_RELEASE "")
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  add_compile_options(-O2 -g1 -fno-asynchronous-unwind-tables)
  add_link_options(-fno-asynchronous-unwind-tables)
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
    add_compile_options(-fno-align-functions -fno-align-jumps)
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
      add_compile_options(-mpopcnt -mstringop-strategy=libcall) # `rep stos` is slow to start on small structs
    endif()
    if(CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 11 AND NOT CMAKE_CROSSCOMPILING
       AND CMAKE_PROJECT_NAME STREQUAL PROJECT_NAME)
      set(is_profiled ON)
    endif()
  endif()
elseif(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
  add_compile_options(-O0 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
elseif(CMAKE_BUILD_TYPE STREQUAL "Coverage")
  add_compile_options(-O0 --coverage -fprofile-update=atomic)
  add_link_options(--coverage)
elseif(CMAKE_BUILD_TYPE STREQUAL "Fuzz")
  add_compile_options(-O1 -g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
  add_compile_definitions(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
  add_link_options(-fsanitize=address,undefined)
elseif(NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
  add_compile_options(-O2 -g1)
endif()
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<STREQUAL:${CMAKE_PROJECT_NAME},${PROJECT_NAME}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)
include_directories(src include ${PROJECT_BINARY_DIR}/generated)

# The generators' own copy of src/base.
file(GLOB base_sources CONFIGURE_DEPENDS src/base/*.c)
add_library(thimble_base OBJECT ${base_sources})

# Each generator adds its outputs to generated_sources.
file(GLOB generators CONFIGURE_DEPENDS gen/*/generate.cmake)
foreach(generator ${generators})
  include(${generator})
endforeach()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.c)
list(REMOVE_ITEM library_sources ${cli_sources})
list(APPEND library_sources ${generated_sources})
add_library(thimble_library STATIC ${library_sources})
target_link_libraries(thimble_library PUBLIC Threads::Threads m)
set_property(SOURCE src/driver/library.c PROPERTY COMPILE_DEFINITIONS THIMBLE_VERSION="${PROJECT_VERSION}")

if(CMAKE_BUILD_TYPE MATCHES "Sanitize|Fuzz")
  # Instrumenting these generated decision trees would take longer than building all the rest.
  set_source_files_properties(src/opt/combine/matcher.c ${PROJECT_BINARY_DIR}/generated/arm_encoder.c
                              PROPERTIES COMPILE_OPTIONS "-g0;-fno-sanitize=all")
elseif(is_profiled)
  set_source_files_properties(${cli_sources} PROPERTIES COMPILE_OPTIONS -Os)
  include(training/profile.cmake)
endif()

add_library(thimble_cli OBJECT ${cli_sources})
add_dependencies(thimble_cli thimble_library)
add_executable(thimble $<TARGET_OBJECTS:thimble_cli>)
target_link_libraries(thimble PRIVATE thimble_library)
if(CMAKE_INTERPROCEDURAL_OPTIMIZATION)
  # At a fixed address, tables are indexed directly and need no relocation.
  target_link_options(thimble PRIVATE -fno-pie -no-pie ${profile_link_options})
  # Unlike the linker, objcopy writes the code in one piece. Linux then caches it in large pages, which map faster.
  add_custom_command(TARGET thimble POST_BUILD
    COMMAND ${CMAKE_OBJCOPY} --compress-debug-sections $<TARGET_FILE:thimble> thimble.copy
    COMMAND ${CMAKE_COMMAND} -E rename thimble.copy $<TARGET_FILE:thimble>)
endif()

set(subcommands cc c++ opt llc as dis report)
include(packaging/install.cmake)

foreach(subcommand ${subcommands})
  file(CREATE_LINK thimble ${PROJECT_BINARY_DIR}/thimble-${subcommand} SYMBOLIC)
endforeach()

# Each file of tests/unit is a cmocka program. They are built on request, so that Thimble builds without cmocka.
add_custom_target(units)
file(GLOB unit_sources CONFIGURE_DEPENDS tests/unit/*.c)
foreach(source ${unit_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(unit_${name} EXCLUDE_FROM_ALL ${source})
  set_target_properties(unit_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY unit)
  target_link_libraries(unit_${name} PRIVATE thimble_library cmocka)
  add_dependencies(units unit_${name})
endforeach()
if(TARGET unit_out_of_memory)
  target_link_options(unit_out_of_memory PRIVATE LINKER:--wrap=malloc,--wrap=free,--wrap=mmap,--wrap=munmap)
endif()

# Each C file of testbed/fuzz is a libFuzzer target.
if(CMAKE_BUILD_TYPE STREQUAL "Fuzz")
  file(GLOB fuzz_sources CONFIGURE_DEPENDS testbed/fuzz/*.c)
  foreach(source ${fuzz_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(fuzz_${name} ${source})
    target_link_libraries(fuzz_${name} PRIVATE thimble_library -fsanitize=fuzzer)
    target_link_options(fuzz_${name} PRIVATE LINKER:--wrap=access)
  endforeach()
endif()
