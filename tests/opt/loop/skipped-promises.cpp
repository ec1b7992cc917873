// What an instruction promises does not hold in the passes that skip it.
// RUN: %frontend-m4 -O2 %s -o %t.bc && thimble --verify %t.bc -o %t.o && %run-m4 %t.o
// RUN: %frontend-m4 -Os %s -o %t.bc && thimble --verify -Os %t.bc -o %t.o && %run-m4 %t.o

#define KEPT __attribute__((noinline))

inline void *operator new(__SIZE_TYPE__, void *place) noexcept {
    return place;
}

volatile int sink;

// The sum would overflow in the first passes.
KEPT int count_low_sums(const char *is_wanted, unsigned passes) {
    int count = 0, index = -10;
    do {
        if (*is_wanted++) {
            int sum = index + (-2147483647 + 5);
            sink = sum;
            if ((long long)sum + index < -2147483600) sink = count++;
        }
        index++;
    } while (--passes);
    return count;
}

KEPT int count_low_products(const char *is_wanted) {
    int count = 0;
    for (int index = -3000; index < 3000; index++) {
        if (!*is_wanted++) continue;
        int product = index * 1000000;
        sink = product;
        if ((long long)product + index < 5) sink = count++;
    }
    return count;
}

// The storage never holds an int.
KEPT float add_ones(const char *holds_int, int passes, int position) {
    alignas(4) unsigned char storage[16];
    float *total = new (storage + 4 * position) float(1);
    for (int pass = 0; pass < passes; pass++) {
        if (holds_int[pass])
            new (storage) int(pass);
        else
            *total += 1;
    }
    float result;
    __builtin_memcpy(&result, storage + 4 * (position & 1), sizeof result);
    return result;
}

char flags[6000];
volatile int passes = 30, position;

int main() {
    if (add_ones(flags, passes, position) != 31) return 1;
    flags[12] = flags[13] = 1;
    if (count_low_sums(flags, passes) != 2) return 2;
    flags[12] = flags[13] = 0;
    flags[2990] = flags[2991] = 1;
    return count_low_products(flags) == 2 ? 0 : 3;
}
