// Audio and control code as libraries write it: fixed point, state in structures, and no promise against overlap.
#include "kernels.h"

#include <stdlib.h>

typedef struct {
    i16 real, imaginary;
} Complex;

static inline i16 saturate(i32 value) {
    return value > INT16_MAX ? INT16_MAX : value < INT16_MIN ? INT16_MIN : (i16)value;
}

ROUTINE(apply_gain, i16, i16) {
    i16 gain = b[0];
    EACH(i) out[i] = saturate(a[i] * gain >> 12);
}

ROUTINE(fade_in, i16, i16) {
    i32 gain = 0, step = b[0] & 31;
    EACH(i) {
        out[i] = a[i] * (gain >> 4) >> 11;
        gain += step;
    }
}

ROUTINE(multiply_q31, i32, i32) {
    EACH(i) out[i] = (i32)((i64)a[i] * b[i] >> 31);
}

ROUTINE(add_q31, i32, i32) {
    EACH(i) {
        i64 sum = (i64)a[i] + b[i];
        out[i] = sum > INT32_MAX ? INT32_MAX : sum < INT32_MIN ? INT32_MIN : (i32)sum;
    }
}

ROUTINE(stereo_to_mono, i16, i16) {
    do *out++ = (a[0] + a[1]) / 2, a += 2;
    while (--n > 0);
}

ROUTINE(split_channels, i16, i16) {
    i16 *left = out, *right = out + n;
    EACH(i) left[i] = a[2 * i], right[i] = a[2 * i + 1];
}

ROUTINE(take_every_eighth, i16, i16) {
    EACH(i) out[i] = (a[8 * i] * 3 + a[8 * i + 1]) >> 2;
}

ROUTINE(unpack_24_bits, i32, u8) {
    EACH(i) out[i] = (i32)((u32)a[3 * i] << 8 | (u32)a[3 * i + 1] << 16 | (u32)a[3 * i + 2] << 24) >> 8;
}

ROUTINE(swap_halves, u16, u16) {
    for (int i = n - 1; i >= 0; i--) out[i] = a[i] << 8 | a[i] >> 8;
}

ROUTINE(complex_q15, Complex, Complex) {
    EACH(i) {
        out[i].real = (a[i].real * (b[i].real >> 1) - a[i].imaginary * (b[i].imaginary >> 1)) >> 15;
        out[i].imaginary = (a[i].real * (b[i].imaginary >> 1) + a[i].imaginary * (b[i].real >> 1)) >> 15;
    }
}

ROUTINE(butterflies, i32, i16) {
    EACH(i) {
        i32 top = out[i] + a[i], bottom = out[n + i] + b[i];
        out[i] = top + bottom;
        out[n + i] = top - bottom;
    }
}

ROUTINE(fir_any_length, i16, i16) {
    int taps = n % 16 + 17;
    EACH(i) {
        u32 sum = 0;
        for (int k = 0; k < taps; k++) sum += b[k] * a[i + taps - 1 - k];
        out[i] = saturate((i32)sum >> 15);
    }
}

ROUTINE(fir_32_taps, i32, i16) {
    EACH(i) {
        u32 sum = 0;
        for (int k = 0; k < 32; k++) sum += a[i + k] * b[k];
        out[i] = sum;
    }
}

ROUTINE(low_pass, i16, i16) {
    i32 state = 0;
    EACH(i) out[i] = state += (a[i] - state) >> 3;
}

ROUTINE(running_sum, u32, u16) {
    u32 sum = 0;
    EACH(i) out[i] = sum += a[i];
}

ROUTINE(deltas, i16, i16) {
    i16 previous = 0;
    EACH(i) {
        i16 sample = a[i];
        out[i] = sample - previous;
        previous = sample;
    }
}

ROUTINE(quantize, i16, i16) {
    EACH(i) {
        int level = (abs(a[i]) + 8) * (b[i] & 0x3fff) >> 16;
        out[i] = a[i] < 0 ? -level : level;
    }
}

ROUTINE(dead_zone, i32, i32) {
    i32 limit = b[0] & 0xfffffff;
    EACH(i) {
        if (a[i] > limit)
            out[i] = a[i] - limit;
        else if (a[i] < -limit)
            out[i] = a[i] + limit;
        else
            out[i] = 0;
    }
}

ROUTINE(limit_in_place, i16, i16) {
    i16 limit = a[0] | INT16_MIN;
    EACH(i)
        if (out[i] > limit) out[i] = limit;
}

ROUTINE(divide_by_ten, i32, i32) {
    EACH(i) out[i] = a[i] / 10;
}

ROUTINE(peak, int, i16) {
    int peak = 0;
    EACH(i)
        if (abs(a[i]) > peak) peak = abs(a[i]);
    *out = peak;
}

ROUTINE(place_of_maximum, int, i32) {
    int best = 0;
    EACH(i)
        if (a[i] > a[best]) best = i;
    *out = best;
}

ROUTINE(last_negative, int, i32) {
    int last = -1;
    EACH(i)
        if (a[i] < 0) last = i;
    *out = last;
}

ROUTINE(zero_crossings, int, i16) {
    int count = 0;
    for (int i = 1; i < n; i++) count += (a[i - 1] < 0) != (a[i] < 0);
    *out = count;
}

ROUTINE(sum_of_positives, i64, i32) {
    i64 sum = 0;
    EACH(i)
        if (a[i] > 0) sum += a[i];
    *out = sum;
}

ROUTINE(sum_in_memory, u32, u32) {
    EACH(i) *out += a[i] >> 4;
}

ROUTINE(unrolled_by_hand, i32, i16) {
    u32 sum = 0;
    int i = 0;
    for (; i + 4 <= n; i += 4)
        sum += (u32)(a[i] * b[i]) + a[i + 1] * b[i + 1] + a[i + 2] * b[i + 2] + a[i + 3] * b[i + 3];
    for (; i < n; i++) sum += a[i] * b[i];
    *out = sum;
}

ROUTINE(internet_checksum, u16, u16) {
    u32 sum = 0;
    for (; n > 1; n -= 2) sum += *a++;
    while (sum >> 16) sum = (sum & 0xffff) + (sum >> 16);
    *out = ~sum;
}

ROUTINE(matrix_times_vector, u32, i8) {
    for (int row = 0; row < 12; row++) {
        u32 sum = 0;
        EACH(i) sum += (a[row * n + i] + 3) * b[i];
        out[row] = sum;
    }
}

KERNEL(multiply_4_by_4, u32, u32) {
    for (int item = 0; item < n; item++, a += 16, b += 16, out += 16) {
        for (int row = 0; row < 4; row++) {
            for (int column = 0; column < 4; column++) {
                u32 sum = 0;
                for (int k = 0; k < 4; k++) sum += a[4 * row + k] * b[4 * k + column];
                out[4 * row + column] = sum;
            }
        }
    }
}

KERNEL(hadamard_4_by_4, i16, i16) {
    for (int item = 0; item < n; item++, a += 16, out += 16) {
        int rows[16];
        for (int k = 0; k < 4; k++) {
            int s = a[k] + a[12 + k], t = a[4 + k] + a[8 + k], u = a[k] - a[12 + k], v = a[4 + k] - a[8 + k];
            rows[k] = s + t, rows[4 + k] = 2 * u + v, rows[8 + k] = s - t, rows[12 + k] = u - 2 * v;
        }
        for (int k = 0; k < 16; k += 4) {
            int s = rows[k] + rows[k + 3], t = rows[k + 1] + rows[k + 2];
            int u = rows[k] - rows[k + 3], v = rows[k + 1] - rows[k + 2];
            out[k] = s + t, out[k + 1] = 2 * u + v, out[k + 2] = s - t, out[k + 3] = u - 2 * v;
        }
    }
}

Kernel *const signal_kernels[] = {ENTRY(apply_gain),
                                  ENTRY(fade_in),
                                  ENTRY(multiply_q31),
                                  ENTRY(add_q31),
                                  ENTRY(stereo_to_mono),
                                  ENTRY(split_channels),
                                  ENTRY(take_every_eighth),
                                  ENTRY(unpack_24_bits),
                                  ENTRY(swap_halves),
                                  ENTRY(complex_q15),
                                  ENTRY(butterflies),
                                  ENTRY(fir_any_length),
                                  ENTRY(fir_32_taps),
                                  ENTRY(low_pass),
                                  ENTRY(running_sum),
                                  ENTRY(deltas),
                                  ENTRY(quantize),
                                  ENTRY(dead_zone),
                                  ENTRY(limit_in_place),
                                  ENTRY(divide_by_ten),
                                  ENTRY(peak),
                                  ENTRY(place_of_maximum),
                                  ENTRY(last_negative),
                                  ENTRY(zero_crossings),
                                  ENTRY(sum_of_positives),
                                  ENTRY(sum_in_memory),
                                  ENTRY(unrolled_by_hand),
                                  ENTRY(internet_checksum),
                                  ENTRY(matrix_times_vector),
                                  ENTRY(multiply_4_by_4),
                                  ENTRY(hadamard_4_by_4),
                                  0};
