// A library's routine for floats may be written with that for doubles, and must not end up calling itself.
// RUN: %frontend-m0 -O2 -fno-math-errno %s -o %t.bc && thimble --verify -S %t.bc -o - | FileCheck %s

#include <math.h>

// CHECK-LABEL: floorf:
// CHECK: bl floor{{$}}
float floorf(float x) {
    return floor(x);
}

// CHECK-LABEL: sqrtf:
// CHECK: bl sqrt{{$}}
float sqrtf(float x) {
    return sqrt(x);
}

// CHECK-LABEL: fmaxf:
// CHECK: bl fmax{{$}}
float fmaxf(float x, float y) {
    return fmax(x, y);
}

// CHECK-LABEL: own_ceiling:
// CHECK: bl ceil{{$}}
float own_ceiling(float x) {
    return ceil(x);
}
float ceilf(float) __attribute__((weak, alias("own_ceiling")));

// CHECK-LABEL: elsewhere:
// CHECK: truncf{{$}}
float elsewhere(float x) {
    return trunc(x);
}
