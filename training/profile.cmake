# A release build is guided by a profile: Thimble is first built with counters and run on the samples of this folder.
# That makes it faster, and what the samples never reach is compiled for size.
set(counts ${PROJECT_BINARY_DIR}/counts)
set(stamp ${PROJECT_BINARY_DIR}/generated/trained.h)
file(GLOB samples ${CMAKE_CURRENT_LIST_DIR}/*.bc)

add_executable(thimble_counting EXCLUDE_FROM_ALL ${library_sources} ${cli_sources})
target_compile_options(thimble_counting PRIVATE -fprofile-generate -fno-profile-values -g0)
target_link_libraries(thimble_counting PRIVATE Threads::Threads m -fprofile-generate)
set_property(TARGET thimble_counting PROPERTY INTERPROCEDURAL_OPTIMIZATION OFF)

add_custom_command(
  OUTPUT ${stamp}
  COMMAND ${CMAKE_CURRENT_LIST_DIR}/train $<TARGET_FILE:thimble_counting> ${counts} ${samples}
  COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
  DEPENDS thimble_counting ${CMAKE_CURRENT_LIST_DIR}/train ${samples}
  COMMENT "Training on the samples"
  VERBATIM)
add_custom_target(profile DEPENDS ${stamp})

# Every file includes the empty stamp, so that a new profile rebuilds it. A file with no code has no counts. The
# unrolling and tail duplication that -fprofile-use would add only make Thimble larger.
add_dependencies(thimble_library profile)
target_compile_options(thimble_library PRIVATE -fprofile-use -fno-profile-values -fno-vpt -fno-unroll-loops -fno-peel-loops
                       -fno-tracer -fno-unswitch-loops -fno-split-loops -fno-ipa-cp-clone -fno-tree-vectorize -Wno-missing-profile -include ${stamp})

# By default only the blocks that make up 99% of the counts are compiled for speed, and other inputs stray from those.
set(profile_link_options --param=hot-bb-count-ws-permille=999)

# GCC matches counts to functions by this name and by the source's path, which a compiler cache may rewrite.
foreach(source ${library_sources} ${cli_sources})
  string(MD5 name ${source})
  set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS -dumpbase ${counts}/${name})
endforeach()
set_property(TARGET thimble_counting thimble_library PROPERTY C_COMPILER_LAUNCHER "")
