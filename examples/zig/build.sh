#!/bin/sh
# Compiles main.zig for a Cortex-M4, into the current folder. Options go to Thimble.
set -eu

zig build-obj "$(dirname "$0")/main.zig" -target thumb-freestanding-eabihf -mcpu cortex_m4+vfp4d16sp -O ReleaseSafe \
    -fno-unwind-tables -fno-emit-bin -femit-llvm-ir=optimized.ll --verbose-llvm-ir=main.ll
thimble -O2 "$@" -c main.ll
