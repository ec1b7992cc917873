// A large function gets less work at -O2, but its pragmas are obeyed and its idle loops go.
// RUN: %frontend-m4 -O2 %s -o %t.bc
// RUN: thimble --verify --emit-llvm %t.bc -o - | FileCheck %s --check-prefixes=CHECK,LESS
// RUN: thimble -O3 --verify --emit-llvm %t.bc -o - | FileCheck %s --check-prefixes=CHECK,FULL

void step(int);
extern volatile int port;

#define EIGHT(statement) statement statement statement statement statement statement statement statement
#define BALLAST EIGHT(EIGHT(EIGHT(port = 1;)))

// CHECK-LABEL: define {{.*}} @requested(
// CHECK-NOT: phi
// CHECK: call void @step(i32 {{.*}}0)
// CHECK-NEXT: call void @step(i32 {{.*}}1)
// CHECK-NEXT: call void @step(i32 {{.*}}2)
void requested(void) {
    BALLAST
#pragma unroll
    for (int index = 0; index < 3; index++) step(index);
}

// CHECK-LABEL: define {{.*}} @idle(
// CHECK-NOT: phi
// CHECK: ret void
void idle(int count) {
    BALLAST
    for (int index = 0; index < count; index++) continue;
}

// CHECK-LABEL: define {{.*}} @total(
// LESS: load
// LESS-NOT: load
// FULL-COUNT-5: load
int total(const int *items, int count) {
    BALLAST
    int sum = 0;
    for (int index = 0; index < count; index++) sum += items[index];
    return sum;
}
