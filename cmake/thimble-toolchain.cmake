# Makes a CMake project build with Thimble: cmake -DCMAKE_TOOLCHAIN_FILE=<this file> [-DTHIMBLE_TARGET=<triple>]
# The project gives the processor's flags, as it would for GCC.
set(THIMBLE_TARGET arm-none-eabi CACHE STRING "The triple to compile for")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES THIMBLE_TARGET THIMBLE_CC)

set(CMAKE_SYSTEM_PROCESSOR arm)
if(THIMBLE_TARGET MATCHES linux)
  set(CMAKE_SYSTEM_NAME Linux)
  set(thimble_binutils arm-linux-gnueabihf)
else()
  set(CMAKE_SYSTEM_NAME Generic)
  set(thimble_binutils arm-none-eabi)
  # CMake's probes have neither the project's linker script nor its processor flags.
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(CMAKE_C_COMPILER_WORKS ON)
  set(CMAKE_CXX_COMPILER_WORKS ON)
endif()

# Beside this file once installed, in the checkout's build folder, or else on PATH.
find_program(THIMBLE_CC thimble-cc HINTS ${CMAKE_CURRENT_LIST_DIR}/../../bin
             ${CMAKE_CURRENT_LIST_DIR}/../build REQUIRED)
cmake_path(REPLACE_FILENAME THIMBLE_CC thimble-c++ OUTPUT_VARIABLE CMAKE_CXX_COMPILER)
set(CMAKE_C_COMPILER ${THIMBLE_CC})
set(CMAKE_ASM_COMPILER ${THIMBLE_CC})
foreach(language C CXX ASM)
  set(CMAKE_${language}_COMPILER_TARGET ${THIMBLE_TARGET})
endforeach()

foreach(tool ar ranlib nm objcopy objdump strip)
  string(TOUPPER ${tool} name)
  find_program(CMAKE_${name} ${thimble_binutils}-${tool})
endforeach()
