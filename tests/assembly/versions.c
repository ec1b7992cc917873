// `.symver` in module assembly names functions that the compiler defines or only calls, as it does with clang.
// RUN: %cc-a9t -O2 -c %s -o %t.o && llvm-nm %t.o | FileCheck %s --match-full-lines
// RUN: %clang-a9t -O2 -c %s -o %t.o && llvm-nm %t.o | FileCheck %s --match-full-lines

// CHECK:      {{.*}} T get@@V2
// CHECK-NEXT: {{.*}} T get@V1
// CHECK-NEXT: {{.*}} T new_get
// CHECK-NEXT: {{.*}} U outside@OLD_1.0
// CHECK-NEXT: {{.*}} T put@@V1
// CHECK-NOT:  {{.}}
__asm__(".symver old_get, get@V1, remove\n"
        ".symver new_get, get@@V2 @ the default\n"
        ".symver own_put, put@@@V1\n"
        ".symver outside, outside@OLD_1.0");

int outside(void);

int old_get(void) {
    return 1;
}
int new_get(void) {
    return 2;
}
int own_put(void) {
    return outside() + 1;
}
