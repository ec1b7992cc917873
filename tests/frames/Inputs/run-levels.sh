# Usage: run-levels.sh SOURCE TEMPORARY TARGET FRONTEND...
# Compiles a self-checking program at three levels, with and without a frame pointer, and runs it.
set -e
source=$1 temporary=$2 target=$3
shift 3
for options in -O0 -O2 -Oz "-O2 -fno-omit-frame-pointer"; do
    "$@" $options "$source" -o "$temporary.bc"
    thimble --verify ${options%% *} "$temporary.bc" -o "$temporary.o"
    timeout 60 python3 -m testbed run "$target" "$temporary.o" || { echo "fails on $target with $options"; exit 1; }
done
