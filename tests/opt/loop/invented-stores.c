// Keeping memory in a register adds a store at each exit, which is right only where the program stores too.
// RUN: %frontend-m4 -O2 %s -o %t.bc && thimble --verify %t.bc -o %t.o && %run-m4 %t.o

#define KEPT __attribute__((noinline))

volatile int zero;

// The inner loop can go round, and leave both loops, before it first stores.
KEPT static int add_until_zero(int *total, const short *next, int count) {
    for (int index = 0; index < count; index++) {
        for (;;) {
            int item = *next++;
            if (item > 0) {
                *total += item;
                if (item == 1) break;
            } else if (item == 0) {
                return index;
            }
        }
    }
    return -1;
}

// The two arrays share their place in the frame.
KEPT static int store_after_lifetime(void) {
    int *stale, sum;
    {
        int first[4];
        first[zero] = 7;
        sum = first[zero];
        stale = first;
    }
    int second[4];
    second[zero] = 1;
    for (int index = 0; index < 100; index++) {
        if (zero) *stale += index;
        second[zero] = 35;
    }
    return sum + second[zero];
}

short items[] = {-1, 0};
int *volatile nowhere;

int main(void) {
    return add_until_zero(nowhere, items, zero + 5) != 0 || store_after_lifetime() != 42;
}
