# A Cortex-M4 firmware for QEMU's mps2-an386 board. Only the toolchain file makes it use Thimble:
#   cmake -B build -DCMAKE_BUILD_TYPE=MinSizeRel -DCMAKE_TOOLCHAIN_FILE=../../cmake/thimble-toolchain.cmake
cmake_minimum_required(VERSION 3.20)
project(Firmware C)

set(processor -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16)
add_compile_options(${processor} -flto -Wall -ffunction-sections -fdata-sections)

add_library(scheduler STATIC scheduler.c)
add_executable(firmware.elf main.c board.c)
target_link_libraries(firmware.elf scheduler)
target_link_options(firmware.elf PRIVATE ${processor} -flto --specs=nano.specs -nostartfiles -Wl,--gc-sections
                    -Wl,--defsym=flash_origin=0,--defsym=ram_origin=0x20000000 -T${PROJECT_SOURCE_DIR}/firmware.ld)
