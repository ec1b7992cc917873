// Unrolling, unswitching, peeling and strength reduction, with the results checked for every short length.
// RUN: %frontend-m4 -O2 %s -o %t.bc
// RUN: thimble --verify --emit-llvm %t.bc -o - | FileCheck %s
// RUN: thimble --verify %t.bc -o %t.o && %run-m4 %t.o

#define KEPT __attribute__((noinline))

// CHECK-LABEL: define {{.*}} @three(
// CHECK-COUNT-3: load
// CHECK-NOT: phi
// CHECK: ret
KEPT int three(const int *items) {
    int sum = 0;
    for (int index = 0; index < 3; index++) sum += items[index];
    return sum;
}

// CHECK-LABEL: define {{.*}} @total(
// CHECK: phi ptr
// CHECK-COUNT-5: load
KEPT int total(const int *items, int count) {
    int sum = 0;
    for (int index = 0; index < count; index++) sum += items[index];
    return sum;
}

// CHECK-LABEL: define {{.*}} @rolled(
// CHECK: load
// CHECK-NOT: load
// CHECK: ret
KEPT int rolled(const int *items, int count) {
    int sum = 0;
#pragma nounroll
    for (int index = 0; index < count; index++) sum += items[index];
    return sum;
}

// CHECK-LABEL: define {{.*}} @column(
// CHECK-NOT: mul
// CHECK: ret
KEPT int column(const char *items, int count, int stride) {
    int sum = 0;
#pragma nounroll
    for (int index = 0; index < count; index++) sum += items[index * stride];
    return sum;
}

volatile int left, right;

// Each side gets a loop of its own, with one test.
// CHECK-LABEL: define {{.*}} @either(
// CHECK: store volatile i32 {{.*}} @{{left|right}}
// CHECK-NOT: store
// CHECK: br i1
KEPT void either(int side, int count) {
#pragma nounroll
    for (int index = 0; index < count; index++) {
        if (side)
            left = index;
        else
            right = index + left;
    }
}

// CHECK-LABEL: define {{.*}} @joined(
// CHECK-NOT: select
// CHECK: ret
KEPT int joined(const int *items, int count) {
    int sum = 0;
    for (int index = 0; index < count; index++) sum = (index == 0 ? 7 : sum * 3) + items[index];
    return sum;
}

// CHECK-LABEL: define {{.*}} @rows(
// CHECK: mul
// CHECK-NOT: mul
// CHECK: ret
KEPT void rows(int row, int stride) {
    left = row * stride;
    left = (row + 1) * stride;
    left = (row + 3) * stride;
}

// CHECK-LABEL: define {{.*}} @main(
int main(void) {
    static const int items[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13};
    for (volatile int count = 0; count <= 13; count++)
        if (total(items, count) != count * (count + 1) / 2 || rolled(items, count) != total(items, count)) return 1;
    either(1, 5);
    either(0, 3);
    if (right != 6) return 2;
    rows(2, 7);
    return left != 35 || three(items) != 6 || column("\1\2\3\4\5", 3, 2) != 9 || joined(items, 3) != 81;
}
