#!/bin/sh
# Compiles main.rs and the crates that it needs for a Cortex-M4, into the current folder. Options go to Thimble.
# RUST_SRC_PATH is the `library` folder of the Rust sources that match rustc.
set -eu

crate() {
    RUSTC_BOOTSTRAP=1 rustc --edition 2024 --target thumbv7em-none-eabihf --crate-type rlib -Copt-level=2 \
        -Ccodegen-units=1 -Cno-prepopulate-passes --cap-lints allow --emit=llvm-bc,metadata -L . --crate-name "$@"
}

crate core "$RUST_SRC_PATH/core/src/lib.rs"
crate compiler_builtins --extern core --cfg 'feature="compiler-builtins"' --cfg 'feature="mem"' \
    "$RUST_SRC_PATH/compiler-builtins/compiler-builtins/src/lib.rs"
crate main -g "$(dirname "$0")/main.rs"

for name in core compiler_builtins main; do
    thimble -O2 -ffunction-sections -fdata-sections "$@" -c $name.bc
done
