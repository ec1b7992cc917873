// What the workloads share. A workload exits with status 1 if a check fails, and prints a digest of its results,
// which must be the same whichever compiler built the program. Its own code is kept cheap beside the program's.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CHECK(condition)                                                                                               \
    ((condition) ? (void)0 : (void)(fprintf(stderr, "check at line %d failed\n", __LINE__), exit(1)))

// Bytes that the benchmark links in from a file.
typedef struct {
    uint32_t size;
    unsigned char bytes[];
} Input;

static uint32_t digest, random_state = 1;

static inline void record(uint32_t value) {
    digest = (digest ^ value) * 16777619u + (digest >> 15);
}

static inline void record_bytes(const void *bytes, size_t size) {
    const unsigned char *at = bytes;
    for (uint32_t word; size >= 4; size -= 4, at += 4) {
        __builtin_memcpy(&word, at, 4);
        record(word);
    }
    while (size--) record(*at++);
}

static inline int report(void) {
    printf("%08lx\n", (unsigned long)digest);
    return 0;
}

static inline uint32_t random_below(uint32_t limit) {
    random_state = random_state * 1664525u + 1013904223u;
    return (random_state >> 16) * limit >> 16;
}

// Words in random order, and a terminator.
static inline void fill_text(char *text, size_t size) {
    static const char *const words[] = {"the ",     "a ",    "needle ",  "thread ", "stitch ", "of ",     "and ",
                                        "Pattern ", "seam ", "cloth, ",  "hem.\n",  "42 ",     "button ", "in ",
                                        "linen ",   "wool ", "bobbin; ", "1984 ",   "weaves ", "quickly "};
    const char *word = "";
    for (size_t i = 0; i + 1 < size; i++) {
        if (!*word) word = words[random_below(COUNT_OF(words))];
        text[i] = *word++;
    }
    text[size - 1] = 0;
}

// Gradients, flat patches with sharp edges, and a little noise.
static inline void fill_image(unsigned char *pixels, int width, int height, int channels) {
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            int is_flat = (x / 16 + y / 8) % 4 == 0, noise = (int)random_below(6);
            for (int c = 0; c < channels; c++) *pixels++ = is_flat ? 60 * c : x * (c + 1) + y * (3 - c) + noise;
        }
    }
}
