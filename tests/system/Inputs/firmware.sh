#!/bin/bash
# firmware.sh TARGET FOLDER CC...: builds the example firmware from both clangs at three levels, links it with both
# linkers, and runs it.
set -eu
target=$1 folder=$2
shift 2
example=$(dirname "$0")/../../../examples/firmware
mkdir -p "$folder"
cd "$folder"
for clang in clang-22 clang-14; do
    for level in -O0 -O2 -Oz; do
        echo "$clang $level"
        THIMBLE_CLANG=$clang "$@" $level -Wall -Werror -c "$example"/*.c
        for linker in arm-none-eabi-ld ld.lld-22; do
            python3 -m testbed board "$target" --linker $linker board.o main.o scheduler.o | grep "both tasks kept"
        done
    done
done
