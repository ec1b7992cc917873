#include "kernels.h"

static inline int clamp(int value, int low, int high) {
    return value < low ? low : value > high ? high : value;
}

static inline int distance(int a, int b) {
    return a > b ? a - b : b - a;
}

// Element by element.

KERNEL(add_words, u32, u32) {
    EACH(i) out[i] = a[i] + b[i];
}

ROUTINE(add_maybe_overlapping, u16, u16) {
    EACH(i) out[i] += a[i] * 3 + b[i];
}

KERNEL(add_saturating, u8, u8) {
    EACH(i) out[i] = a[i] + b[i] > 255 ? 255 : a[i] + b[i];
}

KERNEL(mix_audio, i16, i16) {
    EACH(i) out[i] = clamp(a[i] + b[i], INT16_MIN, INT16_MAX);
}

KERNEL(multiply_q15, i16, i16) {
    EACH(i) out[i] = (a[i] * b[i] + 0x4000) >> 15;
}

KERNEL(average, u8, u8) {
    EACH(i) out[i] = (a[i] + b[i] + 1) >> 1;
}

KERNEL(absolute_difference, u8, u8) {
    EACH(i) out[i] = distance(a[i], b[i]);
}

KERNEL(threshold, u8, u8) {
    EACH(i) out[i] = a[i] > b[i] ? 255 : 0;
}

KERNEL(clamp_to_bytes, u8, i16) {
    EACH(i) out[i] = clamp(a[i] >> 6, 0, 255);
}

KERNEL(widen_and_scale, i32, i16) {
    EACH(i) out[i] = a[i] * 300 - b[i];
}

KERNEL(swap_bytes, u32, u32) {
    EACH(i) out[i] = __builtin_bswap32(a[i]);
}

KERNEL(scramble, u32, u32) {
    EACH(i) out[i] = ((a[i] << 7 | a[i] >> 25) ^ b[i]) + i;
}

KERNEL(upper_case, u8, u8) {
    EACH(i) out[i] = a[i] >= 'a' && a[i] <= 'z' ? a[i] - 32 : a[i];
}

KERNEL(reverse, u16, u16) {
    EACH(i) out[i] = a[n - 1 - i];
}

// Blending and colour.

KERNEL(cross_fade, u8, u8) {
    u8 weight = b[0];
    EACH(i) out[i] = (a[i] * weight + b[i] * (255 - weight) + 128) >> 8;
}

KERNEL(blend_by_alpha, u8, u8) {
    EACH(i) {
        for (int c = 0; c < 4; c++)
            out[4 * i + c] = (a[4 * i + c] * a[4 * i + 3] + b[4 * i + c] * (255 - a[4 * i + 3])) >> 8;
    }
}

KERNEL(rgb_to_gray, u8, u8) {
    EACH(i) out[i] = (77 * a[3 * i] + 150 * a[3 * i + 1] + 29 * a[3 * i + 2]) >> 8;
}

KERNEL(rgb_to_565, u16, u8) {
    EACH(i) out[i] = (a[3 * i] >> 3) << 11 | (a[3 * i + 1] >> 2) << 5 | a[3 * i + 2] >> 3;
}

KERNEL(swap_red_and_blue, u8, u8) {
    EACH(i) {
        out[4 * i] = a[4 * i + 2];
        out[4 * i + 1] = a[4 * i + 1];
        out[4 * i + 2] = a[4 * i];
        out[4 * i + 3] = a[4 * i + 3];
    }
}

KERNEL(yuv_to_rgb, u8, u8) {
    EACH(i) {
        int y = a[i] * 64, u = b[2 * i] - 128, v = b[2 * i + 1] - 128;
        out[3 * i] = clamp((y + 90 * v) >> 6, 0, 255);
        out[3 * i + 1] = clamp((y - 22 * u - 46 * v) >> 6, 0, 255);
        out[3 * i + 2] = clamp((y + 113 * u) >> 6, 0, 255);
    }
}

// Filters.

KERNEL(blur, u8, u8) {
    EACH(i) out[i] = (a[i] + 2 * a[i + 1] + a[i + 2] + 2) >> 2;
}

KERNEL(sobel, u8, u8) {
    EACH(i) out[i] = clamp(distance(a[i] + 2 * b[i] + a[i + 32], a[i + 2] + 2 * b[i + 2] + a[i + 34]), 0, 255);
}

KERNEL(fir_8_taps, i16, i16) {
    EACH(i) {
        i32 sum = 0;
        for (int tap = 0; tap < 8; tap++) sum += a[i + tap] * (b[tap] >> 4);
        out[i] = sum >> 12;
    }
}

KERNEL(halve, u8, u8) {
    EACH(i) out[i] = (a[2 * i] + a[2 * i + 1] + b[2 * i] + b[2 * i + 1] + 2) >> 2;
}

KERNEL(interleave, i16, i16) {
    EACH(i) {
        out[2 * i] = a[i];
        out[2 * i + 1] = b[i];
    }
}

// Reductions.

KERNEL(sum_bytes, u32, u8) {
    u32 sum = 0;
    EACH(i) sum += a[i];
    *out = sum;
}

KERNEL(sum_of_differences, u32, u8) {
    u32 sum = 0;
    EACH(i) sum += distance(a[i], b[i]);
    *out = sum;
}

KERNEL(dot_product, i32, i8) {
    i32 sum = 0;
    EACH(i) sum += a[i] * b[i];
    *out = sum;
}

KERNEL(energy, i64, i16) {
    i64 sum = 0;
    EACH(i) sum += a[i] * a[i];
    *out = sum;
}

KERNEL(count_matches, int, u8) {
    int count = 0;
    EACH(i) count += a[i] == b[0];
    *out = count;
}

KERNEL(extremes, i16, i16) {
    i16 low = INT16_MAX, high = INT16_MIN;
    EACH(i) {
        if (a[i] < low) low = a[i];
        if (a[i] > high) high = a[i];
    }
    out[0] = low;
    out[1] = high;
}

KERNEL(parity, u32, u32) {
    u32 bits = 0;
    EACH(i) bits ^= a[i] & b[i];
    *out = bits;
}

// Small matrices.

KERNEL(transpose_4_by_4, u32, u32) {
    EACH(i) {
        for (int row = 0; row < 4; row++)
            for (int column = 0; column < 4; column++) out[16 * i + 4 * column + row] = a[16 * i + 4 * row + column];
    }
}

Kernel *const integer_kernels[] = {ENTRY(add_words),
                                   ENTRY(add_maybe_overlapping),
                                   ENTRY(add_saturating),
                                   ENTRY(mix_audio),
                                   ENTRY(multiply_q15),
                                   ENTRY(average),
                                   ENTRY(absolute_difference),
                                   ENTRY(threshold),
                                   ENTRY(clamp_to_bytes),
                                   ENTRY(widen_and_scale),
                                   ENTRY(swap_bytes),
                                   ENTRY(scramble),
                                   ENTRY(upper_case),
                                   ENTRY(reverse),
                                   ENTRY(cross_fade),
                                   ENTRY(blend_by_alpha),
                                   ENTRY(rgb_to_gray),
                                   ENTRY(rgb_to_565),
                                   ENTRY(swap_red_and_blue),
                                   ENTRY(yuv_to_rgb),
                                   ENTRY(blur),
                                   ENTRY(sobel),
                                   ENTRY(fir_8_taps),
                                   ENTRY(halve),
                                   ENTRY(interleave),
                                   ENTRY(sum_bytes),
                                   ENTRY(sum_of_differences),
                                   ENTRY(dot_product),
                                   ENTRY(energy),
                                   ENTRY(count_matches),
                                   ENTRY(extremes),
                                   ENTRY(parity),
                                   ENTRY(transpose_4_by_4),
                                   0};
