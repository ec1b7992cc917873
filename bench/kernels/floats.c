// Built with -ffast-math, without which no compiler may use NEON for scalar floats.
#include "kernels.h"

#include <math.h>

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

ROUTINE(clip_floats, float, float) {
    EACH(i) out[i] = a[i] < 3 ? 3 : a[i] > 12 ? 12 : a[i];
}

ROUTINE(float_peak, float, float) {
    float peak = 0;
    EACH(i) peak = fmaxf(peak, fabsf(a[i] - b[i]));
    *out = peak;
}

ROUTINE(samples_to_float, float, i16) {
    EACH(i) out[i] = a[i] / 32768.0f;
}

ROUTINE(evaluate_polynomial, float, float) {
    EACH(i) out[i] = ((b[0] * a[i] + b[1]) * a[i] + b[2]) * a[i] + b[3];
}

ROUTINE(cross_product, float, float) {
    for (; n; n--, a += 3, b += 3, out += 3) {
        float x = a[1] * b[2] - a[2] * b[1], y = a[2] * b[0] - a[0] * b[2], z = a[0] * b[1] - a[1] * b[0];
        out[0] = x, out[1] = y, out[2] = z;
    }
}

KERNEL(float_4_by_4, float, float) {
    EACH(i) {
        for (int row = 0; row < 4; row++) {
            for (int column = 0; column < 4; column++) {
                float sum = 0;
                for (int k = 0; k < 4; k++) sum += a[16 * i + 4 * row + k] * b[16 * i + 4 * k + column];
                out[16 * i + 4 * row + column] = sum;
            }
        }
    }
}

ROUTINE(widen_to_double, double, float) {
    EACH(i) out[i] += (double)a[i] * b[i];
}

Kernel *const float_kernels[] = {ENTRY(scale_and_add),
                                 ENTRY(float_dot_product),
                                 ENTRY(float_to_samples),
                                 ENTRY(complex_product),
                                 ENTRY(transform_points),
                                 ENTRY(clip_floats),
                                 ENTRY(float_peak),
                                 ENTRY(samples_to_float),
                                 ENTRY(evaluate_polynomial),
                                 ENTRY(cross_product),
                                 ENTRY(float_4_by_4),
                                 ENTRY(widen_to_double),
                                 0};
