// Code that looks as if it could be vectorized in a way that would change its result.
// RUN: %frontend-a9 -O2 %s -o %t.bc && thimble --verify %t.bc -o %t.o && %run-a9 %t.o
// RUN: %frontend-m4 -O2 %s -o %t.bc && thimble --verify %t.bc -o %t.o && %run-m4 %t.o

#define KEPT __attribute__((noinline))

// Each word's last byte is overwritten by the next pass.
KEPT void pack_triples(unsigned char *restrict bytes, const unsigned *restrict words, int count) {
    for (int i = 0; i < count; i++) __builtin_memcpy(bytes + 3 * i, &words[i], 4);
}

KEPT void word_at_each_byte(unsigned *restrict words, const unsigned char *restrict bytes, int count) {
    for (int i = 0; i < count; i++) {
        unsigned word;
        __builtin_memcpy(&word, bytes + i, 4);
        words[i] = word * 5;
    }
}

KEPT unsigned least_nonnegative(const int *numbers, int count) {
    unsigned least = ~0u;
    for (int i = 0; i < count; i++)
        if (numbers[i] >= 0) least = (unsigned)numbers[i] < least ? numbers[i] : least;
    return least;
}

KEPT unsigned short greatest_negative(const short *numbers, int count) {
    unsigned short greatest = 0;
    for (int i = 0; i < count; i++) {
        unsigned short number = numbers[i];
        if (numbers[i] < 0 && number > greatest) greatest = number;
    }
    return greatest;
}

// The subtraction is invariant, and a short run skips the widest rounds.
KEPT int biased_product(const short *left, const short *right, int count, unsigned char bias) {
    int sum = 0;
    for (int i = 0; i < count; i++) {
        sum -= bias;
        sum += left[i] * right[i];
    }
    return sum;
}

// What is clamped turns out to fit a signed byte.
KEPT void clamp_narrow(unsigned char *restrict out, const signed char *in, int count) {
    for (int i = 0; i < count; i++) {
        int value = ((((unsigned short)in[i] >> 1) + 64) & 1023) - 20;
        out[i] = value < 0 ? 0 : value > 255 ? 255 : value;
    }
}

// A store may change the type of allocated memory, so the two may overlap.
KEPT void convert(float *out, const int *in, int count) {
    for (int i = 0; i < count; i++) out[i] = in[i];
}

KEPT void copy_downward(long *out, const int *in, int count) {
    for (int i = count - 1; i >= 0; i--) out[i] = in[i];
}

static int converts_in_place(int count) {
    int *storage = __builtin_malloc(sizeof(int) * (count + 1));
    for (int i = 0; i < count; i++) storage[i] = i;
    copy_downward((long *)storage + 1, storage, count);
    for (int i = 0; i < count; i++)
        if (((long *)storage)[i + 1] != i) return 0;
    for (int i = 0; i < count; i++) storage[i] = i;
    convert((float *)storage, storage, count);
    for (int i = 0; i < count; i++)
        if (((float *)storage)[i] != i) return 0;
    return 1;
}

struct Quad {
    int a, b, c, d;
};

// The first load's type tag names the member `a`, and says nothing of the loads that are joined to it.
KEPT void read_between_stores(struct Quad *out, struct Quad *read, struct Quad *written) {
    written->b = 20, written->c = 30, written->d = 40;
    int a = read->a;
    written->a = 10;
    int b = read->b, c = read->c, d = read->d;
    out->a = a * 7 + 1, out->b = b * 7 + 1, out->c = c * 7 + 1, out->d = d * 7 + 1;
}

unsigned char bytes[200];
unsigned words[64];
int numbers[64];
short halves[64];
struct Quad quad = {1, 2, 3, 4}, result;
const signed char lowest[64] = {-128, -128, -128, -128};
volatile int count = 64, few = 2;

int main(void) {
    for (int i = 0; i < count; i++) {
        words[i] = 0x04030201 + i;
        numbers[i] = halves[i] = i % 3 ? i + 10 : -i - 5;
    }
    pack_triples(bytes, words, count);
    if (bytes[3] != 2 || bytes[192] != 4) return 1;
    word_at_each_byte(words, bytes, count);
    if (words[1] != 0x02020302 * 5) return 2;
    if (least_nonnegative(numbers, count) != 11) return 3;
    if (greatest_negative(halves, count) != 0xfffb) return 4;
    if (biased_product(halves, halves, few, count) != 25 + 121 - 128) return 5;
    clamp_narrow(bytes, lowest, count);
    if (bytes[1] != 0 || bytes[4] != 44) return 6;
    if (!converts_in_place(few + 5) || !converts_in_place(count)) return 7;
    read_between_stores(&result, &quad, &quad);
    return result.a == 8 && result.d == 281 ? 0 : 8;
}
