// Memory that is read after a longjmp, or as another type than it had.
// RUN: %frontend-m4 -O2 %s -o %t.bc && thimble --verify %t.bc -o %t.o && %run-m4 %t.o
// RUN: %frontend-m4 -Oz %s -o %t.bc && thimble --verify -Oz %t.bc -o %t.o && %run-m4 %t.o
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#define KEPT __attribute__((noinline))
#define TEN_TIMES(code) code code code code code code code code code code

struct Floats {
    float items[40];
};

struct Integers {
    int items[40];
};

jmp_buf recovery;
volatile int fails = 1, position = 3;

KEPT struct Integers make(int value, int jumps) {
    struct Integers made;
    for (int i = 0; i < 40; i++) made.items[i] = value;
    if (jumps) longjmp(recovery, 1);
    return made;
}

KEPT int after_failed_assignment(void) {
    struct Integers kept = make(1, 0);
    if (setjmp(recovery)) return kept.items[position];
    kept = make(2, fails);
    return -kept.items[position];
}

KEPT void may_jump(void) {
    if (fails) longjmp(recovery, 1);
}

KEPT int heap_after_jump(void) {
    int *stage = malloc(sizeof *stage);
    *stage = 1;
    if (setjmp(recovery)) return *stage;
    *stage = 2;
    may_jump();
    *stage = 3;
    return 0;
}

// It is too large to inline until `rounds` is known to be 0.
static void fill(struct Floats *floats, int number, int rounds) {
    if (!rounds) {
        floats->items[3] = number;
        return;
    }
    TEN_TIMES(TEN_TIMES(floats->items[number & 7] += floats->items[rounds & 7]; rounds += number;))
}

void fill_elsewhere(struct Floats *floats, int number, int rounds) {
    fill(floats, number, rounds);
}

static inline void fill_as_floats(struct Integers *integers, int number, int rounds) {
    struct Floats floats;
    fill(&floats, number, rounds);
    memcpy(integers, &floats, sizeof floats);
}

void (*volatile filler)(struct Integers *, int, int) = fill_as_floats;

KEPT int bits_of_float(struct Integers *filled, struct Integers *read, int number) {
    read->items[3] = 5;
    fill_as_floats(filled, number, 0);
    return read->items[3];
}

KEPT int after_two_changes_of_type(int *number, void *storage) {
    *number = 1;
    *(long *)storage = 0;
    *(int *)storage = 0;
    return *number;
}

int main(void) {
    void *volatile storage = malloc(sizeof(struct Integers));
    if (after_failed_assignment() != 1) return 1;
    if (heap_after_jump() != 2) return 2;
    if (bits_of_float(storage, storage, 1) != 0x3f800000) return 3;
    return after_two_changes_of_type(storage, storage) ? 4 : 0;
}
