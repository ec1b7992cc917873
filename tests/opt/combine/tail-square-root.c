// A square root that must be a tail call gets no inline path.
// RUN: %frontend-a9 -O2 %s -o %t.bc && thimble --verify -S %t.bc -o - | FileCheck %s

double sqrt(double);

// CHECK-NOT: vsqrt
// CHECK: b sqrt
double root(double square) {
    __attribute__((musttail)) return sqrt(square);
}
