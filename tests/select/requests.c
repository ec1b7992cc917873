// Options and builtins that arrive as attributes and rare intrinsics.
// RUN: %cc-m4 -O2 -mstackrealign -ftrap-function=stop -S %s -o - | FileCheck %s
// RUN: thimble cc --verify --target=armv6-none-eabi -mcpu=arm1136j-s -O2 -DATOMICS -S %s -o - \
// RUN:     | FileCheck %s --check-prefix=V6
// RUN: %cc-m0 -O2 -c %s -o %t.o && %run-m0 %t.o

#ifdef ATOMICS
// V6: ldrex
// V6: bl __atomic_fetch_add_1
int count(int *word, char *byte) {
    int old = __atomic_fetch_add(word, 1, __ATOMIC_RELAXED);
    return old + __atomic_fetch_add(byte, 1, __ATOMIC_RELAXED);
}
#endif

// CHECK-LABEL: realigned:
// CHECK: bic {{.*}}#7
// CHECK: blx
void realigned(void (*callee)(void)) {
    callee();
}

// CHECK-LABEL: trapping:
// CHECK: bl stop
void trapping(void) {
    __builtin_trap();
}

int main(void) {
    volatile int zero = 0;
    return __builtin_arm_cls(zero) != 31 || __builtin_arm_cls(zero - 1) != 31 || __builtin_arm_cls(zero + 5) != 28 ||
           __builtin_arm_cls(zero - 8) != 28 || __builtin_arm_cls64(zero + (1ULL << 62)) != 0;
}
