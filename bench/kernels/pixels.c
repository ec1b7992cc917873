// Image code as libraries write it: rows with a pitch, structures, moving pointers, and no promise against overlap.
#include "kernels.h"

#include <stdlib.h>

enum { WIDTH = 40 };

typedef struct {
    u8 r, g, b, a;
} Pixel;

static inline u8 to_byte(int value) {
    if (value < 0) return 0;
    if (value > 255) return 255;
    return (u8)value;
}

ROUTINE(premultiply, Pixel, Pixel) {
    for (size_t i = 0; i < (size_t)n; i++) {
        Pixel pixel = a[i];
        out[i] = (Pixel){pixel.r * pixel.a / 255, pixel.g * pixel.a / 255, pixel.b * pixel.a / 255, pixel.a};
    }
}

ROUTINE(screen_blend, u8, u8) {
    while (n--) {
        unsigned product = (255 - *a++) * (255 - *b++) + 128;
        *out++ = 255 - ((product + (product >> 8)) >> 8);
    }
}

ROUTINE(blend_packed, u32, u32) {
    EACH(i) {
        u32 alpha = a[i] >> 24;
        u32 even = ((a[i] & 0xff00ff) * alpha + (b[i] & 0xff00ff) * (256 - alpha)) >> 8 & 0xff00ff;
        u32 green = ((a[i] & 0xff00) * alpha + (b[i] & 0xff00) * (256 - alpha)) >> 8 & 0xff00;
        out[i] = even | green | 0xff000000;
    }
}

ROUTINE(colour_key, u16, u16) {
    EACH(i)
        if (a[i] & 0x8000) out[i] = a[i];
}

ROUTINE(choose_by_mask, u8, u8) {
    EACH(i) out[i] = a[i] & 1 ? b[i] : b[i + 16];
}

ROUTINE(unpack_565, u8, u16) {
    for (const u16 *end = a + n; a != end; a++, out += 3) {
        unsigned red = *a >> 11, green = *a >> 5 & 63, blue = *a & 31;
        out[0] = red << 3 | red >> 2;
        out[1] = green << 2 | green >> 4;
        out[2] = blue << 3 | blue >> 2;
    }
}

ROUTINE(gray_to_rgba, u32, u8) {
    EACH(i) out[i] = a[i] * 0x010101U | 0xff000000;
}

ROUTINE(drop_alpha, u8, u8) {
    for (int i = n; i > 0; i--, a++) {
        *out++ = *a++;
        *out++ = *a++;
        *out++ = *a++;
    }
}

ROUTINE(tint_colours, Pixel, u8) {
    EACH(i) {
        out[i].r = a[i] >> 1;
        out[i].g = b[i];
    }
}

ROUTINE(rgb_to_chroma, u8, Pixel) {
    EACH(i) {
        out[i] = (-11059 * a[i].r - 21709 * a[i].g + 32768 * a[i].b + 0x807fff) >> 16;
        out[n + i] = (32768 * a[i].r - 27439 * a[i].g - 5329 * a[i].b + 0x807fff) >> 16;
    }
}

ROUTINE(yuyv_to_rgb, u8, u8) {
    EACH(i) {
        int u = a[4 * i + 1] - 128, v = a[4 * i + 3] - 128;
        for (int k = 0; k < 2; k++) {
            int y = 298 * (a[4 * i + 2 * k] - 16) + 128;
            out[6 * i + 3 * k] = to_byte((y + 409 * v) >> 8);
            out[6 * i + 3 * k + 1] = to_byte((y - 100 * u - 208 * v) >> 8);
            out[6 * i + 3 * k + 2] = to_byte((y + 516 * u) >> 8);
        }
    }
}

ROUTINE(contrast, u8, u8) {
    int gain = b[0] + 200, offset = b[1] - 100;
    EACH(i) out[i] = to_byte(((a[i] - 128) * gain >> 8) + offset);
}

ROUTINE(add_residual, u8, i16) {
    EACH(i) out[i] = to_byte(out[i] + (a[i] >> 7));
}

ROUTINE(subtract_saturating, u8, u8) {
    EACH(i) {
        int difference = a[i] - b[i];
        out[i] = difference < 0 ? 0 : difference;
    }
}

ROUTINE(apply_curve, u8, u8) {
    EACH(i) out[i] = b[a[i]];
}

ROUTINE(histogram, u16, u8) {
    EACH(i) out[a[i] & 3]++;
}

ROUTINE(box_blur, u8, u8) {
    for (int y = 1; y <= n / 8; y++) {
        for (int x = 1; x < WIDTH - 1; x++) {
            int sum = 0;
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++) sum += a[(y + dy) * WIDTH + x + dx];
            out[y * WIDTH + x] = sum / 9;
        }
    }
}

ROUTINE(sharpen, u8, u8) {
    int pitch = n / 2 + 2;
    for (int y = 1; y < 4; y++) {
        const u8 *row = a + y * pitch;
        for (int x = 1; x < pitch - 1; x++)
            out[y * pitch + x] = to_byte(5 * row[x] - row[x - 1] - row[x + 1] - row[x - pitch] - row[x + pitch]);
    }
}

ROUTINE(median_of_three, u8, u8) {
    EACH(i) {
        u8 low = a[i] < a[i + 1] ? a[i] : a[i + 1], high = a[i] < a[i + 1] ? a[i + 1] : a[i];
        out[i] = a[i + 2] < low ? low : a[i + 2] > high ? high : a[i + 2];
    }
}

ROUTINE(half_pixel, u8, u8) {
    EACH(i) out[i] = to_byte((a[i] - 5 * a[i + 1] + 20 * a[i + 2] + 20 * a[i + 3] - 5 * a[i + 4] + a[i + 5] + 16) >> 5);
}

ROUTINE(paeth, u8, u8) {
    EACH(i) {
        int left = a[i], up = b[i + 1], corner = b[i];
        int to_left = abs(up - corner), to_up = abs(left - corner), to_corner = abs(left + up - 2 * corner);
        out[i] = a[i + 1] - (to_left <= to_up && to_left <= to_corner ? left : to_up <= to_corner ? up : corner);
    }
}

ROUTINE(double_width, u8, u8) {
    EACH(i) {
        out[2 * i] = (3 * a[i + 1] + a[i] + 1) >> 2;
        out[2 * i + 1] = (3 * a[i + 1] + a[i + 2] + 2) >> 2;
    }
}

ROUTINE(mirror_in_place, u32, u32) {
    for (int left = 0, right = n - 1; left < right; left++, right--) {
        u32 held = out[left];
        out[left] = out[right] + 1;
        out[right] = held;
    }
}

ROUTINE(block_difference, u32, u8) {
    EACH(block) {
        u32 sum = 0;
        for (int y = 0; y < 8; y++)
            for (int x = 0; x < 8; x++) sum += abs(a[block + 16 * y + x] - b[16 * y + x]);
        out[block] = sum;
    }
}

ROUTINE(macroblock_error, u32, u8) {
    for (int block = 0; block < n / 8; block++) {
        const u8 *one = a + block, *other = b;
        int sum = 0;
        for (int y = 0; y < 16; y++, one += 24, other += 16)
            for (int x = 0; x < 16; x++) sum += (one[x] - other[x]) * (one[x] - other[x]);
        out[block] = sum;
    }
}

ROUTINE(transpose_bytes, u8, u8) {
    for (int block = 0; block < n / 2; block++, a += 64, out += 64)
        for (int y = 0; y < 8; y++)
            for (int x = 0; x < 8; x++) out[8 * x + y] = a[8 * y + x];
}

ROUTINE(transpose_image, u16, u16) {
    int columns = n % 7 + 9;
    for (int y = 0; y < n; y++)
        for (int x = 0; x < columns; x++) out[x * n + y] = a[y * columns + x];
}

ROUTINE(channel_sums, u32, Pixel) {
    u32 red = 0, green = 0, blue = 0;
    EACH(i) {
        red += a[i].r;
        green += a[i].g;
        blue += a[i].b;
    }
    out[0] = red, out[1] = green, out[2] = blue;
}

ROUTINE(variance, u32, u8) {
    u32 sum = 0, squares = 0;
    for (unsigned i = 0; i < (unsigned)n; ++i) {
        sum += a[i];
        squares += a[i] * a[i];
    }
    out[0] = sum, out[1] = squares;
}

ROUTINE(count_in_range, int, u8) {
    int count = 0;
    EACH(i)
        if (a[i] >= 16 && a[i] <= 235) count++;
    *out = count;
}

ROUTINE(any_differ, int, u8) {
    int differs = 0;
    EACH(i)
        if (a[i] != b[i]) differs = 1;
    *out = differs;
}

ROUTINE(hamming_distance, int, u32) {
    int bits = 0;
    EACH(i) bits += __builtin_popcount(a[i] ^ b[i]);
    *out = bits;
}

Kernel *const pixel_kernels[] = {ENTRY(premultiply),
                                 ENTRY(screen_blend),
                                 ENTRY(blend_packed),
                                 ENTRY(colour_key),
                                 ENTRY(choose_by_mask),
                                 ENTRY(unpack_565),
                                 ENTRY(gray_to_rgba),
                                 ENTRY(drop_alpha),
                                 ENTRY(tint_colours),
                                 ENTRY(rgb_to_chroma),
                                 ENTRY(yuyv_to_rgb),
                                 ENTRY(contrast),
                                 ENTRY(add_residual),
                                 ENTRY(subtract_saturating),
                                 ENTRY(apply_curve),
                                 ENTRY(histogram),
                                 ENTRY(box_blur),
                                 ENTRY(sharpen),
                                 ENTRY(median_of_three),
                                 ENTRY(half_pixel),
                                 ENTRY(paeth),
                                 ENTRY(double_width),
                                 ENTRY(mirror_in_place),
                                 ENTRY(block_difference),
                                 ENTRY(macroblock_error),
                                 ENTRY(transpose_bytes),
                                 ENTRY(transpose_image),
                                 ENTRY(channel_sums),
                                 ENTRY(variance),
                                 ENTRY(count_in_range),
                                 ENTRY(any_differ),
                                 ENTRY(hamming_distance),
                                 0};
