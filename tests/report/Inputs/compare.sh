#!/bin/bash
# compare.sh TARGET OBJECT: the bound for `work` must be at least the measured depth, and at most 160 bytes more.
set -eu
measured=$(python3 -m testbed run "$1" "$2" "$(dirname "$0")/../../../testbed/runtime/paint.c" -o "$2.elf")
bound=$(thimble report "$2.elf" --entry=work | awk '$2 == "work" && $3 ~ /^\(/ { print $1 }')
echo "measured $measured, bound $bound"
[ "$bound" -ge "$measured" ] && [ "$bound" -le $((measured + 160)) ]
