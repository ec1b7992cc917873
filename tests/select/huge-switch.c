// A function so large that its instructions are packed, its walks fetch ahead and its result's range is padded.
// RUN: %frontend-m4 -O2 %s -o %t.bc && thimble -O2 %t.bc -o %t.o && %python -m testbed run m4 %t.o
// RUN: %frontend-a9 -Oz %s -o %t.bc && thimble -Oz %t.bc -o %t.o && %python -m testbed run a9 %t.o

enum { CASE_COUNT = 4096, GAP = 1013 };

#define RESULT(n, factor) ((n) % 2 ? (factor) * (7 * (n) + 3) : (factor) + (n))
#define CASE(n)                                                                                                        \
    case GAP * (n): result = RESULT(n, factor); break;
#define CASES_4(n) CASE(n) CASE(n + 1) CASE(n + 2) CASE(n + 3)
#define CASES_16(n) CASES_4(n) CASES_4(n + 4) CASES_4(n + 8) CASES_4(n + 12)
#define CASES_64(n) CASES_16(n) CASES_16(n + 16) CASES_16(n + 32) CASES_16(n + 48)
#define CASES_256(n) CASES_64(n) CASES_64(n + 64) CASES_64(n + 128) CASES_64(n + 192)
#define CASES_1024(n) CASES_256(n) CASES_256(n + 256) CASES_256(n + 512) CASES_256(n + 768)
#define CASES_4096(n) CASES_1024(n) CASES_1024(n + 1024) CASES_1024(n + 2048) CASES_1024(n + 3072)

__attribute__((noinline)) unsigned choose(unsigned key, unsigned factor) {
    unsigned result = 0;
    switch (key) { CASES_4096(0) }
    return result + key;
}

int main(void) {
    for (unsigned n = 0; n < CASE_COUNT; n++) {
        unsigned key = GAP * n, factor = n * n + 5;
        if (choose(key, factor) != RESULT(n, factor) + key || choose(key + 1, factor) != key + 1) return 1;
    }
    return 0;
}
