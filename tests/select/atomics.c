// Each atomic operation at each size gives the right values, and each processor orders it by its own means.
// RUN: bash %S/../frames/Inputs/run-levels.sh %s %t m4 %frontend-m4
// RUN: bash %S/../frames/Inputs/run-levels.sh %s %t a9 %frontend-a9
// RUN: bash %S/../frames/Inputs/run-levels.sh %s %t a9t %frontend-a9t
// RUN: bash %S/../frames/Inputs/run-levels.sh %s %t m23 %frontend-m23
// RUN: bash %S/../frames/Inputs/run-levels.sh %s %t a53 %frontend-a53
// RUN: %frontend-m4 -O2 %s -o - | thimble -S - -o - | FileCheck %s --check-prefixes=CHECK,M4
// RUN: %frontend-a9 -O2 %s -o - | thimble -S - -o - | FileCheck %s --check-prefixes=CHECK,A9
// RUN: %frontend-m33 -O2 %s -o - | thimble -S - -o - | FileCheck %s --check-prefixes=CHECK,M33
// RUN: %frontend-m33 -O2 %s -o - | thimble --verify -mcpu=cortex-m23 -mfloat-abi=soft -S - -o - \
// RUN:     | FileCheck %s --check-prefixes=CHECK,M33

#include <stdint.h>

// CHECK-LABEL: publish:
// M4: dmb sy
// M4-NEXT: str r1, [r0]
// A9: dmb ish
// A9-NEXT: str r1, [r0]
// M33: stl r1, [r0]
// CHECK-NEXT: bx lr
void publish(int *flag, int value) {
    __atomic_store_n(flag, value, __ATOMIC_RELEASE);
}

// CHECK-LABEL: count:
// CHECK-NOT: dmb
// CHECK: ldrex
// CHECK-NOT: {{ldr|str}} {{r[0-9]}}
// CHECK: strex
// CHECK-NOT: dmb
// CHECK: .size
int count(int *counter) {
    return __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}

// CHECK-LABEL: lock:
// M33-NOT: dmb
// M33: ldaex
// M33: strex
// M33-NOT: dmb
// A9: strex
// A9: dmb ish
// CHECK: .size
int lock(int *word) {
    return __atomic_exchange_n(word, 1, __ATOMIC_ACQUIRE);
}

// CHECK-LABEL: swap_if_equal:
// M33: ldaex
// M33: stlex
// M4: dmb sy
// M4: ldrex
// M4: dmb sy
int swap_if_equal(int *word, int *expected) {
    return __atomic_compare_exchange_n(word, expected, 1, 0, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE);
}

#define CHECK_TYPE(Type)                                                                                               \
    __attribute__((noinline)) static int check_##Type(Type *cell, Type big) {                                          \
        enum { ORDER = __ATOMIC_SEQ_CST };                                                                             \
        Type expected = 5;                                                                                             \
        __atomic_store_n(cell, big, ORDER);                                                                            \
        return __atomic_fetch_add(cell, big, ORDER) != big ||                                                          \
               __atomic_fetch_sub(cell, big, ORDER) != (Type)(2 * big) ||                                              \
               __atomic_fetch_nand(cell, 6, ORDER) != big ||                                                           \
               __atomic_fetch_xor(cell, 1, ORDER) != (Type) ~(big & 6) ||                                              \
               __atomic_exchange_n(cell, big, ORDER) != (Type) ~(big & 7) ||                                           \
               __atomic_compare_exchange_n(cell, &expected, 9, 0, ORDER, ORDER) || expected != big ||                  \
               !__atomic_compare_exchange_n(cell, &expected, 9, 0, ORDER, ORDER) ||                                    \
               __atomic_fetch_max(cell, 20, ORDER) != 9 || __atomic_load_n(cell, ORDER) != 20;                         \
    }

CHECK_TYPE(int8_t)
CHECK_TYPE(uint16_t)
CHECK_TYPE(uint32_t)
#if __ARM_ARCH_PROFILE == 'A'
CHECK_TYPE(uint64_t)
#else
#define check_uint64_t(...) 0
#endif

int main(void) {
    return check_int8_t(&(int8_t){0}, -9) || check_uint16_t(&(uint16_t){0}, 0xfff7) ||
           check_uint32_t(&(uint32_t){0}, 0xfffffff7) || check_uint64_t(&(uint64_t){0}, 0x1fffffff7);
}
