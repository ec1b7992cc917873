// Code generation adds uses of the runtime's symbols, so even the local ones keep their parameters and their stores.
// RUN: %frontend-m4 -O2 -ffreestanding %s -o %t.bc
// RUN: thimble -O2 --verify -c %t.bc -o %t.o && %run-m4 %t.o
// RUN: thimble -Oz --verify -c %t.bc -o %t.o && %run-m4 %t.o
// RUN: thimble -O2 --emit-llvm %t.bc -o - | FileCheck %s
// RUN: thimble -O2 --whole-program --emit-llvm %t.bc -o - | FileCheck %s --check-prefix=WHOLE

// WHOLE: define {{.*}} @floorf128(
void floorf128(void) {}

// CHECK: store i32 {{.*}} @__stack_chk_guard
static unsigned __stack_chk_guard;

void set_guard(unsigned secret) {
    __stack_chk_guard = secret;
}

__attribute__((noinline)) static void *memset(void *start, int byte, unsigned size) {
    for (volatile char *place = start; size--;) *place++ = byte;
    return start;
}

__attribute__((noinline)) static double floor(double number) {
    int whole = number;
    return whole > number ? whole - 1 : whole;
}

struct Large {
    int words[100];
} large;
volatile double fraction = 7.5;

__attribute__((noinline)) void clear(struct Large *cleared) {
    *cleared = (struct Large){0};
}

int main(void) {
    memset(&large, 1, 4);
    clear(&large);
    return large.words[0] || floor(2.5) != 2 || __builtin_floor(fraction) != 7;
}
