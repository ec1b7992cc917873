// Offsets beyond every addressing mode, with no register to spare.
// RUN: bash %S/Inputs/run-levels.sh %s %t m0 %frontend-m0
// RUN: bash %S/Inputs/run-levels.sh %s %t m4 %frontend-m4
// RUN: bash %S/Inputs/run-levels.sh %s %t a9 %frontend-a9

#define NOINLINE __attribute__((noinline))

static volatile unsigned source[20];

NOINLINE static void touch(void *memory) {
    __asm__ volatile("" : : "r"(memory) : "memory");
}

#define CROWDED(name, size)                                                                                            \
    NOINLINE static unsigned name(unsigned a, unsigned b, unsigned c, unsigned d, unsigned on_stack) {                 \
        volatile unsigned char bytes[size];                                                                            \
        volatile short halves[size];                                                                                   \
        volatile double reals[size / 8];                                                                               \
        unsigned e = source[0], f = source[1], g = source[2], h = source[3], i = source[4], j = source[5];             \
        unsigned k = source[6], l = source[7], m = source[8], n = source[9], o = source[10];                           \
        bytes[size - 1] = a;                                                                                           \
        halves[size - 1] = -b;                                                                                         \
        reals[size / 8 - 1] = 1.5;                                                                                     \
        bytes[1] = c;                                                                                                  \
        halves[1] = d;                                                                                                 \
        touch((void *)&bytes[size - 3]);                                                                               \
        return a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + on_stack + bytes[size - 1] +                \
               halves[size - 1] + bytes[1] + halves[1] + (reals[size / 8 - 1] == 1.5);                                 \
    }

CROWDED(small, 41)
CROWDED(medium, 333)
CROWDED(large, 1501)
CROWDED(huge, 70001)

struct Block {
    unsigned words[1200];
};

NOINLINE static unsigned last_of(struct Block block, unsigned after) {
    return block.words[0] + block.words[1199] + after;
}

int main(void) {
    for (unsigned index = 0; index < 20; index++) source[index] = index;
    static struct Block block = {{[0] = 1, [1199] = 20}};
    if (last_of(block, 300) != 321) return 1;
    return small(1, 2, 3, 4, 5) != 77 || medium(1, 2, 3, 4, 5) != 77 || large(1, 2, 3, 4, 5) != 77 ||
           huge(1, 2, 3, 4, 5) != 77;
}
