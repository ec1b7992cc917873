# Usage: compare.sh SOURCE TEMPORARY TARGET FRONTEND...
# The source is built twice, as functions `tested_*` by Thimble at three levels and as `reference_*` and `main` by llc.
set -e
source=$1 temporary=$2 target=$3
shift 3
"$@" -O0 -DREFERENCE "$source" -o "$temporary.reference.bc"
llc -O0 -filetype=obj "$temporary.reference.bc" -o "$temporary.reference.o"
for level in -O0 -O2 -Oz; do
    "$@" $level "$source" -o "$temporary.bc"
    thimble --verify $level "$temporary.bc" -o "$temporary.o"
    timeout 60 python3 -m testbed run "$target" "$temporary.o" "$temporary.reference.o" ||
        { echo "fails on $target with $level"; exit 1; }
done
