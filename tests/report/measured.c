// The reported depth is never below the one measured by painting the stack, and is not far above it, for Thimble's
// code and for GCC's, runtime helpers included.
// RUN: for level in -O0 -O2 -Os; do for cc in "%cc-m0" "%gcc-m0"; do \
// RUN:     $cc $level -c %s -o %t.o && %S/Inputs/compare.sh m0 %t.o || exit 1; done; done
// RUN: for level in -O0 -O2 -Oz; do \
// RUN:     %cc-m4 $level -c %s -o %t.o && %S/Inputs/compare.sh m4 %t.o || exit 1; done

static volatile long long wide = 123456789012345;
static volatile double real = 1.25;

__attribute__((noinline)) static int deepest(int choice) {
    volatile char large[2000];
    large[0] = (char)choice;
    switch (choice) {
    case 0: return (int)(wide / (choice + 1000));
    case 1: return (int)(real / 3);
    case 2: return (int)(real * real);
    case 3: return (int)(wide % 77);
    case 4: return (int)(real - wide);
    default: return large[0];
    }
}

__attribute__((noinline)) static int aligned(int choice) {
    _Alignas(32) volatile int words[8] = {choice};
    return deepest(words[0]) + 1;
}

int work(void) {
    int sum = 0;
    for (volatile int choice = 0; choice < 6; choice++) sum += aligned(choice);
    return sum;
}
