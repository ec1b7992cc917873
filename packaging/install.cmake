# The installed library, `cmake --install`, and the Debian package.
include(CMakePackageConfigHelpers)

# libthimble.a is one object in which only the public names are global, so that none can clash with a program's own.
set(public_library ${PROJECT_BINARY_DIR}/libthimble.a)
add_custom_command(
  OUTPUT ${public_library}
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib "$<$<BOOL:${CMAKE_INTERPROCEDURAL_OPTIMIZATION}>:-flto=auto;-flinker-output=nolto-rel>"
          -Wl,-u,thimble_compile $<TARGET_FILE:thimble_library> -o thimble.o
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=thimble_* thimble.o
  COMMAND ${CMAKE_AR} rcs ${public_library} thimble.o
  DEPENDS thimble_library
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(libthimble DEPENDS ${public_library})

add_library(Thimble::library STATIC IMPORTED GLOBAL)
add_dependencies(Thimble::library libthimble)
set_target_properties(Thimble::library PROPERTIES IMPORTED_LOCATION ${public_library}
                      INTERFACE_INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/include INTERFACE_LINK_LIBRARIES "pthread;m")
add_executable(Thimble::thimble ALIAS thimble)

if(NOT CMAKE_PROJECT_NAME STREQUAL PROJECT_NAME)
  return()
endif()

configure_file(packaging/thimble.pc.in thimble.pc @ONLY)
write_basic_package_version_file(ThimbleConfigVersion.cmake COMPATIBILITY SameMinorVersion)
list(TRANSFORM subcommands PREPEND ${PROJECT_BINARY_DIR}/thimble- OUTPUT_VARIABLE links)

install(TARGETS thimble DESTINATION bin)
install(FILES ${links} DESTINATION bin)
install(FILES include/thimble.h DESTINATION include)
install(FILES ${public_library} DESTINATION lib)
install(FILES ${PROJECT_BINARY_DIR}/thimble.pc DESTINATION lib/pkgconfig)
install(FILES packaging/ThimbleConfig.cmake ${PROJECT_BINARY_DIR}/ThimbleConfigVersion.cmake DESTINATION lib/cmake/Thimble)
install(FILES cmake/thimble-toolchain.cmake DESTINATION share/thimble)
install(FILES packaging/thimble.1 DESTINATION share/man/man1)
install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions RENAME thimble)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/thimble)
install(DIRECTORY docs examples DESTINATION share/doc/thimble USE_SOURCE_PERMISSIONS)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Thimble project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "${PROJECT_DESCRIPTION}")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libc6)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang, gcc-arm-none-eabi, libnewlib-arm-none-eabi")
include(CPack)
