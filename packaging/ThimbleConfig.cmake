# find_package(Thimble) gives the targets Thimble::library and Thimble::thimble.
if(NOT TARGET Thimble::library)
  get_filename_component(Thimble_PREFIX ${CMAKE_CURRENT_LIST_DIR}/../../.. ABSOLUTE)
  add_library(Thimble::library STATIC IMPORTED)
  set_target_properties(Thimble::library PROPERTIES IMPORTED_LOCATION ${Thimble_PREFIX}/lib/libthimble.a
                        INTERFACE_INCLUDE_DIRECTORIES ${Thimble_PREFIX}/include INTERFACE_LINK_LIBRARIES "pthread;m")
  add_executable(Thimble::thimble IMPORTED)
  set_target_properties(Thimble::thimble PROPERTIES IMPORTED_LOCATION ${Thimble_PREFIX}/bin/thimble)
endif()
