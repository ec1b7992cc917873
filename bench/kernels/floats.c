// Built with -ffast-math, without which no compiler may use NEON for scalar floats.
#include "kernels.h"

KERNEL(scale_and_add, float, float) {
    EACH(i) out[i] = 3 * a[i] + b[i];
}

KERNEL(float_dot_product, float, float) {
    float sum = 0;
    EACH(i) sum += a[i] * b[i];
    *out = sum;
}

KERNEL(float_to_samples, i16, float) {
    EACH(i) out[i] = (i16)(i32)(a[i] * 1024);
}

KERNEL(complex_product, float, float) {
    EACH(i) {
        out[2 * i] = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
        out[2 * i + 1] = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
    }
}

KERNEL(transform_points, float, float) {
    EACH(i) {
        for (int row = 0; row < 4; row++)
            out[4 * i + row] =
                b[row] * a[4 * i] + b[4 + row] * a[4 * i + 1] + b[8 + row] * a[4 * i + 2] + b[12 + row] * a[4 * i + 3];
    }
}

Kernel *const float_kernels[] = {ENTRY(scale_and_add),   ENTRY(float_dot_product), ENTRY(float_to_samples),
                                 ENTRY(complex_product), ENTRY(transform_points),  0};
