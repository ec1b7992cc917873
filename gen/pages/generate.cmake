# Embeds each HTML page under src/ as a list of bytes: NAME.html becomes NAME.html.inc, for an array's initializer.
file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.html)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
foreach(page ${pages})
  get_filename_component(name ${page} NAME)
  file(READ ${page} bytes HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes ${bytes})
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${name}.inc CONTENT "${bytes}\n")
endforeach()
