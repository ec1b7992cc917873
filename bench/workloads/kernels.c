// Runs each kernel on long arrays and on short ones, and checks that it writes nothing beyond its output.
#include "workload.h"

#include "../kernels/kernels.h"

enum { ITEMS = 1000, WORDS = 16 * ITEMS + 64 };

static union {
    uint32_t words[WORDS];
    float floats[WORDS];
} a, b, out;

static void run(Kernel *const *kernels) {
    static const int lengths[] = {ITEMS, 640, 333, 64, 21, 3, 0};
    for (; *kernels; kernels++) {
        for (size_t i = 0; i < COUNT_OF(lengths); i++) {
            size_t words = 16 * lengths[i] + 32;
            memset(&out, 0, words * 4);
            (*kernels)(&out, &a, &b, lengths[i]);
            CHECK(out.words[words - 30] == 0);
            record_bytes(&out, words * 4);
        }
    }
}

int main(void) {
    for (int i = 0; i < WORDS; i++) {
        a.words[i] = random_below(1 << 16) << 16 | random_below(1 << 16);
        b.words[i] = a.words[i / 2] * 2654435761u;
    }
    run(integer_kernels);
    run(pixel_kernels);
    run(signal_kernels);
    for (int i = 0; i < WORDS; i++) {
        a.floats[i] = (float)(1 + random_below(15));
        b.floats[i] = (float)(1 + random_below(15));
    }
    run(float_kernels);
    return report();
}
